// Which engine can run which command.

import { ReinsError } from '../../base/errors.ts';
import { canRun, ENGINES, isFeature } from '../../engines/support.ts';
import { wantsExtension } from '../../hosts/host.ts';
import type { Settings } from '../../settings/table.ts';
import type { BaseContext, Command, TabContext } from '../command.ts';

export function engineOf(settings: Settings): string {
  if (wantsExtension(settings)) return 'extension';
  return settings.provider === 'ios' ? 'ios' : settings.engine;
}

/** Refuses a command that the session's engine cannot run, before a browser is started for it. */
export function checkEngineSupport(command: Command, { runtime, settings }: BaseContext): void {
  const engine = engineOf(runtime.sessions.peek(settings.session)?.settings ?? settings);
  if (canRun(engine, command)) return;
  // A refusal is no reason to turn to a person's own browser.
  const able = Object.keys(ENGINES).filter((name) => name !== 'extension' && canRun(name, command));
  throw new ReinsError('unsupported', `${ENGINES[engine]?.title} cannot run \`${command.words}\`. Nothing was done.`, {
    hint: `Use a session with ${able.map((name) => ENGINES[name]?.option ?? `--engine ${name}`).join(' or ')}.`,
    data: { engine, engines: able },
  });
}

/** What a running browser offers may be less than its engine's row says, as when it is on another machine. */
export function checkCapabilities({ needs = [], words }: Command, { session, page }: TabContext): void {
  const has = (name: string) => name in page.driver.capabilities || name in session.context.capabilities;
  if (!needs.every((name) => isFeature(name) || has(name)))
    throw new ReinsError('unsupported', `This browser cannot run \`${words}\`. Nothing was done.`);
}

/** The docs' table, of the commands that some engine refuses. */
export function supportTable(commands: Command[]): [header: string[], rows: string[][]] {
  const engines = Object.keys(ENGINES);
  const rows = commands
    .filter((command) => !engines.every((engine) => canRun(engine, command)))
    .map((command) => [`\`${command.words}\``, ...engines.map((engine) => (canRun(engine, command) ? 'yes' : 'no'))]);
  return [['Command', ...Object.values(ENGINES).map(({ title }) => title)], rows];
}
