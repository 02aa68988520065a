import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRows } from '../../src/commands/families/flow/rows-file.ts';

const VARIABLES = ['first_name', 'city'];
const valuesIn = (text, path = 'rows.csv') => parseRows(text, path, VARIABLES).rows.map(({ values }) => values);

test('any values come back as they were written, whatever divides them', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'aé1,;|"\t\n '), maxLength: 6 });
  const rows = fc.array(
    fc.tuple(
      cell.map((text) => `x${text}`),
      cell,
    ),
    { minLength: 1, maxLength: 5 },
  );
  fc.assert(
    fc.property(rows, fc.constantFrom(',', ';', '\t'), fc.constantFrom('\n', '\r\n'), (written, delimiter, end) => {
      const text = stringify([['First Name', 'CITY'], ...written], {
        delimiter,
        record_delimiter: end,
        quoted_match: /\s/,
      });
      expect(valuesIn(text)).toEqual(written.map(([name, city]) => ({ first_name: name, city })));
    }),
  );
});

test('titles, empty rows and other columns are passed over', () => {
  const rows = parseRows('sep=;\nPeople;;\n\nCity;Note;First name\n;;\nUlm;1,5;Ada\n', 'rows.csv', VARIABLES);
  expect(rows).toEqual({ rows: [{ place: 'line 6', values: { city: 'Ulm', first_name: 'Ada' } }], unused: ['Note'] });
  for (const last of ['Cy,Gent,3', 'Cy,,4'])
    expect(valuesIn(`first_name,city,n\nAda,Ulm,1\nBo,Rom,2\n${last}`)).toHaveLength(3);
  expect(valuesIn('city;\nUlm;\n')).toEqual([{ city: 'Ulm' }]);
  expect(valuesIn('[{"City": 7, "first_name": null}]', 'rows.json')).toEqual([{ city: '7', first_name: '' }]);
});

test.each([
  ['first_name,city\nAda,Ulm\nLovelace, Ada,Ulm', 'line 3 has 3 values'],
  ['first_name,city\nAda', 'line 2 has 1 value'],
  ['first_name,city\n"Ada,Ulm\nBo,Rom', 'not closed'],
  ['Ada,Ulm', 'no column is named'],
  ['city,City\nUlm,Rom', 'the same variable'],
  ['first_name,city\n', 'no rows'],
  ['first_name,city,n\nAda,Ulm,1\nBo,Rom,2\nSumme,,3', 'line 4 looks like a total'],
  ['[{"city": "Ulm"}, {"first_name": "Ada"}]', 'has no "first_name"'],
  ['[{"city": 12345678901234567890}]', 'must be text'],
])('%j is refused', (text, reason) => {
  expect(() => valuesIn(text)).toThrow(reason);
});
