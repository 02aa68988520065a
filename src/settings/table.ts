// Every setting. Its option (--executable-path), variables (REINS_EXECUTABLE_PATH, AGENT_BROWSER_EXECUTABLE_PATH)
// and key in a config file (executablePath) all follow from its key here.
import { type Argument, arg, type GivensOf, type ValuesOf } from '../base/argument.ts';
import { DEFAULT_NAMESPACE } from '../base/home.ts';
import { kebabCase } from '../base/text.ts';

interface SettingTraits {
  /** May be set by a config file that was merely found in the working folder, and so could be a stranger's. */
  harmless?: boolean;
  /** Fixed when a session starts. Sessions share a browser only if their `browser` settings agree. */
  fixed?: 'browser' | 'session';
  /** In place of the key in kebab case. */
  option?: string;
  /** Further names of the variable, without the prefix. */
  variables?: string[];
  /** Further variables, by their whole name. They rank below the prefixed ones. */
  plainVariables?: string[];
}

export type Setting<A extends Argument = Argument> = SettingTraits & { value: A };

const setting = <A extends Argument>(value: A, traits: SettingTraits = {}): Setting<A> => ({ value, ...traits });
const harmless = { harmless: true };

export const SETTINGS = {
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
    arg.integer('The budget of automatic views and reports', { min: 100, max: 100_000 }).default(1200),
  ),
  strict: setting(arg.boolean('Refuse to act when a selector matches several visible elements').default(true)),
  inputMode: setting(
    arg
      .choice(['instant', 'smooth', 'human'], 'How the pointer travels and how fast keys follow each other')
      .default('instant'),
  ),

  screenshotDir: setting(arg.path('Where screenshots without a path go').optional()),
  screenshotFormat: setting(
    arg.choice(['png', 'jpeg'], "The format, where a screenshot's path names none").default('png'),
    harmless,
  ),
  screenshotQuality: setting(arg.integer('JPEG quality', { min: 0, max: 100 }).default(80), harmless),

  executablePath: setting(arg.text('The browser to launch: a path, or a name on PATH').optional().named('PATH'), {
    fixed: 'browser',
  }),
  noAutoDialog: setting(arg.flag('Leave alerts and leave-page prompts open, like other dialogs'), { fixed: 'session' }),
  downloadPath: setting(arg.path('Where downloads go').optional(), { fixed: 'session' }),
};

export type SettingKey = keyof typeof SETTINGS;
type SettingArguments = { [Key in SettingKey]: (typeof SETTINGS)[Key]['value'] };
export type Settings = ValuesOf<SettingArguments>;
/** Settings as a caller gives them, on the command line or in code. */
export type Options = Partial<GivensOf<SettingArguments>>;

export const SETTING_ENTRIES = Object.entries(SETTINGS) as [SettingKey, Setting][];

export function optionOf(key: SettingKey): string {
  return `--${SETTINGS[key].option ?? kebabCase(key)}`;
}

/** From the highest rank to the lowest. */
export function variablesOf(key: SettingKey): string[] {
  const { variables = [], plainVariables = [] } = SETTINGS[key];
  const names = [kebabCase(key).replaceAll('-', '_').toUpperCase(), ...variables];
  return [...['REINS_', 'AGENT_BROWSER_'].flatMap((prefix) => names.map((name) => prefix + name)), ...plainVariables];
}
