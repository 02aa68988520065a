// Whether a field makes a chip of each entry. Such a field gets Enter after each, so a mere likeness must not do.
import { aria } from '../aria.ts';
import { closest, contains, descendantsOf, isVisible, matches, rectOf, styleOf } from '../dom.ts';
import { roleOf } from '../roles.ts';
import { opensList, textsOf } from './dropdown.ts';
import { ownTextOf } from './shown.ts';
import { isPutAway, widgetOf } from './widget.ts';

const TALLEST_BOX_PX = 120;

/** A rounded label before the field, with something at its end that removes it. */
function isChipOf(field: Element, part: Element): boolean {
  const box = rectOf(part);
  const isRemover = (inner: Element) =>
    (matches(inner, 'button, [role=button], a') ||
      styleOf(inner).cursor === 'pointer' ||
      /^[×✕✖]$/.test(ownTextOf(inner))) &&
    isVisible(inner) &&
    rectOf(inner).left > box.left + box.width / 3;
  // What stands before a phone number or an amount may open a list of its own.
  const isPrefix = (outer: Element) =>
    !contains(outer, field) && matches(outer, 'label, button, [aria-haspopup], :has([aria-haspopup], select)');
  return (
    Number.parseFloat(styleOf(part).borderTopLeftRadius) > 0 &&
    !contains(part, field) &&
    Boolean(part.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING) &&
    !closest(part, isPrefix) &&
    textsOf(part).length > 0 &&
    descendantsOf(part).some(isRemover)
  );
}

/** A widget that suggests entries, and stands in for a hidden field that holds them all. */
function hasStore(field: Element, widget: Element): boolean {
  const around = [field, widget, widget.parentElement].flatMap((each) => [
    each?.previousElementSibling,
    each?.nextElementSibling,
  ]);
  const isStore = (other: Element | null | undefined) =>
    other &&
    matches(other, 'input:is(:not([type]), [type=text]):not([aria-hidden=true]), select[multiple]') &&
    isPutAway(other);
  const suggests = opensList(field) || aria(field, 'aria-autocomplete') !== null;
  return suggests && [...around, ...widget.children].some((other) => other !== field && isStore(other));
}

export function takesTags(field: Element): boolean {
  const widget = widgetOf(field);
  if (widget === field || rectOf(widget).height > TALLEST_BOX_PX) return false;
  if (matches(field, '[type=tel], [type=number], [aria-multiline=true], [role=search] *')) return false;
  return (
    roleOf(widget) === 'listbox' ||
    hasStore(field, widget) ||
    descendantsOf(widget).some((part) => isChipOf(field, part))
  );
}
