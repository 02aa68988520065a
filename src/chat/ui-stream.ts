// Chat for a web page, in the AI SDK's UI message stream. The page keeps the conversation, and sends all of it each time.
import {
  convertToModelMessages,
  createUIMessageStream,
  createUIMessageStreamResponse,
  isToolUIPart,
  safeValidateUIMessages,
  type UIMessage,
  type UIMessageStreamWriter,
} from 'ai';
import { ignore, toReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { BaseContext } from '../pipeline/command.ts';
import { execute } from '../pipeline/execute.ts';
import { answerOf } from '../pipeline/reply.ts';
import { resolveSettings } from '../settings/resolve.ts';
import { isRecord } from '../store/reading.ts';
import { type ChatEvent, Conversation } from './conversation.ts';

function explain(thrown: unknown): string {
  const { message, hint, data } = toReinsError(thrown);
  if (data?.confirmation_required) return `${message}\nApprove or deny it above, then ask the model to go on.`;
  return hint ? `${message}\n${hint}` : message;
}

/**
 * Keeps only text and tool calls.
 * A system message would replace our rules, and a file part would have the SDK fetch its address.
 */
function historyIn(messages: UIMessage[]) {
  const kept = messages
    .filter(({ role }) => role !== 'system')
    .map((message) => ({
      ...message,
      parts: message.parts.filter((part) => part.type === 'text' || part.type === 'step-start' || isToolUIPart(part)),
    }));
  return convertToModelMessages(kept, { ignoreIncompleteToolCalls: true });
}

function relayTo(writer: UIMessageStreamWriter): (event: ChatEvent) => void {
  let texts = 0;
  let textId: string | undefined;
  return (event) => {
    if (event.type === 'text') {
      if (!textId) {
        textId = `text-${++texts}`;
        writer.write({ type: 'text-start', id: textId });
      }
      return writer.write({ type: 'text-delta', id: textId, delta: event.text });
    }
    if (textId) writer.write({ type: 'text-end', id: textId });
    textId = undefined;
    switch (event.type) {
      case 'step-start':
        return writer.write({ type: 'start-step' });
      case 'step-end':
        return writer.write({ type: 'finish-step' });
      case 'retry':
        return writer.write({ type: 'data-retry', data: event.reason, transient: true });
      case 'call': {
        const { id: toolCallId, name: toolName, line: title } = event;
        const input = isRecord(event.input) ? event.input : {};
        return writer.write({ type: 'tool-input-available', toolCallId, toolName, input, title });
      }
      case 'result':
        return writer.write(
          event.success
            ? { type: 'tool-output-available', toolCallId: event.id, output: event.text }
            : { type: 'tool-output-error', toolCallId: event.id, errorText: event.text },
        );
    }
  };
}

/**
 * Answers a POST of `{ messages }`, whose sender the caller has already checked. `options` chooses the session and tab.
 * The work stops when the request is aborted or the response's body is cancelled.
 */
export async function respondToChat(
  request: Request,
  { runtime, caller, options }: Pick<BaseContext, 'runtime' | 'caller' | 'options'>,
): Promise<Response> {
  const body: unknown = await request.json().catch(ignore);
  const checked = await safeValidateUIMessages({ messages: isRecord(body) ? body.messages : undefined });
  const messages = checked.success ? checked.data : [];
  const last = messages.at(-1);
  const instruction = last?.parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  if (last?.role !== 'user' || !instruction?.trim()) {
    const error = 'Expected JSON with `messages`: UI messages, of which the last is text from the user.';
    return Response.json({ error }, { status: 400 });
  }

  const disconnected = new AbortController();
  const signal = AbortSignal.any([disconnected.signal, request.signal, ...(caller.signal ? [caller.signal] : [])]);
  const stream = createUIMessageStream({
    onError: explain,
    async execute({ writer }) {
      using _hold = runtime.hold();
      writer.write({ type: 'start' });
      const resolved = await resolveSettings(options, caller.cwd, caller.env);
      // Closing the session ends the task, which would otherwise start another without its limits.
      using task = new Operation(Number.POSITIVE_INFINITY, signal);
      using _inUse = runtime.sessions.markInUse(task, resolved.settings.session, undefined);
      const conversation = new Conversation(
        {
          ...resolved,
          runtime,
          caller,
          options,
          send: async (call, asModel) => answerOf(await execute(runtime, call, { ...caller, ...asModel })),
        },
        await historyIn(messages.slice(0, -1)),
      );
      const { result, error } = await conversation.run(instruction, task.signal, relayTo(writer));
      writer.write({ type: 'message-metadata', messageMetadata: { model: result.model, usage: result.usage } });
      if (error && signal.aborted) return writer.write({ type: 'abort' });
      if (error) writer.write({ type: 'error', errorText: explain(error) });
      writer.write({ type: 'finish', finishReason: error ? 'error' : 'stop' });
    },
  });
  const { readable, writable } = new TransformStream();
  stream.pipeTo(writable).catch(() => disconnected.abort());
  return createUIMessageStreamResponse({ stream: readable });
}
