// What shows that an element without a control's role responds to a click.
import { attr, childElementsOf, isInline, rectOf, styleOf, tagOf } from '../dom.ts';
import { listened } from '../revealed.ts';
import { CELL_ROLES, isEditingHost } from '../roles.ts';
import { drawnSwitchState, SWITCH_CLASS } from '../switches.ts';
import type { Visit } from './scope.ts';

export type Sign = 'cursor' | 'listener';

/** The items of a list that takes their clicks itself: a run of look-alike blocks with nothing but a short text in each. */
export function delegatesOf(element: Element, sign: Sign): Element[] {
  const items = [...childElementsOf(element)];
  const [first] = items;
  if (!first || items.length < 2 || (sign === 'cursor' && tagOf(first) !== 'li') || /^t[rdh]/.test(tagOf(first)))
    return [];
  const isItem = (item: Element) =>
    tagOf(item) === tagOf(first) &&
    (tagOf(item) === 'li' || attr(item, 'class') === attr(first, 'class')) &&
    item.childElementCount <= 2 &&
    (item.textContent?.length ?? 0) <= 80 &&
    !isInline(styleOf(item).display);
  return items.every(isItem) ? items : [];
}

/** `delegates` are the items whose list listens for them. */
export function signOfLife(
  { element, tag, role, style, display, isVisible, outer, inner }: Visit,
  delegates: Set<Element>,
): Sign | undefined {
  if (outer.inControl || tag === 'body' || tag === 'html') return undefined;
  const isWorkableCell =
    CELL_ROLES.has(role) && ((role !== 'cell' && attr(element, 'tabindex') !== null) || isEditingHost(element));
  // A calendar names each of its days, and takes their presses itself.
  const isNamedCell = role === 'gridcell' && (attr(element, 'aria-labelledby') ?? attr(element, 'data-date')) !== null;
  const looksClickable =
    (inner.pointer && !outer.pointer) ||
    isWorkableCell ||
    isNamedCell ||
    // In a row that has the pointer too, an anchor with no address is still the part that does something.
    (tag === 'a' && inner.pointer) ||
    (tag === 'li' && /^(true|menu)$/.test(attr(element, 'aria-haspopup') ?? '')) ||
    attr(element, 'draggable') === 'true' ||
    ((tag === 'div' || (tag === 'span' && display !== 'inline')) &&
      !outer.pointer &&
      SWITCH_CLASS.test(attr(element, 'class') ?? '') &&
      drawnSwitchState(element) !== null);
  const sign = looksClickable ? 'cursor' : listened.has(element) || delegates.has(element) ? 'listener' : undefined;
  if (!sign || !isVisible || style.pointerEvents === 'none' || inner.concealed) return undefined;
  const { width, height } = rectOf(element);
  return width > 0 && height > 0 ? sign : undefined;
}
