// What differs between two captures of one document.
import type { Entry } from '../snapshot/capture.ts';
import { hasRef } from '../snapshot/format.ts';

export interface Difference {
  /** Entries of the later capture. */
  added: Set<Entry>;
  changed: Set<Entry>;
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

export function diff(before: Entry[], after: Entry[]): Difference {
  const [changed, revealed] = [new Set<Entry>(), new Set<Entry>()];
  const same = (old: Entry, now: Entry) => now.inView && !old.inView && revealed.add(now);
  let [gone, fresh] = pair(before, after, (entry) => `${placeOf(entry)}\n${contentOf(entry)}`, same);
  // Text that a render has drawn again is no news. A control that it has drawn again has a new ref, which is.
  [gone, fresh] = pair(gone, fresh, (entry) => (hasRef(entry) ? undefined : contentOf(entry)), same);
  [gone, fresh] = pair(gone, fresh, placeOf, (_, now) => changed.add(now));
  const isNews = ({ restless, covered }: Entry) => !restless && !covered;
  return {
    added: new Set(fresh.filter(isNews)),
    changed: new Set([...changed].filter(isNews)),
    revealed: new Set([...revealed].filter(isNews)),
    removed: gone.filter(isNews),
  };
}
