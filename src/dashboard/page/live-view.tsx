// A tab's live picture, and the person's mouse, fingers and keyboard on it.
import type { ComponentChildren, RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Area, TabLocation } from '../protocol.ts';
import { act, connect, type Socket } from './api.ts';
import { useGestures } from './gestures.ts';
import { IS_TOUCH, mouseMessage, type Point } from './input.ts';
import { Keyboard, startAfresh } from './keyboard.tsx';
import { type List, OptionList } from './page-prompts.tsx';
import { IconButton } from './parts.tsx';

/** In a narrower pane, a desktop page is too small to read. */
const PHONE_WIDTH_PX = 600;
const LEAST_SIDE_PX = 200;
const RESIZE_PAUSE_MS = 150;
/** A shorter drag is a click with an unsteady hand. */
const LEAST_BOX_PX = 8;

interface Size {
  deviceWidth: number;
  deviceHeight: number;
}

type Message =
  | { type: 'frame'; seq: number; data: string; metadata: Size }
  | { type: 'error'; message: string }
  | { type: 'focus'; field: { inputMode: string; isSecret: boolean } | null }
  | { type: 'copied'; id: number; text: string }
  | ({ type: 'list' } & List)
  | { type: 'status' };

interface Props extends Required<TabLocation> {
  mode: 'watching' | 'pointing' | 'controlling';
  isLive: boolean;
  /** The hand-off during which the page takes a phone's size. */
  fitsFor: string | undefined;
  marked: Area | undefined;
  onPoint(area: Area): void;
  onScroll(): void;
  /** The person has left the page by keyboard. */
  onLeave(): void;
  /** The caption. */
  children: ComponentChildren;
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

function useFit(screen: RefObject<HTMLElement | null>, place: TabLocation, handoff: string | undefined): void {
  useEffect(() => {
    if (!handoff || !screen.current) return;
    let timer: number | undefined;
    let hasFitted = false;
    const observer = new ResizeObserver(([entry]) => {
      clearTimeout(timer);
      hasFitted ||= IS_TOUCH || innerWidth < PHONE_WIDTH_PX;
      if (!entry || !hasFitted) return;
      const side = (length: number) => Math.min(Math.max(Math.floor(length), LEAST_SIDE_PX), 2000);
      const [width, height] = [side(entry.contentRect.width), side(entry.contentRect.height)];
      const scale = Math.min(Math.max(devicePixelRatio, 1), 2);
      timer = setTimeout(() => void act({ do: 'fit', ...place, width, height, scale }), RESIZE_PAUSE_MS);
    });
    observer.observe(screen.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [handoff]);
}

function areaBetween(from: Point, to: Point): Area {
  const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
  if (Math.min(width, height) < LEAST_BOX_PX) return { ...from, width: 0, height: 0 };
  return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
}

export function LiveView({ session, tab, mode, isLive, fitsFor, marked, onPoint, onScroll, onLeave, children }: Props) {
  const screen = useRef<HTMLDivElement>(null);
  const picture = useRef<HTMLImageElement>(null);
  const keyboard = useRef<HTMLInputElement>(null);
  const socket = useRef<Socket | undefined>(undefined);
  const copies = useRef({ told: 0, inClipboard: 0 });
  const corner = useRef<Point | undefined>(undefined);
  const [drawn, setDrawn] = useState<Area>();
  const [width, setWidth] = useState(0);
  const [height, setHeight] = useState(0);
  const [list, setList] = useState<List>();
  const [note, setNote] = useState('Waiting for the first frame…');
  const isWanted = useIsVisible() && isLive;
  useFit(screen, { session, tab }, fitsFor);

  function showKeyboard({ field }: Extract<Message, { type: 'focus' }>): void {
    const own = keyboard.current;
    if (!own || !IS_TOUCH) return;
    // A keyboard does not learn what is typed into a password field.
    Object.assign(own, { type: field?.isSecret ? 'password' : 'text', inputMode: field?.inputMode ?? 'text' });
    if (field) own.focus();
    else own.blur();
  }

  async function takeCopy({ id, text }: Extract<Message, { type: 'copied' }>): Promise<void> {
    copies.current.told = id;
    // Where the browser refuses, the daemon pastes the copy in the clipboard's place.
    await navigator.clipboard?.writeText(text).then(
      () => Object.assign(copies.current, { inClipboard: id }),
      () => {},
    );
  }

  useEffect(() => {
    if (!isWanted) return;
    const own = connect<Message>(`stream?${new URLSearchParams({ session, tab, pacing: 'ack', maxFps: '30' })}`, {
      onClose: () => setNote('The picture is lost. Trying again…'),
      async onMessage(message) {
        if (message.type === 'error') setNote(message.message);
        if (message.type === 'focus') showKeyboard(message);
        if (message.type === 'copied') await takeCopy(message);
        if (message.type === 'list') setList(message);
        if (message.type !== 'frame' || !picture.current) return;
        picture.current.src = `data:image/jpeg;base64,${message.data}`;
        await picture.current.decode().catch(() => {});
        setWidth(message.metadata.deviceWidth);
        setHeight(message.metadata.deviceHeight);
        setNote('');
        own.send({ type: 'ack', seq: message.seq });
      },
    });
    socket.current = own;
    // Whoever has been to another window may have copied something newer there.
    const trustClipboard = () => Object.assign(copies.current, { inClipboard: copies.current.told });
    addEventListener('blur', trustClipboard);
    return () => {
      removeEventListener('blur', trustClipboard);
      own.close();
    };
  }, [session, tab, isWanted]);

  const send = (message: object) => socket.current?.send(message);
  const isPointing = mode === 'pointing';
  const gestures = useGestures({
    toPage({ clientX, clientY }) {
      const box = picture.current?.getBoundingClientRect() ?? new DOMRect(0, 0, 1, 1);
      return { x: ((clientX - box.x) / box.width) * width, y: ((clientY - box.y) / box.height) * height };
    },
    press(point, event) {
      corner.current = isPointing ? point : undefined;
      if (isPointing) return;
      startAfresh(keyboard.current);
      if (event) keyboard.current?.focus({ preventScroll: true });
      // A phone scrolls to the field that has its keyboard, which must then be where the page's own is.
      else keyboard.current?.style.setProperty('top', `${(100 * point.y) / height}%`);
      send(mouseMessage('mousePressed', point, event));
    },
    move(point, event) {
      if (corner.current) setDrawn(areaBetween(corner.current, point));
      else if (!isPointing) send(mouseMessage('mouseMoved', point, event));
    },
    release(point, event) {
      if (corner.current) onPoint(areaBetween(corner.current, point));
      else send(mouseMessage('mouseReleased', point, event));
      corner.current = undefined;
      setDrawn(undefined);
    },
    scroll(point, delta, event) {
      send({ ...mouseMessage('mouseWheel', point, event), deltaX: delta.x, deltaY: delta.y });
      onScroll();
    },
  });
  const choose = (index?: number) => {
    setList(undefined);
    if (index !== undefined) send({ type: 'input_choice', index });
  };
  const outlined = drawn ?? marked;

  return (
    <>
      <div class={`screen ${mode}`} ref={screen}>
        <div class="picture" hidden={!width} style={{ '--width': width, '--height': height }}>
          <img ref={picture} alt={`Live view of tab ${tab}`} draggable={false} {...(mode !== 'watching' && gestures)} />
          {outlined && (
            <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
              <rect {...outlined} />
            </svg>
          )}
          {mode === 'controlling' && (
            <Keyboard
              field={keyboard}
              send={send}
              onPaste={(text) => send({ type: 'input_paste', text, lastCopy: copies.current.inClipboard })}
              onLeave={onLeave}
            />
          )}
        </div>
        <p class="note" role="status">
          {note}
        </p>
      </div>
      <div class="caption">
        <p>{children}</p>
        {mode === 'controlling' && IS_TOUCH && (
          <IconButton icon="keyboard" label="Show the keyboard" onClick={() => keyboard.current?.focus()} />
        )}
      </div>
      {list && <OptionList label={list.label} options={list.options} onClose={choose} />}
    </>
  );
}
