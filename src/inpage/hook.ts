// Runs in the page's own world before its scripts, and follows timers, frames and requests back to what caused them.
// It keeps its own references to builtins, since pages replace them.
import type { HookQuestion } from './hook-client.ts';

/** Work that repeats itself for longer than this is a poll or an endless animation. */
const LOOP_LIMIT_MS = 500;
const STEP_LIMIT = 60;
const FRAME_MS = 16;
/** How many promise steps after a callback still share its cause. */
const MICROTASK_REACH = 30;
const BACKGROUND_URLS_KEPT = 200;

/** A chain of work that goes back to the action. Work that does not has the cause `null`. */
interface Chain {
  action: number;
  steps: number;
  lastDelay: number;
  loopedMs: number;
}

type Cause = Chain | null;
type Callable = (...args: unknown[]) => unknown;

export function install(channel: string): void {
  const { apply, getOwnPropertyDescriptor, defineProperty } = Reflect;
  const { CustomEvent, Proxy: NativeProxy, queueMicrotask, setTimeout, URL, Request } = window;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { then } = Promise.prototype;
  const { max } = Math;
  const listen = (target: EventTarget, type: string, listener: (event: Event) => void) =>
    apply(addEventListener, target, [type, listener, true]);

  // A new document is the work of the navigation that led to it.
  let action = 1;
  let watching = true;
  /** Undefined outside any callback that we know; what starts there is put down to the action. */
  let current: Cause | undefined;
  let hopsLeft = 0;
  let closedRoots = 0;
  let backgroundUrls: string[] = [];
  /** Each is `kind detail`. */
  const tasks = new Map<unknown, string>();

  function causeNow(): Cause {
    if (!watching) return null;
    if (current === undefined) return { action, steps: 0, lastDelay: Number.NaN, loopedMs: 0 };
    return current?.action === action ? current : null;
  }

  function hop(): void {
    if (--hopsLeft > 0) queueMicrotask(hop);
    else current = undefined;
  }

  function enter(cause: Cause): void {
    if (!watching) return;
    current = cause;
    if (hopsLeft <= 0) queueMicrotask(hop);
    hopsLeft = MICROTASK_REACH;
  }

  /** Microtasks run between an event's listeners, so a cause that must reach them all is held until the next task. */
  function enterForTask(cause: Cause): void {
    if (!watching) return;
    current = cause;
    setTimeout(leave, 0);
  }

  function leave(): void {
    current = undefined;
  }
  for (const type of ['pointermove', 'pointerdown', 'pointerup', 'keydown', 'beforeinput', 'input'])
    listen(window, type, leave);

  function extend(cause: Cause, delay: number): Cause {
    if (cause?.action !== action) return null;
    const loopedMs = delay === cause.lastDelay ? cause.loopedMs + max(delay, FRAME_MS) : 0;
    return loopedMs >= LOOP_LIMIT_MS || cause.steps >= STEP_LIMIT
      ? null
      : { action, steps: cause.steps + 1, lastDelay: delay, loopedMs };
  }

  /** A proxy, so that the function still looks like the browser's own. */
  function wrap<Self>(
    owner: object | undefined,
    name: string,
    around: (call: Callable, args: unknown[], self: Self) => unknown,
  ): void {
    const descriptor = owner && getOwnPropertyDescriptor(owner, name);
    if (!owner || typeof descriptor?.value !== 'function') return;
    const value = new NativeProxy(descriptor.value as Callable, {
      apply: (native, self: Self, args) => around((...given) => apply(native, self, given), args, self),
    });
    defineProperty(owner, name, { ...descriptor, value });
  }

  function followScheduler(start: string, cancel: string, family: string, repeats = false): void {
    wrap(window, start, (call, [callback, ...rest]) => {
      if (typeof callback !== 'function') return call(callback, ...rest);
      const delay = family === 'timer' ? +(rest[0] as number) || 0 : -1;
      let cause = extend(causeNow(), delay);
      const track = () =>
        cause
          ? tasks.set(family + id, `${cause.loopedMs > 2 * FRAME_MS ? 'loop' : 'timer'} ${delay}`)
          : tasks.delete(family + id);
      const id = call(
        function (this: unknown, ...args: unknown[]) {
          enter(cause);
          cause = repeats ? extend(cause, delay) : null;
          track();
          return apply(callback, this, args);
        },
        ...rest,
      ) as number;
      track();
      return id;
    });
    if (repeats) return;
    for (const name of cancel.split(' ')) {
      wrap(window, name, (call, args) => {
        tasks.delete(family + args[0]);
        return call(...args);
      });
    }
  }
  followScheduler('setTimeout', 'clearTimeout clearInterval', 'timer');
  followScheduler('setInterval', '', 'timer', true);
  followScheduler('requestAnimationFrame', 'cancelAnimationFrame', 'frame');
  followScheduler('requestIdleCallback', 'cancelIdleCallback', 'idle');

  function beginRequest(key: unknown, cause: Cause, method: unknown, address: unknown): string {
    const url = URL.canParse(`${address}`, document.baseURI) ? new URL(`${address}`, document.baseURI).href : '';
    const task = `request ${`${method ?? 'GET'}`.toUpperCase()} ${url}`;
    if (cause) tasks.set(key, task);
    else if (watching && backgroundUrls.length < BACKGROUND_URLS_KEPT) backgroundUrls[backgroundUrls.length] = url;
    return task;
  }

  const responses = new WeakMap<object, { cause: Cause; task: string }>();
  function followPromise(promise: unknown, cause: Cause, task: string): unknown {
    const finish = () => {
      tasks.delete(promise);
      enter(cause);
    };
    if (cause?.action === action) tasks.set(promise, task);
    return apply(then, promise, [
      (value: unknown) => {
        finish();
        if (typeof value === 'object' && value) responses.set(value, { cause, task });
        return value;
      },
      (error: unknown) => {
        finish();
        throw error;
      },
    ]);
  }
  wrap(window, 'fetch', (call, args) => {
    const [input, init] = args as [unknown, RequestInit?];
    const cause = causeNow();
    const promise = call(...args);
    const isRequest = input instanceof Request;
    return followPromise(
      promise,
      cause,
      beginRequest(promise, cause, init?.method ?? (isRequest ? input.method : 'GET'), isRequest ? input.url : input),
    );
  });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData']) {
    wrap<Response>(Response.prototype, name, (call, args, response) => {
      const { cause, task } = responses.get(response) ?? { cause: causeNow(), task: 'other a response body' };
      return followPromise(call(...args), cause, task);
    });
  }
  wrap(window.ReadableStreamDefaultReader?.prototype, 'read', (call, args) =>
    followPromise(call(...args), causeNow(), 'other a streamed response'),
  );
  wrap(window.Scheduler?.prototype, 'postTask', (call, args) =>
    followPromise(call(...args), causeNow(), 'other a scheduled task'),
  );

  const exchanges = new WeakMap<XMLHttpRequest, { method: unknown; url: unknown; cause: Cause }>();
  wrap<XMLHttpRequest>(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    if (!exchanges.has(request)) {
      for (const type of ['readystatechange', 'load', 'error', 'loadend']) {
        listen(request, type, () => {
          if (request.readyState === request.DONE) enterForTask(exchanges.get(request)?.cause ?? null);
          if (type === 'loadend') tasks.delete(request);
        });
      }
    }
    tasks.delete(request);
    exchanges.set(request, { method: args[0], url: args[1], cause: null });
    return call(...args);
  });
  wrap<XMLHttpRequest>(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    const exchange = exchanges.get(request);
    const result = call(...args);
    if (!exchange || request.readyState === request.DONE) return result;
    exchange.cause = causeNow();
    beginRequest(request, exchange.cause, exchange.method, exchange.url);
    return result;
  });

  /** Some calls may or may not be answered, so they are waited for only until `event` comes or `limitMs` pass. */
  function expectAnswer(owner: object | undefined, name: string, limitMs: number, event?: string): void {
    wrap<EventTarget>(owner, name, (call, args, self) => {
      const result = call(...args);
      const source = result instanceof EventTarget ? result : self;
      if (!causeNow() || tasks.has(source)) return result;
      const finish = () => tasks.delete(source);
      tasks.set(source, 'answer');
      if (event) apply(addEventListener, source, [event, finish, { once: true }]);
      setTimeout(finish, limitMs);
      return result;
    });
  }
  expectAnswer(WebSocket.prototype, 'send', 500, 'message');
  expectAnswer(Worker.prototype, 'postMessage', 300, 'message');
  expectAnswer(MessagePort.prototype, 'postMessage', 8);
  expectAnswer(IDBFactory.prototype, 'open', 500, 'success');
  expectAnswer(IDBDatabase.prototype, 'transaction', 500, 'complete');
  expectAnswer(IntersectionObserver.prototype, 'observe', 2 * FRAME_MS);
  expectAnswer(ResizeObserver.prototype, 'observe', 2 * FRAME_MS);
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'])
    expectAnswer(FileReader.prototype, name, 1000, 'loadend');
  for (const name of ['back', 'forward', 'go']) expectAnswer(History.prototype, name, 100);

  wrap(Element.prototype, 'attachShadow', (call, args) => {
    if ((args[0] as ShadowRootInit | undefined)?.mode === 'closed') closedRoots++;
    return call(...args);
  });

  function reset(isWatching: boolean): string {
    action++;
    watching = isWatching;
    current = undefined;
    backgroundUrls = [];
    tasks.clear();
    return '';
  }
  const answers: Record<HookQuestion, () => string> = {
    watch: () => reset(true),
    unwatch: () => reset(false),
    cause: () => (causeNow() ? 'action' : 'background'),
    closedRoots: () => `${closedRoots}`,
    tasks() {
      let list = '';
      for (const task of tasks.values()) list += `${task}\n`;
      for (const url of backgroundUrls) list += `background ${url}\n`;
      return list;
    },
  };
  listen(window, channel, (event) => {
    const detail = answers[(event as CustomEvent<HookQuestion>).detail]();
    apply(dispatchEvent, window, [new CustomEvent(`${channel}:answer`, { detail })]);
  });
}
