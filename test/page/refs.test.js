import { expect } from 'vitest';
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

test('an element that is reused for another record gets a new ref, and its old one fails', async ({ reins }) => {
  const [fig, lime] = buttonsIn(await reins.open(INDEX_KEYED));
  const reply = await reins.ok('click', fig.ref);
  expect(await reins.fails('click', fig.ref)).toMatch(/another record/);
  expect(await reins.fails('click', lime.ref)).toMatch(/another record/);
  await reins.ok('click', buttonsIn(reply)[0].ref);
  expect(await reins.js('fruit')).toEqual(['Plum']);
});

test('reuse is noticed with no snapshot in between', async ({ reins }) => {
  const [fig] = buttonsIn(await reins.open(INDEX_KEYED));
  await reins.js('fruit.reverse(); draw()');
  expect(await reins.fails('click', fig.ref)).toMatch(/another record/);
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

test('a ref follows a re-render only to an element with the same key, and says so', async ({ reins }) => {
  const reply = await reins.open(
    `<div id=app><button id=save onclick="window.saved = true">Save</button><button>Undo</button></div>`,
  );
  const [save, undo] = buttonsIn(reply);
  await reins.js('app.innerHTML += ""');
  expect(await reins.ok('click', save.ref)).toMatch(/drawn again/);
  expect(await reins.js('saved')).toBe(true);
  expect(await reins.fails('click', undo.ref)).toMatch(/left the page/);
});
