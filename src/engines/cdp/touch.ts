import { setTimeout as sleep } from 'node:timers/promises';
import type { Point } from '../../inpage/protocol.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type { CdpSession } from './connection.ts';

const SWIPE_STEPS = 10;
/** The finger rests for longer than the browser looks back to measure a fling's speed. */
const REST_MS = 150;

export function touch(session: CdpSession): PageCapabilities['touch'] {
  const send = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...touchPoints: Point[]) =>
    session.send('Input.dispatchTouchEvent', { type, touchPoints });
  return {
    async tap(point) {
      // Both events go out at once, so that a busy page does not turn the tap into a long press.
      await Promise.all([send('touchStart', point), send('touchEnd')]);
    },
    async swipe(from, to) {
      const moveTo = (part: number) =>
        send('touchMove', { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part });
      await Promise.all([send('touchStart', from), moveTo(1 / SWIPE_STEPS)]);
      for (let step = 2; step <= SWIPE_STEPS; step++) await moveTo(step / SWIPE_STEPS);
      await sleep(REST_MS);
      await send('touchEnd');
    },
  };
}
