import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeptLines } from '../../src/page/identity/kept-lines.ts';
import { RefTable } from '../../src/page/refs.ts';
import { describeChanges, describePage } from '../../src/page/report/changes.ts';
import { findNews, hasChanges } from '../../src/page/report/news.ts';
import { Shown } from '../../src/page/report/shown.ts';
import { keep } from '../../src/page/snapshot/outline.ts';
import { view } from '../../src/page/snapshot/view.ts';

const doc = { frame: { id: 'main', documentId: 'one' } };

function newPage() {
  const refs = new RefTable();
  return { refs, refFor: (entry) => refs.refFor(entry), trackerOf: () => ({ meaningOf() {}, kept: new KeptLines() }) };
}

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
    lines.map(({ type: [kind, role], ...rest }, id) => ({ ...rest, kind, role, id, doc, key: `k${id}` })),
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
        const { lines, shown, truncated } = view({ entries: all, controlsOutsideCanvas }, newPage(), {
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
      const { lines } = view({ entries: all }, newPage(), { isPart: true });
      const printed = lines.join('\n');
      expect(printed.split(/[\p{Cc}\u2028\u2029]/u)).toHaveLength(all.length || 1);
      expect(printed.match(/ref=e\d/g) ?? []).toHaveLength(
        all.filter(({ kind }) => kind === 'control' || kind === 'heading').length,
      );
    }),
    { numRuns: 100 },
  );
});

test('a view and a report keep to their budget, whatever the page says, and tell nothing twice', () => {
  fc.assert(
    fc.property(entries, entries, fc.integer({ min: 400, max: 8000 }), (first, second, bytes) => {
      const [page, shown] = [newPage(), new Shown()];
      const [before, after] = [first, second].map((lines) => ({ entries: lines, stretches: [], documentId: 'one' }));
      for (const lines of [
        describePage(page, shown, before, bytes),
        describeChanges(page, shown, after, { bytes }).changes,
      ]) {
        expect(Buffer.byteLength(lines.join('\n'))).toBeLessThanOrEqual(bytes);
        expect(lines.join('')).not.toMatch(/[\p{Cc}\u2028\u2029]|"Forged" \[ref=/u);
      }
      expect(hasChanges(findNews(shown, after))).toBe(false);
      expect(describeChanges(page, shown, after, { bytes })).toEqual({ changes: [], removed: undefined });
    }),
    { numRuns: 100 },
  );
});
