import { ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { Obstacle } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import type { Doc } from '../page.ts';
import { listing, nothingDone, type PageCall, patienceOf, type Target } from '../targets.ts';

const PROBLEMS = {
  hidden: 'is not visible',
  disabled: 'is disabled',
  moving: 'would not stay under the pointer',
  offscreen: 'cannot be brought under the pointer',
  readonly: 'is read-only',
  unfocusable: 'cannot take the focus',
};

/** An obstacle, and the document that it is in. */
export type Blocked = Obstacle & { doc?: Doc };

export function obstacleError(call: PageCall, target: Target, blocked: Blocked): ReinsError {
  const { page } = call;
  const what = describe(target);
  if (blocked.outcome === 'gone')
    return new ReinsError('stale_ref', `${what} has left the page.${nothingDone(call)}`, {
      hint: 'Run `reins snapshot -i` for fresh refs.',
    });
  if ('isBeyondScrolling' in blocked)
    return new ReinsError(
      'not_actionable',
      `Element ${what} is not visible: it is drawn where no scrolling reaches.${nothingDone(call)}`,
      { hint: 'If a closed menu or panel holds it, open that first. Otherwise no pointer can reach it.' },
    );
  if (blocked.outcome !== 'covered') {
    const hint =
      blocked.outcome === 'hidden'
        ? 'Open the menu or panel that holds it first, with `reins click` or `reins hover`.'
        : undefined;
    return new ReinsError('not_actionable', `Element ${what} ${PROBLEMS[blocked.outcome]}.${nothingDone(call)}`, {
      hint,
    });
  }
  const doc = blocked.doc ?? target.doc;
  const ref = page.refFor({ doc, ...blocked.cover });
  const hint = `Deal with the cover first: ${listing(page, doc, blocked.cover)}. \`reins snapshot -i -s ${ref}\` lists its controls.`;
  return new ReinsError(
    'not_actionable',
    `Element ${what} is covered by <${oneLine(blocked.cover.tag)}>.${nothingDone(call)}`,
    { hint, data: { cover: ref } },
  );
}

/** Tries `attempt` until it is ready, with growing pauses, and then fails with what was last in the way. */
export async function whenReady<Ready extends { outcome: 'ready' }>(
  call: PageCall,
  target: Target,
  attempt: (count: number) => Promise<Ready | Blocked>,
): Promise<Ready> {
  const { op } = call;
  let blocked: Blocked = { outcome: 'hidden' };
  op.waitingFor = `${describe(target)} to be ready`;
  const ready = await op.poll(async (count) => {
    const result = await attempt(count);
    if (result.outcome === 'ready') return result as Ready;
    op.step(`${describe(target)}: ${result.outcome}`);
    // A flicker of movement should not hide the lasting reason.
    if (result.outcome !== 'moving' || blocked.outcome === 'hidden') blocked = result;
    if (result.outcome === 'gone' || result.outcome === 'readonly' || result.outcome === 'unfocusable')
      throw obstacleError(call, target, result);
    return undefined;
  }, patienceOf(call));
  op.waitingFor = '';
  if (!ready) throw obstacleError(call, target, blocked);
  return ready;
}
