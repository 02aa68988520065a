// Work whose time grows with its input runs in a worker. The daemon goes on answering every other session, and the
// call's deadline can end the work. A worker is a process, not a thread, so that all its memory goes with it.
import { fork } from 'node:child_process';
import { ignore, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import type { Jobs, Outcome, Task } from './main.ts';

/** With memory to spare, V8 would let garbage reach several times what a job needs. */
const LIMITS = ['--max-semi-space-size=4', '--max-old-space-size=512'];

export async function inWorker<Name extends keyof Jobs>(op: Operation, job: Name, ...args: Parameters<Jobs[Name]>) {
  op.signal.throwIfAborted();
  // All the built code is in one folder.
  const worker = fork(new URL('worker.js', import.meta.url), {
    execArgv: LIMITS,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    // Without this, Windows would open a console for a daemon's child. `fork` passes it on, though its type omits it.
    ...{ windowsHide: true },
  });
  const answer = new Promise<Outcome>((resolve, reject) => {
    const fail = (reason: string) => reject(new ReinsError('failed', `The work could not be finished: ${reason}.`));
    worker.once('message', resolve);
    worker.on('error', ({ message }) => fail(message));
    worker.on('exit', () => fail('its process ended, perhaps for want of memory'));
  });
  try {
    worker.send({ job, args } satisfies Task, ignore);
    const outcome = await op.race(answer);
    if ('value' in outcome) return outcome.value as Awaited<ReturnType<Jobs[Name]>>;
    throw new ReinsError(outcome.code, outcome.message, { hint: outcome.hint });
  } finally {
    worker.kill('SIGKILL');
  }
}
