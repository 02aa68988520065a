// Recorded requests as a HAR 1.2 file.
import { isUtf8 } from 'node:buffer';
import type { Content, Cookie, Entry, PostData, Timings } from 'har-format';
import type { Operation } from '../../../base/operation.ts';
import type { NetworkRequest } from '../../../engines/request.ts';
import { type TrafficView, trafficView } from '../../../security/traffic-shapes.ts';
import { isTextual } from '../../../session/network/log.ts';
import { bodyTextOf } from './bodies.ts';
import { headerList } from './describe.ts';
import type { Recorded } from './recording.ts';

const UNKNOWN = -1;

const rounded = (ms: number) => Math.round(ms * 1000) / 1000;

function cookiesOf(pairs: string[], view: TrafficView): Cookie[] {
  return pairs.flatMap((pair) => {
    const [, name, value] = /^\s*([^=;]+)=([^;]*)/.exec(pair) ?? [];
    return name ? [{ name, value: view.cookie(value ?? '') }] : [];
  });
}

/** `ssl` is a part of `connect`, and the other phases add up to the whole time. */
function timingsOf({ timing, durationMs = 0 }: NetworkRequest): { time: number; timings: Timings } {
  const { dns, connect, ssl, send = 0, wait = 0 } = timing ?? {};
  const untilResponse = (dns ?? 0) + (connect ?? 0) + send + wait;
  const receive = Math.max(0, durationMs - untilResponse);
  const optional = (ms: number | undefined) => (ms === undefined ? UNKNOWN : rounded(ms));
  return {
    time: rounded(untilResponse + receive),
    timings: {
      blocked: UNKNOWN,
      dns: optional(dns),
      connect: optional(connect),
      ssl: optional(ssl),
      send: rounded(send),
      wait: rounded(wait),
      receive: rounded(receive),
    },
  };
}

async function postDataOf(op: Operation, { request, sent }: Recorded, raw: boolean): Promise<PostData | undefined> {
  const mimeType = request.headers['content-type'] ?? '';
  return sent && { mimeType, text: await bodyTextOf(op, sent, mimeType, raw) };
}

async function contentOf(op: Operation, { request, received, missing }: Recorded, raw: boolean): Promise<Content> {
  const mimeType = request.responseHeaders?.['content-type'] ?? request.mimeType ?? '';
  const content = { size: received?.length ?? request.size ?? 0, mimeType, comment: missing };
  if (!received) return content;
  return (!mimeType || isTextual(mimeType)) && isUtf8(received)
    ? { ...content, text: await bodyTextOf(op, received, mimeType, raw) }
    : { ...content, text: received.toString('base64'), encoding: 'base64' };
}

async function entryOf(op: Operation, recorded: Recorded, raw: boolean): Promise<Entry & { _error?: string }> {
  const view = trafficView(raw);
  const { request, sent } = recorded;
  const { headers, responseHeaders = {}, protocol = '' } = request;
  const url = view.url(request.url);
  const httpVersion = protocol.replace(/^h(\d)$/, 'http/$1').toUpperCase();
  const { location } = responseHeaders;
  return {
    startedDateTime: new Date(request.startedAt).toISOString(),
    ...timingsOf(request),
    request: {
      method: request.method,
      url,
      httpVersion,
      cookies: cookiesOf(headers.cookie?.split(';') ?? [], view),
      headers: headerList(view.headers(headers)),
      queryString: [...(URL.parse(url)?.searchParams ?? [])].map(([name, value]) => ({ name, value })),
      postData: await postDataOf(op, recorded, raw),
      headersSize: UNKNOWN,
      bodySize: sent?.length ?? (request.sentBody ? UNKNOWN : 0),
    },
    response: {
      status: request.status ?? 0,
      statusText: request.statusText ?? '',
      httpVersion,
      cookies: cookiesOf(responseHeaders['set-cookie']?.split('\n') ?? [], view),
      headers: headerList(view.headers(responseHeaders)),
      content: await contentOf(op, recorded, raw),
      redirectURL: location ? view.url(URL.parse(location, request.url)?.href ?? location) : '',
      headersSize: UNKNOWN,
      bodySize: UNKNOWN,
      _transferSize: request.transferSize,
    },
    cache: {},
    _resourceType: request.resourceType as Entry['_resourceType'],
    _error: request.durationMs === undefined ? 'It had not ended when the recording stopped.' : request.failure,
  };
}

/** Gives one entry at a time, so that other sessions go on as each is written. `mask` is not used on a `raw` file. */
export async function* harOf(op: Operation, requests: Recorded[], raw: boolean, mask: (entry: Entry) => Entry) {
  const creator = { name: 'Reins', version: REINS_VERSION };
  yield Buffer.from(`{"log": {"version": "1.2", "creator": ${JSON.stringify(creator)}, "entries": [`);
  for (const [index, recorded] of requests.entries()) {
    const entry = await entryOf(op, recorded, raw);
    yield Buffer.from(`${index ? ',' : ''}\n${JSON.stringify(raw ? entry : mask(entry), null, 1)}`);
    op.signal.throwIfAborted();
  }
  yield Buffer.from('\n]}}\n');
}
