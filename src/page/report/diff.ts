// What differs between two captures of one document.
import type { Entry } from '../snapshot/capture.ts';
import { hasRef } from '../snapshot/format.ts';

export interface Difference {
  /** Entries of the later capture. */
  added: Set<Entry>;
  changed: Set<Entry>;
  /** Unchanged, but in another place among the lines that stayed. */
  moved: Set<Entry>;
  /** Unchanged, but newly in the viewport. */
  revealed: Set<Entry>;
  /** Entries of the earlier capture. */
  removed: Entry[];
}

const placeOf = ({ doc, id, role }: Entry) => `${doc.frame.documentId} ${id} ${role}`;
const contentOf = ({ role, name, states, value, extent }: Entry) =>
  `${role}\n${name ?? ''}\n${states ?? ''}\n${extent ?? ''}\n${value ?? ''}`;

/** Pairs lines that have the same key, in order, and gives back those that are left on each side. */
function pair(
  before: Entry[],
  after: Entry[],
  keyOf: (entry: Entry) => string | undefined,
  onPair: (old: Entry, now: Entry) => void,
): [Entry[], Entry[]] {
  const waiting = new Map<string | undefined, Entry[]>();
  for (const entry of before.toReversed()) {
    const key = keyOf(entry);
    if (key !== undefined)
      waiting
        .set(key, waiting.get(key) ?? [])
        .get(key)
        ?.push(entry);
  }
  const paired = new Set<Entry>();
  for (const entry of after) {
    const old = waiting.get(keyOf(entry))?.pop();
    if (!old) continue;
    paired.add(old).add(entry);
    onPair(old, entry);
  }
  return [before.filter((entry) => !paired.has(entry)), after.filter((entry) => !paired.has(entry))];
}

/** Lines that have a twin are left out: which of them is which cannot be known, and they may be paired crosswise. */
function movedLines(before: Entry[], after: Entry[], successors: Map<Entry, Entry>): Entry[] {
  const withoutTwins = (entries: Entry[]) => {
    const keys = entries.map((entry) => (hasRef(entry) ? placeOf(entry) : contentOf(entry)));
    const counts = new Map<string, number>();
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
    return entries.filter((entry, at) => (entry.name || entry.value) && counts.get(keys[at] ?? '') === 1);
  };
  const stayed = new Set(successors.values());
  const inOrder = after.filter((entry) => stayed.has(entry));
  if (before.flatMap((entry) => successors.get(entry) ?? []).every((entry, at) => entry === inOrder[at])) return [];
  const distinct = new Set(withoutTwins(after));
  const formerOrder = withoutTwins(before)
    .flatMap((entry) => successors.get(entry) ?? [])
    .filter((entry) => distinct.has(entry));
  const compared = new Set(formerOrder);
  const order = after.filter((entry) => compared.has(entry));
  const isDisplaced = (entry: Entry, at: number) => entry !== formerOrder[at];
  return order.slice(order.findIndex(isDisplaced), order.findLastIndex(isDisplaced) + 1);
}

export function diff(before: Entry[], after: Entry[]): Difference {
  const [changed, revealed] = [new Set<Entry>(), new Set<Entry>()];
  const successors = new Map<Entry, Entry>();
  const same = (old: Entry, now: Entry) => {
    successors.set(old, now);
    if (now.inView && !old.inView) revealed.add(now);
  };
  let [gone, fresh] = pair(before, after, (entry) => `${placeOf(entry)}\n${contentOf(entry)}`, same);
  // Text that a render has drawn again is no news. A control that it has drawn again has a new ref, which is.
  [gone, fresh] = pair(gone, fresh, (entry) => (hasRef(entry) ? undefined : contentOf(entry)), same);
  [gone, fresh] = pair(gone, fresh, placeOf, (_, now) => changed.add(now));
  const isNews = ({ restless, covered }: Entry) => !restless && !covered;
  return {
    added: new Set(fresh.filter(isNews)),
    changed: new Set([...changed].filter(isNews)),
    moved: new Set(movedLines(before, after, successors).filter(isNews)),
    revealed: new Set([...revealed].filter(isNews)),
    removed: gone.filter(isNews),
  };
}
