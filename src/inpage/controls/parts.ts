// Controls that take one value in several parts: the segments of a date, and the boxes of a code.
import { aria } from '../aria.ts';
import { contains, descendantsOf, isVisible, matches, rectOf } from '../dom.ts';
import { idOf } from '../registry.ts';
import { roleOf } from '../roles.ts';
import { visibleText } from '../text.ts';
import { isTextInput } from './fields.ts';
import type { Segment } from './protocol.ts';
import { ancestryOf } from './shown.ts';

const MOST_WRAPPERS = 5;
const WIDEST_PART_PX = 90;
const LEAST_BOXES = 4;

/** The narrow parts that stand in one row with `element`, or inside it. */
function rowAround(element: Element, isPart: (candidate: Element) => boolean, least: number): Element[] | undefined {
  const isNarrowPart = (each: Element) => isPart(each) && isVisible(each) && rectOf(each).width <= WIDEST_PART_PX;
  // A field that is neither a part nor hidden behind them is a control of its own.
  const isMirror = isTextInput(element) && matches(element, '[aria-hidden=true], [tabindex="-1"]');
  if (isTextInput(element) && !isNarrowPart(element) && !isMirror) return undefined;
  const isOutside = !isNarrowPart(element) && !isMirror;
  let row: Element[] | undefined;
  for (const outer of ancestryOf(element).slice(0, isOutside ? 1 : MOST_WRAPPERS)) {
    const inside = descendantsOf(outer);
    const parts = inside.filter(isNarrowPart);
    const top = parts[0] && rectOf(parts[0]).top;
    const isApart = (part: Element, at: number) =>
      Math.abs(rectOf(part).top - (top ?? 0)) > 8 || rectOf(part).left - rectOf(parts[at - 1] ?? part).right > 60;
    const isLabelled = (part: Element) => part instanceof HTMLInputElement && [...(part.labels ?? [])].some(isVisible);
    if (parts.some(isApart) || parts.filter(isLabelled).length > 1) break;
    if (parts.length >= least) row = parts;
    if (row && matches(outer, '[role=group]:not([role=group] *)')) break;
  }
  return row && (isOutside || isMirror || row.some((part) => contains(part, element))) ? row : undefined;
}

/** A segment's largest value tells what it counts, in any language. Of two that end at 12, the hour has minutes after it. */
function unitOf(
  max: number,
  nextMax: number | undefined,
  last: Segment['unit'] | undefined,
): Segment['unit'] | undefined {
  if (max >= 999) return 'year';
  if (max >= 28 && max <= 31) return 'day';
  if (max === 23 || max === 24) return 'hour';
  if (max === 59) return last === 'minute' ? 'second' : 'minute';
  if (last === 'minute' || last === 'second') return 'period';
  if (max !== 12 && max !== 11) return undefined;
  return nextMax === 59 ? 'hour12' : 'month';
}

export function segmentsAround(element: Element): Segment[] | undefined {
  const isSegment = (each: Element) => roleOf(each) === 'spinbutton';
  const row = rowAround(element, isSegment, 2);
  if (!row) return undefined;
  const maxes = row.map((part) => Number(aria(part, 'aria-valuemax') ?? part.getAttribute('max')));
  const units: Segment['unit'][] = [];
  for (const [at, max] of maxes.entries()) {
    const unit = unitOf(max, maxes[at + 1], units.at(-1));
    if (!unit) return undefined;
    units.push(unit);
  }
  return row.map((part, at) => {
    const text = isTextInput(part) ? part.value : visibleText(part);
    const number = /\d+/.exec(text)?.[0] ?? aria(part, 'aria-valuenow');
    const unit = units[at] as Segment['unit'];
    const isLate = unit === 'period' && /^\W*[ap]/i.test(text) ? Number(/^\W*p/i.test(text)) : undefined;
    return { id: idOf(part), unit, value: unit === 'period' ? isLate : number ? Number(number) : undefined };
  });
}

/** Fields that take one character each are the boxes of a code, however they are laid out. */
function singlesAround(element: Element): Element[] | undefined {
  const isSingle = (each: Element) => isTextInput(each) && each.maxLength === 1 && isVisible(each);
  if (!isSingle(element)) return undefined;
  const groups = ancestryOf(element)
    .slice(1, MOST_WRAPPERS)
    .map((outer) => descendantsOf(outer).filter((inner) => isTextInput(inner) && isVisible(inner)));
  const boxes = groups.find(({ length }) => length >= LEAST_BOXES);
  return boxes?.every(isSingle) ? boxes : undefined;
}

export function codeBoxesAround(element: Element): Element[] | undefined {
  const row = rowAround(element, isTextInput, LEAST_BOXES);
  const width = row?.[0] && rectOf(row[0]).width;
  return row?.every((box) => Math.abs(rectOf(box).width - (width ?? 0)) < 3) ? row : singlesAround(element);
}
