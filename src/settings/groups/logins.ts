import * as z from 'zod';
import { Argument, arg } from '../../base/argument.ts';
import { headersArgument } from '../../base/headers.ts';
import { ofSession, setting } from '../setting.ts';

export const USUAL_EXPIRY_DAYS = 30;

const restore = new Argument(
  () => z.union([z.boolean(), arg.name('').schema], 'expected up to 64 letters, digits, dots, hyphens and underscores'),
  {
    kind: 'text',
    help: "Keep cookies and storage between runs, under this name or else the session's",
    fromText: (text) => (/^(true|1)$/i.test(text) ? true : /^(false|0)$/i.test(text) ? false : text),
  },
);

const plugin = z.object({
  name: arg.name('').schema,
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  capabilities: z.array(z.string()).default([]),
  /** What `plugin add` was given. */
  source: z.string().optional(),
});

export type Plugin = z.infer<typeof plugin>;

export const LOGINS = {
  state: setting(arg.path('Start the session with the cookies and storage in this file').optional(), ofSession),
  restore: setting(restore.optional().bare('true').named('NAME'), ofSession),
  sessionName: setting(arg.name('Another way to write --restore NAME').optional().named('NAME'), ofSession),
  restoreSave: setting(
    arg
      .choice(['auto', 'always', 'never'], 'When --restore saves; auto waits until the restore checks have passed')
      .default('auto'),
    ofSession,
  ),
  restoreCheckUrl: setting(
    arg.text('A restored login is good once the URL matches this').optional().named('GLOB'),
    ofSession,
  ),
  restoreCheckText: setting(
    arg.text('A restored login is good once the page shows this').optional().named('TEXT'),
    ofSession,
  ),
  restoreCheckFn: setting(
    arg.text('A restored login is good once this script gives a truthy value').optional().named('JS'),
    ofSession,
  ),
  autosaveIntervalMs: setting(
    arg
      .duration('How often --restore saves everything, besides saving each change; 0 saves only on close', {
        min: 0,
        max: 86_400_000,
      })
      .default(30_000),
    ofSession,
  ),
  stateExpireDays: setting(
    arg
      .number('Delete this saved login once it has gone unused for this many days; 0 keeps it', { min: 0 })
      .default(USUAL_EXPIRY_DAYS),
  ),
  encryptionKey: setting(
    arg.secret('Encrypts state files and the vault: 64 hex digits, best given as a variable').optional().named('KEY'),
  ),
  plugins: setting(
    arg.json(z.array(plugin), 'The plugins, as a list of {name, command, args, capabilities}').optional(),
  ),
  headers: setting(headersArgument('Headers for the origin of the URL that is opened, and for no other').optional()),
};
