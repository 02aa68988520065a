import fc from 'fast-check';
import { expect } from 'vitest';
import { sendWords } from '../support/every-command.js';
import { edited, edits, firstRows, hasTwin, textOf } from '../support/list-edits.js';
import { elementsIn, test } from '../support/reins.js';

const buttonsIn = (text) => elementsIn(text).filter(({ role }) => role === 'button');

/** Like a framework that keys its rows by index: deleting one rewrites those below it. */
const INDEX_KEYED = `<ul id=list></ul><script>
  window.fruit = ['Fig', 'Lime', 'Plum'];
  function draw() {
    while (list.children.length < fruit.length) list.insertAdjacentHTML('beforeend', '<li><span></span> <button>Remove</button>');
    while (list.children.length > fruit.length) list.lastChild.remove();
    [...list.children].forEach((row, index) => {
      row.firstChild.textContent = fruit[index];
      row.lastChild.onclick = () => { fruit.splice(index, 1); draw() };
    });
  }
  draw()</script>`;

test('a ref works in each of its spellings, and outlasts changes around its element', async ({ reins }) => {
  const [{ ref }] = buttonsIn(
    await reins.open('<main><button onclick="window.hits = (window.hits ?? 0) + 1">Go</button></main>'),
  );
  await reins.js(`document.body.insertAdjacentHTML('afterbegin', '<button>Other</button>')`);
  expect(await reins.ref('Go')).toBe(ref);
  for (const spelling of [ref, ref.slice(1), `ref=${ref.slice(1)}`]) await reins.ok('click', spelling);
  expect(await reins.js('hits')).toBe(3);
});

test('a ref whose element has gone says what it was', async ({ reins }) => {
  const reply = await reins.open(
    '<table><tr><td>Order 7<td><button onclick="this.closest(`tr`).remove()">Void</button><tr><td>Order 8<td><button>Void</button></table>',
  );
  const [{ ref }] = buttonsIn(reply);
  await reins.ok('click', ref);
  expect(await reins.fails('click', ref)).toMatch(/button "Void" \(e\d+, in row "Order 7"\) has left the page/);
});

test('refs are not reused after a navigation, and old ones fail', async ({ reins }) => {
  const [first] = buttonsIn(await reins.open('<button>Next</button>'));
  const [second] = buttonsIn(await reins.open('<button onclick="window.hit = true">Next</button>'));
  expect(second.ref).not.toBe(first.ref);
  expect(await reins.fails('click', first.ref)).toMatch(/earlier page/);
  expect(await reins.js('window.hit ?? false')).toBe(false);
});

test('a ref goes with its record, not with an element that the page reuses', async ({ reins }) => {
  const [fig, lime] = buttonsIn(await reins.open(INDEX_KEYED));
  await reins.ok('click', fig.ref);
  expect(await reins.fails('click', fig.ref)).toMatch(/another record/);
  await reins.ok('click', lime.ref);
  expect(await reins.js('fruit')).toEqual(['Plum']);
});

test('reuse is noticed with no snapshot in between', async ({ reins }) => {
  const [fig] = buttonsIn(await reins.open(INDEX_KEYED));
  await reins.js(`fruit.splice(0, 2, 'Date', 'Pear'); draw()`);
  expect(await reins.fails('click', fig.ref)).toMatch(/another record.*The page now has:.*Date.*Pear/s);
});

test('a row keeps its refs while its counter and its own button change', async ({ reins }) => {
  const row = (name) =>
    `<li>${name} <b>0</b> <button onclick="this.previousElementSibling.textContent++">More</button></li>`;
  const reply = await reins.open(
    `<ul>${row('Nails')}${row('Screws')}</ul><ul><li><button onclick="this.textContent += '!'">Follow</button><li><button>Share</button></ul>`,
  );
  const [more, , follow] = buttonsIn(reply);
  for (const { ref } of [more, more, more, follow, follow]) await reins.ok('click', ref);
  expect(
    await reins.js(`[document.querySelector('b').textContent, document.querySelectorAll('button')[2].textContent]`),
  ).toEqual(['3', 'Follow!!']);
});

test('a control that has become another, unseen, is refused once', async ({ reins }) => {
  const reply = await reins.open(`<button id=main onclick="window.did = textContent">Pay 20</button>
    <ul><li><span id=number>Invoice 1001</span> <button onclick="window.did = number.textContent">Void</button><li>Invoice 1002 <button>Void</button></ul>`);
  const [pay, voiding] = buttonsIn(reply);
  for (const [script, { ref }, now] of [
    [`main.textContent = 'Pay 200'`, pay, 'Pay 200'],
    [`number.textContent = 'Invoice 1003'`, voiding, 'Invoice 1003'],
  ]) {
    await reins.js(`window.did = null; ${script}`);
    expect(await reins.fails('click', ref)).toMatch(new RegExp(`has changed since.*It is now.*${now}`, 's'));
    expect(await reins.js('did')).toBe(null);
    await reins.ok('click', ref);
    expect(await reins.js('did')).toBe(now);
  }
});

