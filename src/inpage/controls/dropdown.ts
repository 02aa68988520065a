// A dropdown as it looks while it is closed, and the native select that may be all of it, or only its hidden half.
import { aria } from '../aria.ts';
import { attr, closest, contains, descendantsOf, elementAtPoint, matches, parentOf, rectOf, squash } from '../dom.ts';
import { nameOf } from '../names.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf, idOf } from '../registry.ts';
import { isEditingHost, roleOf } from '../roles.ts';
import { isDisabled, isReadOnly } from '../states.ts';
import { announceChange, isTextInput } from './fields.ts';
import type { Choice, Face } from './protocol.ts';
import { ownTextOf, shownElements } from './shown.ts';
import { controlFor, isFloating, isPutAway, widgetOf } from './widget.ts';

const TALLEST_FACE_PX = 200;

export const isOption = (element: Element) =>
  /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/.test(roleOf(element));

export const opensList = (element: Element) =>
  roleOf(element) === 'combobox' || /^(listbox|tree|true|menu|dialog)$/.test(aria(element, 'aria-haspopup') ?? '');

function nativeSelectFor(element: Element): HTMLSelectElement | undefined {
  const isSelect = (candidate: Element) => candidate instanceof HTMLSelectElement;
  return (element.closest('select') ?? controlFor(element, isSelect)) as HTMLSelectElement | undefined;
}

/** What is drawn in place of a select that has been put away: the next element, or the one around it. */
function standInFor(select: HTMLSelectElement): Element | undefined {
  if (!isPutAway(select)) return undefined;
  const isFace = (candidate: Element | null | undefined): candidate is Element =>
    candidate instanceof Element &&
    !matches(candidate, 'label, body, main, form, input, select, a, [type=submit]') &&
    !isPutAway(candidate) &&
    rectOf(candidate).height < TALLEST_FACE_PX &&
    candidate.querySelectorAll('select').length <= Number(candidate.contains(select));
  const isDropdown = (candidate: Element) =>
    [candidate, ...descendantsOf(candidate)].some((inner) => inner !== select && opensList(inner));
  const around = [select.nextElementSibling, select.previousElementSibling, parentOf(select)].filter(isFace);
  return around.find(isDropdown) ?? around.find((candidate) => !matches(candidate, 'button'));
}

/** The part of a dropdown that a person works. */
export function dropdownFor(element: Element): Element {
  const select = nativeSelectFor(element);
  const isOwnWidget = select && isPutAway(select) && element !== select && contains(element, select);
  const outer = (!isOwnWidget && select && (standInFor(select) ?? select)) || element;
  const label = outer instanceof HTMLLabelElement ? outer.control : undefined;
  if (label) return label;
  if (opensList(outer) || roleOf(outer) === 'listbox') return outer;
  const inside = descendantsOf(outer).filter((inner) => opensList(inner) && !isPutAway(inner));
  return inside[0] && inside.every((inner) => contains(inside[0] as Element, inner)) ? inside[0] : outer;
}

function nativeChoiceOf(option: HTMLOptionElement): Choice {
  const { label, value, selected } = option;
  return {
    id: idOf(option),
    label: squash(label),
    value,
    aliases: [],
    selected,
    disabled: matches(option, ':disabled'),
  };
}

/** What the widget says that it holds, piece by piece. */
export function textsOf(widget: Element): string[] {
  const own = rectOf(widget);
  // A list with an input in it is a box of chips.
  const isList = roleOf(widget) === 'listbox' && !widget.querySelector('input');
  const isAside = (element: Element) =>
    (element !== widget && matches(element, 'label, legend, [aria-live], [role=listbox], [role=menu], [role=tree]')) ||
    // What developers call the words that stand in for no value, in whatever language the page is.
    /placeholder/i.test(attr(element, 'class') ?? '') ||
    (attr(element, 'data-placeholder') === '' && !matches(element, 'input, [contenteditable]')) ||
    (isOption(element) && isList) ||
    isEditingHost(element) ||
    (isFloating(element) && rectOf(element).height > own.height + 8);
  const isOnFace = (element: Element) => {
    const { top, bottom, width } = rectOf(element);
    return width > 1 && bottom > own.top + 1 && top < own.bottom - 1;
  };
  const parts = shownElements(widget).filter(
    (element) => !closest(element, (outer) => contains(widget, outer) && isAside(outer)),
  );
  return parts.flatMap((element) => {
    const text = ownTextOf(element);
    return /[^\s×✕✖▾▼▲,]/.test(text) && (isOnFace(element) || element instanceof HTMLSlotElement) ? text : [];
  });
}

export function face(id: ElementId): Face {
  const element = elementOf(id);
  const control = dropdownFor(element);
  const select = nativeSelectFor(element);
  const widget = widgetOf(control);
  const input = [control, ...descendantsOf(widget)].find(
    (inner): inner is HTMLInputElement =>
      isTextInput(inner) &&
      inner.type !== 'password' &&
      (inner === control || (!isPutAway(inner) && attr(inner, 'aria-hidden') !== 'true')) &&
      rectOf(inner).top < rectOf(widget).bottom,
  );
  const box = input && rectOf(input);
  const isWorkable =
    box && contains(control, input) && elementAtPoint(box.x + box.width / 2, box.y + box.height / 2) === input;
  return {
    id: idOf((isWorkable && input) || control),
    texts: select === control ? [] : textsOf(widget),
    name: squash(`${nameOf(control, roleOf(control))} ${attr(control, 'title') ?? ''}`),
    input: input && { id: idOf(input), value: isPutAway(input) ? '' : input.value, isEditable: !isReadOnly(input) },
    holdsValue:
      Boolean(select ?? input) ||
      /^(combobox|listbox)$/.test(roleOf(control)) ||
      aria(control, 'aria-haspopup') === 'listbox',
    disabled: isDisabled(control),
    native: select && {
      id: idOf(select),
      choices: [...select.options].map(nativeChoiceOf),
      multiple: select.multiple,
      isShown: !isPutAway(select),
      hasWidget: select !== control,
    },
  };
}

export function selectNative(id: ElementId, options: ElementId[]): void {
  const select = elementOf(id) as HTMLSelectElement;
  const chosen = new Set(options.map(elementOf));
  // One that is a part of a popup must leave the focus with the popup's field.
  if (select.tabIndex >= 0) select.focus();
  if (select.multiple) for (const option of select.options) option.selected = chosen.has(option);
  else select.selectedIndex = [...select.options].findIndex((option) => chosen.has(option));
  announceChange(select);
}
