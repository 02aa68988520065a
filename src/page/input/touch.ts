// Taps and swipes: real touches, sent only to a point that reaches the element.
import { need } from '../../engines/capabilities.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { whenReady } from './obstacles.ts';
import { pointOn } from './pointer.ts';
import { type Proof, sendAndHear } from './proof.ts';

const TOUCH_EVENTS = ['pointerdown', 'touchstart'];
const HEADINGS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
/** A swipe from the very edge is the system's own gesture. */
const EDGE_PX = 24;

export async function tap(call: PageCall, target: Target): Promise<Proof> {
  const { op, page } = call;
  await whenReady<{ outcome: 'ready' }>(call, target, async () => ({
    outcome: (await page.call(op, target.doc, 'state', target.id)).enabled ? 'ready' : 'disabled',
  }));
  const point = await pointOn(call, target);
  return sendAndHear(call, TOUCH_EVENTS, async () => {
    await page.send(op, () => need(page.driver, 'touch').tap(point));
    // The click that a tap makes comes with a later frame.
    for (let frame = 0; frame < 2; frame++) await page.call(op, target.doc, 'nextFrame').catch(unlessInterrupted);
  });
}

/** Starts on `target`, or else passes through the middle of the viewport. Gives how far the finger moved. */
export async function swipe(call: PageCall, direction: keyof typeof HEADINGS, distance: number, target?: Target) {
  const { op, page } = call;
  const [dx, dy] = HEADINGS[direction];
  const start = target && (await pointOn(call, target));
  const { width, height } = await page.call(op, page.top, 'viewport');
  const within = (value: number, length: number, edge: number) => Math.min(Math.max(value, edge), length - 1 - edge);
  const from = start ?? {
    x: within((width - dx * distance) / 2, width, EDGE_PX),
    y: within((height - dy * distance) / 2, height, EDGE_PX),
  };
  const to = { x: within(from.x + dx * distance, width, 0), y: within(from.y + dy * distance, height, 0) };
  const proof = await sendAndHear(call, TOUCH_EVENTS, () =>
    page.send(op, () => need(page.driver, 'touch').swipe(from, to)),
  );
  await page.call(op, page.top, 'nextFrame').catch(unlessInterrupted);
  return { distance: Math.round(Math.hypot(to.x - from.x, to.y - from.y)), ...proof };
}
