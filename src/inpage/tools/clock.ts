// A clock for the page's own world. Time still passes and timers still fire by themselves, so settling works as ever:
//
// 1. `Date` and its kin read the real time plus an offset, or stand still.
// 2. Each timer is a real one, and is also listed with the time at which it is due.
// 3. To advance, the real timers are stopped, and those that fall due are fired in order, each at its own time. The
//    rest are started again with what is left of their delay.
import { apply } from '../builtins.ts';
import type { ClockSetting, ClockTool } from './protocol.ts';

const KEY = Symbol.for('reins.clock');
/** Past this, each timer that is left fires only once more. */
const MOST_FIRINGS = 10_000;
const SHORTEST_REPEAT_MS = 4;

interface Timer {
  run(): void;
  delay: number;
  repeats: boolean;
  dueAt: number;
  realId: number;
}

type Callable = (...args: never[]) => unknown;

function wrap(owner: object | undefined, name: string, handler: ProxyHandler<Callable>): void {
  const native: unknown = owner && Reflect.get(owner, name);
  if (owner && typeof native === 'function') Reflect.set(owner, name, new Proxy(native as Callable, handler));
}

/** Makes everything that reads the date ask `now`. */
function replaceDate(now: () => number): void {
  const RealDate = Date;
  wrap(RealDate, 'now', { apply: now });
  wrap(window, 'Date', {
    apply: () => new RealDate(now()).toString(),
    construct: (real, args, target) => Reflect.construct(real, args.length ? args : [now()], target),
  });
  RealDate.prototype.constructor = Date;

  const formats = Intl.DateTimeFormat.prototype;
  const formatOf = Object.getOwnPropertyDescriptor(formats, 'format')?.get as () => (date: unknown) => string;
  Object.defineProperty(formats, 'format', {
    get() {
      const format = apply(formatOf, this, []);
      return (date: unknown = now()) => format(date);
    },
  });
  wrap(formats, 'formatToParts', { apply: (real, self, [date = now()]) => Reflect.apply(real, self, [date]) });

  type Zoned = Record<string, () => unknown>;
  type Temporal = {
    Now: { timeZoneId(): string };
    Instant: { fromEpochMilliseconds(ms: number): { toZonedDateTimeISO(zone: unknown): Zoned } };
  };
  const temporal = Reflect.get(window, 'Temporal') as Temporal | undefined;
  if (!temporal) return;
  const instant = () => temporal.Instant.fromEpochMilliseconds(now());
  const zoned = ([zone = temporal.Now.timeZoneId()]: unknown[]) => instant().toZonedDateTimeISO(zone);
  wrap(temporal.Now, 'instant', { apply: instant });
  wrap(temporal.Now, 'zonedDateTimeISO', { apply: (_real, _self, args) => zoned(args) });
  for (const kind of ['DateTime', 'Date', 'Time'])
    wrap(temporal.Now, `plain${kind}ISO`, { apply: (_real, _self, args) => zoned(args)[`toPlain${kind}`]?.() });
}

function createClock(isLate: boolean): ClockTool {
  const { setTimeout: startReal, clearTimeout: stopReal, reportError, MessageChannel } = window;
  const [realDate, realElapsed] = [Date.now, performance.now.bind(performance)];
  const timers = new Map<number, Timer>();
  let setting: ClockSetting = { offsetMs: 0 };
  let skippedMs = 0;
  /** The time of the timer that an advance is firing. */
  let heldAt: number | undefined;
  const elapsed = () => heldAt ?? realElapsed() + skippedMs;
  let now = () => setting.frozenAt ?? realDate() + setting.offsetMs;

  function fire(id: number, timer: Timer): void {
    if (timer.repeats) {
      timer.dueAt = elapsed() + Math.max(timer.delay, SHORTEST_REPEAT_MS);
      if (heldAt === undefined) timer.realId = startReal(() => fire(id, timer), timer.delay);
    } else timers.delete(id);
    timer.run();
  }

  function add(repeats: boolean, [callback, wanted, ...args]: unknown[]): number {
    const delay = Math.max(0, Number(wanted) | 0);
    const run = () => apply(callback as Callable, window, args);
    const id = startReal(() => fire(id, timer), delay);
    const timer = { run, delay, repeats, dueAt: elapsed() + delay, realId: id };
    if (heldAt !== undefined) stopReal(id);
    timers.set(id, timer);
    return id;
  }

  for (const [start, stop, repeats] of [
    ['setTimeout', 'clearTimeout', false],
    ['setInterval', 'clearInterval', true],
  ] as const) {
    wrap(window, start, {
      apply: (real, _, args) =>
        typeof args[0] === 'function' ? add(repeats, args) : Reflect.apply(real, window, args),
    });
    wrap(window, stop, {
      apply(_real, _self, [id]) {
        stopReal(timers.get(Number(id))?.realId ?? id);
        timers.delete(Number(id));
      },
    });
  }
  wrap(Performance.prototype, 'now', { apply: elapsed });
  wrap(window, 'requestAnimationFrame', {
    apply: (real, _, [callback]) => Reflect.apply(real, window, [(at: number) => callback(at + skippedMs)]),
  });
  replaceDate(() => Math.floor(now()));

  function nextDue(among: Iterable<[number, Timer]>, end: number): [number, Timer] | undefined {
    let next: [number, Timer] | undefined;
    for (const entry of among) if (entry[1].dueAt <= end && entry[1].dueAt < (next?.[1].dueAt ?? end + 1)) next = entry;
    return next;
  }

  async function advance(ms: number, after: ClockSetting) {
    const [began, date, usual] = [elapsed(), now(), now];
    const end = began + ms;
    const { port1, port2 } = new MessageChannel();
    let fired = 0;
    async function fireAt(at: number, id: number, timer: Timer): Promise<void> {
      heldAt = Math.max(at, heldAt ?? at);
      fired++;
      try {
        fire(id, timer);
      } catch (error) {
        reportError(error);
      }
      // Promises and a framework's render run between two timers, as they would have.
      await new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(0);
      });
    }

    heldAt = began;
    now = () => date + elapsed() - began;
    for (const { realId } of timers.values()) stopReal(realId);
    for (let next = nextDue(timers, end); next && fired < MOST_FIRINGS; next = nextDue(timers, end))
      await fireAt(next[1].dueAt, ...next);
    const overdue = [...timers].filter(([, { dueAt }]) => dueAt <= end).sort(([, a], [, b]) => a.dueAt - b.dueAt);
    for (const [id, timer] of overdue) if (timers.has(id)) await fireAt(end, id, timer);
    port1.close();
    skippedMs = Math.max(skippedMs, end - realElapsed());
    [heldAt, now, setting] = [undefined, usual, after];
    for (const [id, timer] of timers) timer.realId = startReal(() => fire(id, timer), timer.dueAt - elapsed());
    return { fired, hasSkipped: overdue.length > 0, isLate };
  }

  return {
    set(next) {
      setting = next;
    },
    advance,
  };
}

/** A clock that comes late does not know the timers that the page has already set. */
export function install(isLate: boolean): ClockTool {
  if (!(KEY in window)) Object.defineProperty(window, KEY, { value: createClock(isLate) });
  return Reflect.get(window, KEY);
}
