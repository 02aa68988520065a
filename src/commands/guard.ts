// What a command must pass before anything starts. Every rule on what a caller may do belongs in `guard`.
import { ReinsError } from '../base/errors.ts';
import { isLocalUrl } from '../base/urls.ts';
import { wantsToAttach } from '../hosts/host.ts';
import { type BaseContext, type Command, parametersOf } from './command.ts';

/** Refuses an address on this machine's disk, or of the browser's own pages, where that needs --allow-file-access. */
export function checkScheme(url: string, { caller, settings, runtime }: BaseContext): void {
  const started = runtime.sessions.peek(settings.session)?.settings ?? settings;
  if (!isLocalUrl(url) || started.allowFileAccess) return;
  const isTrusted = caller.way === 'cli' || caller.way === 'library';
  if (isTrusted && !wantsToAttach(started)) return;
  const [where, hint] = isTrusted
    ? ['in an attached browser', 'Close the session, and connect again with --allow-file-access.']
    : ['for this client', 'Whoever starts Reins can allow them with --allow-file-access.'];
  throw new ReinsError('denied', `${new URL(url).protocol} addresses are not allowed ${where}.`, { hint });
}

export function guard(command: Command, input: Record<string, unknown>, context: BaseContext): void {
  for (const [key, { traits }] of Object.entries(parametersOf(command))) {
    if (traits.kind === 'url') for (const url of [input[key] ?? []].flat()) checkScheme(String(url), context);
  }
}
