// Gives elements their ids, and finds them again.
import { attr, contains, descendantsOf, squash, tagOf } from './dom.ts';
import { type RecordMark, RecordReader } from './identity.ts';
import { nameOf } from './names.ts';
import type { ElementId, ElementSummary, Recalled } from './protocol.ts';
import { roleOf } from './roles.ts';
import { isSecret } from './states.ts';
import { visibleText } from './text.ts';

const OWN_KEYS = ['data-testid', 'id', 'name'];

interface Entry {
  id: ElementId;
  element: WeakRef<Element>;
  recycled?: true;
  /** What the element was when it was last shown as something to act on. */
  shown?: { role: string; name: string; key: string; mark: RecordMark | undefined; href: string | undefined };
}

const entries = new Map<ElementId, Entry>();
const entryOf = new WeakMap<Element, Entry>();
let lastId = 0;
let pruneAt = 20_000;
let lastTarget: { element: WeakRef<Element>; siblings: number | undefined } | undefined;

function register(element: Element): Entry {
  if (entries.size > pruneAt) {
    for (const entry of entries.values()) if (entry.recycled || !entry.element.deref()) entries.delete(entry.id);
    pruneAt = Math.max(pruneAt, 2 * entries.size);
  }
  const entry = { id: ++lastId, element: new WeakRef(element) };
  entries.set(entry.id, entry);
  entryOf.set(element, entry);
  return entry;
}

export function idOf(element: Element): ElementId {
  return (entryOf.get(element) ?? register(element)).id;
}

export function elementOf(id: ElementId): Element {
  const element = peek(id);
  if (!element) throw Object.assign(new Error(), { name: 'ElementGone', stack: 'ElementGone' });
  return element;
}

export function peek(id: ElementId): Element | undefined {
  const element = entries.get(id)?.element.deref();
  return element?.isConnected ? element : undefined;
}

/** An address that tells one link from another by itself, which spares reading the link's row. */
function addressOf(element: Element, role: string): string | undefined {
  const href = role === 'link' ? attr(element, 'href') : null;
  return href && !/^(#!?$|javascript:)/.test(href) ? href : undefined;
}

const ownKeyOf = (element: Element) =>
  OWN_KEYS.map((name) => attr(element, name) ?? '')
    .join(' ')
    .trim();

/** Remembers what is about to be acted on: if its own label then changes (Follow, Following), it is no other record. */
export function noteTarget(element: Element): void {
  lastTarget = {
    element: new WeakRef(element),
    siblings: new RecordReader().rowOf(element)?.parentElement?.childElementCount,
  };
}

function isSameRecord({ shown }: Entry, element: Element, records: RecordReader): boolean {
  if (!shown) return true;
  if (shown.href) return shown.href === attr(element, 'href') || !records.rowOf(element);
  if (!shown.mark || records.holds(element, shown.mark)) return true;
  const target = lastTarget?.element.deref();
  const row = records.rowOf(element);
  const renamedItself =
    target &&
    row &&
    contains(row, target) &&
    shown.mark.labels.every((label) => entryOf.get(target)?.shown?.name.toLowerCase().includes(label.toLowerCase()));
  return (
    Boolean(renamedItself) &&
    records.markOf(element).key === shown.mark.key &&
    lastTarget?.siblings === row?.parentElement?.childElementCount
  );
}

/** The id under which `element` is shown. One that now stands for another record gets a new id. */
export function present(
  element: Element,
  role: string,
  name: string,
  records: RecordReader,
): { id: ElementId; row: string | undefined } {
  let entry = entryOf.get(element) ?? register(element);
  if (entry.recycled || !isSameRecord(entry, element, records)) {
    entry.recycled = true;
    entry = register(element);
  }
  const href = addressOf(element, role);
  const mark = href || role === 'heading' ? undefined : records.markOf(element);
  entry.shown = { role, name, key: ownKeyOf(element), mark, href };
  return {
    id: entry.id,
    row: mark?.labels.filter((label) => !name.toLowerCase().includes(label.toLowerCase())).join(' ') || undefined,
  };
}

/** The browser's own reading is much quicker for a large element, though it stops at shadow roots. */
function leadingText(element: Element): string {
  const isLarge =
    element instanceof HTMLElement && (element.textContent?.length ?? 0) > 2000 && element.checkVisibility();
  return squash((isLarge ? element.innerText : visibleText(element)).slice(0, 1000)).slice(0, 200);
}

export function summarise(element: Element, records = new RecordReader()): ElementSummary {
  const known = entryOf.get(element)?.shown;
  const role = roleOf(element) || 'generic';
  const isField = /box$|spinbutton/.test(role) || isSecret(element);
  const name = nameOf(element, role) || (isField ? '' : leadingText(element));
  const id = attr(element, 'id');
  const className = attr(element, 'class')?.trim().split(/\s+/, 1)[0];
  const tag = tagOf(element) + (id ? `#${id}` : className ? `.${className}` : '');
  return { ...present(element, known?.role ?? role, name, records), role, name, tag };
}

/** The one element with the same key, role, name and record as one that a render has replaced. */
function replacementFor({ role, name, key, mark, href }: NonNullable<Entry['shown']>): Element | undefined {
  if (!key && !mark?.key) return undefined;
  const records = new RecordReader();
  const same = descendantsOf(document).filter((element) => {
    if (ownKeyOf(element) !== key || roleOf(element) !== role || addressOf(element, role) !== href) return false;
    return (
      (!mark || JSON.stringify(records.markOf(element)) === JSON.stringify(mark)) && nameOf(element, role) === name
    );
  });
  return same.length === 1 ? same[0] : undefined;
}

export function recall(id: ElementId): Recalled {
  const entry = entries.get(id);
  if (!entry) return { outcome: 'gone' };
  const element = peek(id);
  if (entry.recycled || (element && !isSameRecord(entry, element, new RecordReader()))) return { outcome: 'recycled' };
  if (element) return { outcome: 'present', element: summarise(element) };
  const replacement = entry.shown && replacementFor(entry.shown);
  return replacement ? { outcome: 'replaced', element: summarise(replacement) } : { outcome: 'gone' };
}
