// An action has three outcomes. It is proven, or it is in doubt, or it throws.
import type { Doc } from '../page.ts';
import { askFrames } from '../report/settle.ts';
import { type PageCall, patienceOf, unlessInterrupted } from '../targets.ts';

export interface Proof {
  verified: boolean;
  /** Why it is not verified, and what to look at. */
  doubt?: string;
}

export const PROVEN: Proof = { verified: true };

export const inDoubt = (doubt: string): Proof => ({ verified: false, doubt });

export const UNHEARD = inDoubt(
  'The page shows no sign of having received it: take a screenshot to see what is in the way',
);

/** An action's first line. */
export function marked({ verified, doubt }: Proof, line: string): string {
  return verified ? `✓ ${line}` : `? ${line}${doubt ? `. ${doubt}.` : ''}`;
}

const FRAME_LIMIT_MS = 1000;
/** About as long as a finger stays on a button. */
const BRIEF_REST_MS = 200;

/** Sends input that has no element to aim at. It is proven by an event of one of these types, or by what it opened. */
export async function sendAndHear(call: PageCall, types: string[], send: () => Promise<unknown>): Promise<Proof> {
  const { op, page } = call;
  const documents = () =>
    page.driver
      .frames()
      .map(({ documentId }) => documentId)
      .join();
  const before = documents();
  await send();
  const answers = await page.unlessNavigating(op, askFrames(op, page, 'heard', FRAME_LIMIT_MS, types));
  const hasFollowed = !answers || page.dialog || page.ended || documents() !== before;
  return hasFollowed || answers.some(({ answer }) => answer) ? PROVEN : UNHEARD;
}

/** Lets the page follow one step of an action: `briefly`, or through its animations, timers and requests. */
export async function rest(call: PageCall, doc: Doc, limit: 'briefly' | number): Promise<void> {
  const { op, page } = call;
  const limitMs = Math.min(limit === 'briefly' ? BRIEF_REST_MS : limit, patienceOf(call));
  await page.unlessNavigating(op, page.call(op, doc, 'rest', limitMs, limit === 'briefly').catch(unlessInterrupted));
}
