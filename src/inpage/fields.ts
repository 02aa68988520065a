// Text fields and editors. Editors are met through what they all support: focus, select-all, paste and copy.
import {
  activeElement,
  attr,
  closest,
  contains,
  descendantsOf,
  isFirefox,
  isVisible,
  matches,
  parentOf,
  rectOf,
  styleOf,
  tagOf,
} from './dom.ts';
import type { Agent, ElementId, Field, FieldKind } from './protocol.ts';
import { elementOf, idOf, noteTarget, peek } from './registry.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { isDisabled, isReadOnly, isSecret } from './states.ts';
import { visibleText } from './text.ts';

const PICKER_TYPES = /^(date|time|datetime-local|month|week|color|range)$/;
const NOT_TEXT_TYPES = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;

const isNative = (element: Element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
const hasEditContext = (element: Element) =>
  attr(element, 'role') === 'textbox' && !isNative(element) && (element as HTMLElement).tabIndex >= 0;

function isField(element: Element): boolean {
  if (element instanceof HTMLInputElement) return !NOT_TEXT_TYPES.test(element.type);
  return element instanceof HTMLTextAreaElement || isEditingHost(element) || hasEditContext(element);
}

/** The element itself, its label's control, the editor around it, or the only field inside it. */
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

/** Code editors take keys through a tiny or transparent text area, which does not hold their text. */
function isEditorInput(field: HTMLTextAreaElement): boolean {
  const isTiny = (element: Element | undefined) =>
    element !== undefined && (rectOf(element).height <= 2 || rectOf(element).width <= 4);
  const { opacity, position, zIndex } = styleOf(field);
  return (
    position === 'absolute' &&
    (opacity === '0' ||
      Number(zIndex) < 0 ||
      isTiny(field) ||
      (isTiny(parentOf(field)) && styleOf(parentOf(field) ?? field).overflow === 'hidden'))
  );
}

function kindOf(field: Element): FieldKind {
  if (field instanceof HTMLInputElement) return PICKER_TYPES.test(field.type) ? 'picker' : 'plain';
  return field instanceof HTMLTextAreaElement && !isEditorInput(field) ? 'plain' : 'editor';
}

export const focus: Agent['focus'] = (id) => {
  const element = peek(id);
  if (!element) return { outcome: 'gone' };
  const target = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (!target.checkVisibility({ visibilityProperty: true })) return { outcome: 'hidden' };
  if (isDisabled(target)) return { outcome: 'disabled' };
  (target as HTMLElement).focus();
  return { outcome: contains(target, activeElement()) ? 'ready' : 'unfocusable' };
};

function moveCaretToEnd(field: HTMLInputElement | HTMLTextAreaElement): void {
  const { value } = field;
  // In Firefox the document's selection does not reach into a field, and some types have no selection range.
  if (!isFirefox()) getSelection()?.modify('move', 'forward', 'documentboundary');
  else if (field.selectionStart !== null) field.setSelectionRange(value.length, value.length);
  else if (value) {
    field.value = '';
    field.value = value;
  }
}

export function enterField(id: ElementId, selection: 'all' | 'end'): Field {
  const element = peek(id);
  if (!element) return { outcome: 'gone' };
  const field = closest(element, isEditingHost) ?? controlFor(element, isField);
  if (!field)
    return { outcome: 'unfillable', type: element instanceof HTMLInputElement ? element.type : tagOf(element) };
  const kind = kindOf(field);
  if (kind !== 'editor' && !isVisible(field)) return { outcome: 'hidden' };
  if (isReadOnly(field) && !isDisabled(field)) return { outcome: 'readonly' };
  const wasFocused = activeElement() === field;
  const focused = focus(idOf(field));
  if (focused.outcome !== 'ready') return focused;
  noteTarget(field);
  if (isNative(field) && kind === 'plain') {
    if (selection === 'all') field.select();
    else if (!wasFocused) moveCaretToEnd(field);
  } else if (isEditingHost(field) && (selection === 'all' || !wasFocused)) {
    getSelection()?.selectAllChildren(field);
    if (selection === 'end') getSelection()?.collapseToEnd();
  }
  return {
    outcome: 'ready',
    id: idOf(field),
    kind,
    type: isNative(field) ? field.type : 'editor',
    secret: isSecret(field),
  };
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

export function setValue(id: ElementId, value: string): string {
  const field = elementOf(id) as HTMLInputElement;
  // Tried on a copy first, so that a value which the field would reject does not wipe the old one.
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = value;
  const isRejected =
    field.type === 'color'
      ? trial.value === '#000000' && !/^(#0+|black)$/i.test(value)
      : field.type === 'range'
        ? Number.isNaN(Number(value))
        : !trial.value && value;
  if (isRejected) return '';
  field.value = value;
  announceChange(field);
  return trial.value;
}

function sendClipboardEvent(target: Element, type: 'paste' | 'copy', clipboardData: DataTransfer): boolean {
  return !target.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

export function offerPaste(id: ElementId, text: string): boolean {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  return sendClipboardEvent(elementOf(id), 'paste', data);
}

export function readField(id: ElementId): string[] {
  const field = elementOf(id);
  if (kindOf(field) !== 'editor') return [(field as HTMLInputElement).value];
  const data = new DataTransfer();
  const copied = sendClipboardEvent(field, 'copy', data) ? [data.getData('text/plain')] : [];
  if (isNative(field)) return [...copied, ...(copied.length ? [] : [field.value])];
  return isEditingHost(field) ? [visibleText(field), ...copied] : copied.length ? copied : [''];
}

export function takesDrops(id: ElementId): boolean {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], 'file'));
  const send = (type: string) =>
    elementOf(id).dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  const [, isRefused] = ['dragenter', 'dragover', 'dragleave'].map(send);
  return !isRefused;
}

export const fileInput: Agent['fileInput'] = (id) => {
  const input = controlFor(elementOf(id), (element) => element instanceof HTMLInputElement && element.type === 'file');
  return input instanceof HTMLInputElement
    ? { id: idOf(input), multiple: input.multiple, takesFolder: input.webkitdirectory, disabled: input.disabled }
    : null;
};

export function fieldValue(id: ElementId): string | null {
  const element = elementOf(id);
  const hasValue = (candidate: Element) =>
    matches(candidate, 'input, textarea, select, option, button, output, progress, meter') || isEditingHost(candidate);
  const field = controlFor(element, hasValue);
  if (!field) return attr(element, 'aria-valuenow') ?? (/box$/.test(roleOf(element)) ? visibleText(element) : null);
  return isEditingHost(field) ? visibleText(field) : String((field as HTMLInputElement).value);
}
