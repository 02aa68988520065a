import { useEffect, useRef, useState } from 'preact/hooks';
import type { SessionView, TabLocation } from '../protocol.ts';
import { ask, breakOff, INTERRUPTED, type Message } from './conversation.ts';
import { Markdown } from './markdown.tsx';
import { Empty, Problem, Tail, useNow } from './parts.tsx';
import { recall, remember } from './remembered.ts';

/** From then on, the panel says for how long nothing has come. */
const SLOW_S = 5;

interface ChatState {
  key: string;
  messages: Message[];
  running?: AbortController;
  changedAt: number;
  /** Redraws the panel, if it is showing this chat. */
  onChange?(): void;
}

/** A chat goes on while the person looks at something else. */
const chats = new Map<string, ChatState>();

function chatOf({ name, startedAt }: SessionView): ChatState {
  const key = `chat ${name} ${startedAt}`;
  const known = chats.get(key);
  if (known) return known;
  const { messages = [], wasRunning } = recall<{ messages: Message[]; wasRunning: boolean }>(key) ?? {};
  const last = messages.at(-1);
  if (last && wasRunning) breakOff(last, 'The reload stopped the task, which is unfinished.');
  const chat = { key, messages, changedAt: 0 };
  chats.set(key, chat);
  return chat;
}

const save = ({ key, messages, running }: ChatState) => remember(key, { messages, wasRunning: running !== undefined });

let isLeaving = false;
addEventListener('beforeunload', () => {
  isLeaving = true;
});
addEventListener('pagehide', () => chats.forEach(save));

async function sendMessage(place: TabLocation, chat: ChatState, text: string): Promise<void> {
  const { messages } = chat;
  const running = new AbortController();
  const changed = () => {
    chat.changedAt = Date.now();
    chat.onChange?.();
  };
  messages.push({ id: String(messages.length), role: 'user', parts: [{ type: 'text', text }] });
  const answer: Message = { id: String(messages.length), role: 'assistant', parts: [] };
  messages.push(answer);
  chat.running = running;
  changed();
  try {
    await ask(place, messages, answer, running.signal, changed);
  } catch (error) {
    // A reload cuts the request before the page goes, and the next page says so.
    if (isLeaving) return;
    if (running.signal.aborted) breakOff(answer, 'You stopped the task, which is unfinished.');
    else
      breakOff(
        answer,
        error instanceof TypeError ? 'The connection was lost, with the task unfinished.' : (error as Error).message,
        true,
      );
  }
  chat.running = undefined;
  save(chat);
  changed();
}

function Part({ part, role }: { part: Message['parts'][number]; role: Message['role'] }) {
  if (part.type === 'step-start') return null;
  if (part.type === 'text') return role === 'user' ? <p>{part.text}</p> : <Markdown text={part.text} />;
  if (part.type === 'data-note')
    return part.data.isError ? <Problem error={part.data.text} /> : <p class="meta">{part.data.text}</p>;
  const failure = part.errorText && (part.errorText === INTERRUPTED ? 'interrupted' : 'failed');
  return (
    <details class={failure ? 'failed' : ''}>
      <summary>
        <code>{part.title ?? part.toolName}</code>{' '}
        <span class="meta">{part.state === 'input-available' ? 'running…' : failure}</span>
      </summary>
      <pre>{part.errorText ?? part.output ?? 'No answer yet.'}</pre>
    </details>
  );
}

function Progress({ messages, changedAt }: ChatState) {
  const seconds = Math.round((useNow() - changedAt) / 1000);
  const last = messages.at(-1)?.parts.at(-1);
  const awaited = last?.type === 'dynamic-tool' && last.state === 'input-available' ? 'browser' : 'model';
  return (
    <p class="meta message">
      Waiting for the {awaited}… {seconds >= SLOW_S && `Nothing has come for ${seconds} s.`}
    </p>
  );
}

export function Chat({ session, tab }: { session: SessionView; tab: string | undefined }) {
  const chat = chatOf(session);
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
    void sendMessage({ session: session.name, tab }, chat, text);
  };
  return (
    <>
      <Tail label="Conversation">
        {!chat.messages.length && (
          <Empty title="Give the browser a task">
            <p>A model carries it out in the tab on screen, within the limits of {session.name}.</p>
          </Empty>
        )}
        <div role="log">
          {chat.messages.map(({ id, role, parts }) => (
            <div class={`message ${role}`} key={id}>
              {parts.map((part, index) => (
                <Part part={part} role={role} key={index} />
              ))}
            </div>
          ))}
        </div>
        {chat.running && <Progress {...chat} />}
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
