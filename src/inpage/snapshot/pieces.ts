// The page's texts and controls in reading order, each with its nodes. Lines lose these when they are condensed, and
// hints need them to tell what belongs to a control.
import { attr, closest, contains, labelsOf, parentOf, rectOf, tagOf } from '../dom.ts';
import type { Line } from '../protocol.ts';
import type { Area } from './scope.ts';

/** How far to look on each side of a control. It keeps a long flat list from costing the square of its length. */
const REACH = 40;
const SUBSTANTIAL = /\p{L}.{2}|.{2}\p{L}|\d{3}|\p{Lo}/u;

export interface Piece {
  line: Line;
  /** A control's or heading's element, or where a text starts. */
  node: Node;
  /** Where a text ends. */
  last?: Node;
  /** Kept for screen readers or scripts, where no one can see it. */
  isUnseen?: boolean;
  /** Lines that stand or fall with this one, such as a select's options. */
  parts?: Line[];
  /** These two are worked out when first needed. */
  area?: Area;
  root?: Node;
}

const range = new Range();
const { contains: holdsNode, getRootNode } = Node.prototype;

export const elementAround = ({ node }: Piece): Element =>
  node instanceof Element ? node : (parentOf(node) ?? document.documentElement);

export function isWithin(outer: Element, piece: Piece): boolean {
  if (holdsNode.call(outer, piece.node)) return true;
  // Only a shadow tree makes the page's tree differ from the DOM's.
  piece.root ??= getRootNode.call(piece.node);
  return piece.root !== getRootNode.call(outer) && contains(outer, elementAround(piece));
}

/** Empty for what says nothing in words, such as a bullet or an arrow. */
export function wordsOf({ line }: Piece): string {
  const text = (line.role === 'text' ? line.value : line.name) ?? '';
  return /[\p{L}\p{N}]/u.test(text) ? text.trim() : '';
}

/** A link or a clickable text may be a record's title, while a button only says what it does. */
export const canBeTitle = (piece: Piece): boolean =>
  (piece.line.kind !== 'control' || /^(link|generic|(grid)?cell|rowheader)$/.test(piece.line.role)) &&
  wordsOf(piece) !== '';

function measure(node: Node): Area {
  if (!(node instanceof Element)) {
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  }
  const rect = rectOf(node);
  // A styled checkbox is drawn by its label or wrapper.
  const standIn = rect.width <= 1 && tagOf(node) === 'input' && (labelsOf(node)[0] ?? parentOf(node));
  return standIn ? rectOf(standIn) : rect;
}

export function areaOf(piece: Piece): Area {
  if (piece.area) return piece.area;
  const first = measure(piece.node);
  const end = piece.last && piece.last !== piece.node ? measure(piece.last) : first;
  const last = end.right > end.left ? end : first;
  piece.area = {
    left: Math.min(first.left, last.left),
    top: Math.min(first.top, last.top),
    right: Math.max(first.right, last.right),
    bottom: Math.max(first.bottom, last.bottom),
  };
  return piece.area;
}

/** The pieces in `box` around the one at `index`, itself included. */
export function piecesIn(box: Element, pieces: Piece[], index: number): Piece[] {
  const holds = (at: number) => Math.abs(at - index) <= REACH && pieces[at] && isWithin(box, pieces[at]);
  let [start, end] = [index, index + 1];
  while (holds(start - 1)) start--;
  while (holds(end)) end++;
  return pieces.slice(start, end);
}

/** The child of `box` that holds the piece. Text that is directly in `box` has none. */
export const branchOf = (box: Element, piece: Piece): Element | undefined =>
  closest(elementAround(piece), (element) => parentOf(element) === box);

export const kindOf = (element: Element | null): string =>
  element ? `${tagOf(element)}.${attr(element, 'class')?.trim().split(/\s+/, 1)[0] ?? ''}` : '';

export function areAlike(one: Element, other: Element | null): boolean {
  return (
    other !== null &&
    kindOf(one) === kindOf(other) &&
    kindOf(one.firstElementChild) === kindOf(other.firstElementChild) &&
    (Boolean(attr(one, 'class')) || one.childElementCount === other.childElementCount)
  );
}

/** A row, an item, or one of a run of like blocks. */
export function isRecord(element: Element): boolean {
  if (/^(tr|li|article)$/.test(tagOf(element)) || /^(row|listitem|article|treeitem)$/.test(attr(element, 'role') ?? ''))
    return true;
  return (
    !/^t[dh]$/.test(tagOf(element)) &&
    !/cell$/.test(attr(element, 'role') ?? '') &&
    (areAlike(element, element.previousElementSibling) || areAlike(element, element.nextElementSibling))
  );
}

/** The words in `among` that could name it, best first. Initials and counters come after words. */
export function titlesIn(among: Piece[], self: Piece): string[] {
  const ranks: [string[], string[], string[]] = [[], [], []];
  for (const piece of among) {
    if (piece === self || !canBeTitle(piece)) continue;
    const words = wordsOf(piece);
    ranks[piece.line.kind === 'heading' ? 0 : SUBSTANTIAL.test(words) ? 1 : 2].push(words);
  }
  return ranks[0].concat(ranks[1], ranks[2]);
}
