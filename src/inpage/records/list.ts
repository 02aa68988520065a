// A list as it is drawn now, and the panes that scroll it.
import { closest, rectOf, styleOf } from '../dom.ts';
import type { RecordColumn, RecordRow } from '../protocol.ts';

export interface ListRow extends Omit<RecordRow, 'place'> {
  element: Element;
}

export interface List {
  /** The table, or what holds the cards. */
  source: Element;
  /** The same for the same list on another page. */
  shape: string;
  columns: RecordColumn[];
  /** From the top down. */
  rows: ListRow[];
  footers: ListRow[];
  /** Rows that hold a pager or a notice, and no record. */
  bars: Element[];
  total?: number;
  columnTotal?: number;
}

export const pagePane = () => document.scrollingElement ?? document.documentElement;

function scrolls(element: Element, axis: 'x' | 'y'): boolean {
  const [whole, shown] =
    axis === 'y' ? [element.scrollHeight, element.clientHeight] : [element.scrollWidth, element.clientWidth];
  if (whole - shown < 2 || element === document.documentElement) return false;
  const overflow = styleOf(element)[axis === 'y' ? 'overflowY' : 'overflowX'];
  // The body's own overflow is the page's, unless the root has one too.
  if (element === document.body && styleOf(document.documentElement).overflow === 'visible') return false;
  // A pane that draws its own scroll bar hides its overflow, and so does one that only clips a little.
  return /auto|scroll/.test(overflow) || (overflow === 'hidden' && whole > 1.25 * shown);
}

export function paneOf({ rows, source }: List, axis: 'x' | 'y'): Element {
  const inner = rows[rows.length >> 1]?.element.parentElement ?? source;
  return closest(inner, (outer) => scrolls(outer, axis)) ?? pagePane();
}

/** Where the pane's content starts, in the viewport. */
export function originOf(pane: Element): { top: number; left: number } {
  const { top, left } = pane === pagePane() ? { top: 0, left: 0 } : rectOf(pane);
  return { top: top - pane.scrollTop, left: left - pane.scrollLeft };
}

/** The outermost element that holds the list and no other text. A virtual list keeps room in it for all its rows. */
export function frameOf({ source }: List, pane: Element): Element {
  const { length } = source.textContent?.trim() ?? '';
  if (source.contains(pane)) return pane;
  const isOutermost = (element: Element) => {
    const outer = element.parentElement;
    return element === pane || !outer || outer === document.body || outer.textContent?.trim().length !== length;
  };
  return closest(source, isOutermost) ?? source;
}
