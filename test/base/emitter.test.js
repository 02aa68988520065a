import { expect, test } from 'vitest';
import { Emitter } from '../../src/base/emitter.ts';
import { sendLogTo } from '../../src/base/log.ts';

test('a listener that throws is logged, and harms neither the sender nor the next listener', () => {
  const [logged, heard] = [[], []];
  sendLogTo((line) => logged.push(line));
  const events = new Emitter();
  events.on('ended', () => {
    throw new Error('The disk is full');
  });
  events.on('ended', (payload) => heard.push(payload));
  events.emit('ended', 7);
  expect(heard).toEqual([7]);
  expect(logged).toEqual([expect.stringMatching(/listener for ended failed: Error: The disk is full/)]);
});
