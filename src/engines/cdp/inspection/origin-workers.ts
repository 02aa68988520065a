// Shared and service workers belong to an origin, not to a page.
// A page follows them while it has a frame of that origin.
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../base/errors.ts';
import { originOf } from '../../../base/urls.ts';
import { type CdpSession, logUnlessGone } from '../connection.ts';
import type { PageTargets } from '../targets.ts';

const KINDS = [{ type: 'shared_worker' }, { type: 'service_worker' }];

/** A worker repeats its log to whoever attaches. `isNew` is false for the time of an entry that the page has had. */
type Listen = (session: CdpSession, isNew: (timestamp: number) => boolean) => void;

interface Worker {
  info: Protocol.Target.TargetInfo;
  attached?: Promise<CdpSession | undefined>;
  lastEntryAt: number;
}

export function followOriginWorkers(targets: PageTargets, listen: Listen): void {
  const { main, tree } = targets;
  const { connection } = main;
  const { root } = connection;
  const workers = new Map<string, Worker>();
  let own: Promise<{ targetInfo: Protocol.Target.TargetInfo }> | undefined;

  async function attach(worker: Worker): Promise<CdpSession | undefined> {
    const { targetId, browserContextId } = worker.info;
    own ??= root.send('Target.getTargetInfo', { targetId: tree.main.id });
    // Another session's workers may have the same origin.
    if ((await own).targetInfo.browserContextId !== browserContextId) return undefined;
    const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
    const session = connection.adopt(sessionId, root);
    const since = worker.lastEntryAt;
    listen(session, (timestamp) => {
      worker.lastEntryAt = Math.max(worker.lastEntryAt, timestamp);
      return timestamp > since;
    });
    // A worker that has stopped waits for its debuggers when it starts again.
    session.on('Inspector.targetReloadedAfterCrash', () =>
      session.send('Runtime.runIfWaitingForDebugger').catch(logUnlessGone('resuming a worker')),
    );
    session.send('Runtime.enable').catch(ignore);
    return session;
  }

  /** Staying attached would keep alive a worker that the page no longer uses. */
  function detach(worker: Worker): void {
    worker.attached
      ?.then((session) => session && root.send('Target.detachFromTarget', { sessionId: session.id }))
      .catch(ignore);
    worker.attached = undefined;
  }

  function updateAttachments(): void {
    if (!workers.size) return;
    const origins = main.isLive ? tree.all().flatMap(({ url }) => originOf(url) ?? []) : [];
    for (const worker of workers.values()) {
      if (origins.includes(originOf(worker.info.url) ?? ''))
        worker.attached ??= attach(worker).catch(logUnlessGone("following a worker's console"));
      else detach(worker);
    }
  }

  main.on('Target.targetCreated', ({ targetInfo: info }) => {
    if (!KINDS.some(({ type }) => type === info.type)) return;
    workers.set(info.targetId, { info, lastEntryAt: 0 });
    updateAttachments();
  });
  main.on('Target.targetDestroyed', ({ targetId }) => workers.delete(targetId));
  main.on('Page.frameStoppedLoading', updateAttachments);
  main.on('ended', updateAttachments);
  if (!connection.isPage) main.send('Target.setDiscoverTargets', { discover: true, filter: KINDS }).catch(ignore);
}
