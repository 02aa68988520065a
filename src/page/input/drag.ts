// Serves native drag and drop, and libraries that follow the pointer themselves.
import { except, ignore } from '../../base/errors.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { PageCall, Target } from '../targets.ts';
import { dispatchMouse, moveMouse } from './mouse.ts';
import { click, pointOn } from './pointer.ts';
import { type Proof, rest } from './proof.ts';

/** Further than any library's threshold for the start of a drag. */
const DRAG_START_PX = 12;
const DRAG_STEPS = 4;
/** A list that drags only after a long press sets a timer for it, which ends before this. */
const HOLD_LIMIT_MS = 1200;
/** Sortable lists decide on a timer or a frame, after the pointer has come to rest. */
const REST_MS = 60;
const MOST_CORRECTIONS = 3;

/** `findZone` runs once the drag has begun, and again on arrival: a zone may appear, move or be redrawn meanwhile. */
export async function drag(
  call: PageCall,
  source: Target,
  findZone: (patienceMs?: number) => Promise<Target>,
): Promise<Proof> {
  const { op, page } = call;
  const travel = call.inputMode === 'instant' ? { steps: DRAG_STEPS } : {};
  const carry = async (start: Point) => {
    await rest(call, source.doc, HOLD_LIMIT_MS);
    await moveMouse(call, { x: start.x + DRAG_START_PX, y: start.y + DRAG_START_PX / 2 }, { steps: 2 });
    await page.call(op, page.top, 'nextFrame');
    await rest(call, source.doc, 'briefly');
    let zone = await findZone();
    let end = await pointOn(call, zone, 'drop');
    for (let corrections = 0; ; corrections++) {
      await moveMouse(call, end, travel);
      await op.sleep(REST_MS);
      await moveMouse(call, end, { steps: 1, durationMs: 0 });
      const now = await findZone(0).catch(except('not_found', 'stale_ref', 'ambiguous'));
      if (!now || corrections === MOST_CORRECTIONS) return;
      zone = now;
      // An item that makes way for the one in hand has been reached, and to chase it would undo that.
      const isAlike = zone.role === source.role && zone.tag.split(/[#.]/)[0] === source.tag.split(/[#.]/)[0];
      const [{ width, height }, next] = [
        await page.call(op, zone.doc, 'box', zone.id),
        await pointOn(call, zone, 'drop'),
      ];
      const [dx, dy] = [Math.abs(next.x - end.x), Math.abs(next.y - end.y)];
      const own = await page.call(op, source.doc, 'box', source.id).catch(except('stale_ref', 'failed'));
      const hasMadeWay = isAlike && (!own || Math.abs(own.width - width) < 0.2 * width);
      if (hasMadeWay || (dx < width / 2 && dy < height / 2)) return;
      end = next;
    }
  };
  return click(call, source, {
    purpose: 'point',
    whileDown: (start) =>
      carry(start).catch(async (error: unknown) => {
        // Letting go where it began drops nothing elsewhere.
        dispatchMouse(page, 'move', { to: start }).catch(ignore);
        throw error;
      }),
  });
}
