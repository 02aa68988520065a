// The messages of a WebSocket or an event stream, as data and as text.
import { count, oneLine, shorten } from '../../../base/text.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { trafficView } from '../../../security/traffic-shapes.ts';
import type { LoggedRequest } from '../../../session/network/log.ts';
import type { Session } from '../../../session/session.ts';
import { newestWithinBudget } from '../../shared/newest.ts';
import { formatBytes } from './describe.ts';

const SHOWN_CHARACTERS = 500;
const MARKS = { sent: '→', received: '←', closed: '×' };

export function messagesOf(session: Session, { request, messages }: LoggedRequest, raw: boolean) {
  if (!messages) return {};
  const { maskAll } = Redactor.of(session);
  // A message often holds a password by its place alone, so what was typed into a secret field is looked for too.
  const shaped = (text: string, isCut: boolean) =>
    raw ? text : maskAll(trafficView(false).message(text) + (isCut ? '…' : '')).replace(isCut ? /…$/ : /^$/, '');
  return {
    messages: messages.entries().map(({ at, data, isBinary, isCut, ...message }) => ({
      ...message,
      afterMs: Math.max(0, at - request.startedAt),
      // Nothing can be masked in bytes.
      data: isBinary ? (raw ? data : undefined) : shaped(data, isCut),
      encoding: isBinary ? 'base64' : undefined,
      truncated: isCut || undefined,
    })),
    messagesDropped: messages.dropped,
  };
}

export function formatMessages(
  { messages = [], messagesDropped }: Partial<ReturnType<typeof messagesOf>>,
  isWhole: boolean,
): string {
  const lines = messages.map(({ direction, afterMs, event, data = '', encoding, bytes, truncated }) => {
    const shown = isWhole ? data : shorten(data, SHOWN_CHARACTERS);
    const size = formatBytes(bytes);
    const text = encoding
      ? `(${size} that are not text; --json --raw gives base64)`
      : shown + (truncated || shown !== data ? ` (of ${size})` : '');
    const name = event && event !== 'message' ? `${shorten(event, 60)}: ` : '';
    return oneLine(`${MARKS[direction]} ${(afterMs / 1000).toFixed(2)} s ${name}${text}`);
  });
  const kept = isWhole ? lines : newestWithinBudget(lines, 'message', '');
  return [
    ...(messagesDropped ? [`… ${count(messagesDropped, 'earlier message')} dropped`] : []),
    ...(kept === lines
      ? kept
      : [`… ${count(lines.length - kept.length + 1, 'earlier message')}: --full`, ...kept.slice(1)]),
  ].join('\n');
}
