// Compares two snapshots as text.
import { structuredPatch } from 'diff';

const CONTEXT_LINES = 3;
/** Finding the shortest difference takes time with the square of its length. */
const MOST_EDITS = 2000;

/** A line's role and name, then its bracket. A quote within a name is always escaped. */
const BRACKET = /^(\s*- [\w-]+(?: "(?:[^"\\]|\\.)*")?) \[([^\]]*)\]/;

/** Refs differ from one load to the next, while the page does not. */
export function withoutRef(line: string): string {
  return line.replace(BRACKET, (_, head: string, inside: string) => {
    const states = inside.split(', ').filter((state) => !/^ref=e\d+$/.test(state));
    return states.length ? `${head} [${states.join(', ')}]` : head;
  });
}

export function diffLines(before: string[], after: string[]) {
  const [old, now] = [before.map(withoutRef), after.map(withoutRef)];
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const hunks = structuredPatch('before', 'after', text(old), text(now), '', '', options)?.hunks ?? [
    {
      oldStart: 1,
      oldLines: old.length,
      newStart: 1,
      newLines: now.length,
      lines: [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)],
    },
  ];
  const range = (start: number, length: number) => `${length ? start : start - 1},${length}`;
  const body = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  const marked = (mark: string) => body.filter((line) => line.startsWith(mark)).length;
  return {
    changed: body.length > 0,
    diff: body.length ? text(['--- before', '+++ after', ...body]) : '',
    additions: marked('+'),
    removals: marked('-'),
    unchanged: now.length - marked('+'),
  };
}
