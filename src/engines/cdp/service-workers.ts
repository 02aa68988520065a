import { disposable, Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import type { PageEvents } from '../driver.ts';
import { type CdpSession, type Connection, logUnlessGone } from './connection.ts';
import { followNetwork } from './network.ts';
import type { PageTargets } from './targets.ts';

/**
 * For each worker, a listener from each page that it serves.
 * Only the first runs, so that a request is reported once.
 */
const listenersOf = stateOf((_: Connection) => new Map<string, (() => void)[]>());

/** `eventsOf` gives the events of the page that the worker's requests are logged under. */
export function followWorkerRequests(session: CdpSession, eventsOf: () => Emitter<PageEvents> | undefined): void {
  const workerEvents = new Emitter<PageEvents>();
  workerEvents.on('request', (request) => eventsOf()?.emit('backgroundRequest', request));
  workerEvents.on('requestEnded', (request) => eventsOf()?.emit('backgroundRequestEnded', request));
  workerEvents.on('streamMessage', (message) => eventsOf()?.emit('streamMessage', message));
  followNetwork(
    {
      async setUpEach(setup) {
        await Promise.resolve(setup(session, 'worker')).catch(logUnlessGone("following a worker's requests"));
        return disposable(ignore);
      },
    },
    workerEvents,
  );
}

/** Reports the requests that a page's service workers make themselves. */
export function followServiceWorkers(targets: PageTargets, events: Emitter<PageEvents>): void {
  targets.events.on('serviceWorker', ({ session, targetId }) => {
    const byWorker = listenersOf(session.connection);
    const listeners = byWorker.get(targetId) ?? [];
    const ours = () => followWorkerRequests(session, () => events);
    byWorker.set(targetId, listeners);
    if (listeners.push(ours) === 1) ours();
    // A worker that was stopped waits for its debugger each time that it starts again.
    session.on('Inspector.targetReloadedAfterCrash', () =>
      session.send('Runtime.runIfWaitingForDebugger').catch(logUnlessGone('resuming a service worker')),
    );
    session.on('ended', () => {
      const wasListening = listeners[0] === ours;
      listeners.splice(listeners.indexOf(ours), 1);
      if (!listeners.length) byWorker.delete(targetId);
      else if (wasListening) listeners[0]?.();
    });
  });
}
