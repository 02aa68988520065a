// What a caller has not yet seen of the page.
import { withoutDigits } from '../../base/text.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Capture, Entry } from '../snapshot/capture.ts';
import { contentOf, type Known, Shown } from './shown.ts';
import { entriesOutside, innerStretches } from './unread.ts';

export interface News {
  added: Set<Entry>;
  /** Other than they were, or in the place of a line that has gone. */
  changed: Set<Entry>;
  /** Unchanged, but in another order among the lines that stayed. */
  moved: Set<Entry>;
  /** Unchanged, but newly in the viewport. */
  revealed: Set<Entry>;
  /** Changed, but only as a clock does. */
  ticking: Set<Entry>;
  /** The earlier texts in whose place others stand. */
  replaced: Entry[];
  /** Entries of the earlier capture. */
  removed: Entry[];
  /** The same, parted wherever a line between them has stayed. */
  removedRuns: Entry[][];
  /** The capture's entries, less most of those that no walk has read since the caller's last reply. */
  compared: Entry[];
}

const LONGEST_GAP = 30;

/** Lines that have a twin are left out: which of them is which cannot be known, and they may be paired crosswise. */
function movedLines(known: Map<string, Known>, stayed: Entry[]): Entry[] {
  const keys = new Set(stayed.map(({ key }) => key));
  const formerOrder = [...known.keys()].filter((key) => keys.has(key));
  if (stayed.every(({ key }, at) => key === formerOrder[at])) return [];
  const counts = new Map<string, number>();
  for (const { content } of known.values()) counts.set(content, (counts.get(content) ?? 0) + 1);
  const order = stayed.filter((entry) => {
    const isDistinct = hasRef(entry) || entry.owner || counts.get(contentOf(entry)) === 1;
    return isDistinct && (entry.name || entry.value);
  });
  const compared = new Set(order.map(({ key }) => key));
  const former = formerOrder.filter((key) => compared.has(key));
  const isDisplaced = ({ key }: Entry, at: number) => key !== former[at];
  const first = order.findIndex(isDisplaced);
  return first < 0 ? [] : order.slice(first, order.findLastIndex(isDisplaced) + 1);
}

/** Finds the line that a new one has taken the place of: on its element, or alone between the same two lines. */
function pairReplacements(known: Map<string, Known>, entries: Entry[], gone: Set<Known>): Map<Entry, Known> {
  const elementOf = ({ doc, id, role }: Entry) => `${doc.frame.id} ${id} ${role}`;
  const byElement = new Map(
    [...gone]
      .toReversed()
      .filter(({ entry }) => !hasRef(entry))
      .map((old) => [elementOf(old.entry), old]),
  );
  const gaps = new Map<string, Known[]>();
  let anchor = '';
  for (const [key, old] of known) {
    if (gone.has(old))
      gaps
        .set(anchor, gaps.get(anchor) ?? [])
        .get(anchor)
        ?.push(old);
    else anchor = key;
  }
  const pairs = new Map<Entry, Known>();
  const left = new Set(gone);
  let run: Entry[] = [];
  const endRun = () => {
    const olds = gaps.get(anchor) ?? [];
    const isAlike = (now: Entry, at: number) =>
      olds[at]?.entry.role === now.role && olds[at]?.entry.owner?.identity === now.owner?.identity;
    const isInPlace = run.length <= 3 && olds.length === run.length && run.every(isAlike);
    run.forEach((now, at) => {
      const old = isInPlace ? olds[at] : byElement.get(elementOf(now));
      if (old && old.entry.owner?.identity === now.owner?.identity && left.delete(old)) pairs.set(now, old);
      else if (!hasRef(now) && olds.length <= LONGEST_GAP) {
        // A box that grows or shrinks may begin or cease to count as a record, which changes nothing that it says.
        const same = olds.find(
          (each) => left.has(each) && !each.entry.owner !== !now.owner && each.content === contentOf(now),
        );
        if (same && left.delete(same)) pairs.set(now, same);
      }
    });
    run = [];
  };
  anchor = '';
  for (const entry of entries) {
    if (!known.has(entry.key)) run.push(entry);
    else {
      endRun();
      anchor = entry.key;
    }
  }
  endRun();
  return pairs;
}

export function findNews(shown: Shown, capture: Capture): News {
  const entries = shown.align(capture);
  const known = shown.lines;
  const keys = new Set(entries.map(({ key }) => key));
  const gone = new Set([...known].flatMap(([key, line]) => (keys.has(key) ? [] : line)));
  const replaced = pairReplacements(known, entries, gone);
  const news: News = {
    added: new Set(),
    changed: new Set(),
    moved: new Set(),
    revealed: new Set(),
    ticking: new Set(),
    replaced: [...replaced].flatMap(([now, old]) => (hasRef(now) || old.content === contentOf(now) ? [] : old.entry)),
    removed: [],
    removedRuns: [[]],
    compared: entries,
  };
  const stayed: Entry[] = [];
  for (const entry of entries) {
    const former = known.get(entry.key) ?? replaced.get(entry);
    if (former) gone.delete(former);
    if (entry.covered || entry.noise) continue;
    if (former && (former.entry.key === entry.key || !hasRef(entry)) && former.content === contentOf(entry)) {
      if (former.isShown && !former.isUnplaced && known.has(entry.key)) stayed.push(entry);
      if (entry.inView && !former.entry.inView) news.revealed.add(entry);
    } else if (
      entry.restless &&
      (!former || former.entry.restless || withoutDigits(contentOf(former.entry)) === withoutDigits(contentOf(entry)))
    )
      news.ticking.add(entry);
    else news[former ? 'changed' : 'added'].add(entry);
  }
  news.moved = new Set(movedLines(known, stayed));
  for (const line of known.values()) {
    const { entry, isShown } = line;
    if (gone.has(line) && isShown && !entry.restless && !entry.noise) news.removedRuns.at(-1)?.push(entry);
    else if (!gone.has(line) && isShown && news.removedRuns.at(-1)?.length) news.removedRuns.push([]);
  }
  news.removed = news.removedRuns.flat();
  return news;
}

/** What differs for someone who knows all of `before`. */
export function newsBetween(before: Capture, after: Capture): News {
  const earlier = new Set(before.stretches.map(({ lines }) => lines));
  const unread = new Set(innerStretches(after, ({ lines }) => earlier.has(lines)).map(({ lines }) => lines));
  const narrow = (capture: Capture): Capture => {
    const stretches = capture.stretches.filter(({ lines }) => unread.has(lines));
    return { ...capture, entries: entriesOutside(capture, stretches), stretches: [] };
  };
  return findNews(Shown.all(narrow(before)), narrow(after));
}

/** Whether the content differs. What merely came into view is no change. */
export const hasChanges = ({ added, changed, moved, removed }: News) =>
  added.size + changed.size + moved.size + removed.length > 0;
