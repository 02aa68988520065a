// Server-sent events. The browser parses those of an EventSource, and hands over only the bytes of those of a fetch.
import { ignore } from '../../base/errors.ts';
import type { StreamMessage } from '../request.ts';
import type { CdpSession } from './connection.ts';

/** A line or an event that goes on past this is kept only so far. */
const LONGEST = 1 << 16;

/** Gives a function that takes the stream a piece at a time. */
export function eventStreamParser(onMessage: (message: StreamMessage) => void): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  let [rest, event, endsInReturn] = ['', '', false];
  let data: string | undefined;

  function takeLine(line: string): void {
    const [, field, value = ''] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (field === 'event') event = value;
    if (field === 'data') data = (data === undefined ? value : `${data}\n${value}`).slice(0, LONGEST);
    if (line) return;
    if (data !== undefined) onMessage({ direction: 'received', data, event: event || 'message' });
    [data, event] = [undefined, ''];
  }

  return (bytes) => {
    const text = decoder.decode(bytes, { stream: true });
    if (!text) return;
    const lines = (rest + (endsInReturn ? text.replace(/^\n/, '') : text)).split(/\r\n?|\n/);
    endsInReturn = text.endsWith('\r');
    rest = (lines.pop() ?? '').slice(0, LONGEST);
    lines.forEach(takeLine);
  };
}

/** Asks for the bytes of a response that has begun. Gives a function for those that the browser then reports. */
export function readEventStream(session: CdpSession, requestId: string, onMessage: (message: StreamMessage) => void) {
  const parse = eventStreamParser(onMessage);
  const take = (base64: string) => parse(Buffer.from(base64, 'base64'));
  // One that has ended already is there as a body.
  session.send('Network.streamResourceContent', { requestId }).then(({ bufferedData }) => take(bufferedData), ignore);
  return take;
}
