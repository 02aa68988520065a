import { ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { captureState } from '../logins/state.ts';
import type { Session } from '../session.ts';

/** The shortest time between two captures, so that a run of actions pays for few. */
const PAUSE_MS = 500;
/** For what pages do by themselves, such as renewing a token. */
const INTERVAL_MS = 20_000;
const CAPTURE_LIMIT_MS = 10_000;

/** Keeps the last capture of a session's cookies and storage recent. It stays in memory, for a recovery. */
export function keepCheckpoint(session: Session, isUp: () => boolean): void {
  let isDue = false;
  let isBusy = false;

  async function refresh(): Promise<void> {
    isDue = true;
    if (isBusy) return;
    isBusy = true;
    // A person's logins are in their own browser's care, and without a scratch page storage could not be put back.
    while (isDue && isUp() && !session.isShared && session.context.capabilities.scratchPage) {
      isDue = false;
      using op = new Operation(CAPTURE_LIMIT_MS);
      await captureState(op, session).catch(
        (error: unknown) => isUp() && logFailure('the checkpoint of the logins')(error),
      );
      await op.sleep(PAUSE_MS).catch(ignore);
    }
    isBusy = false;
  }

  session.events.on('commandEnded', ({ effect }) => effect === 'write' && void refresh());
  const timer = setInterval(() => void refresh(), INTERVAL_MS).unref();
  session.onClose(() => clearInterval(timer));
}
