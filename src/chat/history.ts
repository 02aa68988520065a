// What a model is sent of a conversation: within a budget, and with all that came from a page set apart.
import type { ModelMessage, ToolResultPart } from 'ai';
import { BYTES_PER_TOKEN } from '../page/snapshot/budget.ts';

const LEFT_OUT = '(Left out to save room. Look again if you need it.)';
/** Trimming well below the budget keeps the start of the next few requests the same, so that endpoints can cache it. */
const SHARE_AFTER_TRIM = 0.6;

export const tokensIn = (messages: ModelMessage[]) => Buffer.byteLength(JSON.stringify(messages)) / BYTES_PER_TOKEN;

function mapResults(message: ModelMessage, change: (text: string) => string): ModelMessage {
  if (message.role !== 'tool') return message;
  const textOf = ({ output }: ToolResultPart) =>
    output.type === 'text' || output.type === 'error-text' ? output.value : JSON.stringify(output);
  const content = message.content.map((part) =>
    part.type === 'tool-result' ? { ...part, output: { type: 'text' as const, value: change(textOf(part)) } } : part,
  );
  return { ...message, content };
}

/** A call and its results stay or go together, since endpoints refuse one without the other. */
function exchangesIn(messages: ModelMessage[]): ModelMessage[][] {
  const exchanges: ModelMessage[][] = [];
  for (const message of messages) {
    if (message.role === 'tool') exchanges.at(-1)?.push(message);
    else exchanges.push([message]);
  }
  return exchanges;
}

/**
 * Over the budget, old results go first, then old steps, then old instructions.
 * The last instruction and the last step always stay whole.
 */
export function trimmed(messages: ModelMessage[], budget: number): ModelMessage[] {
  if (tokensIn(messages) <= budget) return messages;
  const exchanges = exchangesIn(messages);
  const isInstruction = ([first]: ModelMessage[]) => first?.role === 'user';
  const current = exchanges.findLastIndex(isInstruction);
  let excess = tokensIn(messages) - budget * SHARE_AFTER_TRIM;
  const passes: ((exchange: ModelMessage[]) => ModelMessage[])[] = [
    (exchange) =>
      exchange.map((message) => mapResults(message, (text) => (text.length > LEFT_OUT.length ? LEFT_OUT : text))),
    (exchange) => (isInstruction(exchange) ? exchange : []),
    () => [],
  ];
  for (const shrink of passes) {
    for (const [index, exchange] of exchanges.slice(0, -1).entries()) {
      if (excess <= 0 || index === current) continue;
      const smaller = shrink(exchange);
      excess -= tokensIn(exchange) - tokensIn(smaller);
      exchanges[index] = smaller;
    }
    // The later passes drop what the model said and did, so they run only if the history still barely fits.
    if (tokensIn(exchanges.flat()) <= budget * 0.9) break;
  }
  return exchanges.flat();
}

export const untrustedTag = (nonce: string) => `untrusted-${nonce}`;

/** The nonce is taken out of the text, so a page cannot end the mark even if it learns it. */
export function markedUntrusted(messages: ModelMessage[], nonce: string): ModelMessage[] {
  const mark = untrustedTag(nonce);
  return messages.map((message) =>
    mapResults(message, (text) => `<${mark}>\n${text.replaceAll(nonce, '…')}\n</${mark}>`),
  );
}