test('a counter can be pressed again and again with no report in between', async ({ reins }) => {
  const [{ ref }] = buttonsIn(
    await reins.open(
      `<button onclick="textContent = 'Likes ' + ++window.likes">Likes 0</button><script>likes = 0</script>`,
    ),
  );
  await reins.ok('batch', '--bail', `click ${ref}`, `click ${ref}`, `click ${ref} --no-report`, `click ${ref}`);
  expect(await reins.js('likes')).toBe(4);
});

const LIST = `<div id=app></div><script>
  const MARKUP = {
    list: ['<ul></ul>', (name, number) => '<li><span>' + name + '</span> <b>' + number + '</b> <button>Void</button></li>'],
    table: ['<table><tbody></table>', (name, number) => '<tr><td>' + name + '<td>' + number + '<td><button>Void</button></tr>'],
    cards: ['<section></section>', (name, number) => '<div class=card><div>' + name + '</div><div>' + number + '</div><button>Void</button></div>'],
  };
  function draw(rows, markup, reuses) {
    const [outer, item] = MARKUP[markup];
    if (!reuses || !app.firstChild) app.innerHTML = outer;
    const list = app.querySelector('tbody') ?? app.firstChild;
    while (list.children.length > rows.length) list.lastElementChild.remove();
    rows.forEach((row, at) => {
      if (!list.children[at]) list.insertAdjacentHTML('beforeend', item('', ''));
      const { children } = list.children[at];
      [children[0].textContent, children[1].textContent] = [row.name, row.number];
      list.children[at].querySelector('button').onclick = () => (window.voided = row.name + ' ' + row.number);
    });
  }</script><h1>Invoices</h1>`;

test('over any edits of a list, an old ref acts on its own record or fails, and a redraw loses none', async ({
  reins,
  site,
}) => {
  const url = site.route('/list', LIST);
  await reins.ok('open', url);
  const send = (...words) => sendWords(reins, words);
  const markups = fc.constantFrom('list', 'table', 'cards');
  const property = fc.asyncProperty(
    firstRows,
    edits,
    markups,
    fc.boolean(),
    fc.boolean(),
    async (first, steps, markup, reuses, looks) => {
      const draw = (rows) => send('eval', `draw(${JSON.stringify(rows)}, '${markup}', ${reuses})`);
      await send('reload', '--no-report');
      await draw(first);
      const refs = buttonsIn((await send('snapshot')).stdout).map(({ ref }) => ref);
      let rows = first;
      let hadTwins = false;
      for (const step of steps) {
        rows = edited(rows, step);
        hadTwins ||= rows.some((row) => hasTwin(row, rows));
        await draw(rows);
        if (looks) await send('snapshot');
      }
      for (const [at, row] of first.entries()) {
        const { code, stderr } = await send('click', refs[at], '--no-report');
        if (code) expect(hadTwins || !rows.includes(row), stderr).toBe(true);
        else expect(JSON.parse((await send('eval', 'voided')).stdout)).toBe(textOf(row));
      }
    },
  );
  await fc.assert(property, { numRuns: 30, endOnFailure: true });
});

test("a group's count is no part of what its records are, but its title is", async ({ reins }) => {
  const card = (name) => `<li>${name} is waiting <button onclick="parentNode.remove(); recount()">Approve</button>`;
  const group = (title, names) => `<li><span>${title} (${names.length})</span><ul>${names.map(card).join('')}</ul>`;
  const [ada, bob, cy] = buttonsIn(
    await reins.open(`<ul>${group('Urgent', ['Ada', 'Bob', 'Cy'])}${group('Later', ['Di', 'Ed'])}</ul><script>
      const title = document.querySelector('span');
      const recount = () => (title.textContent = 'Urgent (' + title.nextSibling.children.length + ')')</script>`),
  );
  await reins.ok('click', ada.ref, '--no-report');
  await reins.ok('click', bob.ref, '--no-report');
  await reins.js('title.textContent = "Refused (1)"');
  expect(await reins.fails('click', cy.ref)).toMatch(/has changed since|has been reused/);
});

test("a record may change by an edit of its own field, but not by a button's doing", async ({ reins }) => {
  const line = (item) => `<li>${item} <input aria-label=Quantity oninput="nextElementSibling.textContent = '$' + value">
    <b>$0</b> <button onclick="previousElementSibling.textContent = '$900'">Upgrade</button> <button>Buy</button>`;
  const [upgrade, buy] = buttonsIn(await reins.open(`<ul>${line('Figs')}${line('Limes')}</ul>`));
  await reins.ok('fill', 'li:first-child input', '3', '--no-report');
  await reins.ok('click', buy.ref, '--no-report');
  await reins.ok('click', upgrade.ref, '--no-report');
  expect(await reins.fails('click', buy.ref)).toMatch(/has changed since.*\$900/s);
});

test('a menu that is redrawn with another badge keeps its refs', async ({ reins }) => {
  const opened = await reins.open(`<ul id=menu></ul><script>
    const draw = (count) => (menu.innerHTML = ['Invoices ' + count, 'Quotes', 'Settings']
      .map((name) => '<li><div style="cursor: pointer">' + name + '</div>').join(''));
    draw(13)</script>`);
  const [{ ref }] = elementsIn(opened);
  await reins.js('draw(12)');
  expect(await reins.ok('snapshot')).toContain(`"Invoices 12" [clickable, ref=${ref.slice(1)}]`);
});
