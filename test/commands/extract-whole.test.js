import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const numbers = (length, from = 1) => Array.from({ length }, (_, index) => from + index);
const table = (ids, rest = '') =>
  `<table><thead><tr><th>Nr<th>Summe<tbody>${ids.map((id) => `<tr><td>A-${id}<td>5`).join('')}${rest}</table>`;
const idsIn = ({ rows }) => rows.map(([id]) => Number(id.slice(2)));

/** Three pages of four rows, with what `pagerOf` puts under them. */
function servePages(site, pagerOf) {
  return site.route('/list', (request, response) => {
    const page = Number(new URL(request.url, site.origin).searchParams.get('s') ?? 1);
    const html = `${table(numbers(4, 4 * page - 3), '<tfoot><tr><td>Gesamt<td>60')}${pagerOf(page)}`;
    response.writeHead(page > 3 ? 500 : 200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  });
}

const numbered = (page) =>
  `<p>${[1, 2, 3].map((n) => (n === page ? `<b>${n}</b>` : `<a href="?s=${n}">${n}</a>`)).join(' ')}`;
const worded = (page) => (page < 3 ? `<p><a href="?s=${page + 1}">Weiter</a>` : '<p><a href="?s=2">Zurück</a>');

test('Complete is said of a whole list, and of nothing that shows a sign of more', async ({ reins }) => {
  const summaryWith = async (html) => {
    await reins.open(`<meta charset=utf-8>${html}`);
    return (await reins.json('extract', '--all')).summary;
  };
  const rows = table(numbers(4));
  for (const rest of [
    '<p><a href="/hilfe">Hilfe</a> <button disabled>Mehr</button>',
    '<p>1–4 von 4 <button>Drucken</button>',
  ])
    expect(await summaryWith(rows + rest)).toMatch(/^Complete: all 4 rows/);
  expect(await summaryWith(rows + numbered(1))).toMatch(/^Incomplete: 4 rows; .*--next e\d+ follows link "2"/);
  const headed = (style) => `${rows}<div><h2 style="${style}">Seiten</h2>${numbered(1)}</div>`;
  expect(await summaryWith(headed('position: absolute; clip: rect(0 0 0 0)'))).toMatch(/^Incomplete/);
  expect(await summaryWith(headed(''))).toMatch(/^Complete/);
  expect(await summaryWith(numbered(3) + rows)).toMatch(/^Incomplete.*after the first page/);
  expect(await summaryWith(`${rows}<p>Zeige 1 bis 4 von 1.204`)).toMatch(/^Incomplete: 4 of 1204 rows/);
  expect(await summaryWith(`${rows}<button>もっと見る</button>`)).toMatch(/^May be incomplete.*もっと見る/);
  expect(await summaryWith(table([]))).toMatch(/^May be incomplete: 0 rows/);
});

test('--next follows words, or counts on from a number, and --out takes the rows', async ({ reins, site }) => {
  await reins.ok('open', servePages(site, worded));
  expect(await reins.ok('extract', '--next', 'text=Weiter', '--out', 'rows.csv')).toMatch(
    /^✓ Wrote 12 rows.*\nComplete: all 12 rows from 3 pages[^\n]*\n$/,
  );
  expect(readFileSync(join(reins.home, 'rows.csv'), 'utf8')).toBe(
    `Nr,Summe\n${numbers(12)
      .map((id) => `A-${id},5\n`)
      .join('')}`,
  );
  await reins.ok('open', servePages(site, numbered));
  const [, ref] = /--next (e\d+)/.exec((await reins.run('extract')).stderr);
  const all = await reins.json('extract', '--next', ref);
  expect([idsIn(all), all.complete]).toEqual([numbers(12), true]);
});

test('--next says why it stopped short', async ({ reins, site }) => {
  const summaryOf = async (pagerOf, ...options) => {
    await reins.ok('open', servePages(site, pagerOf));
    return (await reins.json('extract', '--next', 'text=Weiter', ...options)).summary;
  };
  expect(await summaryOf(worded, '--pages', '2')).toMatch(/^Incomplete: 8 rows from 2 pages.*raise --pages/);
  expect(await summaryOf(worded, '--limit', '6')).toMatch(/^Incomplete: 6 rows.*raise --limit/);
  expect(await summaryOf(() => '')).toMatch(/^May be incomplete.*matches nothing/);
  expect(await summaryOf((page) => `<a href="?s=${page + 1}">Weiter</a>`)).toMatch(/^Incomplete: 12 rows.*HTTP 500/);
  expect(await summaryOf((page) => `<a href="?s=${(page % 3) + 1}">Weiter</a>`)).toMatch(
    /^May be incomplete: 12 rows.*no new rows/,
  );
});

test('"load more" gives each card once, though they read the same', async ({ reins }) => {
  await reins.open(`<ul id=list></ul><button id=more>Mehr</button><script>
    const add = () => { list.innerHTML += '<li><b>Post</b> <i>neu</i>'.repeat(3); more.hidden = list.children.length === 9 };
    more.onclick = () => setTimeout(add, 80); add()</script>`);
  expect(await reins.json('extract', '--next', '#more')).toMatchObject({ count: 9, complete: true });
});

test('an endless list whose request fails is not complete', async ({ reins }) => {
  await reins.open(
    `<div style="height: 100px; overflow: auto" onscroll="fetch('/missing')">${table(numbers(20))}</div>`,
  );
  expect((await reins.json('extract', '--all')).summary).toMatch(/^May be incomplete: 20 rows; a request failed/);
});

test('a grid that reuses its rows and draws few columns comes out whole', async ({ reins }) => {
  await reins.open(`<div id=pane role=grid style="width: 400px; height: 300px; overflow: auto"><div id=room style="position: relative; width: 1200px; height: 1530px"></div></div><script>
    (pane.onscroll = () => {
      const [top, left] = [Math.floor(pane.scrollTop / 30), Math.floor(pane.scrollLeft / 200)];
      const row = (n, y) => '<div role=row style="position: absolute; height: 30px; width: 100%; top: ' + y + 'px">' + [0, 1, 2].map((c) => left + c).filter((c) => c < 6).map((c) =>
        '<div role=' + (n ? 'gridcell' : 'columnheader') + ' style="position: absolute; width: 200px; left: ' + c * 200 + 'px">' + (n ? (n >> 1) + '.' : 'F') + c + '</div>').join('') + '</div>';
      const drawn = [...Array(11).keys()].map((at) => top + 1 + at).filter((n) => n <= 50).sort((a, b) => a % 11 - b % 11);
      room.innerHTML = row(0, pane.scrollTop - 1) + drawn.map((n) => row(n, n * 30)).join('');
    })()</script>`);
  expect((await reins.json('extract')).summary).toMatch(/add --all for the rest; more columns/);
  expect(await reins.json('extract', '--all')).toMatchObject({
    columns: numbers(6, 0).map((column) => `F${column}`),
    rows: numbers(50).map((row) => numbers(6, 0).map((column) => `${row >> 1}.${column}`)),
    complete: true,
  });
});

test('a header in a table of its own names the body below it', async ({ reins }) => {
  const header =
    '<style>table { width: 200px } span { display: inline-block; width: 100px }</style><div><table><thead><tr><th>Nr<th>Ort</table></div>';
  for (const body of ['<table><tr><td>1<td>Ulm</table>', '<div><p><span>1</span><span>Ulm</span></div>']) {
    await reins.open(`${header}<div>${body}</div>`);
    expect(await reins.ok('extract', '--format', 'csv')).toBe('Nr,Ort\n1,Ulm\n');
  }
  await reins.open(`${header}<h2>Anderes</h2><table><tr><td>1<td>Ulm<tr><td>2<td>Bonn</table>`);
  expect((await reins.json('extract')).columns).toEqual(['column 1', 'column 2']);
});

test('cells say what a person reads in them', async ({ reins }) => {
  const header =
    '<tr><td><input type=checkbox><th>Plan <span class=spoken>Sort ascending</span><th>Backups<th>Seats<th>Done';
  const row = (plan, icon, field) =>
    `<tr id=${plan}><th><label class=spoken>Select ${plan}</label><input type=checkbox><td>${plan}<div class=actions><a href=#>Edit</a> | <a href=#>Bin</a></div><td>${icon}<td>${field}<td><input type=checkbox checked>`;
  await reins.open(`<style>.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden }
    .actions { position: relative; left: -9999em } tr:hover .actions { position: static }</style>
    <table><thead>${header}<tbody>${row('Solo', '<svg role=img aria-label=No width=9 height=9></svg>', '<input value=1> users')}
    ${row('Team', '<i aria-hidden=true></i><span class=spoken>Yes</span>', '<input type=password value=hunter2>')}<tfoot>${header}</table>`);
  await reins.ok('hover', '#Solo');
  expect(await reins.ok('extract', '--format', 'csv')).toBe(
    'Plan,Backups,Seats,Done\nSolo,No,1 users,true\nTeam,Yes,,true\n',
  );
});
