// The options that a person sees once a dropdown is open. They are looked for in this order:
//
// 1. Options in a list that the control holds, or names with ARIA.
// 2. Options, radio buttons or checkboxes in the popup: what has appeared since `markShown`, or floats around the list
//    that the control names.
// 3. The rows of text in that popup, for a list with no roles, or one whose roles are on a mirror of no size.
import { aria } from '../aria.ts';
import {
  activeElement,
  attr,
  childElementsOf,
  closest,
  contains,
  descendantsOf,
  isInline,
  isVisible,
  labelsOf,
  matches,
  parentOf,
  rectOf,
  referencedBy,
  squash,
  styleOf,
} from '../dom.ts';
import { nameOf } from '../names.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf, idOf, peek } from '../registry.ts';
import { roleOf } from '../roles.ts';
import { checkedState, isDisabled, isReadOnly } from '../states.ts';
import { dropdownFor, isOption } from './dropdown.ts';
import { isTextInput } from './fields.ts';
import type { Choice, List } from './protocol.ts';
import { appearanceTest, isNew, ownTextOf, shownElements } from './shown.ts';
import { isFloating, isPainted, widgetOf } from './widget.ts';

const ROW_PADDING_PX = 28;
const ICON_PX = 36;

const isBox = (element: Element) => /^(radio|checkbox)$/.test(roleOf(element));
const isDialog = (element: Element) => /dialog$/.test(roleOf(element));
const hasClass = (element: Element, word: string) =>
  new RegExp(`(^|[\\s_-])(?<!(un|not)-?)${word}(\\s|$)`, 'i').test(attr(element, 'class') ?? '');

/** The row that a text belongs to: a list item, the whole of what shows one pointer, or else its line. */
function rowOf(text: Element, isInPopup: (element: Element) => boolean): Element {
  let row = closest(text, (outer) => !isInline(styleOf(outer).display) || !isInPopup(parentOf(outer) ?? outer)) ?? text;
  const lineHeight = rectOf(row).height;
  for (let inner = row, outer = parentOf(row); outer && isInPopup(outer); inner = outer, outer = parentOf(outer)) {
    const hasNeighbour = [...childElementsOf(parentOf(outer) ?? outer)].some(
      (other) => other !== outer && other.localName === outer.localName && other.textContent?.trim(),
    );
    if (matches(inner, 'li, tr, label, a, button, [role=row]')) return inner;
    // The list below an item is no part of its row.
    if (outer.querySelector('ul, ol, [role=listbox], [role=menu]')?.textContent?.trim()) break;
    const isSameLine = rectOf(outer).height <= lineHeight + ROW_PADDING_PX && !isStack(outer);
    const isOneTarget = styleOf(outer).cursor === 'pointer' && hasNeighbour && !holdsAlikeRows(outer);
    if (isOneTarget || (isSameLine && hasNeighbour) || matches(outer, 'li, tr, label, a, button')) row = outer;
    else if (!isSameLine) break;
  }
  return row;
}

/** A title and its description are stacked too, but look different. */
function holdsAlikeRows(element: Element): boolean {
  const rows = [...childElementsOf(element)].filter((child) => child.textContent?.trim());
  const lookOf = (row: Element) => `${styleOf(row).font} ${styleOf(row).color} ${rectOf(row).height}`;
  return rows.length > 4 || (isStack(element) && new Set(rows.map(lookOf)).size < rows.length);
}

/** It holds texts one above the other. */
function isStack(element: Element): boolean {
  const boxes = [...childElementsOf(element)].filter((child) => child.textContent?.trim()).map(rectOf);
  return boxes.some((box, at) => at > 0 && box.top >= (boxes[at - 1]?.bottom ?? 0) - 1);
}

/** The parts of an option, less those of the options below it. */
function partsOf(option: Element): Element[] {
  const isBelow = (part: Element) => closest(part, (outer) => outer === option || isOption(outer)) !== option;
  return shownElements(option).filter((part) => !isBelow(part));
}

