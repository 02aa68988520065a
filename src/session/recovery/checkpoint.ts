// Keeps the last capture of a session's cookies and storage recent. It stays in memory, for a recovery.
//
// No event tells of every change to cookies or storage, so they are read again and again: at once after an action, each
// second while commands run or pages make requests, and less often the longer the session has been quiet.
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { captureState } from '../logins/capture.ts';
import type { Session } from '../session.ts';

/** The shortest time between two captures, so that a run of actions pays for few. */
const PAUSE_MS = 500;
const LONGEST_INTERVAL_MS = 20_000;
/** The interval is this share of the time for which the session has been quiet. */
const QUIET_SHARE = 1 / 5;
const CAPTURE_LIMIT_MS = 10_000;

export function keepCheckpoint(session: Session, isUp: () => boolean): void {
  const { logins } = session;
  let isDue = false;
  let isBusy = false;
  let activeAt = performance.now();
  let capturedAt = 0;

  // A person's logins are in their own browser's care, and without a scratch page storage could not be put back.
  const isWanted = () =>
    isUp() && (!session.isShared || logins.restorer?.savesChanges) && session.context.capabilities.scratchPage;

  async function refresh(): Promise<void> {
    isDue = true;
    if (isBusy) return;
    isBusy = true;
    while (isDue && isWanted()) {
      isDue = false;
      using op = new Operation(CAPTURE_LIMIT_MS);
      const captured = await captureState(op, session, { isRoutine: true }).catch(
        (error: unknown) => isUp() && !hasCode(error, 'cancelled') && logFailure('the checkpoint of the logins')(error),
      );
      capturedAt = performance.now();
      // One that is not whole is soon taken again.
      if (!captured || captured.unread.length) noteActivity();
      await sleep(PAUSE_MS, undefined, { ref: false });
    }
    isBusy = false;
  }

  function noteActivity(): void {
    activeAt = performance.now();
  }

  function tick(): void {
    const hasCommand = [...session.tabs.values()].some(({ claim }) => claim.running.size);
    if (hasCommand || logins.restorer?.savesChanges) noteActivity();
    const now = performance.now();
    if (!isBusy && now - capturedAt >= Math.min((now - activeAt) * QUIET_SHARE, LONGEST_INTERVAL_MS)) void refresh();
  }

  session.events.on('commandEnded', ({ effect }) => {
    noteActivity();
    if (effect === 'write') void refresh();
  });
  void session.setUpEachTab(({ page }) => page.driver.events.on('requestEnded', noteActivity));
  const timer = setInterval(tick, PAUSE_MS).unref();
  session.onClose(() => clearInterval(timer));
}
