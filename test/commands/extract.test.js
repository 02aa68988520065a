import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

test('spanning cells are resolved, in the header too', async ({ reins }) => {
  await reins.open(`<table><thead><tr><th rowspan=2>Team<th colspan=2>Score<tr><th>Home<th>Away</thead>
    <tr><td rowspan=2>Reds<td>1<td>2<tr><td colspan=2>called off<tr hidden><td>x<td>x<td>x</table>`);
  expect(await reins.ok('extract', '--format', 'md')).toBe(
    '| Team | Score / Home | Score / Away |\n| --- | --- | --- |\n| Reds | 1 | 2 |\n| Reds | called off | called off |\n',
  );
  expect(JSON.parse(await reins.ok('extract'))[0]).toEqual({ Team: 'Reds', 'Score / Home': '1', 'Score / Away': '2' });
});

test('in CSV a formula stays text and a number stays a number', async ({ reins }) => {
  await reins.open('<table><tr><th>=Name<th>Sum<tr><td>=cmd|"x"<td>-4.5<tr><td>@a, b<td>-1+1</table>');
  expect(await reins.ok('extract', 'table', '--format', 'csv')).toBe(
    `'=Name,Sum\n"'=cmd|""x""",-4.5\n"'@a, b",'-1+1\n`,
  );
});

test('cards become rows, with a column for each part', async ({ reins, site }) => {
  const card = (name, price, badge = '') =>
    `<div class=card><h3><a href="/${name}">${name}</a></h3>${badge && `<span class=badge>${badge}</span>`}<span class=price>${price}</span></div>`;
  await reins.open(
    `<nav>${'<a href="#">Link</a>'.repeat(9)}</nav><div>${card('Anvil', '$9')}${card('Rope', '$2', 'New')}${card('Tent', '$70')}</div>`,
  );
  expect(JSON.parse(await reins.ok('extract'))[1]).toEqual({
    title: 'Rope',
    price: '$2',
    url: `${site.origin}/Rope`,
    badge: 'New',
  });
  expect(await reins.ok('get', 'links', '.card')).toBe(`${site.origin}/Anvil\tAnvil\n`);
});

test('--all follows a list that fetches as it scrolls, and one that reuses its rows', async ({ reins, site }) => {
  site.route('/more', (request, response) =>
    setTimeout(() => response.end(request.url.endsWith('=60') ? '' : 'more'), 100),
  );
  await reins.open(`<ul id=feed style="height: 200px; overflow: auto"></ul>
    <div id=pane style="height: 200px; overflow: auto; position: relative"><div id=rows style="height: 4000px"></div></div><script>
    let busy = false;
    const load = async () => {
      busy = true;
      if (await (await fetch('/more?have=' + feed.children.length)).text()) for (let i = 0; i < 20; i++) feed.innerHTML += '<li>Post ' + (feed.children.length >> 1);
      busy = false;
    };
    feed.onscroll = () => !busy && feed.scrollTop + 210 > feed.scrollHeight && load();
    load();
    rows.innerHTML = '<div style="position: absolute; height: 40px"></div>'.repeat(7);
    (pane.onscroll = () => [...rows.children].forEach((row, i) => {
      const index = Math.min(Math.floor(pane.scrollTop / 40), 93) + i;
      Object.assign(row, { textContent: 'Row ' + index }).style.top = index * 40 + 'px';
    }))()</script>`);
  const texts = async (selector) => (await reins.json('extract', selector, '--all')).rows.map(([text]) => text);
  expect(await texts('#feed')).toEqual(Array.from({ length: 60 }, (_, index) => `Post ${index >> 1}`));
  expect(await texts('#pane')).toEqual(Array.from({ length: 100 }, (_, index) => `Row ${index}`));
});

test('eval --append-to adds the exact string, and nothing else', async ({ reins }) => {
  await reins.open('<p>é</p>');
  for (let round = 0; round < 2; round++)
    expect(await reins.ok('eval', 'document.body.innerText', '--append-to', 'notes.txt')).toMatch(/Added 2 bytes/);
  await reins.fails('eval', '1', '--append-to', 'notes.txt');
  expect(readFileSync(join(reins.home, 'notes.txt'), 'utf8')).toBe('éé');
});
