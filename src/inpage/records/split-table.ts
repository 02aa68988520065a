// A table whose body scrolls often has its header in a table of its own. The two parts are known by lining up.
import { descendantsOf, isVisible, rectOf } from '../dom.ts';
import { isTable } from '../roles.ts';

const MOST_STEPS_OUT = 6;
const SLACK_PX = 20;

/** The elements on one side of `table`, nearest first. */
function* neighboursOf(table: Element, side: 'previousElementSibling' | 'nextElementSibling'): Generator<Element> {
  for (let box: Element | null = table, step = 0; box && step < MOST_STEPS_OUT; box = box.parentElement, step++) {
    const sibling = box[side];
    if (sibling?.textContent?.trim()) return yield* [sibling, ...descendantsOf(sibling)].filter(isVisible);
  }
}

const startTogether = (a: Element, b: Element) => Math.abs(rectOf(a).left - rectOf(b).left) <= SLACK_PX;

export function headerAbove(table: Element): Element | undefined {
  return [...neighboursOf(table, 'previousElementSibling')].findLast(
    (other) => isTable(other) && startTogether(other, table),
  );
}

/** A table, or an element whose children are rows with a child under each header. */
export function bodyBelow(table: Element, headers: Element[]): Element | undefined {
  const isRow = ({ children }: Element) =>
    children.length > 1 && [...children].every((cell) => headers.some((header) => startTogether(cell, header)));
  const isWide = ({ children }: Element) => new Set([...children].map((cell) => rectOf(cell).left)).size > 1;
  return [...neighboursOf(table, 'nextElementSibling')].find((other) =>
    isTable(other) ? startTogether(other, table) : [...other.children].some((row) => isRow(row) && isWide(row)),
  );
}
