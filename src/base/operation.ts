import { disposable } from './emitter.ts';
import { ReinsError } from './errors.ts';

/** Node fires any longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function startTimer(ms: number, fire: () => void): Disposable {
  let timer: NodeJS.Timeout;
  const arm = (left: number) => {
    timer =
      left > LONGEST_TIMER_MS ? setTimeout(arm, LONGEST_TIMER_MS, left - LONGEST_TIMER_MS) : setTimeout(fire, left);
  };
  arm(ms);
  return disposable(() => clearTimeout(timer));
}

/** One call's deadline, cancellation and step log. Every wait goes through it, so that none outlives the call. */
export class Operation implements Disposable {
  readonly timeoutMs: number;
  readonly steps: string[] = [];
  /** Named in the error if time runs out. */
  waitingFor = '';
  /** What has already happened, said first if time runs out. */
  achieved = '';
  readonly #started = performance.now();
  readonly #controller = new AbortController();
  readonly #waiters = new Set<(reason: unknown) => void>();
  readonly #timer: Disposable;
  #outer: AbortSignal | undefined;
  #pause: { at: number; over: Promise<void> } | undefined;
  #pausedMs = 0;

  constructor(timeoutMs: number, outer?: AbortSignal) {
    this.timeoutMs = timeoutMs;
    this.#timer = this.#after(timeoutMs, () => {
      const doing = this.waitingFor && ` while waiting for ${this.waitingFor}`;
      this.abort(
        new ReinsError('timeout', `${this.achieved} Timed out after ${timeoutMs}ms${doing}.`.trim(), {
          hint: 'Allow more time with --timeout.',
        }),
      );
    });
    this.follow(outer);
  }

  /** From now on the call is cancelled by this signal, in place of the one before. */
  follow(outer: AbortSignal | undefined): void {
    this.#outer?.removeEventListener('abort', this.#onOuterAbort);
    this.#outer = outer;
    if (outer?.aborted) this.#onOuterAbort();
    outer?.addEventListener('abort', this.#onOuterAbort);
  }

  /** Until disposed of, the call's clock stands still and none of its waits ends, unless the call is aborted. */
  pause(): Disposable {
    const at = performance.now();
    let resume = () => {};
    const over = new Promise<void>((resolve) => {
      resume = resolve;
    });
    this.#pause = { at, over };
    return disposable(() => {
      this.#pausedMs += performance.now() - at;
      this.#pause = undefined;
      resume();
    });
  }

  #whenRunning(work: () => void): void {
    if (this.#pause) void this.#pause.over.then(() => this.#whenRunning(work));
    else work();
  }

  /** A timer on the call's own clock. */
  #after(ms: number, fire: () => void): Disposable {
    const due = this.elapsedMs + ms;
    let timer: Disposable | undefined;
    const check = () =>
      this.#whenRunning(() => {
        if (!timer) return;
        if (this.#pausedMs && this.elapsedMs < due) timer = startTimer(due - this.elapsedMs, check);
        else fire();
      });
    timer = startTimer(ms, check);
    return disposable(() => {
      timer?.[Symbol.dispose]();
      timer = undefined;
    });
  }

  readonly #onOuterAbort = () => {
    const reason: unknown = this.#outer?.reason;
    this.abort(reason instanceof ReinsError ? reason : new ReinsError('cancelled', 'The command was cancelled.'));
  };

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get elapsedMs(): number {
    return (this.#pause?.at ?? performance.now()) - this.#started - this.#pausedMs;
  }

  /** The time that it has spent in pauses that are over. */
  get pausedMs(): number {
    return this.#pausedMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.timeoutMs - this.elapsedMs);
  }

  abort(reason: ReinsError): void {
    this.#controller.abort(reason);
    for (const reject of this.#waiters) reject(this.signal.reason);
    this.#waiters.clear();
  }

  /** Adds a line to `--debug`'s output. Never pass it what a user typed. */
  step(text: string): void {
    this.steps.push(`${this.elapsedMs.toFixed(0).padStart(5)} ms  ${text}`);
  }

  /** Settles as `work` does, unless the call ends first. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) reject(this.signal.reason);
      else this.#waiters.add(reject);
      const end = (settle: () => void) =>
        this.#whenRunning(() => {
          this.#waiters.delete(reject);
          settle();
        });
      work.then(
        (value) => end(() => resolve(value)),
        (error: unknown) => end(() => reject(error)),
      );
    });
  }

  /** Like `race`, but gives `undefined` once `ms` have passed. */
  async within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
    let giveUp: (value: undefined) => void;
    const late = new Promise<undefined>((resolve) => {
      giveUp = resolve;
    });
    using _timer = this.#after(ms, () => giveUp(undefined));
    return await this.race(Promise.race([work, late]));
  }

  async sleep(ms: number): Promise<void> {
    await this.within(ms, new Promise(() => {}));
  }

  /** Calls `attempt`, with growing pauses, until it gives something or `limitMs` have passed. */
  async poll<T>(attempt: (count: number) => Promise<T | undefined>, limitMs = Number.POSITIVE_INFINITY) {
    const end = this.elapsedMs + limitMs;
    for (let count = 0; ; count++) {
      const result = await this.race(attempt(count));
      const left = end - this.elapsedMs;
      if (result !== undefined || left <= 0) return result;
      await this.sleep(Math.min(5 * 2 ** count, 100, left));
    }
  }

  [Symbol.dispose](): void {
    this.#timer[Symbol.dispose]();
    this.#outer?.removeEventListener('abort', this.#onOuterAbort);
  }
}
