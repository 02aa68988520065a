import fc from 'fast-check';
import { expect, test } from 'vitest';
import { monthsNamedIn } from '../../src/base/months.ts';
import { compareText } from '../../src/page/controls/compare.ts';
import { formatDay, patternOf, readingsOf, showsDate } from '../../src/page/controls/dates.ts';

const dates = fc.date({ min: new Date(1900, 0, 1), max: new Date(2099, 0, 1), noInvalidDate: true });
const dayOf = (date) => ({ year: date.getFullYear(), month: date.getMonth() + 1, day: date.getDate() });

test.for([
  ['$ 1,234.50', '1234.5', 'formatted'],
  ['1.234,50 €', '1234.5', 'formatted'],
  ['(202) 555-0123', '2025550123', 'formatted'],
  ['my-post', 'My Post', 'formatted'],
  ['+1 202 555 0123', '2025550123', 'extended'],
  ['1', '100', 'other'],
  ['100', '1', 'other'],
  ['15', '1.5', 'other'],
  ['5', '-5', 'other'],
  ['12.34', '1234', 'other'],
  ['1234', '01234', 'other'],
  ['adaexample', 'ada@example', 'other'],
  ['03/10/2031', '2031-03-09', 'other'],
  ['x', '', 'other'],
])('a field that shows "%s" for "%s" is %s', ([held, text, likeness]) => {
  expect(compareText(held, text)).toBe(likeness);
});

test('a formatted number is the same as that number, and as no other', () => {
  const cents = fc.integer({ min: -1e8, max: 1e8 });
  fc.assert(
    fc.property(cents, cents, fc.constantFrom('en', 'de', 'fr'), (one, other, language) => {
      const held = (one / 100).toLocaleString(language, { minimumFractionDigits: 2 });
      expect(compareText(held, String(one / 100))).toMatch(/exact|formatted/);
      if (one !== other) expect(compareText(held, String(other / 100))).not.toMatch(/exact|formatted/);
    }),
  );
});

test("a day that is written in a field's pattern reads back as that day, and not as the next", () => {
  const patterns = fc.constantFrom('MM/DD/YYYY', 'TT.MM.JJJJ', 'jj/mm/aaaa', 'YYYY-MM-DD', 'd.m.yyyy', 'ДД.ММ.ГГГГ');
  fc.assert(
    fc.property(dates, patterns, (date, placeholder) => {
      const pattern = patternOf(placeholder);
      const text = formatDay(dayOf(date), pattern);
      expect(readingsOf(text, pattern)).toEqual([dayOf(date)]);
      expect(showsDate(text, dayOf(new Date(+date + 2 * 86_400_000)), pattern)).toBe(false);
    }),
  );
  expect([patternOf('Select a date'), patternOf('03/04/2031'), patternOf('13/04/2031')]).toEqual([
    undefined,
    undefined,
    'DD/MM/YYYY',
  ]);
});

test('a month is found in a heading and in a whole date, in many languages', () => {
  const languages = fc.constantFrom('en', 'de', 'fr', 'es', 'ru', 'pl', 'ja', 'zh', 'ko');
  const forms = fc.constantFrom({}, { day: 'numeric' }, { day: 'numeric', weekday: 'long' });
  fc.assert(
    fc.property(dates, languages, forms, (date, language, form) => {
      const text = date.toLocaleDateString(language, { year: 'numeric', month: 'long', ...form });
      expect(monthsNamedIn(text, [language]), text).toEqual([12 * date.getFullYear() + date.getMonth()]);
    }),
  );
  expect(monthsNamedIn('Order 2031')).toEqual([]);
});
