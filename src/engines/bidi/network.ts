import type { Network } from 'webdriver-bidi-protocol';
import type { HeaderMap, NetworkRequest, RequestTiming } from '../request.ts';
import type { Plain, Send } from './connection.ts';
import type { PageParts } from './page.ts';

const RESOURCE_TYPES: Record<string, string> = {
  document: 'document',
  iframe: 'document',
  frame: 'document',
  style: 'stylesheet',
  script: 'script',
  image: 'image',
  font: 'font',
  audio: 'media',
  video: 'media',
  track: 'texttrack',
  manifest: 'manifest',
  xmlhttprequest: 'xhr',
  fetch: 'fetch',
  beacon: 'ping',
  ping: 'ping',
};

export const bytesOf = ({ type, value }: Network.BytesValue) =>
  Buffer.from(value, type === 'base64' ? 'base64' : 'utf8');

export function headerMapOf(headers: Network.Header[]): HeaderMap {
  const map = new Map<string, string>();
  for (const { name, value } of headers) {
    const key = name.toLowerCase();
    map.set(key, `${map.has(key) ? `${map.get(key)}\n` : ''}${bytesOf(value)}`);
  }
  return Object.fromEntries(map);
}

export const headerListOf = (headers: HeaderMap): Plain<Network.Header>[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value: { type: 'string', value } }));

export function resourceTypeOf({ request, navigation }: Network.BaseParameters): string {
  const { accept, upgrade, 'sec-websocket-key': socketKey } = headerMapOf(request.headers);
  if (navigation) return 'document';
  if (socketKey || upgrade === 'websocket') return 'websocket';
  const type = RESOURCE_TYPES[request.destination] ?? RESOURCE_TYPES[request.initiatorType ?? ''];
  return type ?? (accept === 'text/event-stream' ? 'eventsource' : 'other');
}

function timingOf(times: Network.FetchTimingInfo): RequestTiming {
  const span = (start: number, end: number) => (start > 0 && end >= start ? end - start : undefined);
  return {
    dns: span(times.dnsStart, times.dnsEnd),
    connect: span(times.connectStart, times.connectEnd),
    ssl: span(times.tlsStart, times.connectEnd),
    send: 0,
    wait: span(times.requestStart, times.responseStart) ?? 0,
  };
}

function track(send: Send, event: Network.BaseParameters): NetworkRequest {
  const { request: id, url, method, headers, bodySize } = event.request;
  const read = async (dataType: 'request' | 'response') =>
    bytesOf((await send('network.getData', { request: id, dataType })).bytes);
  const request: NetworkRequest = {
    engineId: id,
    url: url.replace(/#.*/, ''),
    method,
    resourceType: resourceTypeOf(event),
    frameId: event.context ?? undefined,
    startedAt: event.timestamp,
    headers: headerMapOf(headers),
    responseHeaders: undefined,
    heldBytes: 0,
    // Redirects share one id, under which the browser has only the last body.
    body: async () => (/^30[12378]$/.test(`${request.status}`) ? Buffer.alloc(0) : read('response')),
    ...(bodySize ? { sentBody: () => read('request') } : {}),
  };
  return request;
}

function recordResponse(request: NetworkRequest, { response, request: sent }: Network.ResponseStartedParameters): void {
  const { status, statusText, protocol, mimeType, fromCache, bytesReceived, content } = response;
  Object.assign(request, {
    status,
    statusText,
    protocol,
    transferSize: bytesReceived,
    size: content.size,
    mimeType: mimeType.split(';')[0],
    headers: headerMapOf(sent.headers),
    responseHeaders: headerMapOf(response.headers),
    servedBy: fromCache ? 'cache' : undefined,
    timing: timingOf(sent.timings),
  });
}

/** Turns a tab's network events into requests that begin and end. */
export function followNetwork({ id, send, incoming, events, frames }: PageParts): void {
  const underWay = new Map<string, NetworkRequest>();
  const keyOf = ({ request, redirectCount }: Network.BaseParameters) => `${request.request} ${redirectCount}`;

  function end(key: string, outcome: Partial<NetworkRequest>, timestamp = Date.now()): void {
    const request = underWay.get(key);
    if (!request) return;
    underWay.delete(key);
    events.emit(
      'requestEnded',
      Object.assign(request, { durationMs: Math.max(0, timestamp - request.startedAt) }, outcome),
    );
  }

  /** The browser may say nothing more of the requests of a document that has gone. */
  function abandon(isAbandoned: (request: NetworkRequest) => boolean): void {
    for (const [key, request] of underWay) if (isAbandoned(request)) end(key, { cancelled: true });
  }

  incoming.on('network.beforeRequestSent', (event) => {
    // A request is sent again, under its own id, after a challenge for a password.
    if (underWay.has(keyOf(event))) return;
    // A redirect that the browser makes by itself has no response.
    end(keyOf({ ...event, redirectCount: event.redirectCount - 1 }), {}, event.timestamp);
    const request = track(send, event);
    underWay.set(keyOf(event), request);
    events.emit('request', request);
  });
  const onResponse = (event: Network.ResponseStartedParameters) => {
    const request = underWay.get(keyOf(event));
    if (request) recordResponse(request, event);
  };
  incoming.on('network.responseStarted', onResponse);
  incoming.on('network.responseCompleted', (event) => {
    onResponse(event);
    end(keyOf(event), {}, event.timestamp);
  });
  incoming.on('network.fetchError', (event) =>
    end(
      keyOf(event),
      { failure: event.errorText, cancelled: event.errorText === 'NS_BINDING_ABORTED' },
      event.timestamp,
    ),
  );
  incoming.on('browsingContext.navigationCommitted', ({ context, timestamp }) =>
    abandon(
      ({ resourceType, frameId = '', startedAt }) =>
        (context === id || context === frameId) &&
        startedAt < timestamp &&
        (resourceType !== 'document' || frameId !== context),
    ),
  );
  events.on('progress', () => abandon(({ frameId = id }) => !frames.get(frameId)));
}
