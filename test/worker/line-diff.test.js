import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines, withoutRef } from '../../src/worker/line-diff.ts';

test('a diff is a patch that turns the old lines into the new', () => {
  const lines = fc.array(fc.constantFrom('- text: a', '- text: b', '  - link "c"', '- list'));
  const text = (all) => all.map((line) => `${line}\n`).join('');
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const { diff, additions, removals, unchanged } = diffLines(before, after);
      expect(diff ? applyPatch(text(before), diff) : text(before)).toBe(text(after));
      expect([unchanged + removals, unchanged + additions]).toEqual([before.length, after.length]);
    }),
  );
  expect(withoutRef('- link "a [b] \\"" [ref=e3]: [c]')).toBe('- link "a [b] \\"": [c]');
  expect(withoutRef('- heading "A" [level=1, ref=e1]')).toBe('- heading "A" [level=1]');
});
