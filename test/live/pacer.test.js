import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Pacer } from '../../src/live/pacer.ts';

test('the pacer keeps to its rate and its acks, and always ends on the newest frame', () => {
  const steps = fc.array(fc.oneof(fc.constantFrom('offer', 'written', 'ack'), fc.nat(200)));
  vi.useFakeTimers();
  try {
    fc.assert(
      fc.property(steps, fc.nat(120), fc.constantFrom('push', 'ack'), (script, maxFps, pacing) => {
        let [newest, sent, acknowledged, sentAt, written] = [0, 0, 0, -Infinity, undefined];
        const pacer = new Pacer(({ seq }, done) => {
          expect([seq, written]).toEqual([newest, undefined]);
          if (pacing === 'ack') expect(acknowledged).toBe(sent);
          if (maxFps) expect(performance.now() - sentAt).toBeGreaterThanOrEqual(1000 / maxFps - 1e-6);
          [sent, sentAt, written] = [seq, performance.now(), done];
        });
        pacer.configure({ maxFps, pacing });
        for (const step of [...script, 'written', 'ack', 1000]) {
          if (step === 'offer') pacer.offer({ seq: ++newest });
          else if (step === 'ack') {
            acknowledged = sent;
            pacer.acknowledge(sent);
          } else if (step === 'written') {
            const done = written;
            written = undefined;
            done?.();
          } else vi.advanceTimersByTime(step);
        }
        expect(sent).toBe(newest);
      }),
    );
  } finally {
    vi.useRealTimers();
  }
});
