// Reads a table or an ARIA grid.
import { attr, closest, descendantsOf, matches, rectOf } from '../dom.ts';
import { CELL_ROLES, isTable, roleOf } from '../roles.ts';
import { CellReader, CHECKBOXES, CONTROLS, isInCanvas, isReadable, keyOf, numberIn } from './cells.ts';
import type { List, ListRow } from './list.ts';
import { bodyBelow, headerAbove } from './split-table.ts';

/** The most that HTML lets a cell span. */
const WIDEST_SPAN = 1000;

export interface Row {
  element: Element;
  position: number | undefined;
  /** As the page has them. */
  own: Element[];
  /** By column. A spanning cell fills each place that it covers. */
  placed: (Element | undefined)[];
}

function cellsOf(row: Element): Element[] {
  const isOwn = (cell: Element) =>
    CELL_ROLES.has(roleOf(cell)) &&
    closest(cell, (outer) => roleOf(outer) === 'row') === row &&
    (cell.checkVisibility() || isInCanvas(cell));
  return (row instanceof HTMLTableRowElement ? [...row.cells] : descendantsOf(row)).filter(isOwn);
}

function rowsOf(table: Element): Row[] {
  // A grid with pinned columns draws one row as several elements, which share an index or else their place.
  const rows = new Map<string | Element, Row & { top: number }>();
  const isNative = table instanceof HTMLTableElement;
  for (const element of descendantsOf(table)) {
    if (roleOf(element) !== 'row' || closest(element, isTable) !== table || !isReadable(element)) continue;
    const own = cellsOf(element);
    const position = numberIn(element, 'aria-rowindex');
    const { top, height } = rectOf(element);
    const key = position ? `#${position}` : height && !isNative ? `${Math.round(top)}` : element;
    const row = rows.get(key) ?? { element, position, top, own: [], placed: [] };
    // The largest part is the one that scrolls both ways.
    if (own.length > row.own.length) row.element = element;
    row.own.push(...own);
    if (own.length) rows.set(key, row);
  }
  const all = [...rows.values()];
  if (all.every(({ position }) => position)) return all.sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  // A grid that reuses its rows keeps them in no order.
  return isNative || isInCanvas(table) ? all : all.sort((a, b) => a.top - b.top);
}

function layOut(rows: Row[]): void {
  rows.forEach((row, rowIndex) => {
    let column = 0;
    for (const cell of row.own) {
      while (row.placed[column]) column++;
      column = (numberIn(cell, 'aria-colindex') ?? column + 1) - 1;
      const width = Math.min(numberIn(cell, 'colspan', 'aria-colspan') ?? 1, WIDEST_SPAN);
      const height = attr(cell, 'rowspan') === '0' ? rows.length : (numberIn(cell, 'rowspan', 'aria-rowspan') ?? 1);
      for (const covered of rows.slice(rowIndex, rowIndex + height))
        for (let at = column; at < Math.min(column + width, WIDEST_SPAN); at++) covered.placed[at] ??= cell;
      column += width;
    }
  });
}

/** For a row that draws only some of its cells and does not number them: each goes under the header above it. */
function placeUnder(header: Row, row: Row): void {
  row.placed = Array.from(header.placed, (above) => {
    const { left = 0, right = 0 } = above ? rectOf(above) : {};
    const middle = (left + right) / 2;
    return row.own.find((cell) => rectOf(cell).left <= middle && middle <= rectOf(cell).right);
  });
}

function isHeader({ element, own }: Row, index: number): boolean {
  if (element.parentElement?.localName === 'thead') return true;
  const others = own.filter((cell) => roleOf(cell) !== 'columnheader');
  // The first row may have a blank corner, or one that selects all.
  return (
    !others.length ||
    (index === 0 && others.length < own.length - 1 && !others.some((cell) => cell.textContent?.trim()))
  );
}

/** A lone cell across the table, at its top or its end, with nothing to read but controls: a pager or "load more". */
function isBar({ own, placed }: Row): boolean {
  const [cell] = own;
  if (!cell || own.length > 1 || placed.length < 2) return false;
  const lettersIn = (element: Element) => element.textContent?.match(/\p{L}/gu)?.length ?? 0;
  const controls = [...cell.querySelectorAll(CONTROLS)];
  return controls.length > 0 && controls.reduce((rest, control) => rest - lettersIn(control), lettersIn(cell)) < 30;
}

