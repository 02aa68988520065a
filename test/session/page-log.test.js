import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BoundedLog } from '../../src/session/page-log.ts';

test('a log keeps the longest run of newest entries that fits its bounds', () => {
  const fits = (entries) =>
    entries.length <= 5 && Buffer.byteLength(entries.map((entry) => JSON.stringify(entry)).join('')) <= 40;
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), (entries) => {
      const log = new BoundedLog(5, 40);
      for (const entry of entries) log.add(entry);
      expect(log.entries()).toEqual(entries.slice(log.dropped));
      expect(fits(log.entries())).toBe(true);
      if (log.dropped) expect(fits(entries.slice(log.dropped - 1))).toBe(false);
    }),
  );
});
