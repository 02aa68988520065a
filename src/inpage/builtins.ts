// For code that shares a world with the page, and must not be noticed by it. A page can delete, replace or poison any
// builtin, so they are all taken here, before its scripts run. Once they have, such code keeps to three rules:
//
// - It looks up no global and no inherited member. That rules out `instanceof`, `for…of`, spreading or destructuring
//   a list, and the methods of strings and arrays.
// - It converts no object of the page's, and reads none of its properties, since either can run the page's code.
// - Whatever it does for itself happens inside `attempt`, so that a fault loses a note and nothing else.

export const apply = Reflect.apply;
export const getPrototypeOf = Reflect.getPrototypeOf;
export const setPrototypeOf = Reflect.setPrototypeOf;
const { defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { CustomEvent, Map: NativeMap, Proxy: NativeProxy, WeakMap: NativeWeakMap } = globalThis;
const { addEventListener, dispatchEvent, removeEventListener } = EventTarget.prototype;

/** Gives undefined if `work` throws. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Cuts an object off from its prototype, where a page could supply the members that it lacks. */
export function bare<Value extends object>(value: Value): Value {
  setPrototypeOf(value, null);
  return value;
}

function descriptorOf(owner: unknown, name: PropertyKey): PropertyDescriptor | undefined {
  const descriptor = typeof owner === 'object' && owner ? getOwnPropertyDescriptor(owner, name) : undefined;
  return descriptor && bare(descriptor);
}

/** An object's own property, unless reading it would call a getter. */
export const plainValueOf = (owner: unknown, name: string): unknown => descriptorOf(owner, name)?.value;

/** A primitive as text. An object gives undefined, since the page would notice a second call of its `toString`. */
export function textOf(value: unknown): string | undefined {
  const type = typeof value;
  return value !== null && (type === 'object' || type === 'function' || type === 'symbol') ? undefined : `${value}`;
}

/** Takes one of the browser's getters now, for use later. It gives undefined for an object of another kind. */
export function getterOf<Owner, Name extends keyof Owner>(prototype: Owner, name: Name) {
  const get = descriptorOf(prototype, name)?.get;
  return (self: unknown) => attempt(() => get && (apply(get, self, []) as Owner[Name]));
}

function copyOf(prototype: object): object {
  const copy = bare({});
  for (const name of ownKeys(prototype)) defineProperty(copy, name, descriptorOf(prototype, name) ?? {});
  return copy;
}

const MAP_METHODS = copyOf(NativeMap.prototype);
const WEAK_MAP_METHODS = copyOf(NativeWeakMap.prototype);

export type SafeMap<Key, Value> = Pick<Map<Key, Value>, 'clear' | 'delete' | 'forEach' | 'has' | 'set' | 'size'>;

export function safeMap<Key, Value>(): SafeMap<Key, Value> {
  const map = new NativeMap<Key, Value>();
  setPrototypeOf(map, MAP_METHODS);
  return map;
}

export function safeWeakMap<Value>(): WeakMap<object, Value> {
  const map = new NativeWeakMap<object, Value>();
  setPrototypeOf(map, WEAK_MAP_METHODS);
  return map;
}

/** Adds a listener whose faults the page does not hear of. Gives a function that removes it. */
export function listen(
  target: unknown,
  type: string,
  listener: (event: Event) => void,
  options: AddEventListenerOptions = { capture: true },
): () => void {
  const args = [type, (event: Event) => void attempt(() => listener(event)), bare(options)];
  apply(addEventListener, target, args);
  return () => apply(removeEventListener, target, args);
}

/** Dispatches an event that carries a text, and leaves any shadow root unless it is for the target alone. */
export function send(target: EventTarget, type: string, detail = '', composed = true): void {
  apply(dispatchEvent, target, [new CustomEvent(type, bare({ detail, composed }))]);
}

export const detailOf: (event: Event) => unknown = getterOf(CustomEvent.prototype, 'detail');

/** A call's arguments. They have no prototype, and so no methods and no iterator. */
export type Arguments = { [index: number]: unknown };

/** The browser's function behind each proxy. */
const natives = safeWeakMap<object>();

/** Runs after the browser's function has returned. What it gives, if anything, takes the place of the result. */
type After = (result: unknown) => unknown;

/**
 * Watches the calls of one of the browser's functions. `before` runs first, and may swap an argument. Whatever it or
 * its `After` does, the function is called exactly once, and only the function's own errors reach the caller.
 */
export function intercept(
  owner: object | undefined,
  name: string,
  before: (args: Arguments, self: unknown) => After | undefined,
): void {
  // `Function.prototype` is itself a function.
  const found = owner && getOwnPropertyDescriptor(owner, name);
  const descriptor = found && bare(found);
  if (!owner || typeof descriptor?.value !== 'function') return;
  const handler: ProxyHandler<() => unknown> = {
    apply(native, self, args) {
      const after = attempt(() => before(bare(args), self));
      const result: unknown = apply(native, self, args);
      return (after && attempt(() => after(result))) ?? result;
    },
  };
  // A proxy keeps the function's name and length, and still prints as native code.
  const proxy = new NativeProxy(descriptor.value, bare(handler));
  natives.set(proxy, descriptor.value);
  descriptor.value = proxy;
  defineProperty(owner, name, descriptor);
}

/** A proxy prints without its function's name, which is how a page would tell it from the browser's own. */
export function printAsNative(): void {
  const print = Function.prototype.toString;
  intercept(Function.prototype, 'toString', (_args, self) => {
    const native = natives.get(self as object);
    return native && (() => apply(print, native, []));
  });
}

/** Tells `note` of each call that has returned. */
export function afterCall(
  owner: object | undefined,
  name: string,
  note: (args: Arguments, self: unknown, result: unknown) => void,
): void {
  intercept(owner, name, (args, self) => (result) => void note(args, self, result));
}
