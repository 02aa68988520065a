// Gives elements their ids, and finds them again.
import { attr, closest, parentOf, squash, tagOf } from './dom.ts';
import { nameOf } from './names.ts';
import type { ElementId, ElementSummary } from './protocol.ts';
import { roleOf } from './roles.ts';
import { RowLabels } from './row-labels.ts';
import { isSecret } from './states.ts';
import { visibleText } from './text.ts';

const MOST_TARGETS = 500;

const elements = new Map<ElementId, WeakRef<Element>>();
const ids = new WeakMap<Element, ElementId>();
let lastId = 0;
let pruneAt = 20_000;
let targets: ElementId[] = [];

export function idOf(element: Element): ElementId {
  const known = ids.get(element);
  if (known) return known;
  if (elements.size > pruneAt) {
    for (const [id, reference] of elements) if (!reference.deref()) elements.delete(id);
    pruneAt = Math.max(pruneAt, 2 * elements.size);
  }
  elements.set(++lastId, new WeakRef(element));
  ids.set(element, lastId);
  return lastId;
}

export function elementOf(id: ElementId): Element {
  const element = peek(id);
  if (!element) throw Object.assign(new Error(), { name: 'ElementGone', stack: 'ElementGone' });
  return element;
}

export function peek(id: ElementId): Element | undefined {
  const element = elements.get(id)?.deref();
  return element?.isConnected ? element : undefined;
}

/** Notes what is about to be acted on, since a change to it or to its record is then no surprise. */
export function noteTarget(element: Element): void {
  const control = (closest(element, (outer) => outer instanceof HTMLLabelElement) as HTMLLabelElement | undefined)
    ?.control;
  if (control) targets.push(idOf(control));
  for (let outer: Element | undefined = element; outer; outer = parentOf(outer)) targets.push(idOf(outer));
  targets = targets.slice(-MOST_TARGETS);
}

export const takeTargets = () => targets.splice(0);

/** The element's id, and the text that tells its row from the next. A link with an address of its own needs none. */
export function present(
  element: Element,
  role: string,
  name: string,
  rows: RowLabels,
): { id: ElementId; row: string | undefined } {
  const href = role === 'link' ? attr(element, 'href') : null;
  const labels = role === 'heading' || (href && !/^(#!?$|javascript:)/.test(href)) ? [] : rows.labelsOf(element);
  const row = labels.filter((label) => !name.toLowerCase().includes(label.toLowerCase())).join(' ');
  return { id: idOf(element), row: row || undefined };
}

/** The browser's own reading is much quicker for a large element, though it stops at shadow roots. */
function leadingText(element: Element): string {
  const isLarge =
    element instanceof HTMLElement && (element.textContent?.length ?? 0) > 2000 && element.checkVisibility();
  return squash((isLarge ? element.innerText : visibleText(element)).slice(0, 1000)).slice(0, 200);
}

export function summarise(element: Element, rows = new RowLabels()): ElementSummary {
  const role = roleOf(element) || 'generic';
  const isField = /box$|spinbutton/.test(role) || isSecret(element);
  const name = nameOf(element, role) || (isField ? '' : leadingText(element));
  const id = attr(element, 'id');
  const className = attr(element, 'class')?.trim().split(/\s+/, 1)[0];
  const tag = tagOf(element) + (id ? `#${id}` : className ? `.${className}` : '');
  return { ...present(element, role, name, rows), role, name, tag };
}
