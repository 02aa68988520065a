// The words that tell the row which an element is in from the next row.
import { attr, childElementsOf, parentOf, squash, tagOf } from './dom.ts';

const ROW_SEARCH_DEPTH = 8;
const PIECES_COMPARED = 12;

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

/** Works out labels for one moment of the page, once for each row. */
export class RowLabels {
  readonly #rows = new Map<Element, Element | undefined>();
  readonly #labels = new Map<Element, string[]>();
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
      if (!row && isBlock && lookAlikeOf(candidate) && this.#labelsOfRow(candidate).length) row = candidate;
      candidate = parentOf(candidate);
    }
    this.#rows.set(element, row);
    return row;
  }

  labelsOf(element: Element): string[] {
    const row = this.rowOf(element);
    return row ? this.#labelsOfRow(row) : [];
  }

  #leadingPieces(row: Element): string[] {
    const pieces = this.#pieces.get(row) ?? piecesOf(row, PIECES_COMPARED);
    this.#pieces.set(row, pieces);
    return pieces;
  }

  /** Pieces of the row's text that its neighbour lacks. */
  #labelsOfRow(row: Element): string[] {
    const known = this.#labels.get(row);
    if (known) return known;
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    const shared = new Set(neighbour ? this.#leadingPieces(neighbour) : []);
    const own = this.#leadingPieces(row).filter((piece) => !shared.has(piece));
    // A leading number may be a mere place, and a lone number a counter, so words are needed beside them.
    const words = own.find((piece) => /\p{L}/u.test(piece));
    const isTableRow = tagOf(row) === 'tr' || attr(row, 'role') === 'row';
    const labels = [...new Set([isTableRow || !words ? own[0] : undefined, words])].filter(
      (label) => label !== undefined,
    );
    this.#labels.set(row, labels);
    return labels;
  }
}