/** The table's header rows and its other rows, each from wherever the page keeps them. */
function partsOf(table: Element): { source: Element; headers: Row[]; others: Row[] } {
  const split = (rows: Row[]) => {
    layOut(rows);
    const firstBody = rows.findIndex((row, index) => !isHeader(row, index));
    const headers = firstBody < 0 ? rows : rows.slice(0, firstBody);
    return { source: table, headers, others: rows.slice(headers.length) };
  };
  const parts = split(rowsOf(table));
  const header = parts.headers.at(-1);
  if (!header) {
    const above = headerAbove(table);
    const found = above && split(rowsOf(above));
    return found && !found.others.length ? { ...parts, headers: found.headers } : parts;
  }
  const body = parts.others.length ? undefined : bodyBelow(table, header.own);
  if (!body) return parts;
  if (isTable(body)) return { ...split(rowsOf(body)), headers: parts.headers, source: body };
  const others = [...body.children].filter(isReadable).map((element) => ({
    element,
    position: undefined,
    own: [...element.children],
    placed: [...element.children],
  }));
  others.sort((a, b) => rectOf(a.element).top - rectOf(b.element).top);
  return { source: body, headers: parts.headers, others };
}

export function readTable(table: Element): List {
  const { source, headers, others } = partsOf(table);
  const reader = new CellReader();
  const lowest = headers.at(-1);
  const isNumbered = [...headers, ...others].some(({ own }) => own.some((cell) => attr(cell, 'aria-colindex')));
  if (lowest && !isNumbered && !(source instanceof HTMLTableElement))
    for (const row of others) if (row.placed.length !== lowest.placed.length) placeUnder(lowest, row);

  const width = [...headers, ...others].reduce((widest, { placed }) => Math.max(widest, placed.length), 0);
  const places = [...Array(width).keys()].filter((at) => [...headers, ...others].some(({ placed }) => placed[at]));
  const headingsOf = ({ placed }: Row) => places.map((at) => (placed[at] ? reader.header(placed[at]) : ''));
  const headings = headers.map(headingsOf);
  const names = places.map((_, index) => [...new Set(headings.map((row) => row[index]).filter(Boolean))].join(' / '));
  // Under a header with a name, a lone checkbox is a value even if the header has one too.
  const selects = (at: number, cell: Element) =>
    headers.some(({ placed }) => placed[at]?.querySelector(CHECKBOXES)) &&
    (!names[places.indexOf(at)] || Boolean(cell.textContent?.trim()));

  const isFooter = ({ element }: Row) => element.parentElement?.localName === 'tfoot';
  const repeatsHeader = (row: Row) =>
    (isFooter(row) || isHeader(row, 0)) && headings.some((heading) => heading.join() === headingsOf(row).join());
  const body = others.filter((row) => !repeatsHeader(row));
  const isNotice = body.length === 1 && width > 1 && body[0]?.own.length === 1;
  const bars = new Set(
    body.filter((row, index) => isNotice || ((isFooter(row) || index === body.length - 1) && isBar(row))),
  );
  const read = new Map<Row, ListRow>();
  for (const row of CellReader.inOrder(body, ({ element }) => element)) {
    const { element, position, placed } = row;
    const cells = places.map((at) => (placed[at] ? reader.text(placed[at], selects(at, placed[at])) : null));
    read.set(row, { element, cells, position: position && position - headers.length, key: keyOf(element) });
  }
  const taken = (wanted: boolean) =>
    body.flatMap((row) => (isFooter(row) === wanted && !bars.has(row) && read.get(row)) || []);

  const rowCount = numberIn(table, 'aria-rowcount');
  const unrecorded = [...headers, ...others.filter((row) => isFooter(row) || !read.has(row))];
  return {
    source,
    shape: names.join('\n'),
    columns: places.map((at, index) => {
      const name = names[index] ?? '';
      const repeats = names.slice(0, index).filter((other) => other === name).length;
      return isNumbered ? { key: `${at}`, name, position: at } : { key: `${name} ${repeats}`, name };
    }),
    rows: taken(false).filter(({ element }) => !matches(element, '[aria-hidden=true]')),
    footers: taken(true),
    bars: [...bars].map(({ element }) => element),
    total: rowCount && rowCount - unrecorded.length,
    columnTotal: isNumbered ? numberIn(table, 'aria-colcount') : undefined,
  };
}
