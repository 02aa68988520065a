// Reads a run of look-alike cards.
import {
  attr,
  childElementsOf,
  childrenOf,
  closest,
  descendantsOf,
  matches,
  parentOf,
  rectOf,
  styleOf,
} from '../dom.ts';
import { roleOf } from '../roles.ts';
import { CellReader, isInCanvas, keyOf, kindOf, numberIn } from './cells.ts';
import type { List } from './list.ts';

/** A card's texts, each under the name of the element that holds it, and its first link. */
function fieldsOf(card: Element, reader: CellReader): Map<string, string> {
  const fields = new Map<string, string>();
  const add = (name: string, text: string) => {
    let key = name;
    for (let repeat = 2; fields.has(key); repeat++) key = `${name} ${repeat}`;
    if (text) fields.set(key, text);
  };
  const visit = (element: Element) => {
    if (styleOf(element).display === 'none' || (element !== card && reader.isParked(element, card))) return;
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
      reader.text(element),
    );
  };
  visit(card);
  const link = matches(card, 'a[href]') ? card : card.querySelector('a[href]');
  if (link instanceof HTMLAnchorElement) add('url', link.href);
  return fields;
}

const shapeOf = (card: Element) => `${kindOf(parentOf(card) ?? card)} ${kindOf(card)}`;

/** The run of look-alike siblings that holds the most. With `shape`, only such a run, though it be of one card. */
export function findCards(root: Element, shape?: string): Element[] {
  let best: { cards: Element[]; score: number } = { cards: [], score: 0 };
  for (const parent of [root, ...descendantsOf(root)]) {
    if (
      childElementsOf(parent).length < (shape ? 1 : 2) ||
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
      if (shape && cards[0] && shapeOf(cards[0]) !== shape) continue;
      const parts = cards.map((card) => Math.min(card.querySelectorAll('*').length + 1, 8));
      const score = (cards.length - (shape ? 0 : 1)) * Math.min(...parts.slice(0, 50));
      if (score > best.score) best = { cards, score };
    }
  }
  return best.cards;
}

export function readCards(found: Element[]): List | undefined {
  const [first] = found;
  const source = first && parentOf(first);
  if (!source) return undefined;
  // A list that reuses its cards keeps them in no order. Columns of cards do not run from the top down.
  const isOneColumn = found.every((card) => rectOf(card).left === rectOf(first).left);
  const cards = isOneColumn ? found.toSorted((a, b) => rectOf(a).top - rectOf(b).top) : found;
  const reader = new CellReader();
  const fields = new Map(CellReader.inOrder(cards, (card) => card).map((card) => [card, fieldsOf(card, reader)]));
  const names = [...new Set(cards.flatMap((card) => [...(fields.get(card)?.keys() ?? [])]))];
  return {
    source,
    shape: shapeOf(first),
    columns: names.map((name) => ({ key: name, name })),
    rows: cards.map((element) => ({
      element,
      cells: names.map((name) => fields.get(element)?.get(name) ?? ''),
      position: numberIn(element, 'aria-posinset'),
      key: keyOf(element),
    })),
    footers: [],
    bars: [],
    total: numberIn(first, 'aria-setsize'),
  };
}
