// Reads a table, an ARIA grid or a run of look-alike cards as rows.
import {
  attr,
  childElementsOf,
  childrenOf,
  closest,
  descendantsOf,
  isVisible,
  matches,
  parentOf,
  squash,
  styleOf,
  tagOf,
  withoutGlyphs,
} from './dom.ts';
import type { ElementId, Records } from './protocol.ts';
import { elementOf, idOf } from './registry.ts';
import { CELL_ROLES, isTable, roleOf } from './roles.ts';
import { checkedState, currentValue, isSecret } from './states.ts';
import { visibleText } from './text.ts';

/** The most that HTML lets a cell span. */
const WIDEST_SPAN = 1000;

/** A canvas draws its data itself, and may keep the same in its children. */
const isInCanvas = (element: Element) => {
  const canvas = element.closest('canvas');
  return canvas !== null && isVisible(canvas) && !closest(element, (outer) => styleOf(outer).display === 'none');
};
const isReadable = (element: Element) => isVisible(element) || isInCanvas(element);
const numberIn = (element: Element, ...names: string[]) =>
  names.map((name) => Number(attr(element, name))).find((value) => value > 0);

function cellText(cell: Element): string {
  const text = squash(withoutGlyphs(visibleText(cell)));
  const field = text ? null : cell.querySelector('input:not([type=hidden]), select, textarea, img[alt]');
  if (!field || isSecret(field)) return text;
  return String(checkedState(field, '') ?? attr(field, 'alt') ?? currentValue(field, ''));
}

interface GridRow {
  position: number | undefined;
  key: string;
  isHeader: boolean;
  cells: string[];
}

/** Lays the cells out on a grid: a spanning cell fills each place that it covers. */
function layOut(table: Element): GridRow[] {
  const rowElements = descendantsOf(table).filter(
    (row) => roleOf(row) === 'row' && closest(row, isTable) === table && isReadable(row),
  );
  // A grid with pinned columns draws one row as several elements that share an index.
  const byPlace = new Map<number | Element, GridRow & { elements: Element[] }>();
  for (const element of rowElements) {
    const position = numberIn(element, 'aria-rowindex');
    const row = byPlace.get(position ?? element) ?? {
      position,
      key: attr(element, 'data-index') ?? attr(element, 'data-id') ?? '',
      isHeader: false,
      cells: [],
      elements: [],
    };
    row.elements.push(element);
    byPlace.set(position ?? element, row);
  }
  const rows = [...byPlace.values()].sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  rows.forEach((row, rowIndex) => {
    const cells = row.elements.flatMap((element) =>
      descendantsOf(element).filter(
        (cell) =>
          CELL_ROLES.has(roleOf(cell)) &&
          closest(cell, (outer) => roleOf(outer) === 'row') === element &&
          (cell.checkVisibility() || isInCanvas(cell)),
      ),
    );
    row.isHeader =
      cells.length > 0 &&
      (row.elements[0]?.parentElement?.localName === 'thead' || cells.every((cell) => roleOf(cell) === 'columnheader'));
    let column = 0;
    for (const cell of cells) {
      while (row.cells[column] !== undefined) column++;
      column = (numberIn(cell, 'aria-colindex') ?? column + 1) - 1;
      const width = Math.min(numberIn(cell, 'colspan', 'aria-colspan') ?? 1, WIDEST_SPAN);
      const height = attr(cell, 'rowspan') === '0' ? rows.length : (numberIn(cell, 'rowspan', 'aria-rowspan') ?? 1);
      const text = cellText(cell);
      for (const covered of rows.slice(rowIndex, rowIndex + height))
        for (let at = column; at < Math.min(column + width, WIDEST_SPAN); at++) covered.cells[at] = text;
      column += width;
    }
  });
  return rows.filter(({ cells }) => cells.length);
}

function readTable(table: Element): Records {
  const rows = layOut(table);
  const firstBody = rows.findIndex(({ isHeader }) => !isHeader);
  const headers = firstBody < 0 ? rows : rows.slice(0, firstBody);
  const repeatsHeader = (row: GridRow) =>
    row.isHeader && headers.some(({ cells }) => cells.join() === row.cells.join());
  const body = rows.slice(headers.length).filter((row) => !repeatsHeader(row));
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  const places = [...Array(width).keys()];
  const stated = numberIn(table, 'aria-rowcount');
  return {
    columns: places.map((at) => [...new Set(headers.map(({ cells }) => cells[at]).filter(Boolean))].join(' / ')),
    rows: body.map(({ cells, position, key }) => ({ cells: places.map((at) => cells[at] ?? ''), position, key })),
    total: stated && stated - headers.length,
    source: idOf(table),
  };
}

