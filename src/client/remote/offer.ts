// What a remote caller may ask for: work on pages, and nothing that reaches the server's files, programs or other sessions.
import { ReinsError } from '../../base/errors.ts';
import { checkToolSettings, type ServerSettings } from '../../pipeline/checks/tool-settings.ts';
import { reachOf } from '../../pipeline/command.ts';
import type { Call } from '../../pipeline/execute.ts';
import { optionOf, SETTING_ENTRIES } from '../../settings/table.ts';
import { stepsOf } from './steps.ts';

/** A tool call may set these; from another machine they would choose something on this one. */
const SERVERS_OWN = /^(cdp|autoConnect|namespace|restore)/;

const refuse = (what: string) => new ReinsError('denied', `A remote caller cannot ${what}. Nothing was done.`);

/** Refuses a call, or a batch with such a step, before anything has run. */
export function checkOffered(call: Call): void {
  for (const { command, input } of stepsOf(call)) {
    const reach = reachOf(command, input);
    if (reach !== reachOf(command)) throw refuse("reach the server's other sessions");
    if (reach !== 'session' || command.scope === 'local' || command.role === 'terminal' || command.role === 'runner')
      throw refuse(`run \`${command.words}\``);
  }
}

export function checkCall(call: Call, limits: ServerSettings): void {
  checkOffered(call);
  for (const each of new Set([call, ...stepsOf(call)])) {
    for (const [key, { value }] of SETTING_ENTRIES) {
      if (each.options[key] !== undefined && (value.traits.kind === 'path' || SERVERS_OWN.test(key)))
        throw refuse(`set ${optionOf(key)}`);
    }
    checkToolSettings(each, limits);
  }
}
