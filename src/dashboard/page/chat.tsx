import { useEffect, useRef, useState } from 'preact/hooks';
import { ask, type Message } from './conversation.ts';
import { Empty, Problem, Tail } from './parts.tsx';

interface ChatState {
  messages: Message[];
  error?: string;
  running?: AbortController;
  /** Redraws the panel, if it is showing this chat. */
  onChange?(): void;
}

/** By session. A chat goes on while the person looks at something else. */
const chats = new Map<string, ChatState>();

async function sendMessage(session: string, chat: ChatState, text: string): Promise<void> {
  const running = new AbortController();
  const changed = () => chat.onChange?.();
  chat.messages.push({ id: String(chat.messages.length), role: 'user', parts: [{ type: 'text', text }] });
  chat.running = running;
  chat.error = undefined;
  changed();
  await ask(session, chat.messages, running.signal, changed).catch((error: Error) => {
    if (!running.signal.aborted) chat.error = error.message;
  });
  chat.running = undefined;
  changed();
}

function Part({ part }: { part: Message['parts'][number] }) {
  if (part.type === 'text') return <p>{part.text}</p>;
  if (part.type === 'step-start') return null;
  return (
    <details class={part.errorText ? 'failed' : ''}>
      <summary>
        <code>{part.title ?? part.toolName}</code> {part.errorText && <span class="meta">failed</span>}
      </summary>
      <pre>{part.errorText ?? part.output ?? 'No answer yet.'}</pre>
    </details>
  );
}

export function Chat({ session }: { session: string }) {
  const chat = chats.get(session) ?? { messages: [] };
  chats.set(session, chat);
  const field = useRef<HTMLInputElement>(null);
  const [, setVersion] = useState(0);
  useEffect(() => {
    chat.onChange = () => setVersion((version) => version + 1);
    return () => {
      chat.onChange = undefined;
    };
  }, [chat]);
  const submit = (event: Event) => {
    event.preventDefault();
    const text = field.current?.value.trim();
    if (!field.current || !text || chat.running) return;
    field.current.value = '';
    void sendMessage(session, chat, text);
  };
  return (
    <>
      <Tail label="Conversation">
        {!chat.messages.length && (
          <Empty title="Give the browser a task">
            <p>A model carries it out in the session {session}, within that session's limits.</p>
          </Empty>
        )}
        <div role="log">
          {chat.messages.map(({ id, role, parts }) => (
            <div class={`message ${role}`} key={id}>
              {parts.map((part, index) => (
                <Part part={part} key={index} />
              ))}
            </div>
          ))}
        </div>
        <Problem error={chat.error} />
      </Tail>
      <form class="toolbar composer" onSubmit={submit}>
        <input ref={field} aria-label="Message" autocomplete="off" placeholder="What should the browser do?" />
        {chat.running ? (
          <button type="button" key="stop" onClick={() => chat.running?.abort()}>
            Stop
          </button>
        ) : (
          <button type="submit" key="send" class="primary">
            Send
          </button>
        )}
      </form>
    </>
  );
}
