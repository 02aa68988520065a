// Clicks and hovers on elements: real events, sent only to a point that reaches the element.
//
// 1. Aim: find such a point in the element's frame, and check it in each frame around it. A hidden element's holder is
//    hovered over, and a field that is still being edited is left, in case that is what the element waits for.
// 2. Guard: the frame swallows the press if it lands on anything else, and the aim is taken again.
// 3. Press. After typing, the button stays down until the field has handed over its value, as under a hand.
// 4. Ask the guard what arrived. That is the proof.
import { ignore } from '../../base/errors.ts';
import type { AimRequest, ElementId, Point } from '../../inpage/protocol.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { holding } from './keyboard.ts';
import { type ClickOptions, clickAt, dispatchMouse, moveMouse } from './mouse.ts';
import { type Blocked, whenReady } from './obstacles.ts';
import { inDoubt, PROVEN, type Proof, rest, UNHEARD } from './proof.ts';

type Aimed = { outcome: 'ready'; point: Point; isOutOfReach?: true };
type Intent = Pick<AimRequest, 'purpose' | 'guard' | 'position'>;

/** Something that pulses for ever is never at rest; the guard still protects the press. */
const MOVING_LIMIT_MS = 1000;
/** What covers an element may only be on its way out. */
const TRIES_BEFORE_LEAVING = 3;

/** A point in the top page's viewport, checked in the element's frame and in each frame around it. */
async function aim(
  { op, page }: PageCall,
  target: Target,
  request: AimRequest,
): Promise<Aimed | (Blocked & { holder?: ElementId })> {
  let { doc } = target;
  const own = await page.call(op, doc, 'aim', target.id, request);
  let result = own;
  // Frames in other processes follow a scroll a little later.
  if (doc.host && result.outcome === 'ready' && result.scrolled)
    for (const each of [doc, page.top]) await page.call(op, each, 'nextFrame');
  while (doc.host && result.outcome === 'ready') {
    result = await page.call(op, doc.host.doc, 'aimThroughFrame', doc.host.id, result.point);
    doc = doc.host.doc;
  }
  return result.outcome === 'ready' ? { ...own, ...result } : { ...result, doc };
}

/** Takes the focus from a field that has been typed in, which is when many hand their value to the page. */
export async function commitTyping(call: PageCall): Promise<void> {
  const { op, page } = call;
  const doc = page.held.typedIn;
  page.held.typedIn = undefined;
  if (doc && (await page.call(op, doc, 'blur').catch(unlessInterrupted))) await rest(call, doc, 'briefly');
}

/** Aims until the target is ready and `use` accepts the point. */
function whenAimed(call: PageCall, target: Target, intent: Intent, use = async (_: Aimed) => true): Promise<Aimed> {
  const { op, page } = call;
  let movingSince = Number.POSITIVE_INFINITY;
  return whenReady<Aimed>(call, target, async (attempt) => {
    const allowMoving = op.elapsedMs - movingSince > MOVING_LIMIT_MS;
    const aimed = await aim(call, target, { ...intent, attempt, allowMoving });
    if (aimed.outcome === 'ready') return (await use(aimed)) ? aimed : { outcome: 'moving' };
    if (aimed.outcome === 'moving') movingSince = Math.min(movingSince, op.elapsedMs);
    else if (aimed.outcome === 'disabled' || (aimed.outcome === 'covered' && attempt >= TRIES_BEFORE_LEAVING))
      await commitTyping(call);
    else if (aimed.holder !== undefined && intent.purpose !== 'drop' && !page.held.buttons.size) {
      const holder = await aim(call, { ...target, id: aimed.holder }, { purpose: 'point', attempt, allowMoving });
      // Resting the pointer somewhere is no input that could not be repeated.
      if (holder.outcome === 'ready') await page.ask(op, () => dispatchMouse(page, 'move', { to: holder.point }));
    }
    return aimed;
  });
}

