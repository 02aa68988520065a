import { expect, test, vi } from 'vitest';
import { Confirmations } from '../../src/security/confirmations.ts';

test('an id expires after 60 s', () => {
  vi.useFakeTimers();
  try {
    const [pending, release] = [new Confirmations(), vi.fn()];
    const [early, late] = ['early', 'late'].map((action) => pending.add(action, () => ({ [Symbol.dispose]: release })));
    vi.advanceTimersByTime(59_999);
    expect(pending.take(early)).toBe('early');
    vi.advanceTimersByTime(1);
    expect(() => pending.take(late)).toThrow('No pending confirmation');
    expect(release).toHaveBeenCalledTimes(2);
  } finally {
    vi.useRealTimers();
  }
});
