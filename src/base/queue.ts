import { disposable } from './emitter.ts';
import type { Operation } from './operation.ts';

/** Lets one call through at a time, in the order of arrival. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  /** The turn lasts until the result is disposed of. */
  async enter(op: Operation): Promise<Disposable> {
    const before = this.#last;
    let leave = () => {};
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });
    this.#last = before.then(() => left);
    try {
      await op.race(before);
      return disposable(leave);
    } catch (error) {
      leave();
      throw error;
    }
  }
}
