// Tells what kind of control an element is, by its behaviour, its geometry and ARIA.
import { aria } from '../aria.ts';
import {
  activeElement,
  attr,
  childElementsOf,
  closest,
  contains,
  descendantsOf,
  isVisible,
  matches,
  rectOf,
  styleOf,
} from '../dom.ts';
import { nameOf } from '../names.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf, idOf } from '../registry.ts';
import { isEditingHost, roleOf } from '../roles.ts';
import { checkedState, isDisabled, isReadOnly } from '../states.ts';
import { dropdownFor, opensList, textsOf } from './dropdown.ts';
import { isEditorInput, isField, isNative, isTextInput } from './fields.ts';
import { codeBoxesAround, segmentsAround } from './parts.ts';
import type { Choice, Control, TextField } from './protocol.ts';
import { ancestryOf } from './shown.ts';
import { takesTags } from './tags.ts';
import { controlFor, isPutAway, widgetOf } from './widget.ts';

const PICKER_TYPES = /^(date|time|datetime-local|month|week|color)$/;
const SEARCH = '[type=search], [role=searchbox], [enterkeyhint=search], [role=search] *, search *';
/** An empty block this tall stands in for the lines that an editor has not drawn. */
const GAP_PX = 200;
const TALLEST_ROW_PX = 64;
const ICON_PX = 48;

const isRadio = (element: Element) => /radio$/.test(roleOf(element));
const isSlider = (element: Element) => roleOf(element) === 'slider';
const isToggle = (element: Element) => checkedState(element, roleOf(element)) !== null;

/** The widget's own switch comes before the hidden input that it keeps for a form. */
export function toggleFor(element: Element): Element | undefined {
  const found =
    controlFor(element, isToggle) ?? descendantsOf(element).find((inner) => matches(inner, '[aria-checked]'));
  const outer =
    found &&
    ancestryOf(found)
      .slice(1, 3)
      .find((each) => /^(checkbox|switch|radio)$/.test(roleOf(each)));
  const isOnlyOne =
    found === element || descendantsOf(element).filter((inner) => matches(inner, '[aria-checked]')).length < 2;
  return isOnlyOne ? (outer ?? found) : undefined;
}

function radiosAround(element: Element): Element[] {
  const own = controlFor(element, isRadio);
  if (own instanceof HTMLInputElement && own.name)
    return descendantsOf(own.form ?? (own.getRootNode() as Document)).filter(
      (other) => other instanceof HTMLInputElement && other.type === 'radio' && other.name === own.name,
    );
  const group = own ? closest(own, (outer) => descendantsOf(outer).filter(isRadio).length > 1) : element;
  const radios = group ? descendantsOf(group).filter(isRadio) : [];
  return radios.filter((radio) => !radios.some((other) => other !== radio && contains(other, radio)));
}

function radioChoiceOf(radio: Element): Choice {
  const label = nameOf(radio, 'radio');
  const selected = checkedState(radio, 'radio') === true;
  return {
    id: idOf(radio),
    label,
    value: attr(radio, 'value') ?? label,
    aliases: [],
    selected,
    disabled: isDisabled(radio),
  };
}

/** An input that shares its box with the value, or is too slight to show one. */
function isFilter(field: Element): boolean {
  const widget = widgetOf(field);
  if (widget === field) return false;
  const isSlight = styleOf(field).opacity === '0' || rectOf(field).width < rectOf(widget).width / 4;
  const own = rectOf(field);
  const liesOver = (other: Element) => {
    const { left, right, top, bottom } = rectOf(other);
    return (
      !contains(other, field) && right > own.left + 1 && left < own.right - 1 && bottom > own.top && top < own.bottom
    );
  };
  const isValueOrPlaceholder = (other: Element) => !matches(other, 'label, label *, fieldset, fieldset *');
  return (
    isSlight ||
    descendantsOf(widget).some((other) => other.textContent?.trim() && liesOver(other) && isValueOrPlaceholder(other))
  );
}

function textFieldOf(field: HTMLInputElement | HTMLTextAreaElement): TextField {
  const limit = (name: string, none: number) => Number(aria(field, name) || none);
  const hasList =
    [field, field.parentElement].some((each) => each && opensList(each)) || aria(field, 'aria-autocomplete') === 'list';
  return {
    id: idOf(field),
    type: field.type,
    value: field.value,
    placeholder: field.placeholder,
    maxLength: field.maxLength < 0 ? undefined : field.maxLength,
    isReadOnly: isReadOnly(field),
    hasFocus: field === activeElement(),
    limits:
      attr(field, 'role') === 'spinbutton'
        ? { min: limit('aria-valuemin', -Number.MAX_VALUE), max: limit('aria-valuemax', Number.MAX_VALUE) }
        : undefined,
    list:
      hasList && isFilter(field)
        ? 'filter'
        : hasList && !matches(field, `${SEARCH}, [list]`)
          ? 'suggestions'
          : undefined,
  };
}

