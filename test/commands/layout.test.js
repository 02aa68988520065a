import { expect } from 'vitest';
import { test } from '../support/reins.js';

const LONG = 'Delivery takes three working days to most addresses';
const BOX = 'width: 120px; overflow: hidden';
const OVER = 'position: absolute; inset: 0';
const within = (html) => `<div style="position: relative; margin: 40px 0">${html}</div>`;
const findingsOf = async (reins, ...options) => (await reins.json('layout', ...options)).findings;

/** Each fault is in the element whose id is its key. */
const FAULTS = {
  wide: ['overflow', '<div id=wide style="width: 1500px"><p>Inside</p></div>'],
  word: ['overflow', `<p id=word>${'m'.repeat(200)}</p>`],
  cut: ['clipped', `<p id=cut style="${BOX}; white-space: nowrap">${LONG}</p>`],
  low: ['clipped', `<div style="${BOX}; height: 28px"><span id=low>${LONG}</span></div>`],
  onto: ['overlap', `<p style="margin: 0">${LONG}</p><b id=onto style="${OVER}">Sale now on</b>`],
  under: ['covered', `<button id=under>Pay</button><div style="${OVER}; background: red"></div>`],
  glass: ['covered', `<a id=glass href=/a>Terms</a><div style="${OVER}"></div>`],
  dot: ['tiny', '<button id=dot aria-label=Close style="width: 6px; height: 6px; padding: 0; border: 0"></button>'],
  photo: ['image', '<img id=photo src=/none.png alt=Kettle>'],
};

/** Near misses: what pages do on purpose. */
const SOUND = [
  '<div style="overflow-x: auto"><div style="width: 3000px">Scrolls <button style="float: right">Far</button></div></div>',
  '<nav style="position: fixed; left: 100%; width: 300px"><a href=/a>In a closed drawer</a></nav>',
  '<a href=#a style="position: absolute; left: -9999px">Skip</a>',
  `<p style="${BOX}; white-space: nowrap; text-overflow: ellipsis">${LONG}</p>`,
  `<p style="${BOX}; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2">${LONG}</p>`,
  `<p style="${BOX}; max-height: 28px">${LONG}</p>`,
  `<div style="${BOX}; height: 0"><p>${LONG}</p><button>Folded</button></div>`,
  `<details><summary>More</summary>${LONG}<button>Folded</button></details><p>After it</p>`,
  `<div style="${BOX}"><p style="width: 900px; transform: translateX(-30px)">${LONG}</p></div>`,
  `<span style="position: absolute; width: 1px; height: 1px; overflow: hidden">${LONG}</span> Beside it`,
  `<h2 style="line-height: 0.9; width: 150px">${LONG} <i>and more words</i></h2>`,
  `<p style="margin: 0">${LONG}</p><div style="${OVER}; background: white">On a card</div>`,
  `<p style="margin: 0">${LONG}</p><div style="${OVER}; opacity: 0">Faded out</div>`,
  `<p style="margin: 0">Shadow</p><div style="${OVER}; left: 1px">Shadow</div>`,
  `<input type=checkbox id=box><label for=box style="${OVER}; background: gray">Agree</label>`,
  `<a href=/card>Card</a><a href=/card aria-label=Card style="${OVER}"></a>`,
  `<button>Behind a menu</button><div role=menu style="${OVER}; background: white"></div>`,
  '<style>#grown::after { content: ""; position: absolute; inset: -9px }</style><button id=grown aria-label=Next style="position: relative; margin: 20px; width: 6px; height: 6px; padding: 0; border: 0"></button>',
  '<button>Behind a plain menu</button><div style="position: absolute; top: 0; width: 200px; background: white; box-shadow: 0 0 4px">Cut<br>Copy</div>',
  `<nav style="width: 120px; overflow: hidden auto; white-space: nowrap"><a href=#a>${LONG}</a></nav>`,
  '<p>A note<a href=#1><sup>1</sup></a> <input type=radio aria-label=One></p>',
  `<img alt=Drawn src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E"><img src=/none.png hidden><img alt="">`,
  '<header style="position: fixed; top: 0; width: 50%; height: 90px; background: white">Bar</header>',
];

test('each fault is found once, with a ref, and the page is left where it was', async ({ reins }) => {
  await reins.open(
    `<div style="height: 2000px"></div>${Object.values(FAULTS)
      .map(([, html]) => within(html))
      .join('')}`,
  );
  await reins.js('scrollTo(0, 300)');
  const findings = await findingsOf(reins);
  expect(findings.map(({ kind, text }) => `${/#(\w+)/.exec(text)[1]} ${kind}`).sort()).toEqual(
    Object.entries(FAULTS)
      .map(([id, [kind]]) => `${id} ${kind}`)
      .sort(),
  );
  expect(await reins.ok('get', 'attr', findings.find(({ kind }) => kind === 'clipped').ref, 'id')).toBe('cut\n');
  expect(await reins.js('[scrollX, scrollY]')).toEqual([0, 300]);
});

test('what pages do on purpose is no finding', async ({ reins }) => {
  await reins.open(`<div style="height: 100px"></div>${SOUND.map(within).join('')}`);
  await reins.js('scrollTo(0, 120)');
  expect(await reins.ok('layout', '--widths', '390,1280')).toBe('✓ No finding at 390, 1280 px\n');
  await reins.open(
    `<p>${LONG}</p><button>Behind</button><dialog><p>Sure?</dialog><script>document.querySelector('dialog').showModal()</script>`,
  );
  expect(await findingsOf(reins)).toEqual([]);
});

test('a fixed bar is a finding only over what cannot be scrolled clear of it', async ({ reins }) => {
  const page = (padding) =>
    `<main style="padding: 2000px 0 ${padding}px"><button>Save</button></main><footer style="position: fixed; inset: auto 0 0; height: 60px; background: white"></footer>`;
  await reins.open(page(0));
  expect(await reins.ok('layout')).toMatch(/- covered: button "Save" .* is under .*<footer>/);
  await reins.open(page(80));
  expect(await findingsOf(reins)).toEqual([]);
});

test('each width is checked, in frames and from right to left too, and the size goes back', async ({ reins, site }) => {
  site.route('/frame', '<img src=/none.png alt=Logo>');
  await reins.open(
    `<html dir=rtl><div style="width: 700px">Table</div><iframe src="${site.otherOrigin}/frame"></iframe>`,
  );
  const findings = await findingsOf(reins, '--widths', '390,768');
  expect(findings.map(({ kind, widths }) => [kind, widths])).toEqual([
    ['overflow', [390]],
    ['image', [390, 768]],
  ]);
  expect(await reins.js('innerWidth')).toBe(1280);
  await reins.ok('set', 'viewport', '900', '500', '2');
  await reins.ok('layout', '--widths', '390');
  expect(await reins.js('[innerWidth, innerHeight, devicePixelRatio]')).toEqual([900, 500, 2]);
  for (const widths of ['wide', '5', Array.from({ length: 11 }, (_, at) => 300 + at).join()])
    expect((await reins.run('layout', '--widths', widths)).code).toBe(2);
  await reins.open('');
  expect(await reins.ok('layout')).toMatch(/^\? .*\nNot checked: the page shows nothing/);
});
