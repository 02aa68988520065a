// A snapshot as its difference from the one before.

import { count } from '../../../base/text.ts';
import type { Page } from '../../../page/page.ts';
import { BYTES_PER_TOKEN } from '../../../page/snapshot/budget.ts';
import { lastSnapshot, type RefsData, recordSnapshot, type Taken } from '../../shared/snapshot-history.ts';

type RefChange =
  | { op: 'add'; ref: string; role: string; name: string }
  | { op: 'remove'; ref: string }
  | { op: 'replace'; ref: string; field: 'role' | 'name'; value: string };

export type Delta =
  | { kind: 'full'; revision: number; tree: string; refs: RefsData }
  | { kind: 'unchanged'; baseRevision: number; revision: number }
  | {
      kind: 'delta';
      baseRevision: number;
      revision: number;
      changes: RefChange[];
      /** One splice that turns the old lines into the new. */
      treeChange: { startLine: number; deleteCount: number; lines: string[] };
      added: string[];
      removed: string[];
    };

function refChanges(before: RefsData, after: RefsData): RefChange[] {
  const removed = Object.keys(before)
    .filter((ref) => !after[ref])
    .map((ref): RefChange => ({ op: 'remove', ref: `@${ref}` }));
  const others = Object.entries(after).flatMap(([ref, now]): RefChange[] => {
    const old = before[ref];
    if (!old) return [{ op: 'add', ref: `@${ref}`, role: now.role, name: now.name }];
    return (['role', 'name'] as const)
      .filter((field) => old[field] !== now[field])
      .map((field) => ({ op: 'replace', ref: `@${ref}`, field, value: now[field] }));
  });
  return [...removed, ...others];
}

/** The lines of `lines` that `others` has not as many of. */
function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) ?? 0) < 0);
}

function between(before: Taken, after: Taken, revision: number): Delta {
  const shortest = Math.min(before.lines.length, after.lines.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before.lines[head] === after.lines[head]) head++;
  while (head + tail < shortest && before.lines.at(-1 - tail) === after.lines.at(-1 - tail)) tail++;
  const [old, lines] = [before, after].map((taken) => taken.lines.slice(head, taken.lines.length - tail)) as [
    string[],
    string[],
  ];
  const revisions = { baseRevision: revision - 1, revision };
  if (!old.length && !lines.length) return { kind: 'unchanged', ...revisions };
  const treeChange = { startLine: head, deleteCount: old.length, lines };
  return {
    kind: 'delta',
    ...revisions,
    changes: refChanges(before.refs, after.refs),
    treeChange,
    added: without(lines, old),
    removed: without(old, lines),
  };
}

export function recordRevision(
  page: Page,
  taken: Taken,
  startAgain: boolean,
): { removedRefs: string[]; delta(): Delta } {
  const last = lastSnapshot(page);
  const before = JSON.stringify(last?.options) === JSON.stringify(taken.options) ? last : undefined;
  const revision = recordSnapshot(page, taken);
  return {
    removedRefs: Object.keys(before?.refs ?? {}).filter((ref) => !taken.refs[ref]),
    delta: () =>
      before?.documentId === taken.documentId && !startAgain
        ? between(before, taken, revision)
        : { kind: 'full', revision, tree: taken.lines.join('\n'), refs: taken.refs },
  };
}

export function renderDelta(delta: Delta, maxTokens = Number.POSITIVE_INFINITY): string {
  if (delta.kind === 'full') return delta.tree;
  if (delta.kind === 'unchanged') return 'Nothing changed since the last snapshot.';
  const marked = (mark: string, lines: string[]) => lines.map((line) => `${mark} ${line.replace(/^ *- /, '')}`);
  const lines = [...marked('+', delta.added), ...marked('-', delta.removed)];
  if (!lines.length) return 'The same lines, in another order: snapshot';
  const bytes = maxTokens * BYTES_PER_TOKEN;
  if (Buffer.byteLength(lines.join('\n')) < bytes) return lines.join('\n');
  const fold = (left: number) => `… ${count(left, 'more change')}`;
  let room = bytes - Buffer.byteLength(fold(lines.length)) - 1;
  const fitting = lines.findIndex((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room < 0;
  });
  return [...lines.slice(0, fitting), fold(lines.length - fitting)].join('\n');
}