function selectedStateOf(option: Element): boolean | undefined {
  const stated = aria(option, 'aria-selected');
  return stated === null ? hasClass(option, 'selected') || undefined : stated === 'true';
}

function isOpenBranch(option: Element): boolean | undefined {
  const expanded = aria(option, 'aria-expanded');
  return expanded === null && (aria(option, 'aria-haspopup') ?? 'false') === 'false' ? undefined : expanded === 'true';
}

/** The icon before the text of a tree's item. */
function toggleOf(option: Element, parts: Element[]): Element | undefined {
  const start = parts.find(ownTextOf);
  const isToggle = (part: Element) => {
    const { width, height, right } = rectOf(part);
    const isIcon = Math.min(width, height) >= 8 && Math.max(width, height) <= ICON_PX;
    return (
      start &&
      isIcon &&
      right <= rectOf(start).left + 1 &&
      (styleOf(part).cursor === 'pointer' || matches(part, 'button'))
    );
  };
  return /^(treeitem|listitem)?$/.test(roleOf(option)) ? parts.find(isToggle) : undefined;
}

export function choiceOf(option: Element): Choice {
  const parts = partsOf(option);
  const texts = parts.map(ownTextOf).filter((text) => /[^\s✓✔›▸]/.test(text));
  const name = nameOf(option, roleOf(option) || 'option');
  const labelled = option instanceof HTMLLabelElement ? option.control : null;
  const box = [labelled ?? option, ...descendantsOf(option)].find(
    (inner) => aria(inner, 'aria-checked') !== null || matches(inner, '[type=checkbox], [type=radio]'),
  );
  const toggle = toggleOf(option, parts);
  const hasBranches = descendantsOf(option).some(isOption);
  const drawn = hasBranches || !(option instanceof HTMLElement) || option.shadowRoot ? '' : option.innerText;
  const label = squash((drawn || texts.join(' ')).replace(/[✓✔›▸]/g, '')) || name;
  return {
    id: idOf(option),
    label,
    value: attr(option, 'data-value') ?? attr(option, 'value') ?? label,
    aliases: [name, attr(option, 'title'), texts[0]].flatMap((alias) => (alias && alias !== label ? alias : [])),
    selected: box ? checkedState(box, roleOf(box)) === true : selectedStateOf(option),
    isTicked: box !== undefined,
    disabled: isDisabled(option) || hasClass(option, 'disabled'),
    isOpen: isOpenBranch(option),
    toggle: toggle && idOf(toggle),
  };
}

/** The one that submits, or is filled where the others are not, or else comes last of several. */
function confirmingButton(popup: Element[], options: Element[]): Element | undefined {
  const last = options.at(-1);
  const buttons = popup.filter(
    (element) =>
      roleOf(element) === 'button' &&
      last &&
      !closest(element, (outer) => options.includes(outer)) &&
      last.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING &&
      nameOf(element, 'button'),
  );
  const inkOf = (button: Element) => {
    const [red = 0, green = 0, blue = 0] =
      styleOf(button)
        .backgroundColor.match(/[\d.]+/g)
        ?.map(Number) ?? [];
    return isPainted(styleOf(button)) && Math.min(red, green, blue) < 200;
  };
  const filled = buttons.filter(inkOf);
  return (
    buttons.find((button) => attr(button, 'type') === 'submit') ?? (filled.length === 1 ? filled[0] : buttons.at(-1))
  );
}

