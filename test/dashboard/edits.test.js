import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editMessages } from '../../src/dashboard/page/edits.ts';

const letters = fc.array(fc.constantFrom('a', 'B', ' ', 'é', 'e\u0301', '你', '👍🏽'), { maxLength: 6 });

test("a phone's edit becomes keys that make the same text, and that leave its start alone", () => {
  fc.assert(
    fc.property(letters, letters, letters, (start, before, after) => {
      const field = [...start, ...before];
      for (const { eventType, key, text } of editMessages(field.join(''), [...start, ...after].join(''))) {
        if (eventType === 'keyUp') continue;
        if (key === 'Backspace') field.pop();
        else field.push(text);
        expect(field.slice(0, start.length)).toEqual(start);
      }
      expect(field.join('')).toBe([...start, ...after].join(''));
    }),
  );
});
