// What makes the page scroll sideways.
import { styleOf } from '../../dom.ts';
import type { Fault } from './fault.ts';
import { type Area, cuts, type Drawn, isEmpty, lineageOf, type Scene, shownPartOf, viewportOwner } from './scene.ts';

const TOLERANCE_PX = 1;

export function findOverflow({ elements, texts }: Scene): Fault[] {
  const root = document.scrollingElement ?? document.documentElement;
  const excess = root.scrollWidth - root.clientWidth;
  if (excess <= TOLERANCE_PX || cuts(styleOf(viewportOwner()).overflowX)) return [];
  const isRightToLeft = styleOf(document.body ?? root).direction === 'rtl';
  const reachOf = (area: Area, clippers: Drawn[]) => {
    const shown = shownPartOf(area, clippers);
    if (isEmpty(shown)) return 0;
    return isRightToLeft ? -(shown.left + scrollX) : shown.right + scrollX - root.clientWidth;
  };
  const reaches = new Map<Drawn, number>();
  const note = (drawn: Drawn, reach: number) => {
    if (reach > TOLERANCE_PX && !drawn.isFixed) reaches.set(drawn, Math.max(reach, reaches.get(drawn) ?? 0));
  };
  for (const drawn of elements) note(drawn, reachOf(drawn.rect, drawn.clippers));
  for (const { owner, lines, clippers } of texts) for (const line of lines) note(owner, reachOf(line, clippers));
  // What is inside something too wide is not to blame, unless it reaches further still.
  const outermost = [...reaches].filter(([drawn, reach]) =>
    [...lineageOf(drawn.parent)].every((outer) => (reaches.get(outer) ?? 0) + TOLERANCE_PX < reach),
  );
  // A margin or generated content has no box to find.
  if (!outermost.length) return [{ kind: 'overflow', element: document.body ?? root, sizes: [excess] }];
  return outermost
    .sort(([, a], [, b]) => b - a)
    .map(([{ element }, reach]) => ({ kind: 'overflow', element, sizes: [reach] }));
}
