import { closest, descendantsOf, elementAtPoint, matches, rectOf, styleOf } from './dom.ts';
import type { ElementId, ScrollDirection, ScrollResult } from './protocol.ts';
import { elementOf, idOf, summarise } from './registry.ts';
import { intersection, viewportArea } from './snapshot/scope.ts';

type Axis = 'x' | 'y';

const SLACK_PX = 40;

const page = () => document.scrollingElement ?? document.documentElement;
const rangeOf = (element: Element, axis: Axis) =>
  axis === 'y' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;

function canScroll(element: Element, axis: Axis): boolean {
  if (rangeOf(element, axis) < 2) return false;
  const overflowOf = (styled: Element) => styleOf(styled)[axis === 'y' ? 'overflowY' : 'overflowX'];
  if (element !== page()) return element !== document.documentElement && /auto|scroll/.test(overflowOf(element));
  const own = overflowOf(document.documentElement);
  return !/hidden|clip/.test(own === 'visible' && document.body ? overflowOf(document.body) : own);
}

function shownArea(element: Element): number {
  const { left, top, right, bottom } = intersection(rectOf(element), viewportArea());
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

function largestPaneIn(root: Element | Document, axis: Axis): Element | undefined {
  const panes = descendantsOf(root).filter((element) => canScroll(element, axis) && element !== page());
  return panes.sort((a, b) => shownArea(b) - shownArea(a) || b.clientHeight - a.clientHeight)[0];
}

/** The pane that a person would scroll: a dialog's, one that fills the window, the page, or else the largest. */
function mainPane(axis: Axis): Element {
  const middle = elementAtPoint(innerWidth / 2, innerHeight / 2);
  const dialog = closest(middle, (element) => matches(element, 'dialog, [role=dialog], [aria-modal=true]'));
  const around = closest(middle, (element) => element !== page() && canScroll(element, axis));
  const inDialog = dialog && (around ?? largestPaneIn(dialog, axis));
  if (inDialog) return inDialog;
  if (around && shownArea(around) > 0.5 * innerWidth * innerHeight && rangeOf(around, axis) > rangeOf(page(), axis))
    return around;
  return canScroll(page(), axis) ? page() : (largestPaneIn(document, axis) ?? page());
}

function mainFrame(): ElementId | undefined {
  const middle = elementAtPoint(innerWidth / 2, innerHeight / 2);
  const isMain = middle && matches(middle, 'iframe, frame') && shownArea(middle) > 0.4 * innerWidth * innerHeight;
  return isMain ? idOf(middle) : undefined;
}

function paneOf(element: Element, axis: Axis): Element {
  if (canScroll(element, axis)) return element;
  return largestPaneIn(element, axis) ?? closest(element, (outer) => canScroll(outer, axis)) ?? page();
}

export function scroll(direction: ScrollDirection, amount: number, within?: ElementId): ScrollResult {
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const pane = within === undefined ? mainPane(axis) : paneOf(elementOf(within), axis);
  const offset = () => (axis === 'y' ? pane.scrollTop : pane.scrollLeft);
  // A pane that starts at its far end, as a chat or a right-to-left page does, counts down from 0.
  const { flexDirection, direction: writing, display } = styleOf(pane);
  const isFlipped = display.endsWith('flex') && flexDirection === (axis === 'y' ? 'column-reverse' : 'row-reverse');
  const isReversed = isFlipped !== (axis === 'x' && writing === 'rtl');
  const position = () => Math.round(offset() + (isReversed ? rangeOf(pane, axis) : 0));
  const before = position();
  const distance = {
    up: -amount,
    left: -amount,
    down: amount,
    right: amount,
    top: -pane.scrollHeight,
    bottom: pane.scrollHeight,
  }[direction];
  // The few pixels by which a frame overflows the page are no content.
  const frame = within === undefined ? mainFrame() : undefined;
  if (frame === undefined || rangeOf(pane, axis) > SLACK_PX)
    pane.scrollBy({ [axis === 'y' ? 'top' : 'left']: distance, behavior: 'instant' });
  return {
    moved: Math.abs(position() - before),
    position: position(),
    range: rangeOf(pane, axis),
    pane: pane === page() ? undefined : summarise(pane),
    frame: position() === before ? frame : undefined,
  };
}

export function advance(list: ElementId, fromStart: boolean, paneOnly: boolean): boolean {
  const pane = paneOf(elementOf(list), 'y');
  if (paneOnly && pane === page()) return false;
  const before = pane.scrollTop;
  pane.scrollTo({ top: fromStart ? 0 : before + 0.8 * pane.clientHeight, behavior: 'instant' });
  return Math.abs(pane.scrollTop - before) >= 1;
}
