import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ReinsError } from '../../src/base/errors.ts';
import { Operation } from '../../src/base/operation.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a pause holds back the deadline, the limits and the results of waits', async () => {
  const op = new Operation(1000);
  const ended = [];
  void op.sleep(500).then(() => ended.push('sleep'));
  await vi.advanceTimersByTimeAsync(400);
  const pause = op.pause();
  void op.race(Promise.resolve()).then(() => ended.push('race'));
  await vi.advanceTimersByTimeAsync(60_000);
  expect([ended, op.signal.aborted, op.remainingMs]).toEqual([[], false, 600]);
  pause[Symbol.dispose]();
  await vi.advanceTimersByTimeAsync(99);
  expect(ended).toEqual(['race']);
  await vi.advanceTimersByTimeAsync(500);
  expect([ended, op.signal.aborted]).toEqual([['race', 'sleep'], false]);
  await vi.advanceTimersByTimeAsync(1);
  expect(op.signal.reason.code).toBe('timeout');
});

test('a paused call outlasts the caller that it has left, and can still be aborted', async () => {
  const caller = new AbortController();
  const op = new Operation(1000, caller.signal);
  op.pause();
  const waiting = op.race(Promise.resolve());
  op.follow(undefined);
  caller.abort();
  await vi.advanceTimersByTimeAsync(0);
  op.abort(new ReinsError('denied', 'No.'));
  await expect(waiting).rejects.toThrow('No.');
});
