import { useEffect, useRef, useState } from 'preact/hooks';
import { ask, type Message } from './conversation.ts';
import { Empty, Problem, Tail } from './parts.tsx';

interface Talk {
  messages: Message[];
  error?: string;
  running?: AbortController;
  /** Redraws the panel, if it is showing this talk. */
  onChange?(): void;
}

/** By session. A talk goes on while the person looks at something else. */
const talks = new Map<string, Talk>();

async function say(session: string, talk: Talk, text: string): Promise<void> {
  const running = new AbortController();
  const changed = () => talk.onChange?.();
  talk.messages.push({ id: String(talk.messages.length), role: 'user', parts: [{ type: 'text', text }] });
  Object.assign(talk, { running, error: undefined });
  changed();
  await ask(session, talk.messages, running.signal, changed).catch((error: Error) => {
    if (!running.signal.aborted) talk.error = error.message;
  });
  talk.running = undefined;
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
  const talk = talks.get(session) ?? { messages: [] };
  talks.set(session, talk);
  const field = useRef<HTMLInputElement>(null);
  const [, setVersion] = useState(0);
  useEffect(() => {
    talk.onChange = () => setVersion((version) => version + 1);
    return () => {
      talk.onChange = undefined;
    };
  }, [talk]);
  const submit = (event: Event) => {
    event.preventDefault();
    const text = field.current?.value.trim();
    if (!field.current || !text || talk.running) return;
    field.current.value = '';
    void say(session, talk, text);
  };
  return (
    <>
      <Tail label="Conversation">
        {!talk.messages.length && (
          <Empty title="Give the browser a task">
            <p>A model carries it out in the session {session}, within that session's limits.</p>
          </Empty>
        )}
        <div role="log">
          {talk.messages.map(({ id, role, parts }) => (
            <div class={`message ${role}`} key={id}>
              {parts.map((part, index) => (
                <Part part={part} key={index} />
              ))}
            </div>
          ))}
        </div>
        <Problem error={talk.error} />
      </Tail>
      <form class="toolbar composer" onSubmit={submit}>
        <input ref={field} aria-label="Message" autocomplete="off" placeholder="What should the browser do?" />
        {talk.running ? (
          <button type="button" key="stop" onClick={() => talk.running?.abort()}>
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
