// A tab's live picture, and the person's mouse and keyboard on it.
import { useEffect, useRef, useState } from 'preact/hooks';
import { connect, type Socket } from './api.ts';
import { keyMessage, mouseMessage, type Size, textMessage } from './input.ts';

type Message =
  | { type: 'frame'; seq: number; data: string; metadata: Size }
  | { type: 'error'; message: string }
  | { type: 'status' };

interface Props {
  session: string;
  tab: string;
  isControlled: boolean;
  /** The person has left the page by keyboard. */
  onLeave(): void;
}

function useIsVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return isVisible;
}

export function LiveView({ session, tab, isControlled, onLeave }: Props) {
  const picture = useRef<HTMLImageElement>(null);
  // Keys go through a text field, which is what brings pasting, input methods and a phone's keyboard.
  const keyboard = useRef<HTMLTextAreaElement>(null);
  const socket = useRef<Socket | undefined>(undefined);
  const size = useRef<Size | undefined>(undefined);
  const heldKeys = useRef(new Map<string, object>());
  const [note, setNote] = useState('Waiting for the first frame…');
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return;
    const own = connect<Message>(`stream?${new URLSearchParams({ session, tab, pacing: 'ack', maxFps: '30' })}`, {
      onClose: () => setNote('The picture is lost. Trying again…'),
      async onMessage(message) {
        if (message.type === 'error') setNote(message.message);
        if (message.type !== 'frame' || !picture.current) return;
        picture.current.src = `data:image/jpeg;base64,${message.data}`;
        await picture.current.decode().catch(() => {});
        size.current = message.metadata;
        setNote('');
        own.send({ type: 'ack', seq: message.seq });
      },
    });
    socket.current = own;
    return own.close;
  }, [session, tab, isVisible]);

  const send = (message: object) => socket.current?.send(message);
  const mouse = (eventType: string, event: MouseEvent) => {
    if (!isControlled || !picture.current || !size.current) return;
    event.preventDefault();
    send(mouseMessage(eventType, event, picture.current, size.current));
  };
  const press = (event: MouseEvent) => {
    if (!isControlled) return;
    keyboard.current?.focus({ preventScroll: true });
    mouse('mousePressed', event);
    // On the window, since a drag may end outside the picture.
    addEventListener('mouseup', (up) => mouse('mouseReleased', up), { once: true });
  };
  const key = (event: KeyboardEvent) => {
    if (event.key === 'Escape' && event.shiftKey) return onLeave();
    const message = keyMessage(event);
    if (!message) return;
    event.preventDefault();
    if (event.type === 'keydown') heldKeys.current.set(event.code, message);
    else if (!heldKeys.current.delete(event.code)) return;
    send(message);
  };
  const releaseKeys = () => {
    for (const held of heldKeys.current.values()) send({ ...held, eventType: 'keyUp', modifiers: 0 });
    heldKeys.current.clear();
  };
  const flush = (event: Event) => {
    if (!keyboard.current?.value || (event instanceof InputEvent && event.isComposing)) return;
    send(textMessage(keyboard.current.value));
    keyboard.current.value = '';
  };

  return (
    <div class={isControlled ? 'screen controlled' : 'screen'}>
      <img
        ref={picture}
        alt={`Live view of tab ${tab}`}
        hidden={!size.current}
        draggable={false}
        onMouseDown={press}
        onMouseMove={(event) => mouse('mouseMoved', event)}
        onWheel={(event) => mouse('mouseWheel', event)}
        onContextMenu={(event) => isControlled && event.preventDefault()}
      />
      {isControlled && (
        <textarea
          ref={keyboard}
          class="unseen"
          aria-label="Type into the page. Shift and Escape leaves it."
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          onKeyDown={key}
          onKeyUp={key}
          onBlur={releaseKeys}
          onInput={flush}
          onCompositionEnd={flush}
        />
      )}
      <p class="note" role="status">
        {note}
      </p>
    </div>
  );
}
