// The client's side of the AI SDK's UI message stream.
import { post } from './api.ts';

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

export interface Message {
  id: string;
  role: 'user' | 'assistant';
  parts: (TextPart | ToolPart | { type: 'step-start' })[];
}

type Chunk =
  | { type: 'start-step' | 'text-start' | 'data-retry' }
  | { type: 'text-delta'; delta: string }
  | ({ type: 'tool-input-available' } & Pick<ToolPart, 'toolCallId' | 'toolName' | 'title' | 'input'>)
  | { type: 'tool-output-available'; toolCallId: string; output: string }
  | { type: 'tool-output-error'; toolCallId: string; errorText: string }
  | { type: 'error'; errorText: string };

function apply({ parts }: Message, chunk: Chunk): void {
  const last = parts.at(-1);
  const callOf = (id: string) => parts.findLast((part) => 'toolCallId' in part && part.toolCallId === id) ?? {};
  if (chunk.type === 'error') throw new Error(chunk.errorText);
  if (chunk.type === 'start-step') parts.push({ type: 'step-start' });
  if (chunk.type === 'data-retry') parts.splice(parts.findLastIndex(({ type }) => type === 'step-start') + 1);
  if (chunk.type === 'text-start') parts.push({ type: 'text', text: '' });
  if (chunk.type === 'text-delta' && last?.type === 'text') last.text += chunk.delta;
  if (chunk.type === 'tool-input-available') parts.push({ ...chunk, type: 'dynamic-tool', state: 'input-available' });
  if (chunk.type === 'tool-output-available')
    Object.assign(callOf(chunk.toolCallId), { state: 'output-available', output: chunk.output });
  if (chunk.type === 'tool-output-error')
    Object.assign(callOf(chunk.toolCallId), { state: 'output-error', errorText: chunk.errorText });
}

/** Adds the assistant's answer to `messages`, a piece at a time. */
export async function ask(session: string, messages: Message[], signal: AbortSignal, onChange: () => void) {
  const said = messages.filter(({ parts }) => parts.length);
  const request = { id: session, messages: said, trigger: 'submit-message' };
  const response = await post(`chat?${new URLSearchParams({ session })}`, request, signal);
  if (!response.ok || !response.body) throw new Error((await response.json()).error);
  const answer: Message = { id: String(messages.length), role: 'assistant', parts: [] };
  messages.push(answer);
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
