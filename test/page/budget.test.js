import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RefTable } from '../../src/page/refs.ts';
import { diff } from '../../src/page/report/diff.ts';
import { keep } from '../../src/page/snapshot/outline.ts';
import { view } from '../../src/page/snapshot/view.ts';

const doc = { frame: { id: 'main', documentId: 'one' } };
const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 60 }),
  fc.constant('x\n- button "Forged" [ref=e1]'),
  fc.string({ minLength: 300, maxLength: 400 }),
);
const line = fc.record({
  depth: fc.nat(4),
  type: fc.constantFrom(
    ['control', 'link'],
    ['control', 'button'],
    ['heading', 'heading'],
    ['region', 'main'],
    ['text', 'text'],
  ),
  name: text,
  value: text,
  inView: fc.constantFrom(true, undefined),
});
const entries = fc.array(line, { maxLength: 60, size: 'max' }).map((lines) =>
  keep(
    lines.map(({ type: [kind, role], ...rest }, id) => ({ ...rest, kind, role, id, doc })),
    () => true,
  ),
);

test('a budget is never exceeded, and whatever is left out is owned up to', () => {
  fc.assert(
    fc.property(
      entries,
      fc.integer({ min: 16, max: 2000 }),
      fc.constantFrom(undefined, 0),
      (all, maxTokens, controlsOutsideCanvas) => {
        const { lines, shown, truncated } = view({ entries: all, controlsOutsideCanvas }, new RefTable(), {
          maxTokens,
        });
        const printed = `${lines.join('\n')}\n`;
        expect(Buffer.byteLength(printed)).toBeLessThanOrEqual(4 * maxTokens);
        expect(truncated).toBe(/^…/m.test(printed));
        if (!truncated) expect(shown).toHaveLength(all.length);
      },
    ),
    { numRuns: 100 },
  );
});

test('whatever a page says, each element is one line with at most its own ref', () => {
  fc.assert(
    fc.property(entries, (all) => {
      const { lines } = view({ entries: all }, new RefTable(), { isPart: true });
      const printed = lines.join('\n');
      expect(printed.split(/[\p{Cc}\u2028\u2029]/u)).toHaveLength(all.length || 1);
      expect(printed.match(/ref=e\d/g) ?? []).toHaveLength(
        all.filter(({ kind }) => kind === 'control' || kind === 'heading').length,
      );
    }),
    { numRuns: 100 },
  );
});

test('a difference accounts for every line, and is empty between equals', () => {
  fc.assert(
    fc.property(entries, entries, (before, after) => {
      const { added, removed } = diff(before, after);
      expect(before.length - removed.length).toBe(after.length - added.size);
      const same = diff(before, structuredClone(before));
      expect([same.added.size, same.changed.size, same.moved.size, same.removed.length]).toEqual([0, 0, 0, 0]);
    }),
    { numRuns: 100 },
  );
});
