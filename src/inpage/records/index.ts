// Finds a table, a grid or a run of cards, reads what it has drawn, and scrolls it on.
import { closest, contains, descendantsOf, rectOf, styleOf } from '../dom.ts';
import type { Agent, RecordsRequest } from '../protocol.ts';
import { elementOf, idOf, peek } from '../registry.ts';
import { isTable, roleOf } from '../roles.ts';
import { findCards, readCards } from './cards.ts';
import { isReadable } from './cells.ts';
import { frameOf, type List, originOf, pagePane, paneOf } from './list.ts';
import { isUsable, surroundingsOf } from './surroundings.ts';
import { readTable } from './table.ts';

/** The list that was read last, which is the one to scroll. */
let latest: WeakRef<Element> | undefined;
const lists = new WeakMap<Element, List>();

function findList({ root: rootId, like }: RecordsRequest): List | undefined {
  const root = (rootId === undefined ? undefined : peek(rootId)) ?? document.body;
  if (!root) return undefined;
  const source = like?.source === undefined ? undefined : peek(like.source);
  const isInMenu = (table: Element) =>
    root === document.body && closest(table, (outer) => roleOf(outer) === 'navigation');
  const tables = [root, ...descendantsOf(root)].filter((each) => isTable(each) && isReadable(each) && !isInMenu(each));
  if (like && !like.isTable) return readCards(findCards(source ?? root, like.shape));
  if (source && isTable(source)) return readTable(source);
  const sizeOf = (table: Element) =>
    table.querySelectorAll('tr, [role=row]').length /
    (table.querySelector('table:not([role])') && table.localName === 'table' ? 100 : 1);
  const largestFirst = isTable(root) ? [root] : tables.sort((a, b) => sizeOf(b) - sizeOf(a));
  if (!like) return largestFirst[0] ? readTable(largestFirst[0]) : readCards(findCards(root));
  for (const table of largestFirst) {
    const list = readTable(table);
    if (list.shape === like.shape) return list;
  }
  return largestFirst[0] && readTable(largestFirst[0]);
}

/** Whether the list keeps room for rows or columns that it has not drawn. */
function roomIn(list: List, pane: Element): { rows: boolean; columns: boolean } {
  const rects = list.rows.map(({ element }) => rectOf(element));
  const [first] = rects;
  if (!first) return { rows: false, columns: false };
  const drawn = rects.reduce((end, { bottom }) => Math.max(end, bottom), first.bottom) - first.top;
  const { scrollHeight } = frameOf(list, pane);
  const across = paneOf(list, 'x');
  const cells = [...(list.rows[0]?.element.children ?? [])].filter((cell) => cell.textContent?.trim() || cell.role);
  const width = cells.reduce((sum, cell) => sum + rectOf(cell).width, 0);
  return {
    rows: scrollHeight > pane.clientHeight + 2 && scrollHeight - drawn > Math.max(4 * first.height, 250),
    columns: across !== pagePane() && !(list.source instanceof HTMLTableElement) && across.scrollWidth - width > 250,
  };
}

export const records: Agent['records'] = (request) => {
  const list = findList(request);
  if (!list) return null;
  const { source, shape, columns, total, columnTotal } = list;
  latest = new WeakRef(source);
  lists.set(source, list);
  const pane = paneOf(list, 'y');
  const origin = originOf(pane);
  const isTabular = list.columns.some(({ key, name }) => key !== name);
  const rows = list.rows.map(({ element, ...row }) => {
    const { top, left, height } = rectOf(element);
    const staysPut = !contains(pane, element) || /sticky|fixed/.test(styleOf(element).position);
    const place = { top: top - origin.top, left: isTabular ? 0 : left - origin.left, height };
    return { ...row, place: staysPut ? undefined : place };
  });
  // A pane that holds only the list has the pager outside it.
  const frame = frameOf(list, pane);
  const box = contains(source, pane) ? source : frame;
  return {
    like: { source: idOf(source), shape, isTable: isTabular },
    columns,
    rows,
    footers: list.footers.map(({ cells }) => cells),
    total,
    columnTotal,
    hasRoomFor: roomIn(list, pane),
    surroundings: surroundingsOf(list, box),
  };
};

/** As far as can be scrolled without passing a row that has not been seen. */
function nextTop({ rows }: List, pane: Element): number | undefined {
  const { top: origin } = originOf(pane);
  const { scrollTop, clientHeight } = pane;
  let last: DOMRect | undefined;
  for (const { element, cells } of rows) {
    const rect = rectOf(element);
    const isBelow = rect.top - origin > scrollTop + clientHeight;
    if (isBelow && (!cells.some(Boolean) || (last && rect.top - last.bottom > clientHeight))) break;
    if (!last || rect.bottom > last.bottom) last = rect;
  }
  if (last && last.bottom - origin < scrollTop) return undefined;
  // A header that stays at the top may take the place of the first rows.
  return Math.max(scrollTop + 0.5 * clientHeight, (last?.top ?? 0) - origin - 0.3 * clientHeight);
}

export const scrollRecords: Agent['scrollRecords'] = (move) => {
  const source = latest?.deref();
  const list = source && lists.get(source);
  if (!list) return false;
  const pane = paneOf(list, move === 'top' || move === 'down' ? 'y' : 'x');
  const { scrollTop, scrollLeft, clientWidth } = pane;
  // A page that is written from right to left counts down from 0.
  const onwards = styleOf(pane).direction === 'rtl' ? -1 : 1;
  const to = {
    top: () => ({ top: 0 }),
    down: () => ({ top: nextTop(list, pane) }),
    start: () => ({ left: 0 }),
    across: () => ({ left: scrollLeft + onwards * 0.7 * clientWidth }),
  };
  pane.scrollTo({ ...to[move](), behavior: 'instant' });
  return Math.abs(pane.scrollTop - scrollTop) + Math.abs(pane.scrollLeft - scrollLeft) >= 1;
};

export const leadsOn: Agent['leadsOn'] = (id) => {
  const element = elementOf(id);
  return isReadable(element) && isUsable(closest(element, (outer) => outer.matches('a, button')) ?? element);
};
