import type { Protocol } from 'devtools-protocol';
import type { Emitter } from '../../base/emitter.ts';
import type { PageEvents } from '../driver.ts';
import type { NetworkRequest, RequestTiming } from '../request.ts';
import type { CdpSession } from './connection.ts';
import { readEventStream } from './event-streams.ts';
import { isOwnFetch } from './inspection/sources.ts';
import { RedirectChain } from './redirect-chain.ts';
import type { PageTargets, TargetKind } from './targets.ts';
import { followWebSockets } from './web-sockets.ts';

const BUFFERS = { maxTotalBufferSize: 50_000_000, maxResourceBufferSize: 10_000_000, maxPostDataSize: 65_536 };
/** The headers from the wire can come after a request has ended, so the last chains are kept. */
const CHAINS_KEPT = 300;
/** How long after its response a worker's script may still turn up in a worker that we follow. */
const HANDOVER_MS = 1000;

interface Tracked {
  request: NetworkRequest;
  chain: RedirectChain;
  hop: RedirectChain['hops'][number];
  /** A frame's document starts in its parent's session and may end in its own, which then has the body. */
  source: { session: CdpSession };
  loaderId: string;
  /** In seconds, on the browser's own clock. */
  timestamp: number;
  /**
   * A worker's script ends in the worker's own session, and a shared worker has none here. So such a request is
   * reported only once it is over, and nothing waits for it.
   */
  isWorkerScript?: boolean;
  /** Takes the bytes of an event stream, in base64. */
  onData?(data: string): void;
}

function timingOf(timing: Protocol.Network.ResourceTiming): RequestTiming {
  const span = (start: number, end: number) => (start < 0 ? undefined : Math.max(0, end - start));
  return {
    dns: span(timing.dnsStart, timing.dnsEnd),
    connect: span(timing.connectStart, timing.connectEnd),
    ssl: span(timing.sslStart, timing.sslEnd),
    send: span(timing.sendStart, timing.sendEnd) ?? 0,
    wait: span(timing.sendEnd, timing.receiveHeadersEnd) ?? 0,
  };
}

function recordResponse({ request, hop }: Tracked, response: Protocol.Network.Response, hasExtraInfo: boolean): void {
  const { status, statusText, mimeType, protocol, headers, timing, encodedDataLength } = response;
  Object.assign(request, { status, statusText, mimeType, protocol, transferSize: encodedDataLength });
  request.timing = timing && timingOf(timing);
  if (response.fromServiceWorker) request.servedBy = 'service worker';
  else if (response.fromDiskCache || response.fromPrefetchCache) request.servedBy = 'cache';
  hop.received = { status, headers };
  // A cached response repeats the flag of the request that filled the cache.
  hop.reachedNetwork = hasExtraInfo && !request.servedBy;
}

const bytesOf = (text: string, isBase64: boolean | undefined) => Buffer.from(text, isBase64 ? 'base64' : 'utf8');

function track(session: CdpSession, event: Protocol.Network.RequestWillBeSentEvent, chain: RedirectChain): Tracked {
  const { requestId, loaderId, timestamp } = event;
  const { url, method, headers, hasPostData, postDataEntries = [] } = event.request;
  const hop = { sent: headers };
  chain.hops.push(hop);
  const source = { session };
  // A part that is a file, or a long body, is not in the event.
  const isWhole = postDataEntries.length > 0 && postDataEntries.every(({ bytes }) => bytes !== undefined);
  const held = isWhole ? Buffer.concat(postDataEntries.map(({ bytes = '' }) => bytesOf(bytes, true))) : undefined;
  const request: NetworkRequest = {
    engineId: requestId,
    url,
    method,
    resourceType: (event.type ?? 'other').toLowerCase(),
    frameId: event.frameId,
    startedAt: Math.round(event.wallTime * 1000),
    heldBytes: held?.length ?? 0,
    get headers() {
      return chain.sentBy(hop);
    },
    get responseHeaders() {
      return chain.receivedBy(hop);
    },
    async body() {
      // Redirects share one id, under which the browser has only the last body.
      if (hop !== chain.hops.at(-1)) return Buffer.alloc(0);
      const { body, base64Encoded } = await source.session.send('Network.getResponseBody', { requestId });
      return bytesOf(body, base64Encoded);
    },
  };
  if (hasPostData) {
    request.sentBody = async () => {
      if (held) return held;
      const { postData, base64Encoded } = await session.send('Network.getRequestPostData', { requestId });
      return bytesOf(postData, base64Encoded);
    };
  }
  return { request, chain, hop, source, loaderId, timestamp };
}

