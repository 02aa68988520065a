import { logFailure } from './log.ts';

type Listener<T> = (payload: T) => void;

/** Typed events whose subscriptions end with `using`. */
export class Emitter<Events> {
  #listeners: { [Name in keyof Events]?: Set<Listener<Events[Name]>> } = {};

  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): Disposable {
    const listeners = this.#listeners[name] ?? new Set();
    this.#listeners[name] = listeners.add(listener);
    return disposable(() => listeners.delete(listener));
  }

  protected forgetListeners(): void {
    this.#listeners = {};
  }

  /** Never throws: a listener's fault is logged, and harms neither the sender nor the other listeners. */
  emit<Name extends keyof Events>(name: Name, payload: Events[Name]): void {
    for (const listener of [...(this.#listeners[name] ?? [])]) {
      try {
        listener(payload);
      } catch (error) {
        logFailure(`a listener for ${String(name)}`)(error);
      }
    }
  }
}

export function disposable(dispose: () => unknown): Disposable {
  return { [Symbol.dispose]: dispose };
}
