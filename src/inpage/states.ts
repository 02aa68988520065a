import { aria } from './aria.ts';
import { attr, closest, matches, shadowRootOf, squash, styleOf, tagOf } from './dom.ts';
import { isEditingHost } from './roles.ts';
import { drawnSwitchState } from './switches.ts';
import { visibleText } from './text.ts';

/** A password stays one when a "show password" button changes the field's type. */
const oncePassword = new WeakSet<Element>();

export function keepSecret(element: Element): void {
  oncePassword.add(element);
}

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return oncePassword.has(element);
  if (element.type === 'password' || /-password\b/.test(element.autocomplete)) oncePassword.add(element);
  return (
    oncePassword.has(element) || /disc|circle|square/.test(styleOf(element).getPropertyValue('-webkit-text-security'))
  );
}

export function isDisabled(element: Element): boolean {
  return (
    matches(element, ':disabled') ||
    aria(element, 'aria-disabled') === 'true' ||
    element.closest('[aria-disabled=true]') !== null
  );
}

/** A web component says so with an attribute, or by disabling the one control that it is made of. */
function isDisabledButton(element: Element): boolean {
  if (!tagOf(element).includes('-')) return matches(element, 'button:disabled');
  const parts = shadowRootOf(element)?.querySelectorAll('button, input, select, textarea') ?? [];
  const isMarked = (attr(element, 'disabled') ?? 'false') !== 'false';
  return parts.length
    ? [...parts].every((part) => matches(part, ':disabled')) && (isMarked || !element.firstElementChild)
    : isMarked && !element.querySelector('button, input, a, select, textarea');
}

/** Also true for the content of a disabled button. */
export function isInsideDisabled(element: Element): boolean {
  return isDisabled(element) || closest(element, isDisabledButton) !== undefined;
}

export function isReadOnly(element: Element): boolean {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return (isField && element.readOnly) || aria(element, 'aria-readonly') === 'true';
}

/** Null for what cannot be checked. */
export function checkedState(element: Element, role: string): boolean | 'mixed' | null {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  }
  const given = aria(element, 'aria-checked');
  if (given === null && !/checkbox|radio$|^switch$/.test(role))
    return /^(generic|button)?$/.test(role) ? drawnSwitchState(element) : null;
  return given === 'mixed' ? 'mixed' : given === 'true';
}

/** What a field or gauge holds, as a person would read it. Passwords too: ask `isSecret` first. */
export function currentValue(element: Element, role: string): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map(({ name }) => name).join(', ');
    return /^(button|submit|reset|image|checkbox|radio)$/.test(element.type) ? '' : element.value;
  }
  if (element instanceof HTMLProgressElement)
    return element.position < 0 ? '' : `${Math.round(element.position * 100)}%`;
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (isEditingHost(element) || role === 'textbox' || role === 'searchbox') return visibleText(element);
  return squash(aria(element, 'aria-valuetext') ?? aria(element, 'aria-valuenow') ?? '');
}

export function headingLevel(element: Element): string {
  return aria(element, 'aria-level') ?? /^h(\d)$/.exec(tagOf(element))?.[1] ?? '2';
}

/** By ARIA, or by a class such as `sorted-desc`. A bare `desc` may be short for a description. */
export function sortOrder(element: Element): string | undefined {
  const classes = attr(element, 'class') ?? '';
  const byClass = /sort/i.test(classes) ? /(?:^|[\s_-])(asc|desc)(?:ending)?(?:\s|$)/.exec(classes)?.[1] : undefined;
  const order = aria(element, 'aria-sort') ?? (byClass && `${byClass}ending`);
  return order === 'ascending' || order === 'descending' ? order : undefined;
}

export function statesOf(element: Element, role: string): string[] {
  const states: string[] = [];
  const is = (name: string) => (aria(element, name) || 'false') !== 'false';
  const checked = checkedState(element, role);
  if (checked !== null) states.push(`checked=${checked}`);
  const details = tagOf(element) === 'summary' ? element.parentElement : null;
  const expanded = details instanceof HTMLDetailsElement ? String(details.open) : aria(element, 'aria-expanded');
  if (expanded === 'true' || expanded === 'false') states.push(`expanded=${expanded}`);
  if (is('aria-selected')) states.push('selected');
  if (is('aria-pressed')) states.push('pressed');
  if (is('aria-current')) states.push('current');
  if (isDisabled(element)) states.push('disabled');
  if (role === 'link') return states;
  if (attr(element, 'required') !== null || is('aria-required')) states.push('required');
  if (isReadOnly(element)) states.push('readonly');
  if (is('aria-invalid') || matches(element, ':user-invalid')) states.push('invalid');
  const order = sortOrder(element);
  if (order) states.push(`sort=${order}`);
  if (element instanceof HTMLInputElement && /^(file|date|time|datetime-local|month|week|color)$/.test(element.type))
    states.push(`type=${element.type}`);
  return states;
}
