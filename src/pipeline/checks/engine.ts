// Which engine can run which command.
import { ReinsError } from '../../base/errors.ts';
import { canRun, ENGINES } from '../../engines/support.ts';
import type { Settings } from '../../settings/table.ts';
import type { BaseContext, Command } from '../command.ts';

function engineOf({ engine, provider }: Settings): string {
  return provider === 'ios' ? provider : engine;
}

/** Refuses a command that the session's engine cannot run, before a browser is started for it. */
export function checkEngineSupport(command: Command, { runtime, settings }: BaseContext): void {
  const engine = engineOf(runtime.sessions.peek(settings.session)?.settings ?? settings);
  if (canRun(engine, command)) return;
  const able = Object.keys(ENGINES).filter((name) => canRun(name, command));
  throw new ReinsError('unsupported', `${ENGINES[engine]?.title} cannot run \`${command.words}\`. Nothing was done.`, {
    hint: `Use a session with ${able.map((name) => ENGINES[name]?.option ?? `--engine ${name}`).join(' or ')}.`,
    data: { engine, engines: able },
  });
}

/** The docs' table, of the commands that some engine refuses. */
export function supportTable(commands: Command[]): [header: string[], rows: string[][]] {
  const engines = Object.keys(ENGINES);
  const rows = commands
    .filter((command) => !engines.every((engine) => canRun(engine, command)))
    .map((command) => [`\`${command.words}\``, ...engines.map((engine) => (canRun(engine, command) ? 'yes' : 'no'))]);
  return [['Command', ...Object.values(ENGINES).map(({ title }) => title)], rows];
}