/** Turns the network events of a page's targets into requests that begin and end. */
export function followNetwork(targets: Pick<PageTargets, 'setUpEach'>, events: Emitter<PageEvents>): void {
  const underWay = new Map<string, Tracked>();
  const chains = new Map<string, RedirectChain>();

  function chainOf(requestId: string): RedirectChain {
    const chain = underWay.get(requestId)?.chain ?? chains.get(requestId) ?? new RedirectChain();
    chains.set(requestId, chain);
    if (chains.size > CHAINS_KEPT) chains.delete(chains.keys().next().value ?? '');
    return chain;
  }

  const ofTracked =
    <Event extends { requestId: string }>(handle: (tracked: Tracked, event: Event) => unknown) =>
    (event: Event) => {
      const tracked = underWay.get(event.requestId);
      if (tracked) handle(tracked, event);
    };

  function end(requestId: string, outcome: Partial<NetworkRequest>, timestamp?: number): void {
    const tracked = underWay.get(requestId);
    if (!tracked) return;
    underWay.delete(requestId);
    const { request } = tracked;
    const elapsed = timestamp ? (timestamp - tracked.timestamp) * 1000 : Date.now() - request.startedAt;
    if (tracked.isWorkerScript) events.emit('request', request);
    events.emit('requestEnded', Object.assign(request, { durationMs: Math.max(0, elapsed) }, outcome));
  }

  /** The browser says nothing more of the requests of a document that has gone. */
  function abandon(isAbandoned: (tracked: Tracked) => boolean): void {
    for (const [requestId, tracked] of underWay) if (isAbandoned(tracked)) end(requestId, { cancelled: true });
  }

  function begin(session: CdpSession, kind: TargetKind, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, redirectResponse } = event;
    const previous = underWay.get(requestId);
    if (
      !previous &&
      event.type === 'Fetch' &&
      (redirectResponse || isOwnFetch(targets, (url) => url === event.request.url))
    )
      return;
    if (previous && redirectResponse) recordResponse(previous, redirectResponse, event.redirectHasExtraInfo);
    const tracked = track(session, event, chainOf(requestId));
    end(requestId, { cancelled: !redirectResponse }, event.timestamp);
    underWay.set(requestId, tracked);
    tracked.isWorkerScript = kind !== 'worker' && !event.loaderId && /^(Script|Other)$/.test(event.type ?? 'Other');
    if (!tracked.isWorkerScript) events.emit('request', tracked.request);
  }

  function onResponseHeaders({
    requestId,
    headers,
    statusCode: status,
  }: Protocol.Network.ResponseReceivedExtraInfoEvent) {
    chainOf(requestId).receivedOnWire.push({ status, headers });
    const tracked = underWay.get(requestId);
    if (!tracked?.isWorkerScript) return;
    const isUnclaimed = () => underWay.get(requestId) === tracked && !tracked.hop.received;
    const durationMs = Date.now() - tracked.request.startedAt;
    setTimeout(() => isUnclaimed() && end(requestId, { status, durationMs }), HANDOVER_MS).unref();
  }

  void targets.setUpEach((session, kind) => {
    session.on('Network.requestWillBeSent', (event) => begin(session, kind, event));
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) =>
      chainOf(requestId).sentOnWire.push(headers),
    );
    session.on('Network.responseReceivedExtraInfo', onResponseHeaders);
    session.on(
      'Network.requestServedFromCache',
      ofTracked(({ request }) => {
        request.servedBy = 'cache';
      }),
    );
    session.on(
      'Network.responseReceived',
      ofTracked((tracked, { requestId, response, hasExtraInfo }) => {
        const { request } = tracked;
        recordResponse(tracked, response, hasExtraInfo);
        if (response.mimeType === 'text/event-stream' && request.resourceType !== 'eventsource')
          tracked.onData = readEventStream(session, requestId, (message) =>
            events.emit('streamMessage', { request, message }),
          );
      }),
    );
    session.on(
      'Network.eventSourceMessageReceived',
      ofTracked(({ request }, { data, eventName: event }) =>
        events.emit('streamMessage', { request, message: { direction: 'received', data, event } }),
      ),
    );
    session.on(
      'Network.dataReceived',
      ofTracked(({ request, onData }, { dataLength, data }) => {
        if (data) onData?.(data);
        request.size = (request.size ?? 0) + dataLength;
      }),
    );
    session.on(
      'Network.loadingFinished',
      ofTracked(({ source }, { requestId, encodedDataLength, timestamp }) => {
        source.session = session;
        end(requestId, { transferSize: encodedDataLength }, timestamp);
      }),
    );
    session.on('Network.loadingFailed', (event) => {
      const { requestId, errorText, canceled, blockedReason, corsErrorStatus, timestamp } = event;
      const failure = corsErrorStatus
        ? `blocked by CORS (${corsErrorStatus.corsError})`
        : errorText || `blocked (${blockedReason})`;
      end(requestId, { failure, cancelled: canceled }, timestamp);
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
    session.on('ended', () => abandon(({ source }) => source.session === session));
    followWebSockets(session, events);
    return session.send('Network.enable', BUFFERS);
  });
}