export function list(id: ElementId): List {
  const control = dropdownFor(elementOf(id));
  const widget = widgetOf(control);
  const active = activeElement();
  const controllers = [control, ...descendantsOf(control).slice(0, 20), ...(active && isNew(active) ? [active] : [])];
  const named = controllers.flatMap((each) => [
    ...referencedBy(each, 'aria-controls'),
    ...referencedBy(each, 'aria-owns'),
  ]);
  const floats = named.flatMap((each) => closest(each, isFloating) ?? []).filter((each) => !contains(each, control));

  const faceBox = rectOf(widget);
  const isOnFace = (element: Element) => {
    const { top, bottom } = rectOf(element);
    const floatsOver = closest(element, (outer) => !contains(outer, control) && rectOf(outer).height > faceBox.height);
    return contains(widget, element) && !floatsOver && top < faceBox.bottom && bottom > faceBox.top;
  };
  const hasAppeared = appearanceTest(control);
  const isInPopup = (element: Element) => hasAppeared(element) || floats.some((float) => contains(float, element));
  const shown = shownElements();
  const popup = shown.filter((element) => isInPopup(element) && isVisible(element) && !isOnFace(element));

  const isOwn = (option: Element) =>
    named.some((each) => contains(each, option)) ||
    (contains(control, option) && (roleOf(control) !== 'combobox' || closest(option, isListOf(control))));
  const ways = [
    () => shown.filter((element) => isOption(element) && isVisible(element) && isOwn(element)),
    () => popup.filter(isOption),
    () => {
      const labelled = popup.filter((each) => each instanceof HTMLLabelElement && each.control && isBox(each.control));
      return labelled.length ? labelled : popup.filter((each) => isBox(each) && !labelsOf(each).length && nameOf(each));
    },
    () => {
      const rows = new Set(popup.filter(ownTextOf).map((text) => rowOf(text, isInPopup)));
      return [...rows].filter((row) => !closest(parentOf(row), (outer) => rows.has(outer)));
    },
  ];
  const options = ways.reduce<Element[]>((found, way) => (found.length ? found : way()), []);

  const isSearchBox = (element: Element) =>
    isTextInput(element) &&
    /^(text|search)$/.test(element.type) &&
    !isReadOnly(element) &&
    !isDisabled(element) &&
    element.inputMode !== 'none';
  const search = popup.find(isSearchBox) ?? [control, ...descendantsOf(widget)].filter(isVisible).find(isSearchBox);
  const isStated = (name: string) => (element: Element) => closest(element, (outer) => aria(outer, name) === 'true');
  const [sized] = [...options, ...named.flatMap((each) => each.querySelector('[aria-setsize]') ?? [])]
    .map((option) => Number(attr(option, 'aria-setsize')))
    .filter((size) => size > 0);
  const confirm = confirmingButton(popup, options);
  const dialog = popup.find(isDialog);
  return {
    isOpen: options.length > 0 || popup.some(isSearchBox),
    choices: options.map(choiceOf),
    multiple:
      [control, ...named, ...options.slice(0, 1)].some(isStated('aria-multiselectable')) ||
      options.some((option) => matches(option, ':has([type=checkbox]), [role=checkbox]')),
    total: sized,
    search: search && idOf(search),
    confirm: confirm && idOf(confirm),
    isModal: dialog !== undefined && isStated('aria-modal')(dialog) !== undefined,
    isInDialog: closest(control, (outer) => isDialog(outer) || styleOf(outer).position === 'fixed') !== undefined,
    isGuessed: options.length > 0 && !named.length && !options.some(isOption),
  };
}

/** A combobox may hold its chips, which are called options too, outside any list. */
const isListOf = (control: Element) => (element: Element) =>
  contains(control, element) && /^(listbox|menu|tree)$/.test(roleOf(element));

export function scrollList(option: ElementId, to: 'start' | 'on'): boolean {
  const canScroll = (element: Element) =>
    element.scrollHeight > element.clientHeight + 4 && styleOf(element).overflowY !== 'visible';
  const element = peek(option);
  const pane = element && closest(parentOf(element), (outer) => canScroll(outer) || outer === document.body);
  if (!pane || pane === document.body) return false;
  const before = pane.scrollTop;
  pane.scrollTo({ top: to === 'start' ? 0 : before + 0.9 * pane.clientHeight, behavior: 'instant' });
  return Math.abs(pane.scrollTop - before) >= 1;
}