const kindOf = (element: Element) => `${tagOf(element)}.${attr(element, 'class')?.trim().split(/\s+/, 1)[0] ?? ''}`;

/** A card's texts, each under the name of the element that holds it, and its first link. */
function fieldsOf(card: Element): Map<string, string> {
  const fields = new Map<string, string>();
  const add = (name: string, text: string) => {
    let key = name;
    for (let repeat = 2; fields.has(key); repeat++) key = `${name} ${repeat}`;
    if (text) fields.set(key, text);
  };
  const visit = (element: Element) => {
    if (styleOf(element).display === 'none') return;
    const children = childrenOf(element);
    if (!children.some((child) => child instanceof Text && child.data.trim())) {
      for (const child of children) if (child instanceof Element) visit(child);
      return;
    }
    const isTitle = closest(element, (outer) => outer === card || roleOf(outer) === 'heading') !== card;
    const className =
      element === card ? '' : /[a-z][a-z-]*$/i.exec(attr(element, 'class')?.trim().split(/\s+/, 1)[0] ?? '')?.[0];
    add(
      attr(element, 'itemprop') || (isTitle ? 'title' : className || roleOf(element).replace('listitem', '') || 'text'),
      cellText(element),
    );
  };
  visit(card);
  const link = matches(card, 'a[href]') ? card : card.querySelector('a[href]');
  if (link instanceof HTMLAnchorElement) add('url', link.href);
  return fields;
}

/** The run of look-alike siblings that holds the most. */
function findCards(root: Element): Element[] {
  let best: { cards: Element[]; score: number } = { cards: [], score: 0 };
  for (const parent of [root, ...descendantsOf(root)]) {
    if (
      childElementsOf(parent).length < 2 ||
      (parent !== root &&
        closest(parent, (outer) => outer !== root && /navigation|banner|contentinfo|combobox/.test(roleOf(outer))))
    )
      continue;
    const runs = new Map<string, Element[]>();
    for (const child of childElementsOf(parent)) {
      if (child.textContent?.trim() && (child.checkVisibility() || isInCanvas(child)))
        runs
          .set(kindOf(child), runs.get(kindOf(child)) ?? [])
          .get(kindOf(child))
          ?.push(child);
    }
    for (const cards of runs.values()) {
      const parts = cards.map((card) => Math.min(card.querySelectorAll('*').length + 1, 8));
      const score = (cards.length - 1) * Math.min(...parts.slice(0, 50));
      if (score > best.score) best = { cards, score };
    }
  }
  return best.cards;
}

function readCards(cards: Element[], container: Element): Records {
  const rows = cards.map(fieldsOf);
  const columns = [...new Set(rows.flatMap((fields) => [...fields.keys()]))];
  return {
    columns,
    rows: cards.map((card, index) => ({
      cells: columns.map((column) => rows[index]?.get(column) ?? ''),
      position: numberIn(card, 'aria-posinset'),
      key: attr(card, 'data-index') ?? attr(card, 'data-id') ?? attr(card, 'data-key') ?? '',
    })),
    total: cards[0] && numberIn(cards[0], 'aria-setsize'),
    source: idOf(container),
  };
}

export function records(id?: ElementId): Records | null {
  const root = id === undefined ? document.body : elementOf(id);
  if (!root) return null;
  const tables = isTable(root)
    ? [root]
    : descendantsOf(root).filter((element) => isTable(element) && isReadable(element));
  const sizeOf = (table: Element) =>
    table.querySelectorAll('tr, [role=row]').length / (table.querySelector('table') ? 100 : 1);
  const [table] = tables.sort((a, b) => sizeOf(b) - sizeOf(a));
  if (table) return readTable(table);
  const cards = findCards(root);
  const container = cards[0] && parentOf(cards[0]);
  return container ? readCards(cards, container) : null;
}
