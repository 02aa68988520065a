// What a remote caller may ask for: work on pages, and nothing that reaches the server's files, programs or other sessions.
import { ReinsError } from '../base/errors.ts';
import type { Command } from '../commands/command.ts';
import type { Call } from '../commands/pipeline.ts';
import { confine, type Limits } from '../commands/tool-limits.ts';
import { optionOf, SETTING_ENTRIES } from '../settings/table.ts';

/** Of the commands that run in a session: raw access to the browser, the vault, and recordings, which span calls. */
const WITHHELD =
  /^(cdp|get cdp-url|inspect|connect|attach|detach|auth|plugin|record|flow|stream|handoff|chat|state (?!save|load))/;
const WITHOUT_SESSION = new Set(['close', 'read', 'confirm', 'deny']);
/** A tool call may set these; from another machine they would choose something on this one. */
const SERVERS_OWN = /^(cdp|autoConnect|namespace|restore)/;

const refuse = (what: string) => new ReinsError('denied', `A remote caller cannot ${what}. Nothing was done.`);

export function checkOffered({ words, scope, terminalOnly }: Command): void {
  const isOffered = WITHOUT_SESSION.has(words) || ((scope === 'tab' || scope === 'session') && !WITHHELD.test(words));
  if (terminalOnly || !isOffered) throw refuse(`run \`${words}\``);
}

export function checkCall(call: Call, limits: Limits): void {
  checkOffered(call.command);
  if (call.command.words === 'close' && call.input.all) throw refuse("close the server's other sessions");
  for (const [key, { value }] of SETTING_ENTRIES) {
    if (call.options[key] !== undefined && (value.traits.kind === 'path' || SERVERS_OWN.test(key)))
      throw refuse(`set ${optionOf(key)}`);
  }
  confine(call, limits);
}
