// What a command must pass before anything starts. Every rule on what a caller may do belongs in this folder.

import { ReinsError } from '../../base/errors.ts';
import { isLocalUrl } from '../../base/urls.ts';
import { wantsToAttach } from '../../hosts/host.ts';
import { checkHost } from '../../security/allowlist.ts';
import { type BaseContext, type Command, pathsIn, powersOf, valuesOfKind } from '../command.ts';
import { limitsOf } from '../limits.ts';
import { checkNotConfigFile } from './config-files.ts';
import { checkEngineSupport } from './engine.ts';
import { checkPolicy } from './policy.ts';

/** Refuses an address on this machine's disk, or of the browser's own pages, where that needs --allow-file-access. */
export function checkScheme(url: string, context: BaseContext): void {
  const { caller, settings, runtime } = context;
  const started = runtime.sessions.peek(settings.session)?.settings ?? settings;
  if (!isLocalUrl(url) || started.allowFileAccess) return;
  if (limitsOf(context).allowlists.length)
    throw new ReinsError('denied', `${new URL(url).protocol} addresses are not allowed under --allowed-domains.`, {
      hint: 'Whoever starts the session can allow them with --allow-file-access.',
    });
  const isTrusted = caller.way === 'cli' || caller.way === 'library';
  if (isTrusted && !wantsToAttach(started)) return;
  const [where, hint] = isTrusted
    ? ['in an attached browser', 'Close the session, and connect again with --allow-file-access.']
    : ['for this client', 'Whoever starts Reins can allow them with --allow-file-access.'];
  throw new ReinsError('denied', `${new URL(url).protocol} addresses are not allowed ${where}.`, { hint });
}

export async function runChecks(command: Command, input: Record<string, unknown>, context: BaseContext): Promise<void> {
  // Another command's address, such as a cookie's, is not visited.
  const visits = powersOf(command, input).some((power) => power === 'navigate' || power === 'read');
  for (const url of valuesOfKind(command, input, 'url')) {
    checkScheme(url, context);
    if (visits) checkHost(limitsOf(context).allowlists, url);
  }
  await checkNotConfigFile(pathsIn(command, input, context.caller), context);
  checkPolicy(command, input, context);
  checkEngineSupport(command, context);
}
