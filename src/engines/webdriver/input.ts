// Mouse, key and touch events as WebDriver's actions.
import { ReinsError } from '../../base/errors.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { KeyInput, MouseInput } from '../driver.ts';
import { BUTTONS, NAMED_KEYS, SHIFT } from '../w3c.ts';

export type Action = { type: string } & Record<string, unknown>;
export type Source = 'mouse' | 'finger' | 'keys' | 'wheel';

const SOURCES = {
  mouse: { type: 'pointer', parameters: { pointerType: 'mouse' } },
  finger: { type: 'pointer', parameters: { pointerType: 'touch' } },
  keys: { type: 'key' },
  wheel: { type: 'wheel' },
};
const SWIPE_MS = 300;
const REST_MS = 150;
/** The browser counts clicks itself, and makes a double click of two that are this close. */
const DOUBLE_CLICK = { ms: 500, px: 6 };

function valueOfKey({ key, code }: KeyInput): string {
  const value = (key !== ' ' && (NAMED_KEYS.get(code) ?? NAMED_KEYS.get(key) ?? NAMED_KEYS.get(`${key}Left`))) || key;
  if ([...value].length === 1) return value;
  throw new ReinsError('unsupported', `WebDriver has no ${key} key. Nothing was pressed.`);
}

export const SHIFT_PRESS = ['keyDown', 'keyUp'].map((type) => ({ type, value: SHIFT }));

const whole = ({ x, y }: Point) => ({ x: Math.floor(x), y: Math.floor(y) });
const moveTo = (point: Point, duration = 0): Action => ({ type: 'pointerMove', duration, ...whole(point) });

/** A tap, or with `to` a swipe. */
export function touchActions(from: Point, to?: Point): Action[] {
  const swipe = to ? [moveTo(to, SWIPE_MS), { type: 'pause', duration: REST_MS }] : [];
  return [moveTo(from), { type: 'pointerDown', button: 0 }, ...swipe, { type: 'pointerUp', button: 0 }];
}

export const requestFor = (source: Source, actions: Action[]) => ({
  actions: [{ id: source, ...SOURCES[source], actions }],
});

interface Batch {
  source: Source;
  actions: Action[];
  done: Promise<void>;
}

/** Gathers the events that are sent together into one command. */
export class Input {
  readonly #perform: (source: Source, actions: Action[]) => Promise<void>;
  #open: Batch | undefined;
  #last = Promise.resolve();
  #lastClick: (Point & { at: number }) | undefined;
  #holdsShift = false;

  constructor(perform: (source: Source, actions: Action[]) => Promise<void>) {
    this.#perform = perform;
  }

  add(source: Source, ...actions: Action[]): Promise<void> {
    const batch = this.#open?.source === source ? this.#open : this.#begin(source);
    batch.actions.push(...actions);
    return batch.done;
  }

  #begin(source: Source): Batch {
    const actions: Action[] = [];
    const send = () => {
      if (this.#open?.actions === actions) this.#open = undefined;
      return this.#perform(source, actions);
    };
    this.#last = this.#last.then(send, send);
    this.#open = { source, actions, done: this.#last };
    return this.#open;
  }

  async mouse({ type, x, y, button = 'left', clickCount = 1, delta = { x: 0, y: 0 } }: MouseInput): Promise<void> {
    const point = { x, y };
    if (type === 'move') return this.add('mouse', moveTo(point));
    if (type === 'wheel') {
      const [deltaX, deltaY] = [Math.round(delta.x), Math.round(delta.y)];
      return this.add('wheel', { type: 'scroll', duration: 0, ...whole(point), deltaX, deltaY });
    }
    if (type === 'up') {
      await this.add('mouse', { type: 'pointerUp', button: BUTTONS[button] });
      this.#lastClick = { ...point, at: performance.now() };
      return;
    }
    const last = this.#lastClick;
    const isNear = last && clickCount === 1 && Math.hypot(last.x - x, last.y - y) <= DOUBLE_CLICK.px;
    const duration = isNear ? Math.ceil(last.at + DOUBLE_CLICK.ms - performance.now()) : 0;
    const pause = duration > 0 ? [{ type: 'pause', duration }] : [];
    return this.add('mouse', ...pause, { type: 'pointerDown', button: BUTTONS[button] });
  }

  async key(input: KeyInput): Promise<void> {
    const action = { type: input.type === 'down' ? 'keyDown' : 'keyUp', value: valueOfKey(input) };
    if (input.key === 'Shift') this.#holdsShift = input.type === 'down';
    if (this.#holdsShift || input.key === 'Shift' || !input.modifiers.includes('Shift'))
      return this.add('keys', action);
    const shift = { ...action, value: SHIFT };
    return input.type === 'down' ? this.add('keys', shift, action) : this.add('keys', action, shift);
  }
}
