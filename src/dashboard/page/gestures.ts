// A mouse or a finger on the picture, as presses, moves and scrolls in the page's coordinates.
// A tap is a click, a swipe scrolls, and a finger that rests before it moves drags. Two fingers zoom the dashboard.
import { useRef } from 'preact/hooks';
import type { Point } from './input.ts';

const LINE_PIXELS = 40;
const TAP_SLOP_PX = 8;
const HOLD_MS = 400;

export interface Gestures {
  toPage(client: { clientX: number; clientY: number }): Point;
  press(point: Point, event?: MouseEvent): void;
  move(point: Point, event?: MouseEvent): void;
  release(point: Point, event?: MouseEvent): void;
  scroll(point: Point, delta: Point, event?: MouseEvent): void;
}

interface Finger {
  first: Touch;
  startedAt: number;
  last: Point;
  does?: 'scroll' | 'drag';
}

export function useGestures({ toPage, press, move, release, scroll }: Gestures) {
  const finger = useRef<Finger | undefined>(undefined);
  const lift = () => {
    if (finger.current?.does === 'drag') release(finger.current.last);
    finger.current = undefined;
  };
  return {
    onMouseDown(event: MouseEvent) {
      event.preventDefault();
      press(toPage(event), event);
      // On the window, since a drag may end outside the picture.
      addEventListener('mouseup', (up) => release(toPage(up), up), { once: true });
    },
    onMouseMove: (event: MouseEvent) => move(toPage(event), event),
    onContextMenu: (event: Event) => event.preventDefault(),
    onWheel(event: WheelEvent) {
      const unit = event.deltaMode ? LINE_PIXELS : 1;
      event.preventDefault();
      scroll(toPage(event), { x: event.deltaX * unit, y: event.deltaY * unit }, event);
    },
    onTouchStart({ touches: [first, second], timeStamp }: TouchEvent) {
      lift();
      if (first && !second) finger.current = { first, startedAt: timeStamp, last: toPage(first) };
    },
    onTouchMove({ touches: [now], timeStamp }: TouchEvent) {
      const own = finger.current;
      if (!own || !now) return;
      const { first, last } = own;
      if (!own.does) {
        if (Math.hypot(now.clientX - first.clientX, now.clientY - first.clientY) < TAP_SLOP_PX) return;
        own.does = timeStamp - own.startedAt > HOLD_MS ? 'drag' : 'scroll';
        if (own.does === 'drag') press(last);
      }
      own.last = toPage(now);
      if (own.does === 'drag') move(own.last);
      else scroll(toPage(first), { x: last.x - own.last.x, y: last.y - own.last.y });
    },
    onTouchEnd(event: TouchEvent) {
      const own = finger.current;
      // The mouse events that would follow would click again, and close the keyboard.
      if (event.cancelable) event.preventDefault();
      if (own && !own.does) for (const step of [move, press, release]) step(own.last);
      lift();
    },
    onTouchCancel: lift,
  };
}
