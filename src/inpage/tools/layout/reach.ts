// Looking at a part of the page that is out of view. Every scroll is undone before the page's scripts can run.
import { rectOf } from '../../dom.ts';
import { type Area, cuts, type Drawn, viewportOwner } from './scene.ts';

/** Scrolls as a person can, so that the point at `offset` from the element's corner is at `place` of each pane. */
export function whileInView<T>(drawn: Drawn, offset: { x: number; y: number }, place: number, look: () => T): T {
  const root = document.scrollingElement ?? document.documentElement;
  const panes = [...drawn.clippers.map(({ element }) => element), ...(drawn.isFixed ? [] : [root])];
  const before = panes.map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  for (const pane of panes) {
    const { overflowX, overflowY } = getComputedStyle(pane === root ? viewportOwner() : pane);
    const [own, frame] = [rectOf(drawn.element), pane === root ? { left: 0, top: 0 } : rectOf(pane)];
    pane.scrollBy({
      left: cuts(overflowX) ? 0 : own.left + offset.x - frame.left - pane.clientWidth / 2,
      top: cuts(overflowY) ? 0 : own.top + offset.y - frame.top - pane.clientHeight * place,
      behavior: 'instant',
    });
  }
  try {
    return look();
  } finally {
    for (const { pane, left, top } of before) pane.scrollTo({ left, top, behavior: 'instant' });
  }
}

/** The elements in the middle of `area`, which is a part of `drawn`, from the top one down. */
export function stackAt(drawn: Drawn, area: Area): Element[] {
  const offset = {
    x: (area.left + area.right) / 2 - drawn.rect.left,
    y: (area.top + area.bottom) / 2 - drawn.rect.top,
  };
  return whileInView(drawn, offset, 0.5, () => {
    const { left, top } = rectOf(drawn.element);
    return (drawn.element.getRootNode() as Document | ShadowRoot).elementsFromPoint(left + offset.x, top + offset.y);
  });
}
