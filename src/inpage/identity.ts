// Which record an element stands for. Virtual lists and index-keyed renders reuse an element for another record.
import { attr, childElementsOf, parentOf, squash, tagOf } from './dom.ts';

/** These name the record itself, so its text may change freely. */
const RECORD_KEYS = ['data-id', 'data-key', 'data-row-key', 'data-row-id', 'row-id'];
/** These may name only a place in the list. */
const PLACE_KEYS = ['aria-rowindex', 'aria-posinset', 'data-index', 'id'];
const ROW_SEARCH_DEPTH = 8;
const PIECES_COMPARED = 12;

export interface RecordMark {
  key: string;
  /** Pieces of the row's text that its neighbour lacks. */
  labels: string[];
}

const NO_RECORD: RecordMark = { key: '', labels: [] };

const firstAttribute = (element: Element, names: string[]) =>
  names.map((name) => attr(element, name)).find(Boolean) ?? '';

function shapeOf(element: Element): string {
  const children = childElementsOf(element);
  const [first] = children;
  return `${tagOf(element)} ${attr(element, 'class')?.split(' ', 1)} ${children.length} ${first && tagOf(first)}`;
}

function lookAlikeOf(element: Element): Element | undefined {
  return (
    [element.nextElementSibling, element.previousElementSibling].find(
      (sibling) => sibling && shapeOf(sibling) === shapeOf(element),
    ) ?? undefined
  );
}

function piecesOf(row: Element, most: number): string[] {
  const pieces: string[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (pieces.length < most && walker.nextNode()) {
    const { nodeValue, parentElement } = walker.currentNode;
    const text = squash(nodeValue ?? '');
    if (text && !parentElement?.matches('script, style, textarea, option') && !parentElement?.isContentEditable)
      pieces.push(text);
  }
  return pieces;
}

/** Works out marks for one moment of the page, once for each row. */
export class RecordReader {
  readonly #rows = new Map<Element, Element | undefined>();
  readonly #marks = new Map<Element, RecordMark>();
  readonly #pieces = new Map<Element, string[]>();

  /** The table row or list item around `element`, or else the nearest of a run of look-alike blocks. */
  rowOf(element: Element): Element | undefined {
    if (this.#rows.has(element)) return this.#rows.get(element);
    let row: Element | undefined;
    let candidate: Element | undefined = element;
    for (let depth = 0; candidate && candidate !== document.body && depth < ROW_SEARCH_DEPTH; depth++) {
      const tag = tagOf(candidate);
      if (tag === 'tr' || tag === 'li' || /^(row|listitem|option|treeitem)$/.test(attr(candidate, 'role') ?? '')) {
        // A toolbar's list inside a record says nothing of its own.
        if (!row || tag !== 'li') row = candidate;
        break;
      }
      const isBlock = tag === 'div' || tag === 'article' || tag === 'p' || tag === 'section' || tag.includes('-');
      if (!row && isBlock && lookAlikeOf(candidate) && this.#markOfRow(candidate) !== NO_RECORD) row = candidate;
      candidate = parentOf(candidate);
    }
    this.#rows.set(element, row);
    return row;
  }

  markOf(element: Element): RecordMark {
    const row = this.rowOf(element);
    return row ? this.#markOfRow(row) : NO_RECORD;
  }

  #leadingPieces(row: Element): string[] {
    const pieces = this.#pieces.get(row) ?? piecesOf(row, PIECES_COMPARED);
    this.#pieces.set(row, pieces);
    return pieces;
  }

  #markOfRow(row: Element): RecordMark {
    let mark = this.#marks.get(row);
    if (mark) return mark;
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    const shared = new Set(neighbour ? this.#leadingPieces(neighbour) : []);
    const own = this.#leadingPieces(row).filter((piece) => !shared.has(piece));
    // A leading number may be a mere place, and a lone number a counter, so words are needed beside them.
    const words = own.find((piece) => /\p{L}/u.test(piece));
    const isTableRow = tagOf(row) === 'tr' || attr(row, 'role') === 'row';
    const labels = [...new Set([isTableRow || !words ? own[0] : undefined, words])].filter(
      (label) => label !== undefined,
    );
    const key = firstAttribute(row, RECORD_KEYS) || firstAttribute(row, PLACE_KEYS);
    mark = labels.length || firstAttribute(row, RECORD_KEYS) || (key && isTableRow) ? { key, labels } : NO_RECORD;
    this.#marks.set(row, mark);
    return mark;
  }

  /** Whether `element` still stands for the record that it was marked with. */
  holds(element: Element, { key, labels }: RecordMark): boolean {
    if (!key && !labels.length) return true;
    const areAmong = (pieces: string[]) => labels.every((label) => pieces.includes(label));
    let row: Element | undefined = this.rowOf(element);
    if (!row) {
      // Its look-alikes have gone, but its own text may still be around it.
      row = element;
      for (let depth = 0; row && depth < ROW_SEARCH_DEPTH; depth++, row = parentOf(row)) {
        if (areAmong(piecesOf(row, 4 * PIECES_COMPARED))) return true;
      }
      return false;
    }
    const recordKey = firstAttribute(row, RECORD_KEYS);
    if (recordKey) return recordKey === key;
    if (key && key !== firstAttribute(row, PLACE_KEYS)) return false;
    return areAmong(this.#leadingPieces(row)) || areAmong(piecesOf(row, 4 * PIECES_COMPARED));
  }
}
