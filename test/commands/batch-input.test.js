import fc from 'fast-check';
import { join } from 'shlex';
import { expect, test } from 'vitest';
import { stepsInJson, wordsOfSteps } from '../../src/commands/families/program/batch-input.ts';

test('words survive both forms of input', () => {
  const words = fc.array(fc.string({ unit: 'grapheme' }).filter((word) => !word.includes('\ufffd')));
  fc.assert(
    fc.property(words, (rest) => {
      const step = ['fill', ...rest];
      expect(wordsOfSteps(stepsInJson(JSON.stringify([step, join(step)])))).toEqual([step, step]);
    }),
  );
});
