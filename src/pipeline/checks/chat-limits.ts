// What a chat's model may do, by a tool call or in a script. No person approves each call, so it gets less than an MCP client.
import { isAbsolute, relative, sep } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import { type CallContext, type Command, pathsIn, type Reach, reachOf, readsStdin } from '../command.ts';
import type { Call } from '../execute.ts';

/** All other settings, the session above all, are the user's alone. */
export const MODELS_SETTINGS = new Set(['tab', 'timeout', 'annotate', 'report', 'reportTokens', 'settle', 'settleMs']);

const isInReach = (reach: Reach) => reach === 'session' || reach === 'logins';

export function isForChat(command: Command, tab: string | undefined): boolean {
  const { scope, effect, profiles, role } = command;
  if ((role && role !== 'step') || !isInReach(reachOf(command))) return false;
  // A chat that is given one tab neither sees the others nor changes what they share.
  return tab === undefined || scope === 'tab' || (effect === 'read' && !profiles.includes('tabs'));
}

export function checkAllowedInChat({ command, input, options }: Call, { settings, caller }: CallContext): void {
  const refuse = (what: string) => new ReinsError('denied', `In a chat, a command cannot ${what}. Nothing was done.`);
  const setting = Object.keys(options).find((key) => !MODELS_SETTINGS.has(key));
  if (setting) throw refuse(`set ${setting}`);
  if (!isInReach(reachOf(command, input))) throw refuse('reach other sessions');
  if (settings.tab !== undefined && ((options.tab ?? settings.tab) !== settings.tab || input.newTab))
    throw refuse(`leave the tab ${quote(settings.tab)}`);
  if (readsStdin(input)) throw refuse('read standard input');
  for (const path of pathsIn(command, input, caller)) {
    const way = relative(caller.cwd, path);
    if (isAbsolute(way) || way.split(sep).some((name) => name.startsWith('.')))
      throw refuse('use a hidden file, or one outside the working folder');
  }
}
