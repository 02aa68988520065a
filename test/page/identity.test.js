import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DocumentTracker } from '../../src/page/identity/tracker.ts';
import { edited, edits, firstRows, hasTwin, textOf } from '../support/list-edits.js';

let lastElement = 0;

/** The first of a row's elements, as each way of drawing a list chooses it. */
const RENDERERS = {
  afresh: () => 10 * (1000 + ++lastElement),
  'by place': (_, at) => 10 * (at + 1),
  'by key': ({ id }) => 10 * (id + 1),
};

const walkOf = (lines, records = [], more = {}) => ({
  url: '/',
  lines,
  records,
  hidden: [],
  touched: [],
  stretches: [],
  ...more,
});
const button = (id, name, more) => ({ id, depth: 0, kind: 'control', role: 'button', name, ...more });
const text = (id, value, more) => ({ id, depth: 0, kind: 'text', role: 'text', value, ...more });
const keysOf = (lines) => lines.filter(({ kind }) => kind === 'control').map(({ key }) => key);

/** Gives the key of each row's button. */
function draw(tracker, rows, elementOf, more) {
  const elements = rows.map(elementOf);
  const lines = rows.flatMap(({ name, number }, record) => [
    text(elements[record] + 1, name, { record }),
    text(elements[record] + 2, String(number), { record }),
    button(elements[record] + 3, 'Void', { record }),
  ]);
  return keysOf(
    tracker.update(
      walkOf(
        lines,
        elements.map((id) => ({ id, shape: 'ul>li' })),
        more,
      ),
    ),
  );
}

test.for(Object.keys(RENDERERS))("in a list that is drawn %s, a key is its own record's or nobody's", (way) => {
  fc.assert(
    fc.property(firstRows, edits, (first, steps) => {
      const tracker = new DocumentTracker('d');
      const owners = new Map();
      let [rows, keys] = [[], []];
      for (const step of [undefined, ...steps]) {
        const [rowsBefore, keysBefore] = [rows, keys];
        rows = step ? edited(rows, step) : first;
        keys = draw(tracker, rows, RENDERERS[way]);
        expect(new Set(keys).size).toBe(rows.length);
        rows.forEach((row, at) => {
          const owner = owners.get(keys[at]) ?? row;
          // Twins that change places on the same elements leave no sign at all.
          if (way === 'by place' && step?.kind === 'reorder') expect(textOf(owner)).toBe(textOf(row));
          else expect(owner.id).toBe(row.id);
          owners.set(keys[at], row);
          const was = rowsBefore.indexOf(row);
          if (was >= 0 && !hasTwin(row, rows) && !hasTwin(row, rowsBefore)) expect(keys[at]).toBe(keysBefore[was]);
        });
      }
    }),
    { numRuns: 2000 },
  );
});

const ROWS = [
  { id: 0, name: 'Acme', number: 1001 },
  { id: 1, name: 'Bolt', number: 1002 },
];

test('one record that changes in its place is the same, unless it was drawn afresh with another number', () => {
  const changed = [{ ...ROWS[0], number: 1003 }, ROWS[1]];
  for (const [way, isSame] of [
    ['by place', true],
    ['afresh', false],
  ]) {
    const tracker = new DocumentTracker('d');
    const [before, after] = [ROWS, changed].map((rows) => draw(tracker, rows, RENDERERS[way]));
    expect([after[0] === before[0], after[1] === before[1]]).toEqual([isSame, true]);
  }
});

test('a record that comes back has its key again, but not the look-alike of one that was deleted', () => {
  const tracker = new DocumentTracker('d');
  const first = draw(tracker, ROWS, RENDERERS['by key']);
  draw(tracker, [], RENDERERS.afresh);
  expect(draw(tracker, ROWS, RENDERERS['by key'])).toEqual(first);
  draw(tracker, ROWS.slice(1), RENDERERS['by key'], { touched: [13] });
  expect(draw(tracker, ROWS, RENDERERS.afresh)[0]).not.toBe(first[0]);
});

test('a look-alike succeeds a control that was replaced, but not one that is only hidden', () => {
  for (const hidden of [[], [1]]) {
    const tracker = new DocumentTracker('d');
    const [before] = keysOf(tracker.update(walkOf([button(1, 'Save')])));
    const [after] = keysOf(tracker.update(walkOf([button(2, 'Save')], [], { hidden })));
    expect(after === before).toBe(!hidden.length);
  }
});

test("a menu that opens again has its keys again for the same row, and new ones for another's", () => {
  const tracker = new DocumentTracker('d');
  const rows = () =>
    ROWS.flatMap(({ id, name }, record) => [
      text(10 * id + 1, name, { record }),
      button(10 * id + 2, 'More', { record }),
    ]);
  const records = ROWS.map(({ id }) => ({ id: 10 * id + 3, shape: 'ul>li' }));
  const openFor = (row) => {
    tracker.update(walkOf(rows(), records));
    const menu = button(100 + ++lastElement, 'Delete', { role: 'menuitem' });
    return keysOf(tracker.update(walkOf([...rows(), menu], records, { touched: [10 * row + 2] }))).at(-1);
  };
  const [first, other, again] = [0, 1, 0].map(openFor);
  expect([other === first, again === first]).toEqual([false, true]);
});

test('controls that are renamed together are others, and one whose count changes is not', () => {
  const keysAfter = (before, after) => {
    const tracker = new DocumentTracker('d');
    const [old, now] = [before, after].map((names) =>
      keysOf(tracker.update(walkOf(names.map((name, id) => button(id, name))))),
    );
    return now.map((key) => old.indexOf(key));
  };
  expect(keysAfter(['Item 1', 'Item 2', 'Item 3'], ['Item 3', 'Item 4', 'Item 5'])).toEqual([2, -1, -1]);
  expect(keysAfter(['Inbox 9', 'Work 3', 'Sent'], ['Inbox 8', 'Work 2', 'Sent'])).toEqual([0, 1, 2]);
});

test('a cell of a notebook keeps its key as its prompt changes, its toolbar moves on and a cell like its old self comes', () => {
  const tracker = new DocumentTracker('d');
  const fieldsIn = (cells) => {
    const lines = cells.flatMap(([prompt, code, hasToolbar], record) => [
      ...(hasToolbar ? [button(99, 'Delete', { record })] : []),
      text(10 * record + 1, prompt, { record }),
      button(10 * record + 2, undefined, { role: 'textbox', value: code, record }),
    ]);
    const records = cells.map((_, at) => ({ id: 10 * at + 3, shape: 'cell' }));
    return keysOf(tracker.update(walkOf(lines, records)).filter(({ role }) => role === 'textbox'));
  };
  const first = fieldsIn([
    ['[ ]:', 'print(1)', true],
    ['[ ]:', 'print(2)'],
  ]);
  expect(
    fieldsIn([
      ['[*]:', 'print(1)'],
      ['[ ]:', 'print(2)', true],
    ]),
  ).toEqual(first);
  expect(
    fieldsIn([
      ['[1]:', 'print(1)'],
      ['[2]:', 'print(2)'],
      ['[ ]:', undefined, true],
    ]).slice(0, 2),
  ).toEqual(first);
});
