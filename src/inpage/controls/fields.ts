// Text fields and editors. Editors are met through what they all support: focus, select-all, paste and copy.
import {
  activeElement,
  attr,
  closest,
  contains,
  elementAtPoint,
  isFirefox,
  parentOf,
  rectOf,
  squash,
  styleOf,
} from '../dom.ts';
import { askHook } from '../hook-client.ts';
import { guardKeys } from '../key-guard.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf, idOf, noteTarget, peek } from '../registry.ts';
import { isEditingHost, roleOf } from '../roles.ts';
import { overlaps } from '../snapshot/scope.ts';
import { isDisabled, isReadOnly, isSecret } from '../states.ts';
import { visibleText } from '../text.ts';
import type { ControlsAgent, Entered } from './protocol.ts';
import { controlFor } from './widget.ts';

const MOST_PLACES = 50;
const NOT_TEXT_TYPES = /^(button|submit|reset|image|checkbox|radio|file|hidden|range)$/;

export const isNative = (element: Element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

export const isTextInput = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && !NOT_TEXT_TYPES.test(element.type);

export function isField(element: Element): boolean {
  if (element instanceof HTMLInputElement) return isTextInput(element);
  const takesKeys = /^(textbox|spinbutton)$/.test(roleOf(element)) && attr(element, 'tabindex') !== null;
  return element instanceof HTMLTextAreaElement || isEditingHost(element) || takesKeys;
}

/** Code editors take keys through a tiny or transparent text area, which does not hold their text. */
export function isEditorInput(field: Element): boolean {
  if (!isNative(field)) return !isEditingHost(field) && roleOf(field) === 'textbox';
  const isTiny = (element: Element | undefined) =>
    element !== undefined && (rectOf(element).height <= 2 || rectOf(element).width <= 4);
  const { opacity, position, zIndex } = styleOf(field);
  return (
    field instanceof HTMLTextAreaElement &&
    position === 'absolute' &&
    (opacity === '0' ||
      Number(zIndex) < 0 ||
      isTiny(field) ||
      (isTiny(parentOf(field)) && styleOf(parentOf(field) ?? field).overflow === 'hidden'))
  );
}

const textIn = (field: Element) => (isNative(field) ? field.value : visibleText(field));

export function readField(id: ElementId): string | null {
  const field = peek(id);
  return field ? textIn(field) : null;
}

const focusTargetOf = (element: Element) => (element instanceof HTMLLabelElement && element.control) || element;

export const focus: ControlsAgent['focus'] = (id) => {
  const element = peek(id);
  if (!element) return { outcome: 'gone' };
  const target = focusTargetOf(element);
  if (!target.checkVisibility({ visibilityProperty: true })) return { outcome: 'hidden' };
  if (isDisabled(target)) return { outcome: 'disabled' };
  (target as HTMLElement).focus();
  return { outcome: contains(target, activeElement()) ? 'ready' : 'unfocusable' };
};

export const hasFocus = (id: ElementId) => contains(focusTargetOf(elementOf(id)), activeElement());

export function blur(): boolean {
  const active = activeElement();
  if (!(active instanceof HTMLElement) || active === document.body) return false;
  active.blur();
  return true;
}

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

/** Where the element was when it was last aimed at. A press may replace it with a field. */
const pressedAt = new Map<ElementId, DOMRect>();

export function notePlace(id: ElementId, element: Element): void {
  if (pressedAt.size > MOST_PLACES) pressedAt.clear();
  pressedAt.set(id, rectOf(element));
}

export function editorOver(id: ElementId): ElementId | null {
  const [element, active] = [peek(id), activeElement()];
  const place = element?.checkVisibility() ? rectOf(element) : pressedAt.get(id);
  const isEditor = active && (isField(active) || /^(combobox|listbox)$/.test(roleOf(active)));
  return active && place && isEditor && overlaps(rectOf(active), place) ? idOf(active) : null;
}

export function cellText(id: ElementId): string | null {
  const place = pressedAt.get(id);
  const isCell = (element: Element) => /^(grid)?cell$/.test(roleOf(element));
  const cell =
    peek(id) ?? (place && closest(elementAtPoint(place.x + place.width / 2, place.y + place.height / 2), isCell));
  return cell ? squash(visibleText(cell)) : null;
}

export function datePattern(): string {
  const letters: Record<string, string> = { year: 'YYYY', month: 'MM', day: 'DD' };
  const parts = new Intl.DateTimeFormat(navigator.language).formatToParts();
  return parts.flatMap(({ type }) => letters[type] ?? []).join('/');
}

export function enterField(id: ElementId, selection: 'all' | 'end' | 'keep'): Entered {
  const field = peek(peek(id)?.checkVisibility() ? id : (editorOver(id) ?? id));
  if (!field) return { outcome: 'gone' };
  const focused = focus(idOf(field));
  if (focused.outcome !== 'ready') return focused;
  if (isReadOnly(field)) return { outcome: 'readonly' };
  noteTarget(field);
  if (selection !== 'keep' && isNative(field) && !isEditorInput(field)) {
    if (selection === 'all') field.select();
    else moveCaretToEnd(field);
  } else if (selection !== 'keep' && isEditingHost(field)) {
    getSelection()?.selectAllChildren(field);
    if (selection === 'end') getSelection()?.collapseToEnd();
  }
  guardKeys([idOf(field)]);
  return { outcome: 'ready', id: idOf(field), value: textIn(field), secret: isSecret(field) };
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

export function setValue(id: ElementId, value: string): string | null {
  const field = elementOf(id) as HTMLInputElement;
  // Tried on a copy first, so that a value which the field would reject does not wipe the old one.
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = value;
  const isRejected =
    field.type === 'color' ? trial.value === '#000000' && !/^(#0+|black)$/i.test(value) : !trial.value && value;
  if (isRejected) return null;
  field.value = value;
  announceChange(field);
  return trial.value;
}

function sendClipboardEvent(target: Element, type: 'paste' | 'copy', clipboardData: DataTransfer): boolean {
  return !target.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

export const offerPaste: ControlsAgent['offerPaste'] = (id, text) => {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  const reads = askHook('pasteReads');
  if (sendClipboardEvent(elementOf(id), 'paste', data)) return 'handled';
  return reads === askHook('pasteReads') ? 'ignored' : 'read';
};

export function readEditor(id: ElementId): string[] {
  const field = elementOf(id);
  const data = new DataTransfer();
  const copied = sendClipboardEvent(field, 'copy', data) ? [data.getData('text/plain')] : [];
  if (isEditingHost(field)) return [visibleText(field), ...copied];
  // Some editors put their selection into the text area, for the browser to copy.
  const isMirrored = isNative(field) && field.selectionEnd === field.value.length && field.selectionStart === 0;
  return !copied.length && isMirrored && field.value.trim() ? [field.value] : copied;
}

export function takesDrops(id: ElementId): boolean {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], 'file'));
  const send = (type: string) =>
    elementOf(id).dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  const [, isRefused] = ['dragenter', 'dragover', 'dragleave'].map(send);
  return !isRefused;
}

export const fileInput: ControlsAgent['fileInput'] = (id) => {
  const input = controlFor(elementOf(id), (element) => element instanceof HTMLInputElement && element.type === 'file');
  return input instanceof HTMLInputElement
    ? { id: idOf(input), multiple: input.multiple, takesFolder: input.webkitdirectory, disabled: input.disabled }
    : null;
};
