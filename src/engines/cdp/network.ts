import type { Protocol } from 'devtools-protocol';
import type { Emitter } from '../../base/emitter.ts';
import type { PageEvents } from '../driver.ts';
import type { NetworkRequest } from '../request.ts';
import type { CdpSession } from './connection.ts';
import type { PageTargets } from './targets.ts';

interface Tracked {
  request: NetworkRequest;
  /** A frame's document starts in its parent's session and may end in its own, which then has the body. */
  session: CdpSession;
  loaderId: string;
}

/** Turns the network events of a page's targets into requests that begin and end. */
export function followNetwork(targets: PageTargets, events: Emitter<PageEvents>): void {
  const underWay = new Map<string, Tracked>();

  const respond = (request: NetworkRequest, { status, mimeType }: Protocol.Network.Response) =>
    Object.assign(request, { status, mimeType });

  function end(requestId: string, outcome: Partial<NetworkRequest> = {}): void {
    const tracked = underWay.get(requestId);
    underWay.delete(requestId);
    if (tracked) events.emit('requestEnded', Object.assign(tracked.request, outcome));
  }

  /** The browser says nothing more of the requests of a document that has gone. */
  function abandon(isAbandoned: (tracked: Tracked) => boolean): void {
    for (const [requestId, tracked] of underWay) if (isAbandoned(tracked)) end(requestId, { cancelled: true });
  }

  function begin(session: CdpSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, redirectResponse, loaderId } = event;
    const previous = underWay.get(requestId);
    if (previous && redirectResponse) respond(previous.request, redirectResponse);
    end(requestId, { cancelled: !redirectResponse });
    const request: NetworkRequest = {
      url: event.request.url,
      method: event.request.method,
      resourceType: (event.type ?? 'other').toLowerCase(),
      frameId: event.frameId,
      async body() {
        const { body, base64Encoded } = await tracked.session.send('Network.getResponseBody', { requestId });
        return Buffer.from(body, base64Encoded ? 'base64' : 'utf8');
      },
    };
    const tracked = { request, session, loaderId };
    underWay.set(requestId, tracked);
    events.emit('request', request);
  }

  void targets.setUpEach((session) => {
    session.on('Network.requestWillBeSent', (event) => begin(session, event));
    session.on('Network.responseReceived', ({ requestId, response }) => {
      const tracked = underWay.get(requestId);
      if (tracked) respond(tracked.request, response);
    });
    session.on('Network.loadingFinished', ({ requestId }) => {
      const tracked = underWay.get(requestId);
      if (tracked) tracked.session = session;
      end(requestId);
    });
    session.on('Network.loadingFailed', ({ requestId, errorText, canceled, blockedReason, corsErrorStatus }) => {
      const failure = corsErrorStatus
        ? `blocked by CORS (${corsErrorStatus.corsError})`
        : errorText || `blocked (${blockedReason})`;
      end(requestId, { failure, cancelled: canceled });
    });
    session.on('Page.frameNavigated', ({ frame }) =>
      abandon(
        ({ request, loaderId }) =>
          loaderId !== frame.loaderId &&
          request.resourceType !== 'document' &&
          (!frame.parentId || request.frameId === frame.id),
      ),
    );
    session.on('Page.frameDetached', ({ frameId, reason }) =>
      abandon(({ request }) => reason === 'remove' && request.frameId === frameId),
    );
    session.on('ended', () => abandon((tracked) => tracked.session === session));
    return session.send('Network.enable', { maxTotalBufferSize: 50_000_000, maxResourceBufferSize: 10_000_000 });
  });
}
