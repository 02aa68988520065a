import { arg } from '../../base/argument.ts';
import { DEFAULT_NAMESPACE } from '../../base/home.ts';
import { harmless, setting } from '../setting.ts';

export const CORE = {
  session: setting(arg.name('The session: its own tabs, cookies and storage').default('default').named('NAME')),
  namespace: setting(arg.name('A separate daemon, with its own sessions').default(DEFAULT_NAMESPACE).named('NAME')),
  tab: setting(arg.text('Run on this tab (an id or label) without switching to it').optional().short('t')),
  timeout: setting(arg.duration('The deadline of a command', { min: 1 }).default(25_000), {
    variables: ['DEFAULT_TIMEOUT'],
  }),
  json: setting(arg.flag('Reply with one line of JSON'), harmless),
  debug: setting(arg.flag("Print the command's steps on stderr"), harmless),
  config: setting(arg.path('Read this config file in place of the usual ones').optional()),

  report: setting(arg.boolean('Report what an action changed').default(true)),
  settle: setting(
    arg
      .choice(
        ['auto', 'dom-stable', 'networkidle', 'none'],
        'When a page counts as settled; auto waits for what the action set off',
      )
      .default('auto'),
  ),
  settleMs: setting(arg.duration('A fixed pause after settling').default(0)),
  reportTokens: setting(
    arg.integer('The budget of automatic views and reports', { min: 100, max: 100_000 }).default(900),
  ),
  strict: setting(arg.boolean('Refuse to act when a selector matches several visible elements').default(true)),
  inputMode: setting(
    arg
      .choice(['instant', 'smooth', 'human'], 'How the pointer travels and how fast keys follow each other')
      .default('instant'),
  ),
};
