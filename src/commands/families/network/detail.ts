import { isUtf8 } from 'node:buffer';
import { arg } from '../../../base/argument.ts';
import { except, ReinsError } from '../../../base/errors.ts';
import { oneLine, quote, shorten } from '../../../base/text.ts';
import type { HeaderMap } from '../../../engines/request.ts';
import { command } from '../../../pipeline/command.ts';
import { trafficView } from '../../../security/traffic-shapes.ts';
import { isTextual, type LoggedRequest, type RequestLog } from '../../../session/network/log.ts';
import { bodyTextOf } from './bodies.ts';
import { formatBytes, headerList, summarise } from './describe.ts';
import { RAW } from './filters.ts';
import { formatMessages, messagesOf } from './messages.ts';

const SHOWN_CHARACTERS = 20_000;
/** Bodies are kept by the page's process, which answers nothing during a dialog or a long script. */
const BODY_LIMIT_MS = 3000;

function entryOf(log: RequestLog, requestId: string): LoggedRequest {
  const entry = log.entries.find(({ id }) => String(id) === requestId);
  if (entry) return entry;
  const wasKnown = /^[1-9]\d*$/.test(requestId) && Number(requestId) <= log.lastId;
  const message = wasKnown ? `Request ${requestId} has left the log.` : `There is no request ${quote(requestId)}.`;
  throw new ReinsError('not_found', message, { hint: '`reins network requests` lists them.' });
}

/** Indented, so that a body cannot pose as another section. */
const section = (title: string, text: string | undefined) =>
  text ? [`${title}:`, ...text.split(/\r?\n/).map((line) => `  ${line}`)] : [];

const headerLines = (headers: HeaderMap | undefined) =>
  headerList(headers)
    .map(({ name, value }) => oneLine(`${name}: ${value}`))
    .join('\n');

function bodyText(body: string | undefined, encoding: string | undefined, isWhole: boolean): string | undefined {
  if (body === undefined) return undefined;
  if (encoding) return `(${formatBytes(Buffer.byteLength(body, 'base64'))} that are not text; --json gives base64)`;
  if (isWhole || body.length <= SHOWN_CHARACTERS) return body;
  return `${shorten(body, SHOWN_CHARACTERS)}\n(the first ${SHOWN_CHARACTERS} of ${body.length} characters; --full shows all)`;
}

export const networkRequest = command({
  words: 'network request',
  summary: 'Show one request with its headers and bodies, or the messages of a WebSocket or an event stream',
  examples: ['network request 7', 'network request 7 --raw'],
  args: { requestId: arg.text('Its id, from `network requests`').named('ID') },
  flags: {
    raw: RAW,
    full: arg.flag(`Print more than ${SHOWN_CHARACTERS} characters of a body, and all that is kept of the messages`),
  },
  scope: 'session',
  reach: 'session',
  effect: 'read',
  duringDialog: 'run',
  policy: ['network'],
  profiles: ['network'],
  policyNames: ['request_detail'],
  needs: ['requestLog'],
  async run({ requestId, raw }, { op, session }) {
    const entry = entryOf(session.requests, requestId);
    const { request } = entry;
    const view = trafficView(raw);
    const ask = (asking: Promise<Buffer> | undefined) =>
      asking && op.within(BODY_LIMIT_MS, asking.catch(except('failed', 'tab_gone', 'document_gone', 'crashed')));
    const encode = async (body: Buffer | undefined, type = '') => {
      if (!body) return [];
      const isText = isTextual(type) || (isUtf8(body) && !body.includes(0));
      return isText ? [await bodyTextOf(op, body, type, raw)] : [body.toString('base64'), 'base64'];
    };
    const isAnswered = request.status !== undefined && !entry.messages;
    const [sent, received] = await Promise.all([
      ask(request.sentBody?.()),
      (entry.messages ? undefined : entry.body) ?? ask(isAnswered ? request.body() : undefined),
    ]);
    const [postData, postDataEncoding] = await encode(sent, request.headers['content-type']);
    const [responseBody, responseBodyEncoding] = await encode(received, request.mimeType);
    const why =
      request.durationMs === undefined ? 'the page has not read it to its end' : 'the browser has not kept it';
    return {
      ...summarise(entry, view),
      ...messagesOf(session, entry, raw),
      postData,
      postDataEncoding,
      responseBody,
      responseBodyEncoding,
      postDataMissing: request.sentBody && !sent ? 'the browser has not kept it' : undefined,
      responseBodyMissing: isAnswered && !received ? why : undefined,
    };
  },
  render(data, { full }) {
    const { status, failure, durationMs, servedBy, postDataMissing, responseBodyMissing } = data;
    const facts = [
      status ?? 'no response',
      failure,
      data.resourceType.toLowerCase(),
      servedBy && `from the ${servedBy}`,
      durationMs === undefined ? 'still under way' : `${durationMs} ms`,
    ];
    const missing = (why: string | undefined) => why && `(not available: ${why})`;
    return [
      oneLine(`${data.method} ${data.url}`),
      oneLine(`Status: ${facts.filter(Boolean).join(', ')}`),
      ...section('Request headers', headerLines(data.headers)),
      ...section('Request body', bodyText(data.postData, data.postDataEncoding, full) ?? missing(postDataMissing)),
      ...section('Response headers', headerLines(data.responseHeaders)),
      ...section(
        'Response body',
        bodyText(data.responseBody, data.responseBodyEncoding, full) ?? missing(responseBodyMissing),
      ),
      ...section('Messages', formatMessages(data, full)),
    ].join('\n');
  },
});
