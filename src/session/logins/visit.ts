import { ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import type { StorageArea } from '../../engines/capabilities.ts';
import type { Session } from '../session.ts';
import type { Script } from './databases.ts';

const ORIGIN_LIMIT_MS = 5000;
/** Kept back from the deadline, so that a capture gives what it has. */
const RESERVE_MS = 400;

/** Runs `work` at each origin, in a hidden page. Gives the origins where that failed. */
export async function visitEach(
  op: Operation,
  session: Session,
  origins: string[],
  work: (origin: string, area: StorageArea, script: Script) => Promise<unknown>,
): Promise<string[]> {
  const left = [...origins];
  const failed: string[] = [];
  const { scratchPage } = session.context.capabilities;
  // After a failure the page may be stuck, so the remaining origins get a new one.
  while (scratchPage && left.length && op.remainingMs > RESERVE_MS) {
    const opening = scratchPage();
    try {
      // On a busy machine a new page takes long to start, which is no origin's fault.
      await op.within(op.remainingMs / 2, opening.catch(ignore));
      for (let origin = left.shift(); origin; origin = left.shift()) {
        const visited = opening
          .then(async (page) => work(origin, await page.visit(origin), page.script))
          .then(() => true, logFailure(`reaching the storage of ${origin}`));
        if (await op.within(Math.min(ORIGIN_LIMIT_MS, op.remainingMs - RESERVE_MS), visited)) continue;
        failed.push(origin);
        break;
      }
    } finally {
      opening.then((page) => page[Symbol.asyncDispose]()).catch(ignore);
    }
  }
  return [...failed, ...left];
}
