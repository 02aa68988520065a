// The globals of a script. `prelude` goes into the sandbox as text, so it can use nothing from outside itself.
import type { Ending, StepOutcome, Words } from './protocol.ts';

/** What the thread calls to drive the script. Only texts pass. */
export interface Controls {
  start(script: () => Promise<unknown>): void;
  /** Gives a `Next` as JSON. */
  next(): string;
  /** Takes the `StepOutcome` of the step that `next` gave. */
  answer(json: string): void;
}

export type Next =
  { words: Words; stack: string } | { thrown: { name: string; message: string; stack: string } } | { ending: Ending };

export function prelude(send: (type: 'print' | 'return', text: string) => void, varsJson: string): Controls {
  const { parse, stringify } = JSON;

  /** `await` asks only a subclass for its `then`, which shows whether anything waits for a step. */
  class StepPromise extends Promise<unknown> {
    isAwaited = false;

    // biome-ignore lint/suspicious/noThenProperty: it is a promise
    override then<A, B>(
      onValue?: (value: unknown) => A | PromiseLike<A>,
      onError?: (error: unknown) => B | PromiseLike<B>,
    ) {
      this.isAwaited = true;
      return super.then(onValue, onError);
    }
  }

  interface Step {
    words: Words;
    stack: string;
    promise: StepPromise;
    resolve(value: unknown): void;
    reject(error: unknown): void;
  }

  const queue: Step[] = [];
  const stepOfError = new Map<unknown, number>();
  let answered = 0;
  let hasReturned = false;
  let failure: Next | undefined;

  function wordOf(value: unknown, index: number): string {
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return String(value);
    const given = value && typeof value === 'object' ? 'an object' : String(value);
    throw new TypeError(`reins() takes the words of a command line, but word ${index + 1} is ${given}`);
  }

  function reins(...given: unknown[]): Promise<unknown> {
    const words = given.length === 1 && typeof given[0] === 'string' ? given[0] : given.flat().map(wordOf);
    let settle: Pick<Step, 'resolve' | 'reject'> | undefined;
    const promise = new StepPromise((resolve, reject) => {
      settle = { resolve, reject };
    });
    if (settle) queue.push({ words, stack: new Error().stack ?? '', promise, ...settle });
    return promise;
  }

  function plain(_: string, value: unknown): unknown {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Promise) return '(a promise: await it)';
    if (value instanceof Error) return { ...value, message: value.message };
    // JSON would turn a sum that went wrong into null.
    return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
  }

  const textOf = (value: unknown) =>
    value && typeof value === 'object' && !(value instanceof Error) ? stringify(value, plain) : String(value);
  const log = (...values: unknown[]) => send('print', values.map(textOf).join(' '));
  const console = { log, info: log, warn: log, error: log, debug: log, table: log };
  Object.assign(globalThis, { reins, console, vars: parse(varsJson) });

  function fail(error: unknown): void {
    const step = stepOfError.get(error);
    if (step) failure ??= { ending: { how: 'stepFailed', step } };
    else if (error instanceof Error)
      failure ??= { thrown: { name: String(error.name), message: String(error.message), stack: String(error.stack) } };
    else failure ??= { thrown: { name: '', message: textOf(error), stack: '' } };
  }

  return {
    start(script) {
      script()
        .then((value) => {
          if (value !== undefined) send('return', stringify(value, plain) ?? 'null');
          hasReturned = true;
        })
        .catch(fail);
    },
    next() {
      const [step] = queue;
      const ending: Ending = { how: hasReturned ? 'finished' : 'stuck' };
      return stringify(failure ?? (step ? { words: step.words, stack: step.stack } : { ending }));
    },
    answer(json) {
      const outcome: StepOutcome = parse(json);
      const step = queue.shift();
      answered++;
      if ('value' in outcome) return step?.resolve(outcome.value);
      const error = Object.assign(new Error(outcome.error.message), { name: 'ReinsError' }, outcome.error);
      stepOfError.set(error, answered);
      // A failure that the script cannot see would otherwise pass for success.
      if (hasReturned || !step?.promise.isAwaited) fail(error);
      else step.reject(error);
    },
  };
}
