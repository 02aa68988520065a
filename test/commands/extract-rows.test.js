import fc from 'fast-check';
import { expect, test } from 'vitest';
import { overlapOf } from '../../src/commands/families/extract/pages.ts';
import { RowSet } from '../../src/commands/families/extract/rows.ts';
import { rangeIn, rumourIn } from '../../src/commands/families/extract/verdict.ts';

const columns = [{ key: 'text', name: 'text' }];

/** Reads `texts` through a window that moves on by `step` rows. */
function sweep(texts, size, step, rowOf) {
  const set = new RowSet();
  for (let from = 0, read = 0; ; from += step, read++) {
    const rows = texts.slice(from, from + size).map((text, at) => ({ cells: [text], ...rowOf(from + at, at, read) }));
    set.add({ columns, rows });
    if (from + size >= texts.length) return set;
  }
}

const textsOf = (set) => set.rows.map((cells) => cells.get('text'));
const placed = (top) => ({ place: { top, left: 0, height: 30 } });
const windows = fc
  .integer({ min: 3, max: 12 })
  .chain((size) => fc.tuple(fc.constant(size), fc.integer({ min: 1, max: size - 2 })));
const distinct = (length) => Array.from({ length }, (_, index) => `row ${index}`);

test('rows that read the same are each taken once, whatever numbers the page gives them', () => {
  const numberings = [() => undefined, (index) => index + 1];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 60 }),
      windows,
      fc.constantFrom(...numberings),
      (texts, [size, step], number) => {
        const set = sweep(texts, size, step, (index) => ({ ...placed(30 * index), position: number(index) }));
        expect([textsOf(set), set.hasGap]).toEqual([texts, false]);
      },
    ),
  );
});

test('rows that move as they are measured, or are numbered within their window, are each taken once', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 60 }),
      windows,
      fc.integer({ min: -70, max: 70 }),
      fc.boolean(),
      (length, [size, step], drift, renumbers) => {
        const rowOf = (index, at, read) => ({
          ...placed(30 * index + drift * read),
          position: renumbers ? at + 1 : undefined,
        });
        expect(textsOf(sweep(distinct(length), size, step, rowOf))).toEqual(distinct(length));
      },
    ),
  );
});

test('a jump over rows is owned up to', () => {
  expect(sweep(distinct(30), 5, 7, (index) => placed(30 * index)).hasGap).toBe(true);
  expect(sweep(distinct(30), 5, 5, (_, at) => placed(30 * at)).hasGap).toBe(true);
  expect(sweep(distinct(30), 5, 5, (index) => placed(30 * index)).hasGap).toBe(false);
});

test('a page repeats the one before only where that cannot be chance', () => {
  const rows = (texts) => [...texts].map((text) => new Map([['text', text]]));
  const overlaps = [
    ['abc', 'abcde'],
    ['abc', 'bcd'],
    ['abc', 'cde'],
    ['abb', 'bbc'],
  ];
  expect(overlaps.map(([earlier, page]) => overlapOf(rows(earlier), rows(page)))).toEqual([3, 2, 0, 0]);
});

test('a caption counts only if its numbers fit the rows', () => {
  expect(rangeIn([[26, 50, 70]], 25)).toEqual({ from: 26, total: 70 });
  expect(rangeIn([[70, 1, 25]], 25)).toEqual({ from: 1, total: 70 });
  expect([rumourIn([[25, 70]], 25), rumourIn([[25, 70], [25]], 25)]).toEqual([70, undefined]);
  expect(
    rangeIn(
      [
        [1, 24, 70],
        [2031, 3, 9],
        [1, 5],
      ],
      25,
    ),
  ).toBe(undefined);
});
