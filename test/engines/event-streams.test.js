import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventStreamParser } from '../../src/engines/cdp/event-streams.ts';

const line = fc.string({ unit: fc.constantFrom('a', ' ', ':', 'é', '😀') });
const event = fc.record({
  event: fc.constantFrom('message', 'price'),
  lines: fc.array(line, { minLength: 1, maxLength: 3 }),
});

test('an event stream reads the same however it is cut, and whatever ends its lines', () => {
  fc.assert(
    fc.property(
      fc.array(event),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.integer({ min: 1, max: 9 }),
      (events, end, size) => {
        const blocks = events.map(({ event: name, lines }) => [
          ': note',
          `event: ${name}`,
          ...lines.map((each) => `data: ${each}`),
          '',
          'id: 1',
          '',
        ]);
        const bytes = Buffer.from(`${[...blocks.flat(), 'data: unfinished'].join(end)}${end}`);
        const heard = [];
        const parse = eventStreamParser(({ event: name, data }) => heard.push([name, data]));
        for (let at = 0; at < bytes.length; at += size) parse(bytes.subarray(at, at + size));
        expect(heard).toEqual(events.map(({ event: name, lines }) => [name, lines.join('\n')]));
      },
    ),
  );
});
