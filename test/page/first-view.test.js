// A page cannot be made to change just between a skim and the whole walk, so the two captures are given here.
import { expect, test, vi } from 'vitest';
import { ReinsError } from '../../src/base/errors.ts';
import { noteView } from '../../src/page/report/first-view.ts';
import { findNews } from '../../src/page/report/news.ts';
import { Shown } from '../../src/page/report/shown.ts';
import { capture } from '../../src/page/snapshot/capture.ts';

vi.mock('../../src/page/snapshot/capture.ts', () => ({ capture: vi.fn() }));

const doc = { frame: { id: 'main', documentId: 'first' } };
const captureOf = (entries, more) => ({ documentId: 'first', stretches: [], entries, ...more });
const text = (id, value, inView = true) => ({ doc, id, key: value, kind: 'text', role: 'text', value, inView });
const ship = (order) => ({
  ...{ doc, id: 9, key: 'ship', kind: 'control', role: 'button', name: 'Ship', inView: true },
  owner: { identity: 1, texts: [order], steadyTexts: [order] },
});

/** Gives the record of a caller who was shown a skim, once `whole` has followed it. */
async function recordAfter(whole) {
  const meaningOf = () => ({ context: whole.entries.at(-1).owner?.texts });
  const page = { trackerOf: () => ({ meaningOf, kept: { noteShown() {} } }) };
  const skimmed = [{ ...text(1, 'In stock'), key: '' }, ship('Order 1')];
  const shown = new Shown();
  capture.mockImplementation(async () => (whole instanceof Error ? Promise.reject(whole) : whole));
  noteView(page, shown, captureOf(skimmed, { skimmedFrom: 9000 }), skimmed);
  await page.readingRest;
  return shown;
}

const valuesOf = (entries) => [...entries].map(({ value }) => value);

test('what the skim passed over is no news', async () => {
  const whole = captureOf([text(1, 'In stock'), text(2, 'Far below', false), ship('Order 1')]);
  const { added, changed, removed } = findNews(await recordAfter(whole), whole);
  expect([...added, ...changed, ...removed]).toEqual([]);
});

test('a line in view that came or changed between the two walks is news', async () => {
  const whole = captureOf([text(1, 'Sold out'), text(3, 'Sale!'), ship('Order 1')]);
  const { added, changed } = findNews(await recordAfter(whole), whole);
  expect([valuesOf(changed), valuesOf(added)]).toEqual([['Sold out'], ['Sale!']]);
});

test.for([
  ['its element has been reused', captureOf([text(1, 'In stock'), ship('Order 2')])],
  ['the rest could not be read', new ReinsError('dialog_open', 'A dialog is open.')],
])('a ref still means what the view showed if %s', async ([, whole]) => {
  expect((await recordAfter(whole)).meaningOf('ship').context).toEqual(['Order 1']);
});
