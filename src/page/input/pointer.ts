// Clicks, hovers and drags on elements: real events, sent only to a point that reaches the element.
import { ignore } from '../../base/errors.ts';
import type { AimRequest, Point } from '../../inpage/protocol.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { type ClickOptions, clickAt, dispatchMouse, moveMouse } from './mouse.ts';
import { type Blocked, whenReady } from './obstacles.ts';

type Aimed = { outcome: 'ready'; point: Point };

/** Further than any library's threshold for the start of a drag. */
const DRAG_START_PX = 12;
const DRAG_STEPS = 4;
/** Something that pulses for ever is never at rest; the guard still protects the press. */
const MOVING_LIMIT_MS = 1000;

/** A point in the top page's viewport, checked in the element's frame and in each frame around it. */
async function aim({ op, page }: PageCall, target: Target, request: AimRequest): Promise<Aimed | Blocked> {
  let { doc } = target;
  let result = await page.call(op, doc, 'aim', target.id, request);
  // Frames in other processes follow a scroll a little later.
  if (doc.host && result.outcome === 'ready' && result.scrolled)
    for (const each of [doc, page.top]) await page.call(op, each, 'nextFrame');
  while (doc.host && result.outcome === 'ready') {
    result = await page.call(op, doc.host.doc, 'aimThroughFrame', doc.host.id, result.point);
    doc = doc.host.doc;
  }
  return result.outcome === 'ready' ? result : { ...result, doc };
}

/** Aims until the target is ready and `use` accepts the point. */
function whenAimed(
  call: PageCall,
  target: Target,
  request: Pick<AimRequest, 'allowDisabled' | 'guard'>,
  use = async (_: Point) => true,
): Promise<Aimed> {
  let movingSince = Number.POSITIVE_INFINITY;
  return whenReady<Aimed>(call, target, async (attempt) => {
    const allowMoving = call.op.elapsedMs - movingSince > MOVING_LIMIT_MS;
    const aimed = await aim(call, target, { ...request, attempt, allowMoving });
    if (aimed.outcome === 'moving') movingSince = Math.min(movingSince, call.op.elapsedMs);
    return aimed.outcome !== 'ready' || (await use(aimed.point)) ? aimed : { outcome: 'moving' };
  });
}

export async function pointOn(call: PageCall, target: Target): Promise<Point> {
  return (await whenAimed(call, target, { allowDisabled: true })).point;
}

/** The browser routes events to frames by the last picture that it drew, so only the frame can confirm that they arrive. */
async function arrives(call: PageCall, target: Target, point: Point): Promise<boolean> {
  await moveMouse(call, point);
  return (await call.page.call(call.op, target.doc, 'guardStatus', false)).hovered;
}

export async function click(call: PageCall, target: Target, options: ClickOptions = {}): Promise<void> {
  const { op, page } = call;
  await whenAimed(call, target, { guard: true }, async (point) => {
    if (target.doc.host && !(await arrives(call, target, point))) return false;
    await clickAt(call, point, options);
    const asked = page.call(op, target.doc, 'guardStatus', true).catch(unlessInterrupted);
    return (await page.unlessNavigating(op, asked))?.press !== 'swallowed';
  });
}

export async function hover(call: PageCall, target: Target): Promise<void> {
  await whenAimed(call, target, { allowDisabled: true, guard: true }, async (point) => {
    const arrived = await arrives(call, target, point).catch(unlessInterrupted);
    return arrived !== false || !target.doc.host;
  });
}

/** Serves native drag and drop, and libraries that follow the pointer themselves. */
export async function drag(call: PageCall, source: Target, destination: Target): Promise<void> {
  const { op, page } = call;
  const start = await pointOn(call, source);
  await moveMouse(call, start);
  await page.send(op, () => dispatchMouse(page, 'down', { button: 'left', clickCount: 1 }));
  try {
    await moveMouse(call, { x: start.x + DRAG_START_PX, y: start.y + DRAG_START_PX / 2 }, { steps: 2 });
    await page.call(op, page.top, 'nextFrame');
    const end = await pointOn(call, destination);
    await moveMouse(call, end, call.inputMode === 'instant' ? { steps: DRAG_STEPS } : {});
    // Sortable lists decide on a timer or a frame, after the pointer has come to rest.
    await op.sleep(60);
    await moveMouse(call, end, { steps: 1, durationMs: 0 });
  } catch (error) {
    // Letting go where it began drops nothing elsewhere.
    dispatchMouse(page, 'move', { to: start })
      .then(() => dispatchMouse(page, 'up', { button: 'left', clickCount: 1 }))
      .catch(ignore);
    throw error;
  }
  await page.send(op, () => dispatchMouse(page, 'up', { button: 'left', clickCount: 1 }));
}
