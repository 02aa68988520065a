// Reads a field's calendar by its shape: a run of cells that count from 1 to the end of a month, under a row of arrows.
// Which month that is comes from a cell's own attributes, or else from the heading, with the names that `Intl` knows.

import { monthsNamedIn } from '../../base/months.ts';
import { closest, contains, descendantsOf, isVisible, matches, parentOf, rectOf, styleOf } from '../dom.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf, idOf } from '../registry.ts';
import { roleOf } from '../roles.ts';
import { isDisabled } from '../states.ts';
import type { Calendar } from './protocol.ts';
import { ancestryOf, isNew, ownTextOf, shownElements } from './shown.ts';
import { isFloating, isPopupOf, widgetOf } from './widget.ts';

const SHORTEST_MONTH = 28;
const LARGEST_ARROW_PX = 64;
const LARGEST_CELL_PX = 80;

function runsOfDays(elements: Element[]): Element[][] {
  const runs: Element[][] = [];
  let run: Element[] = [];
  for (const element of elements) {
    const day = /^\d{1,2}$/.test(ownTextOf(element)) && isVisible(element) ? Number(ownTextOf(element)) : 0;
    // A week's number stands among the days, and is passed over.
    if (day === run.length + 1 && day <= 31) run.push(element);
    else if (day === 1 && run.length < SHORTEST_MONTH) run = [element];
    else if (day === 1) {
      runs.push(run);
      run = [element];
    }
  }
  return [...runs, run].filter(({ length }) => length >= SHORTEST_MONTH);
}

const valueTextOf = (element: Element) =>
  element instanceof HTMLSelectElement
    ? (element.selectedOptions[0]?.label ?? '')
    : element instanceof HTMLInputElement
      ? element.value
      : ownTextOf(element);

function monthOfCell(cell: Element, languages: string[]): number | undefined {
  const parts = ancestryOf(cell)
    .slice(0, 3)
    .filter((part) => rectOf(part).width < LARGEST_CELL_PX);
  const said = parts.flatMap((part) =>
    [...part.attributes].filter(({ name }) => /^(aria-label|title|data-|datetime)/.test(name)),
  );
  // A date in digits alone could be in any order, unless its year comes first.
  return said.flatMap(({ value }) => (/^\d{1,2}[./-]/.test(value) ? [] : monthsNamedIn(value, languages)))[0];
}

function arrowsIn(heading: Element[], box: DOMRect): Pick<Calendar, 'back' | 'forward'> {
  const isButton = (element: Element) => {
    const { width, height } = rectOf(element);
    const isPressable = matches(element, 'a, button, [role=button]') || styleOf(element).cursor === 'pointer';
    return (
      isPressable &&
      Math.min(width, height) >= 6 &&
      Math.max(width, height) <= LARGEST_ARROW_PX &&
      !matches(element, 'input, select')
    );
  };
  // An icon's words are often pushed out of its box.
  const showsWords = (element: Element) =>
    shownElements(element).some(
      (part) =>
        /[\p{L}\p{N}]/u.test(ownTextOf(part)) &&
        Math.abs(Number.parseFloat(styleOf(part).textIndent)) < rectOf(part).width,
    );
  const all = heading.filter((element) => isButton(element) && !showsWords(element));
  const arrows = all
    .filter((arrow) => !all.some((other) => other !== arrow && contains(other, arrow)))
    .sort((a, b) => rectOf(a).left - rectOf(b).left);
  const atStart = arrows.filter((arrow) => rectOf(arrow).right < box.left + box.width / 3).slice(0, 2);
  const atEnd = arrows.filter((arrow) => !atStart.includes(arrow)).slice(-2);
  const [back, forward] = atStart.length
    ? [atStart.toReversed(), atEnd.slice(-atStart.length)]
    : [atEnd.slice(0, 1), atEnd.slice(1)];
  const usable = (side: Element[]) => side.filter((arrow) => !isDisabled(arrow)).map(idOf);
  return { back: usable(back), forward: usable(forward) };
}

export function calendar(id: ElementId): Calendar | null {
  const field = elementOf(id);
  const shown = shownElements();
  const runs = runsOfDays(shown).filter(([first]) => first && (isNew(first) || isPopupOf(field, first)));
  const first = runs[0]?.[0];
  if (!first) return null;
  const languages = [
    closest(field, (outer) => outer.getAttribute('lang'))?.getAttribute('lang') ?? '',
    navigator.language,
  ];
  const isWhole = (outer: Element) => runs.every(([day]) => contains(outer, day));
  const popup =
    closest(first, (outer) => isWhole(outer) && isFloating(outer) && rectOf(first).top - rectOf(outer).top > 44) ??
    closest(first, (outer) => !isNew(parentOf(outer) ?? outer)) ??
    first;
  const heading = shown.filter(
    (element) => contains(popup, element) && isVisible(element) && rectOf(element).bottom <= rectOf(first).top + 1,
  );
  const titled = monthsNamedIn(heading.map(valueTextOf).join(' '), languages);
  const months = runs.flatMap((days, at) => {
    const index = monthOfCell(days[14] as Element, languages) ?? titled[at];
    return index === undefined ? [] : { index, days: days.map(idOf) };
  });
  const year = descendantsOf(popup).find(
    (element) => matches(element, 'input, select') && isVisible(element) && /^\d{4}$/.test(valueTextOf(element)),
  );
  return { months, ...arrowsIn(heading, rectOf(popup)), year: year && idOf(year) };
}

export function buttonOf(id: ElementId): ElementId | null {
  const field = elementOf(id);
  const own = rectOf(field);
  const isAtEnd = (button: Element) => {
    const { left, top, bottom, width } = rectOf(button);
    return width <= LARGEST_ARROW_PX && left < own.right + 16 && top < own.bottom && bottom > own.top;
  };
  const box = widgetOf(field) === field ? parentOf(field) : widgetOf(field);
  const buttons = descendantsOf(box ?? field).filter(
    (inner) =>
      roleOf(inner) === 'button' &&
      isVisible(inner) &&
      isAtEnd(inner) &&
      !/[\p{L}\p{N}]/u.test(inner.textContent ?? ''),
  );
  const button = buttons.findLast(
    (each) => !(each as HTMLButtonElement).form || (each as HTMLButtonElement).type === 'button',
  );
  return button ? idOf(button) : null;
}