function controlsOfField(field: Element): Control[] {
  const id = idOf(field);
  const role = roleOf(field);
  if (!isNative(field) && role === 'spinbutton') return [{ kind: 'slider', id }];
  if (!isNative(field) || isEditorInput(field)) {
    const isLine = aria(field, 'aria-multiline') === 'false' && isNative(field);
    const isGap = (child: Element) => !child.textContent && !child.firstElementChild && rectOf(child).height > GAP_PX;
    const editor: Control = {
      kind: 'editor',
      id,
      input: isEditingHost(field) ? 'editable' : isLine ? 'line' : 'hidden',
      isPartial: [...childElementsOf(field)].some(isGap),
    };
    return isEditingHost(field) && rectOf(field).height < TALLEST_ROW_PX && takesTags(field)
      ? [{ kind: 'tags', id }, editor]
      : [editor];
  }
  if (PICKER_TYPES.test(field.type)) return [{ kind: 'picker', id, type: field.type }];
  const text = textFieldOf(field);
  if (!isTextInput(field) || field.type === 'password') return [{ kind: 'text', ...text }];
  const date: Control = { kind: 'date', ...text };
  if (text.isReadOnly && role === 'spinbutton') return [{ kind: 'slider', id }];
  if (text.isReadOnly && (opensList(field) || text.list)) return [date, { kind: 'choice', id }];
  return [...(takesTags(field) ? [{ kind: 'tags', id } as const] : []), date, { kind: 'text', ...text }];
}

/** With no role to go by: a wide box that takes the focus, and has an icon at its far end. */
function looksLikeDropdown(element: Element): boolean {
  const box = rectOf(element);
  const parts = [element, ...descendantsOf(element)];
  const isEndIcon = (part: Element) =>
    matches(part, 'svg, i') && isVisible(part) && rectOf(part).left > box.right - ICON_PX;
  return (
    !roleOf(element) &&
    box.height < TALLEST_ROW_PX &&
    box.width > 3 * box.height &&
    parts.some((part) => matches(part, '[tabindex="0"]:not([role=button])')) &&
    parts.some(isEndIcon)
  );
}

/** What opens may turn out to be a calendar. */
function controlsOfDropdown(element: Element, dropdown: Element): Control[] {
  const choice: Control = { kind: 'choice', id: idOf(element) };
  if (matches(element, 'select, :has(select)') || isNative(dropdown) || roleOf(dropdown) === 'listbox') return [choice];
  const value = textsOf(dropdown).join(' ');
  return [{ kind: 'date', id: idOf(dropdown), type: 'button', value, placeholder: '', isReadOnly: true }, choice];
}

function controlsOfToggles(element: Element): Control[] {
  const radios = radiosAround(element);
  const toggle = toggleFor(element);
  return [
    ...(radios.length > 1 ? [{ kind: 'radios', choices: radios.map(radioChoiceOf), isWhole: !toggle } as const] : []),
    ...(toggle ? [{ kind: 'toggle', id: idOf(toggle) } as const] : []),
  ];
}

export function controls(id: ElementId): Control[] {
  const element = elementOf(id);
  const isShownField = (candidate: Element) =>
    isField(candidate) && (isEditorInput(candidate) || !isPutAway(candidate) || opensList(candidate));
  const field = closest(element, isEditingHost) ?? controlFor(element, isShownField) ?? controlFor(element, isField);
  const segments = segmentsAround(field ?? element);
  const boxes = codeBoxesAround(field ?? element);
  const groups: Control[] = [
    ...(segments ? [{ kind: 'segments', parts: segments } as const] : []),
    ...(boxes
      ? [{ kind: 'code', boxes: boxes.map(idOf), capacity: (boxes[1] as HTMLInputElement).maxLength } as const]
      : []),
  ];
  const dropdown = dropdownFor(element);
  const isDropdown = opensList(dropdown) || roleOf(dropdown) === 'listbox' || matches(element, 'select');
  const isFaceOfList =
    isDropdown &&
    (!field ||
      (field !== dropdown && (isPutAway(field) || isReadOnly(field) || rectOf(field).top >= rectOf(dropdown).bottom)));
  if (isFaceOfList) return [...groups, ...controlsOfDropdown(element, dropdown)];
  const slider = controlFor(element, isSlider);
  if (slider && (!field || isPutAway(field))) return [{ kind: 'slider', id: idOf(slider) }];
  // A group of buttons may keep a hidden field, for a form's sake.
  const toggles = field && (field === element || isShownField(field)) ? [] : controlsOfToggles(element);
  if (field && !toggles.length) return [...groups, ...controlsOfField(field)];
  if (groups.length) return groups;
  if (toggles.length) return toggles;
  const cell = closest(element, (outer) => /^(grid)?cell$/.test(roleOf(outer)) || matches(outer, 'a, button'));
  if (cell && !matches(cell, 'a, button, :has(a, button)')) return [{ kind: 'cell', id: idOf(cell) }];
  return looksLikeDropdown(element) ? controlsOfDropdown(element, element) : [];
}
