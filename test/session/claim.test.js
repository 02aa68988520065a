import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLAIM_MS, Claim } from '../../src/session/claim.ts';

test('a claim admits one agent at a time, until it runs out', () => {
  const step = fc.record({
    who: fc.constantFrom('a', 'b', 'c'),
    waitMs: fc.nat(2 * CLAIM_MS),
    needsMs: fc.nat(3 * CLAIM_MS),
  });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let now = 0;
      let holder = { until: 0 };
      const claim = new Claim(() => now);
      for (const { who, waitMs, needsMs } of steps) {
        now += waitMs;
        const take = () =>
          claim.take({ who, usually: who, command: 'open', tabName: 't1', isDeliberate: true }, { needsMs });
        if (holder.who !== who && now < holder.until) expect(take).toThrow(`in use by ${holder.who}`);
        else {
          take();
          holder = { who, until: Math.max(holder.until, now + Math.max(needsMs, CLAIM_MS)) };
        }
      }
    }),
  );
});
