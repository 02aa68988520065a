// A shared worker belongs to no page, so the browser itself holds it at its start, until its requests are followed.
import type { Protocol } from 'devtools-protocol';
import { originOf } from '../../base/urls.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import type { CdpContext } from './context.ts';
import { followWorkerRequests } from './service-workers.ts';

/** Its requests are logged under the first open tab that has a frame of its origin. */
export function followSharedWorker(
  session: CdpSession,
  { url }: Protocol.Target.TargetInfo,
  context: CdpContext | undefined,
): void {
  const tabs = () => [...(context?.pages.values() ?? [])];
  const served = () => tabs().find((page) => page.frames().some((frame) => originOf(frame.url) === originOf(url)));
  followWorkerRequests(session, () => (served() ?? tabs()[0])?.events);
  const resume = () => session.send('Runtime.runIfWaitingForDebugger').catch(logUnlessGone('resuming a shared worker'));
  session.on('Inspector.targetReloadedAfterCrash', resume);
  void resume();
}
