import { closest, rectOf, squash, withoutGlyphs } from '../dom.ts';
import { nameOf } from '../names.ts';
import { CELL_ROLES, isTable, roleOf } from '../roles.ts';

interface Header {
  element: Element;
  rect: DOMRect;
}

function headerTableOf(table: Element): Element | undefined {
  let before: Element | null | undefined;
  for (let box: Element | null = table, step = 0; box && !before && step < 5; box = box.parentElement, step++)
    before = box.previousElementSibling;
  const other = before?.matches('table') ? before : before?.querySelector('table');
  return other?.querySelectorAll('tr').length === other?.querySelectorAll('thead tr').length
    ? (other ?? undefined)
    : undefined;
}

/** Finds a cell's header by where it is drawn, which also holds for spans, and for pinned or reordered columns. */
export class Columns {
  readonly #headers = new Map<Element, Header[]>();

  headerOf(cell: Element): string | undefined {
    const table = CELL_ROLES.has(roleOf(cell)) && closest(cell, isTable);
    if (!table) return undefined;
    const { left, right, top } = rectOf(cell);
    const header = this.#headersOf(table).findLast(
      ({ rect }) => rect.top < top && rect.left <= left + 2 && rect.right >= right - 2,
    );
    return (header && squash(withoutGlyphs(nameOf(header.element, 'columnheader')))) || undefined;
  }

  #headersOf(table: Element): Header[] {
    let headers = this.#headers.get(table);
    if (headers) return headers;
    // A `th` beside data cells heads its row.
    const headsColumn = (header: Element) =>
      header.closest('thead, [role=columnheader]') ??
      (roleOf(header) === 'columnheader' &&
        ![...(header.parentElement?.children ?? [])].some(
          (cell) => cell.localName === 'td' && (cell.textContent?.trim() || cell.firstElementChild),
        ));
    headers = [...table.querySelectorAll('th, thead td, [role=columnheader]')]
      .filter((header) => closest(header, isTable) === table && headsColumn(header))
      .map((element) => ({ element, rect: rectOf(element) }));
    // A table whose body scrolls often keeps its header in a table of its own, just before it.
    const split = headers.length ? undefined : headerTableOf(table);
    if (split) headers = this.#headersOf(split);
    this.#headers.set(table, headers);
    return headers;
  }
}
