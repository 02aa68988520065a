import { expect } from 'vitest';
import { elementsIn, test } from '../support/reins.js';

/** What follows the ref of each control with this role. */
async function hintsOf(reins, html, role) {
  await reins.open(html);
  return elementsIn(await reins.ok('snapshot', '-i'))
    .filter((element) => element.role === role)
    .map(({ line }) => line.replace(/^.*?ref=e\d+\] ?/, ''));
}

const each = (names, html) => names.map(html).join('');
const BOX = '<input type=checkbox>';
const SWITCH = `<label><input type=checkbox style="opacity: 0; width: 0; height: 0"><span style="display: inline-block; width: 36px; height: 20px"></span></label>`;
const TWO = ['Tea', 'Milk'];
const NEAR_BOTH = ['near "Tea"', 'near "Milk"'];

test.for([
  [
    'switches at the end of their rows',
    each(
      TWO,
      (name) =>
        `<div style="display: flex; justify-content: space-between"><div><div>${name}</div><small>Every day</small></div>${SWITCH}</div>`,
    ),
    'checkbox',
    NEAR_BOTH,
  ],
  ['boxes before their texts', `Drinks: ${BOX} Tea ${BOX} Milk`, 'checkbox', NEAR_BOTH],
  ['boxes after their texts', `Tea ${BOX} Milk ${BOX}`, 'checkbox', NEAR_BOTH],
  ['boxes on lines of their own', `Tea ${BOX}<br>Milk ${BOX}<p>Small print`, 'checkbox', NEAR_BOTH],
  [
    'a row that has no text',
    `<div>${BOX} Tea</div><div>${BOX}</div><div>${BOX} Milk</div>`,
    'checkbox',
    ['near "Tea"', '', 'near "Milk"'],
  ],
  [
    'labels in one row of a grid and fields in the next',
    '<div style="display: grid; grid-template-columns: 200px 200px"><span>Tea</span><span>Milk</span><input><input></div>',
    'textbox',
    NEAR_BOTH,
  ],
  [
    'labels that follow their fields in the source',
    each(TWO, (name) => `<div style="display: flex; flex-direction: column-reverse"><input><span>${name}</span></div>`),
    'textbox',
    NEAR_BOTH,
  ],
  [
    'help under the field before',
    '<p>Tea</p><input><div style="margin-bottom: 20px">Loose leaves only</div><input>',
    'textbox',
    ['near "Tea"', ''],
  ],
  [
    'a count at the far end of a toolbar',
    `<div style="display: flex; justify-content: space-between"><div>${BOX}<button>Move</button></div><div>1–9 of 9 <button>Back</button><button>On</button></div></div>`,
    'checkbox',
    [''],
  ],
  [
    'a label over two parts',
    '<div><div>Tea</div><div><input><input></div></div>',
    'textbox',
    ['near "Tea"', 'near "Tea"'],
  ],
  [
    'a header in a table of its own',
    '<div><table width=400><thead><tr><th width=200>Tea<th>Milk</table></div><div><table width=400><tr><td width=200><input size=4><td><input size=4></table></div>',
    'textbox',
    NEAR_BOTH,
  ],
  ['a unit after the field', '<div>Tea</div><div><input> grams</div>', 'textbox', ['near "Tea"']],
  [
    'a label that is not tied to its field',
    '<label>Tea</label><br><input placeholder=0.00>',
    'textbox',
    ['near "Tea"'],
  ],
  [
    'fields in a table',
    `<table><tr><td><th>Cups<th>Price${each(TWO, (name) => `<tr><th>${name}<td><input><td><input>`)}</table>`,
    'textbox',
    ['near "Cups" in "Tea"', 'near "Price" in "Tea"', 'near "Cups" in "Milk"', 'near "Price" in "Milk"'],
  ],
  [
    'a table that lays out a form',
    `<table>${each(TWO, (name) => `<tr><th>${name}<td><input>`)}</table>`,
    'textbox',
    NEAR_BOTH,
  ],
  [
    'buttons at the end of a record',
    each(
      TWO,
      (name) =>
        `<div class=item style="display: flex; gap: 9px"><div>${name}</div><div>In stock</div><button></button></div>`,
    ),
    'button',
    NEAR_BOTH,
  ],
  [
    'dropdowns that have no role',
    each(TWO, (name) => `<div><span>${name}</span> <span style="cursor: pointer">None ▾</span></div>`),
    'generic',
    NEAR_BOTH,
  ],
])('a hint is the control’s own: %s', async ([, html, role, hints], { reins }) => {
  expect(await hintsOf(reins, html, role)).toEqual(hints);
});

test.for([
  [
    'before their titles',
    `<div class=a><a href=#>Buy</a><h3>Tea</h3></div><section><a href=#>Buy</a><h3>Milk</h3></section>`,
  ],
  [
    'under headings',
    each(TWO, (name) => `<h3>${name}</h3><p><button>About ${name}</button><p>Fresh today</p><a href=#>Buy</a>`),
  ],
  ['among their texts', each(TWO, (name) => `<a href=#>Buy</a> ${name}<br>`)],
  [
    'beside records that have none',
    each(
      TWO,
      (name) =>
        `<section><div class=item><b>Sold out of ${name}</b></div><div class=item><b>${name}</b> <a href=#>Buy</a></div></section>`,
    ),
  ],
])('twins are told apart by their own records: %s', async ([, html], { reins }) => {
  expect(await hintsOf(reins, html, 'link')).toEqual(['in "Tea"', 'in "Milk"']);
});
