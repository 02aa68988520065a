import { closest, rectOf, squash, withoutGlyphs } from '../dom.ts';
import { nameOf } from '../names.ts';
import { CELL_ROLES, roleOf } from '../roles.ts';

const isTable = (element: Element) => /^(table|grid|treegrid)$/.test(roleOf(element));

/** Finds a cell's header by where it is drawn, which also holds for spans, and for pinned or reordered columns. */
export class Columns {
  readonly #headers = new Map<Element, { element: Element; rect: DOMRect }[]>();

  headerOf(cell: Element): string | undefined {
    const table = CELL_ROLES.has(roleOf(cell)) && closest(cell, isTable);
    if (!table) return undefined;
    const { left, right, top } = rectOf(cell);
    const header = this.#headersOf(table).findLast(
      ({ rect }) => rect.top < top && rect.left <= left + 2 && rect.right >= right - 2,
    );
    return (header && squash(withoutGlyphs(nameOf(header.element, 'columnheader')))) || undefined;
  }

  #headersOf(table: Element) {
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
    this.#headers.set(table, headers);
    return headers;
  }
}
