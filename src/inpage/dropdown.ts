// The choices of a native select, an ARIA listbox or menu, or a widget that says nothing about itself.
import {
  activeElement,
  attr,
  closest,
  contains,
  descendantsOf,
  isInline,
  isVisible,
  matches,
  parentOf,
  rectOf,
  referencedBy,
  squash,
  styleOf,
} from './dom.ts';
import { announceChange, controlFor } from './fields.ts';
import { nameOf } from './names.ts';
import type { Choice, Dropdown, ElementId } from './protocol.ts';
import { elementOf, idOf } from './registry.ts';
import { roleOf } from './roles.ts';
import { currentValue, isDisabled, isReadOnly } from './states.ts';
import { visibleText } from './text.ts';

/** What was on show before the widget was opened, so that its choices are what is new. */
let shownBefore = new WeakSet<Element>();

const isOption = (element: Element) =>
  /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/.test(roleOf(element));
const hasOwnText = (element: Element) =>
  [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
const isDrawn = (element: Element) => element.checkVisibility({ visibilityProperty: true });

/** The control with the smallest wrapper that shows its value, which styled selects keep beside the input. */
function widgetOf(control: Element): Element {
  if (!(control instanceof HTMLInputElement)) return control;
  let widget: Element = control;
  for (let depth = 0; depth < 3; depth++) {
    const outer = parentOf(widget);
    if (
      !outer ||
      outer === document.body ||
      rectOf(outer).height > rectOf(control).height + 60 ||
      outer.querySelectorAll('input:not([type=hidden]), select').length > 1
    )
      break;
    widget = outer;
  }
  return widget;
}

function choiceElements(control: Element, justOpened: boolean): Element[] {
  const all = descendantsOf(document);
  const controllers = [control, ...descendantsOf(control).slice(0, 20)];
  const lists = [
    control,
    ...controllers.flatMap((element) => [
      ...referencedBy(element, 'aria-controls'),
      ...referencedBy(element, 'aria-owns'),
    ]),
  ];
  const options = all.filter((element) => isOption(element) && isVisible(element));
  const own = options.filter((option) => lists.some((list) => contains(list, option)));
  if (!justOpened) shownBefore = new WeakSet(all.filter(isDrawn));
  if (own.length || !justOpened) return own;
  const appeared = options.filter((option) => !shownBefore.has(option));
  if (appeared.length) return appeared;
  const texts = all.filter((element) => !shownBefore.has(element) && hasOwnText(element) && isVisible(element));
  const itemOf = (element: Element) =>
    closest(element, (outer) => !isInline(styleOf(outer).display) || shownBefore.has(parentOf(outer) ?? outer));
  return [...new Set(texts.flatMap((element) => itemOf(element) ?? []))];
}

function choiceOf(element: Element): Choice {
  if (element instanceof HTMLOptionElement) {
    return {
      id: idOf(element),
      label: squash(element.label),
      value: element.value,
      selected: element.selected,
      disabled: matches(element, ':disabled'),
    };
  }
  const label = nameOf(element, 'option') || squash(visibleText(element));
  const classes = attr(element, 'class') ?? '';
  return {
    id: idOf(element),
    label,
    value: attr(element, 'data-value') ?? attr(element, 'value') ?? label,
    selected: (attr(element, 'aria-checked') ?? attr(element, 'aria-selected')) === 'true',
    disabled: isDisabled(element) || /(^|[\s-])disabled(\s|$)/.test(classes),
  };
}

function nativeSelectFor(element: Element): HTMLSelectElement | undefined {
  const select =
    element instanceof HTMLOptionElement
      ? element.closest('select')
      : controlFor(element, (candidate) => candidate instanceof HTMLSelectElement);
  // A widget may keep a hidden select for its form, but only listens to its own parts.
  return select instanceof HTMLSelectElement && (select === element || isVisible(select)) ? select : undefined;
}

export function dropdown(id: ElementId, justOpened: boolean): Dropdown {
  const element = elementOf(id);
  const select = nativeSelectFor(element);
  if (select) {
    const choices = [...select.options].map(choiceOf);
    return {
      native: true,
      multiple: select.multiple,
      disabled: isDisabled(select),
      searchable: false,
      choices,
      shown: currentValue(select, ''),
    };
  }
  const items = choiceElements(element, justOpened);
  const widget = widgetOf(element);
  const active = activeElement();
  const inputs = [widget, ...descendantsOf(widget)].filter(
    (inner) => inner instanceof HTMLInputElement && inner.type !== 'password',
  );
  const ownText = items.reduce(
    (text, item) => (contains(widget, item) ? text.replace(squash(visibleText(item)), '') : text),
    squash(visibleText(widget)),
  );
  const isSearchField =
    active instanceof HTMLInputElement && !isReadOnly(active) && /^(text|search)$/.test(active.type);
  return {
    native: false,
    multiple: [element, ...items.slice(0, 1)].some((inner) =>
      closest(inner, (outer) => attr(outer, 'aria-multiselectable') === 'true'),
    ),
    disabled: isDisabled(element),
    searchable: isSearchField && (contains(widget, active) || !shownBefore.has(active)),
    choices: items.map(choiceOf),
    shown: squash([ownText, ...inputs.map((input) => (input as HTMLInputElement).value)].join(' ')),
  };
}

export function selectNative(id: ElementId, options: ElementId[]): void {
  const select = nativeSelectFor(elementOf(id));
  if (!select) return;
  const chosen = new Set(options.map(elementOf));
  select.focus();
  if (select.multiple) for (const option of select.options) option.selected = chosen.has(option);
  else select.selectedIndex = [...select.options].findIndex((option) => chosen.has(option));
  announceChange(select);
}
