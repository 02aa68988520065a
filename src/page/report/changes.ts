// The lines that tell what differs between two captures.
import { count, quote, shorten } from '../../base/text.ts';
import type { RefTable } from '../refs.ts';
import { BYTES_PER_TOKEN, fit } from '../snapshot/budget.ts';
import type { Capture, Entry } from '../snapshot/capture.ts';
import { keep, parentsOf } from '../snapshot/outline.ts';
import { diff } from './diff.ts';

const NAMED_REMOVALS = 3;

function summariseRemoved(removed: Entry[]): string | undefined {
  const telling = keep(removed, ({ name, value, role }) => name || value || /dialog|menu|listbox/.test(role));
  const outermost = telling.filter(({ depth }) => depth === 0).slice(0, NAMED_REMOVALS);
  if (!outermost.length) return removed.length ? count(removed.length, 'line') : undefined;
  const names = outermost.map(
    ({ role, name, value }) => `${role}${name || value ? ` ${quote(shorten(name ?? value ?? '', 40))}` : ''}`,
  );
  return (
    names.join(', ') +
    (telling.length > names.length ? ` and ${count(telling.length - names.length, 'more line')}` : '')
  );
}

/** `wanted`, with the unbroken runs of prose in the viewport that hold any of it. A menu beside them is no such run. */
function runsInView(entries: Entry[], wanted: Set<Entry>): Entry[] {
  const runs: Entry[][] = [[]];
  for (const entry of entries) {
    if (entry.inView && !entry.covered) runs.at(-1)?.push(entry);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  const isProse = (run: Entry[]) => run.some(({ kind }) => kind === 'text');
  return [...wanted, ...runs.filter((run) => isProse(run) && run.some((entry) => wanted.has(entry))).flat()];
}

export interface ChangeOptions {
  maxTokens: number;
  /** After a scroll, what came into view is the point; after a jump to an anchor, all of the place that it led to. */
  movement?: 'scroll' | 'jump';
}

export function describeChanges(
  before: Capture,
  after: Capture,
  refs: RefTable,
  { maxTokens, movement }: ChangeOptions,
) {
  const { added, changed, moved, revealed, removed } = diff(before.entries, after.entries);
  const marks = new Map<Entry, string>();
  if (movement)
    for (const entry of movement === 'jump' ? runsInView(after.entries, revealed) : revealed) marks.set(entry, '>');
  for (const entry of [...moved, ...changed]) marks.set(entry, '~');
  for (const entry of added) marks.set(entry, '+');

  // A wrapper is worth a line only for what it holds.
  const parents = parentsOf(after.entries);
  const holders = new Set(
    after.entries.flatMap((entry, index) => (marks.has(entry) ? [after.entries[parents[index] ?? -1]] : [])),
  );
  const marked = after.entries.map((entry) => {
    const mark = marks.get(entry);
    const isEmptyWrapper =
      entry.kind === 'region' &&
      !entry.name &&
      !entry.value &&
      !entry.extent &&
      !holders.has(entry) &&
      entry.role !== 'progressbar';
    return mark && !isEmptyWrapper ? { ...entry, mark } : entry;
  });
  const entries = keep(marked, (entry) => 'mark' in entry);
  const { lines } = fit(entries, refs, maxTokens * BYTES_PER_TOKEN, {
    mark: (entry) => ('mark' in entry ? String(entry.mark) : ''),
  });
  return { changes: lines, removed: summariseRemoved(removed) };
}
