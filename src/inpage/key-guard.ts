// A page can move the focus at any moment, so each key is checked as it arrives, and swallowed if it would go astray.
// The same listeners note which kinds of input have reached the document at all.
import { activeElement, contains, rectOf } from './dom.ts';
import type { ElementId, KeyLeeway, KeyStatus } from './protocol.ts';
import { idOf, peek } from './registry.ts';
import { overlaps } from './snapshot/scope.ts';

const GUARDED = ['keydown', 'keypress', 'beforeinput', 'paste'];
const NOTED =
  'keyup input change copy drop dragover dragend mousedown mouseup pointerdown pointerup pointermove wheel touchstart'.split(
    ' ',
  );

interface Field {
  element: Element;
  place: DOMRect;
}

let guard: (KeyLeeway & { fields: Field[]; hasMissed: boolean; hasInput: boolean; lastKey?: Event }) | undefined;
const heardTypes = new Set<string>();

const fieldOf = (element: Element): Field => ({ element, place: rectOf(element) });

/** A field that the page draws afresh after each key is still that field. */
function hasFocus(field: Field, active: Element): boolean {
  const { element, place } = field;
  const isRedrawn =
    !element.isConnected &&
    active.localName === element.localName &&
    active.getAttribute('type') === element.getAttribute('type') &&
    overlaps(rectOf(active), place);
  if (isRedrawn) field.element = active;
  return contains(field.element, active);
}

function isOnCourse({ fields, mayMoveOn }: KeyLeeway & { fields: Field[] }): boolean {
  const active = activeElement();
  if (!active) return false;
  if (fields.some((field) => hasFocus(field, active))) return true;
  const last = fields.at(-1)?.element;
  const isFull = last instanceof HTMLInputElement && last.value.length === last.maxLength;
  const movesOn = Boolean(mayMoveOn) && isFull && active instanceof HTMLInputElement;
  if (movesOn) fields.push(fieldOf(active));
  return movesOn;
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function installKeyGuard(): void {
  const note = (event: Event) => {
    if (event.isTrusted) heardTypes.add(event.type);
    if (guard && event.isTrusted && event.type === 'input') guard.hasInput = true;
  };
  const check = (event: Event) => {
    note(event);
    // An engine that cannot insert text itself announces it from a script.
    if (!guard || !(event.isTrusted || event.type === 'beforeinput')) return;
    if (event.type === 'keydown') guard.lastKey = event;
    // Once one key has been lost, the rest would make another text.
    guard.hasMissed ||= !isOnCourse(guard);
    if (guard.hasMissed) swallow(event);
  };
  const checkSubmit = (event: Event) => {
    if ((guard?.lastKey as KeyboardEvent | undefined)?.key === 'Enter' && !guard?.maySubmit) swallow(event);
  };
  for (const type of NOTED) addEventListener(type, note, { capture: true, passive: true });
  for (const type of GUARDED) addEventListener(type, check, true);
  addEventListener('submit', checkSubmit, true);
}

export function guardKeys(ids?: ElementId[], leeway: KeyLeeway = {}): void {
  if (!ids && guard) return;
  const fields = (ids ?? []).flatMap((id) => peek(id) ?? []).map(fieldOf);
  guard = { ...leeway, fields, hasMissed: false, hasInput: false };
}

export function releaseKeys(): void {
  guard = undefined;
}

export function keyStatus(): KeyStatus {
  const { hasMissed = false, hasInput = false, lastKey, fields = [] } = guard ?? {};
  releaseKeys();
  const wasHandled = lastKey?.defaultPrevented ?? false;
  const first = fields[0]?.element;
  const isNative = first instanceof HTMLInputElement || first instanceof HTMLTextAreaElement;
  const held = isNative && first.isConnected ? first.value : undefined;
  return { hasMissed, hasInput, wasHandled, held, fields: fields.map(({ element }) => idOf(element)) };
}

export const forgetHeard = () => heardTypes.clear();

export const heard = (types: string[]) => types.some((type) => heardTypes.has(type));
