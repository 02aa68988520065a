import fc from 'fast-check';
import { expect, test } from 'vitest';
import { globMatcher } from '../../src/base/glob.ts';

test('a glob matches what its regular expression would', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(textOf('a', 'b', '*'), textOf('a', 'b'), (pattern, text) => {
      expect(globMatcher(pattern)(text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
    }),
    { numRuns: 5000 },
  );
});

test('many stars and a long text come to an end', () => {
  expect(globMatcher(`${'*/'.repeat(30)}x*.png`)(`${'a/'.repeat(50_000)}.png`)).toBe(false);
});
