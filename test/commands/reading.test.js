// Selectors, getters, find, eval and screenshots.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const SHOP = `<title>Shop</title><h1>Shop</h1><ul><li>Save all</li><li>Save</li><li hidden>Last</li></ul><label>Name <input id=name placeholder="Your name" data-testid=who></label>
  <img alt="Company logo" width=9 height=9 title="Since 1901"><button disabled>Pay</button><x-card><template shadowrootmode=open><p class=deep>Inside <slot></slot></p></template>slot</x-card>`;

test('each kind of selector finds its element', async ({ reins }) => {
  await reins.open(SHOP);
  const texts = [];
  for (const selector of [
    'li',
    'text=save',
    'text=ve al',
    'text="Save all"',
    'xpath=//li[2]',
    '//h1',
    'x-card > .deep',
    'body .deep',
  ])
    texts.push((await reins.json('get', 'text', selector)).text);
  expect(texts).toEqual(['Save all', 'Save', 'Save all', 'Save all', 'Save', 'Shop', 'Inside slot', 'Inside slot']);
  expect(await reins.run('get', 'text', 'li:has-text(x)')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Invalid selector'),
  });
});

test('an action on several visible matches is refused, unless told to take the first', async ({ reins }) => {
  await reins.open(SHOP);
  expect(await reins.fails('click', 'li')).toMatch(/matches 2 visible elements[\s\S]*"Save all" \[ref=e\d+\]/);
  expect(await reins.ok('click', 'li', '--strict', 'false')).toMatch(/Save all/);
});

test('find goes by role, label, attribute and position', async ({ reins }) => {
  await reins.open(SHOP);
  const lines = ['role heading text --name sho', 'first li text', 'nth 1 li text', 'last li text'];
  const texts = [];
  for (const line of lines) texts.push((await reins.json('find', ...line.split(' '))).text);
  expect(texts).toEqual(['Shop', 'Save all', 'Save', 'Last']);
  for (const [by, query] of [
    ['label', 'name'],
    ['placeholder', 'Your'],
    ['testid', 'who'],
    ['role', 'textbox'],
  ])
    await reins.ok('find', by, query, 'type', by[0]);
  expect(await reins.ok('get', 'value', '#name')).toBe('lptr\n');
  for (const [by, query] of [
    ['alt', 'logo'],
    ['title', '1901'],
  ])
    expect(await reins.ok('find', by, query, 'hover')).toContain('Company logo');
  await reins.fails('find', 'role', 'heading', 'text', '--name', 'shop', '--exact', '--timeout', '1500');
});

test('getters print bare values', async ({ reins }) => {
  await reins.open(SHOP);
  const printed = [];
  for (const line of [
    'get html h1',
    'get attr img width',
    'get attr img id',
    'get count li',
    'is visible li[hidden]',
    'is visible #absent',
    'is enabled button',
  ])
    printed.push(await reins.ok(...line.split(' ')));
  expect(printed).toEqual(['Shop\n', '9\n', '\n', '3\n', 'false\n', 'false\n', 'false\n']);
  expect(await reins.ok('get', 'styles', 'h1')).toContain('\nfont-weight: 700\n');
  expect(await reins.fails('is', 'checked', 'h1')).toMatch(/not a checkbox/);
});

test('eval works like a console', async ({ reins }) => {
  await reins.open(SHOP);
  const cases = [
    ['let n = 1; n', 1],
    ['let n = 2; await Promise.resolve(n)', 2],
    ['{ a: 1 }', { a: 1 }],
    ['{ let a = 3; a }', 3],
    ['return 4', 4],
    ['Promise.resolve([new Date(0)])', ['1970-01-01T00:00:00.000Z']],
    ['new Map([[1, new Set([2])]])', [[1, [2]]]],
    ['const loop = {}; loop.self = loop', { self: '[circular]' }],
    [`document.querySelectorAll('h1')`, ['<h1></h1>']],
  ];
  for (const [script, result] of cases) expect(await reins.js(script), script).toEqual(result);
  expect([await reins.ok('eval', 'undefined'), await reins.ok('eval', '0 / 0')]).toEqual(['undefined\n', 'NaN\n']);
  expect(await reins.fails('eval', 'Promise.reject(new Error("no"))')).toBe('✗ Evaluation error: Error: no\n');
  await reins.fails('eval', `window.runs = (window.runs ?? 0) + 1; JSON.parse('{'); 'return'`);
  expect(await reins.js('runs')).toBe(1);
  const sources = [
    ['--stdin', { stdin: '6 * 7' }],
    ['-b', btoa('6 * 7')],
    ['--file', reins.file('script.js', '\ufeff6 *\r\n7')],
  ];
  for (const source of sources) expect(await reins.ok('eval', ...source)).toBe('42\n');
});

test('screenshots show the viewport, the whole page or one element', async ({ reins, site }) => {
  site.route(
    '/framed',
    '<body style="margin: 0"><button style="width: 50px; height: 40px; border: 0; background: blue" aria-label=Blue></button>',
  );
  await reins.open(`<body style="margin: 0"><div style="height: 1500px"></div><div id=tall style="width: 80px; height: 900px; background: red"></div>
    <iframe src="${site.otherOrigin}/framed" style="display: block; border: 0; height: 100px"></iframe>`);
  const take = async (...words) => {
    await reins.ok('screenshot', ...words, 'shot.png');
    const { width, height, data } = PNG.sync.read(readFileSync(join(reins.home, 'shot.png')));
    return [width, height, data.subarray(4 * width * (height - 2) + 8, 4 * width * (height - 2) + 11).join()];
  };
  expect(await take('--await-paint')).toEqual([1280, 720, '255,255,255']);
  expect((await take('--full')).slice(0, 2)).toEqual([1280, 2500]);
  expect(await take('#tall')).toEqual([80, 900, '255,0,0']);
  expect(await take(await reins.ref('Blue'))).toEqual([50, 40, '0,0,255']);
});

test('a background tab can be pictured again and again', async ({ reins }) => {
  await reins.open('<p>Behind</p>');
  await reins.ok('tab', 'new');
  for (const tab of ['t1', 't1', 't2', 't2', 't1'])
    expect(await reins.ok('--tab', tab, 'screenshot', 'tab.png')).toMatch(/saved/);
});
