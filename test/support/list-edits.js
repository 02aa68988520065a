// Seeded edits of a list of invoices, for the tests of which record a ref acts on.
import fc from 'fast-check';

const place = fc.nat(20);

export const firstRows = fc
  .array(fc.constantFrom('Acme', 'Acme', 'Bolt', 'Cog'), { minLength: 2, maxLength: 5 })
  .map((names) => names.map((name, at) => ({ id: at, name, number: 1001 + at })));

export const edits = fc.array(
  fc.record({
    kind: fc.constantFrom('redraw', 'insert', 'remove', 'reorder', 'recycle', 'twin'),
    at: place,
    to: place,
  }),
  { minLength: 1, maxLength: 4 },
);

let lastId = 100;

/** A new row differs from those there are in one digit or two. A twin differs only in its `id`, which no page shows. */
export function edited(rows, { kind, at, to }) {
  const [from, where] = [at % Math.max(rows.length, 1), to % (rows.length + 1)];
  const another = ({ name } = { name: 'Acme' }) => ({ id: ++lastId, name, number: 1000 + lastId });
  if (kind === 'insert') return rows.toSpliced(where, 0, another(rows[from]));
  if (!rows.length || kind === 'redraw') return rows;
  if (kind === 'remove') return rows.toSpliced(from, 1);
  if (kind === 'twin') return rows.toSpliced(where, 0, { ...rows[from], id: ++lastId });
  if (kind === 'reorder') return rows.toSpliced(from, 1).toSpliced(where, 0, rows[from]);
  // One row that changes by itself is taken to be the same record, so a page of them turns over together.
  return rows.length > 1 ? rows.map(another) : rows;
}

export const textOf = ({ name, number }) => `${name} ${number}`;
export const hasTwin = (row, rows) => rows.some((other) => other !== row && textOf(other) === textOf(row));
