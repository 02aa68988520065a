// The client's side of the AI SDK's UI message stream.
import type { TabLocation } from '../protocol.ts';
import { post } from './api.ts';

export const INTERRUPTED = 'Interrupted. It may or may not have run.';

interface TextPart {
  type: 'text';
  text: string;
}

interface ToolPart {
  type: 'dynamic-tool';
  toolCallId: string;
  toolName: string;
  title?: string;
  input: unknown;
  state: 'input-available' | 'output-available' | 'output-error';
  output?: string;
  errorText?: string;
}

/** What the page says about the task. The model is not sent these. */
interface NotePart {
  type: 'data-note';
  data: { text: string; isError: boolean };
}

export interface Message {
  id: string;
  role: 'user' | 'assistant';
  parts: (TextPart | ToolPart | NotePart | { type: 'step-start' })[];
}

type Chunk =
  | { type: 'start-step' | 'text-start' }
  | { type: 'data-retry'; data: string }
  | { type: 'text-delta'; delta: string }
  | ({ type: 'tool-input-available' } & Pick<ToolPart, 'toolCallId' | 'toolName' | 'title' | 'input'>)
  | { type: 'tool-output-available'; toolCallId: string; output: string }
  | { type: 'tool-output-error'; toolCallId: string; errorText: string }
  | { type: 'error'; errorText: string };

const note = (text: string, isError = false): NotePart => ({ type: 'data-note', data: { text, isError } });

/** Ends an answer that broke off. A call with no result gets one, so that neither the person nor the model takes it as done. */
export function breakOff({ parts }: Message, reason: string, isError = false): void {
  for (const part of parts)
    if (part.type === 'dynamic-tool' && part.state === 'input-available')
      Object.assign(part, { state: 'output-error', errorText: INTERRUPTED });
  parts.push(note(reason, isError));
}

function apply({ parts }: Message, chunk: Chunk): void {
  const last = parts.at(-1);
  const callOf = (id: string) => parts.findLast((part) => 'toolCallId' in part && part.toolCallId === id) ?? {};
  if (chunk.type === 'error') throw new Error(chunk.errorText);
  if (chunk.type === 'start-step') parts.push({ type: 'step-start' });
  if (chunk.type === 'data-retry') {
    if (last?.type === 'text') parts.pop();
    parts.push(note(chunk.data));
  }
  if (chunk.type === 'text-start') parts.push({ type: 'text', text: '' });
  if (chunk.type === 'text-delta' && last?.type === 'text') last.text += chunk.delta;
  if (chunk.type === 'tool-input-available') parts.push({ ...chunk, type: 'dynamic-tool', state: 'input-available' });
  if (chunk.type === 'tool-output-available')
    Object.assign(callOf(chunk.toolCallId), { state: 'output-available', output: chunk.output });
  if (chunk.type === 'tool-output-error')
    Object.assign(callOf(chunk.toolCallId), { state: 'output-error', errorText: chunk.errorText });
}

/** Fills in `answer`, a piece at a time. */
export async function ask(
  { session, tab }: TabLocation,
  earlier: Message[],
  answer: Message,
  signal: AbortSignal,
  onChange: () => void,
) {
  const messages = earlier
    .map((message) => ({ ...message, parts: message.parts.filter(({ type }) => type !== 'data-note') }))
    .filter(({ parts }) => parts.length);
  const request = { id: session, messages, trigger: 'submit-message' };
  const response = await post(`chat?${new URLSearchParams({ session, ...(tab && { tab }) })}`, request, signal);
  if (!response.ok || !response.body) throw new Error((await response.json()).error);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ; ) {
    const { value, done } = await reader.read();
    if (done) throw new Error('The answer was cut short.');
    const lines = (rest + value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      if (line === 'data: [DONE]') return;
      if (line.startsWith('data: ')) apply(answer, JSON.parse(line.slice(6)));
    }
    onChange();
  }
}