export async function pointOn(call: PageCall, target: Target, purpose: Intent['purpose'] = 'point'): Promise<Point> {
  return (await whenAimed(call, target, { purpose })).point;
}

/** The browser routes events to frames by the last picture that it drew, so only the frame can confirm that they arrive. */
async function arrives(call: PageCall, target: Target, point: Point): Promise<boolean> {
  await moveMouse(call, point);
  return (await call.page.call(call.op, target.doc, 'guardStatus', false)).hovered;
}

export interface PressOptions extends ClickOptions, Partial<Pick<Intent, 'purpose' | 'position'>> {
  /** Such as `Shift,Alt`. */
  modifiers?: string;
  /** Runs while the button is down, once the press has landed. */
  whileDown?(point: Point): Promise<void>;
}

async function pressSlowly(call: PageCall, target: Target, point: Point, options: PressOptions): Promise<void> {
  const { op, page } = call;
  const { button = 'left', position, whileDown } = options;
  const { typedIn } = page.held;
  const send = (type: 'down' | 'up') => dispatchMouse(page, type, { button, clickCount: 1 });
  const look = async <T>(work: Promise<T>) => page.unlessNavigating(op, work.catch(unlessInterrupted));
  if (call.inputMode !== 'instant') await moveMouse(call, point);
  try {
    await page.send(op, () => Promise.all([dispatchMouse(page, 'move', { to: point }), send('down')]));
    if (typedIn) await rest(call, typedIn, 'briefly');
    const status = await look(page.call(op, target.doc, 'guardStatus', false));
    if (status?.press !== 'hit') return;
    if (whileDown) return await whileDown(point);
    // A message under the field that was left may have pushed the target aside, and a hand would follow it.
    if (!status.hasSlipped) return;
    const again = await look(aim(call, target, { purpose: 'point', position, attempt: 0, allowMoving: true }));
    if (again?.outcome === 'ready') await moveMouse(call, again.point);
  } finally {
    if (page.dialog || page.ended || op.signal.aborted) send('up').catch(ignore);
    else await page.send(op, () => send('up'));
  }
}

export async function click(call: PageCall, target: Target, options: PressOptions = {}): Promise<Proof> {
  const { op, page } = call;
  const { purpose = 'press', position, clicks = 1 } = options;
  let proof = UNHEARD;
  await whenAimed(call, target, { purpose, position, guard: true }, async ({ point, isOutOfReach }) => {
    if (isOutOfReach) return true;
    if (target.doc.host && !(await arrives(call, target, point))) return false;
    // A field gets its keys only after a rest, so the press on it need not be slow.
    const isSlow = options.whileDown || (page.held.typedIn && purpose === 'press' && clicks === 1);
    await holding(call, options.modifiers, () =>
      isSlow ? pressSlowly(call, target, point, options) : clickAt(call, point, options),
    );
    const asked = page.call(op, target.doc, 'guardStatus', true).catch(unlessInterrupted);
    // Some fields move their caret just after a press.
    const resting = purpose === 'enter' && rest(call, target.doc, 'briefly');
    const [status] = await Promise.all([page.unlessNavigating(op, asked), resting]);
    // A page that has opened a dialog or is on its way elsewhere has had the press.
    const { press } = status ?? { press: 'hit' };
    if (press === 'swallowed') return false;
    page.held.typedIn = undefined;
    proof = press === 'hit' ? PROVEN : UNHEARD;
    return true;
  });
  return proof;
}

export async function hover(call: PageCall, target: Target): Promise<Proof> {
  let hasArrived: boolean | undefined;
  await whenAimed(call, target, { purpose: 'point', guard: true }, async ({ point }) => {
    hasArrived = await arrives(call, target, point).catch(unlessInterrupted);
    return hasArrived !== false || !target.doc.host;
  });
  return hasArrived === false ? inDoubt('The element did not hear of the pointer: take a screenshot') : PROVEN;
}
