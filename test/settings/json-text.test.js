import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJsonText } from '../../src/settings/json-text.ts';

test('any JSON reads as JSON.parse reads it', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      expect(JSON.stringify(readJsonText(text, 'it').value)).toBe(JSON.stringify(JSON.parse(text)));
    }),
  );
});
