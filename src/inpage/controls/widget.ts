// A widget is what a person takes for one control: a field with the box, the value and the icons around it.
import { attr, closest, contains, descendantsOf, isVisible, matches, parentOf, rectOf, styleOf } from '../dom.ts';
import { CONTROL_ROLES, roleOf } from '../roles.ts';
import { isClippedAway, overlaps } from '../snapshot/scope.ts';
import { isReadOnly } from '../states.ts';

const MOST_WRAPPERS = 6;
/** Padding, and a label that floats above the field. */
const SPARE_HEIGHT_PX = 48;
/** Chips may wrap to several lines, which counts only where a border holds them together. */
const TALLEST_BOX_PX = 200;
const FIELD = 'input:not([type=hidden], [type=button], [type=submit]), select, textarea, [role=combobox]';

export const isControl = (element: Element) => CONTROL_ROLES.has(roleOf(element));
export const isFloating = (element: Element) => /absolute|fixed/.test(styleOf(element).position);
export const isPainted = ({ backgroundColor }: CSSStyleDeclaration) =>
  !/^rgba\(.*, 0\)$|^transparent$/.test(backgroundColor);

/** Only there for a form or for screen readers. */
export function isPutAway(element: Element): boolean {
  const isSpeck = (each: Element) => rectOf(each).width <= 2 && rectOf(each).height <= 2;
  const holder = parentOf(element) ?? element;
  const isShutIn = (isSpeck(holder) && styleOf(holder).overflowY !== 'visible') || isClippedAway(styleOf(holder));
  return (
    !isVisible(element) ||
    isSpeck(element) ||
    isClippedAway(styleOf(element)) ||
    isShutIn ||
    rectOf(element).right + scrollX < 0
  );
}

export function hasBorder(element: Element): boolean {
  const { borderBottomWidth, borderBottomColor, boxShadow } = styleOf(element);
  return (
    (Number.parseFloat(borderBottomWidth) > 0 && !/^rgba\(.*, 0\)$/.test(borderBottomColor)) || boxShadow !== 'none'
  );
}

export function widgetOf(control: Element): Element {
  const isSolid = styleOf(control).opacity !== '0' && !isPutAway(control);
  const showsOwnValue = !matches(control, 'input, textarea, [contenteditable]') && control.textContent?.trim();
  if (isSolid && (hasBorder(control) || showsOwnValue || matches(control, '[role=combobox]:has(input)')))
    return control;
  const isOther = (field: Element) =>
    !contains(field, control) &&
    !contains(control, field) &&
    !isPutAway(field) &&
    attr(field, 'aria-hidden') !== 'true' &&
    !closest(field, (outer) => !contains(outer, control) && outer !== field && isFloating(outer));
  const rowHeight = Math.max(rectOf(control).height, 24) + SPARE_HEIGHT_PX;
  let widget = control;
  let outer = parentOf(control);
  for (let depth = 0; outer && depth < MOST_WRAPPERS; depth++, outer = parentOf(outer)) {
    const { height } = rectOf(outer);
    if (matches(outer, 'body, main, form, dialog, td') || height > TALLEST_BOX_PX) break;
    if ([...outer.querySelectorAll(FIELD)].some(isOther)) break;
    if (hasBorder(outer) || (roleOf(outer) === 'combobox' && height <= rowHeight)) return outer;
    if (height <= rowHeight) widget = outer;
  }
  return widget;
}

/** Words that lie on a field with no ground of their own, as a label does that has no `label` element. */
export function captionsOn(field: Element): Element[] {
  const isCaption = (other: Element) =>
    other !== field &&
    isFloating(other) &&
    !isPainted(styleOf(other)) &&
    !isControl(other) &&
    rectOf(other).height <= rectOf(field).height + SPARE_HEIGHT_PX &&
    Boolean(other.textContent?.trim());
  return [field.previousElementSibling, field.nextElementSibling].flatMap((other) =>
    other && isCaption(other) && overlaps(rectOf(other), rectOf(field)) ? other : [],
  );
}

/** The element itself, its label's control, or the only one inside it. */
export function controlFor(element: Element, isWanted: (candidate: Element) => boolean): Element | undefined {
  if (isWanted(element)) return element;
  const label = closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  if (label?.control && isWanted(label.control)) return label.control;
  const inside = descendantsOf(element).filter(isWanted);
  const usable =
    inside.length > 1
      ? inside.filter((inner) => inner.checkVisibility() && !isReadOnly(inner) && attr(inner, 'aria-hidden') !== 'true')
      : inside;
  return usable.length === 1 ? usable[0] : undefined;
}

/** Whether `cover` is part of something that floats right above or below the field, as its list or calendar does. */
export function isPopupOf(field: Element, cover: Element): boolean {
  const own = rectOf(widgetOf(field));
  const hangsOnField = (element: Element) => {
    const { top, bottom, left, right } = rectOf(element);
    const gap = Math.max(top - own.bottom, own.top - bottom);
    return isFloating(element) && gap > -8 && gap < 24 && left < own.right && right > own.left;
  };
  return closest(cover, hangsOnField) !== undefined;
}
