// Work whose time grows with its input runs on a thread of its own. The daemon goes on answering every other session,
// and the call's deadline can end the work.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import type { Jobs, Outcome } from './main.ts';

/** With memory to spare, V8 would let garbage reach several times what a job needs. */
const LIMITS = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 };

/** A Buffer reaches the job, and comes back from it, as a plain Uint8Array. */
export async function inWorker<Name extends keyof Jobs>(op: Operation, job: Name, ...args: Parameters<Jobs[Name]>) {
  op.signal.throwIfAborted();
  const options = { workerData: { job, args }, execArgv: [], resourceLimits: LIMITS };
  // All the built code is in one folder.
  const worker = new Worker(new URL('worker.js', import.meta.url), options);
  const answer = once(worker, 'message').catch((error: unknown) => {
    throw new ReinsError('failed', `The work could not be finished: ${messageOf(error)}`);
  });
  try {
    const [outcome] = (await op.race(answer)) as [Outcome];
    if ('value' in outcome) return outcome.value as Awaited<ReturnType<Jobs[Name]>>;
    throw new ReinsError(outcome.code, outcome.message, { hint: outcome.hint });
  } finally {
    void worker.terminate();
  }
}
