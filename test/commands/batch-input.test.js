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

test.each([
  [String.raw`screenshot C:\Users\me\a.png`, String.raw`C:\Users\me\a.png`],
  [String.raw`screenshot "C:\My Files\a.png"`, String.raw`C:\My Files\a.png`],
  [String.raw`screenshot \\server\c$\(new)\a.png`, String.raw`\\server\c$\(new)\a.png`],
  [String.raw`screenshot ..\shots\été.png`, String.raw`..\shots\été.png`],
  [String.raw`screenshot my\ shot\'s\\a.png`, String.raw`my shot's\a.png`],
  [String.raw`screenshot 'a\b'`, String.raw`a\b`],
])('a backslash stays where it is part of a path: %s', (line, path) => {
  expect(wordsOfSteps([line])).toEqual([['screenshot', path]]);
});
