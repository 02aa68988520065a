import { expect } from 'vitest';
import { test } from '../support/reins.js';

const LOG = `<script>window.log = []; for (const type of ['click', 'dblclick', 'contextmenu', 'auxclick'])
  addEventListener(type, (event) => log.push(type + ' ' + event.composedPath().find((node) => node.id)?.id + (event.shiftKey ? ' shift' : '') + (event.isTrusted ? '' : ' fake')))</script>`;

test('a click waits until its target is visible, enabled and at rest', async ({ reins }) => {
  await reins.open(
    `${LOG}<button id=late hidden disabled style="position: relative; left: 0; transition: left 400ms">Late</button>`,
  );
  await reins.js(`late.onclick = () => (window.left = late.offsetLeft); setTimeout(() => (late.hidden = false), 300);
    void setTimeout(() => { late.disabled = false; late.style.left = '400px' }, 600)`);
  await reins.ok('click', '#late', '--timeout', '20000');
  expect(await reins.js('[log, left > 400]')).toEqual([['click late'], true]);

  await reins.js(`void late.animate({ left: ['400px', '402px'] }, { duration: 100, iterations: Infinity })`);
  await reins.ok('click', '#late', '--timeout', '20000');
  expect(await reins.js('log.length')).toBe(2);
});

test('what cannot be clicked says why, and nothing is clicked', async ({ reins }) => {
  await reins.open(`${LOG}<button id=off disabled>Off</button><button id=unseen hidden>Unseen</button><p><button id=under>Under</button>
    <div id=banner style="position: fixed; top: 30px; height: 200px; width: 100%"><p style="margin: 0; height: 100%">We use cookies <button>Agree</button></div>`);
  const failure = (selector) => reins.fails('click', selector, '--timeout', '2500');
  expect(await failure('#off')).toMatch(/is disabled/);
  expect(await failure('#unseen')).toMatch(/is not visible/);
  const [, ref] = /covered by <div#banner>[\s\S]*\[ref=(e\d+)\]/.exec(await failure('#under'));
  expect(await reins.ok('snapshot', '-i', '-s', ref)).toContain('"Agree"');
  expect(await failure('#undr')).toMatch(/not found[\s\S]*button "Under" \[ref=/);
  expect(await reins.js('log')).toEqual([]);
});

test("an element that is missed on the browser's error page is put down to the load", async ({ reins }) => {
  // Browsers refuse this port without a request.
  await reins.fails('open', 'http://127.0.0.1:1/');
  const failure = () => reins.fails('click', '#save', '--timeout', '2500');
  expect(await failure()).toMatch(/not found: #save\. The page did not load: .*ERR_UNSAFE_PORT[\s\S]*reins reload/);
  await reins.open('<p>Loaded');
  expect(await failure()).not.toContain('did not load');
});

test('an item that is drawn outside the window is told from a hidden one', async ({ reins }) => {
  await reins.open(`<div style="position: fixed; inset: 0"><p>Codes <button id=lost style="position: absolute; top: 101%">M54</button>
    <button id=unseen hidden>F41</button></div>`);
  const failure = (selector) => reins.fails('click', selector, '--timeout', '2500');
  expect(await failure('#lost')).toContain('where no scrolling reaches');
  expect(await failure('#unseen')).toMatch(/is not visible\. /);
});

test('odd shapes are hit: one pixel, no box of its own, slotted, half covered, under a fixed bar', async ({
  reins,
}) => {
  await reins.open(`${LOG}<div id=dot style="width: 1px; height: 1px"></div><a id=boxless href="#" style="display: contents"><span>Text</span></a>
    <div><template shadowrootmode=open><button id=slotted><slot></slot></button></template>Label</div>
    <div style="position: relative; width: 100px"><button id=half style="width: 100px">Half</button><i style="position: absolute; inset: 0 30px 0 0"></i></div>
    <p style="height: 1500px"></p><button id=low>Low</button><p style="height: 1500px"></p><div style="position: fixed; top: 150px; bottom: 100px; width: 100%"></div>`);
  const ids = ['dot', 'boxless', 'slotted', 'half', 'low'];
  for (const id of ids) await reins.ok('click', `#${id}`);
  expect(await reins.js('log')).toEqual(ids.map((id) => `click ${id}`));
});

test("text stands for its button, and a label's link is avoided", async ({ reins }) => {
  await reins.open(`<button onclick="window.hit = true"><span style="pointer-events: none">Send</span></button>
    <label><input id=terms type=checkbox style="display: none">I take <a href="/terms">the terms and conditions</a></label>`);
  await reins.ok('click', 'text=Send');
  await reins.ok('check', '#terms');
  expect(await reins.js('[hit, terms.checked]')).toEqual([true, true]);
});

test('a press that lands on something else is swallowed and tried again', async ({ reins }) => {
  await reins.open(
    `${LOG}<button id=wrong hidden style="width: 300px">Wrong</button><button id=right onpointermove="wrong.hidden = false">Right</button>`,
  );
  await reins.ok('click', '#right');
  expect(await reins.js('log')).toEqual(['click right']);
});

test('buttons, double clicks, held modifiers and points reach the page', async ({ reins }) => {
  await reins.open(`${LOG}<div id=pad style="position: fixed; inset: 0">Pad</div>`);
  await reins.ok('dblclick', '#pad');
  await reins.ok('click', '#pad', '--button', 'middle');
  await reins.ok('keydown', 'Shift');
  await reins.ok('press', 'Shift+a');
  await reins.ok('click', '--x', '10', '--y', '10');
  await reins.ok('keyup', 'Shift');
  await reins.ok('press', 'Shift+a');
  for (const step of [['move', '30', '30'], ['down'], ['up']]) await reins.ok('mouse', ...step);
  await reins.ok('click', '#pad', '--button', 'right');
  expect((await reins.js('log')).slice(0, 7)).toEqual([
    'click pad',
    'click pad',
    'dblclick pad',
    'auxclick pad',
    'click pad shift',
    'click pad',
    'contextmenu pad',
  ]);
  await reins.js('log.length = 0');
  await reins.ok('dblclick', '--x', '0.5', '--y', '0.5', '--space', 'normalized');
  expect(await reins.js('log')).toEqual(['click pad', 'click pad', 'dblclick pad']);
  expect(await reins.fails('click', '--x', '5000', '--y', '1')).toMatch(/outside the viewport/);
});

test('a human pointer travels along a path', async ({ reins }) => {
  await reins.open(
    `${LOG}<script>window.moves = 0; onmousemove = () => moves++</script><button id=far style="margin: 400px">Far</button>`,
  );
  await reins.ok('click', '#far', '--human');
  expect(await reins.js('[log, moves > 5]')).toEqual([['click far'], true]);
});

test.for([false, true])('drag reorders a sortable list (pointer-driven: %s)', async (forceFallback, { reins }) => {
  await reins.open(`<ul id=list>${['a', 'b', 'c'].map((id) => `<li id=${id} style="height: 50px">${id}`).join('')}</ul>
    <script src="/lib/sortablejs/Sortable.js"></script><script>new Sortable(list, { forceFallback: ${forceFallback} })</script>`);
  await reins.ok('drag', '#a', '#c');
  expect(await reins.js(`list.innerText.replace(/\\s/g, '')`)).toBe('bca');
  expect(await reins.ok('click', '#b')).toMatch(/Clicked/);
});

test('scroll shows what came into view, moves the right pane, and says when nothing moved', async ({ reins }) => {
  const items = (word) => Array.from({ length: 100 }, (_, index) => `<p>${word} ${index}</p>`).join('');
  await reins.open(
    `<aside id=side style="position: fixed; right: 0; height: 200px; overflow: auto">${items('Side')}</aside><a href="#end">Jump</a>${items('Line')}<h2 id=end>End</h2>`,
  );
  expect(await reins.ok('scroll', 'up')).toMatch(/^Nothing moved: the page is already at its top/);
  const reply = await reins.ok('scroll', 'down', '400');
  expect(reply).toMatch(/^> as before.* to "Line 3\d"/m);
  expect(reply).not.toMatch(/Line 1\n|Side/);
  expect(await reins.ok('scroll', 'bottom', '--selector', '#side')).toMatch(/^> .*Side 99/m);
  expect(await reins.ok('click', 'text=Jump')).toMatch(/^> .*"End"/m);
  await reins.ok('scroll', 'top');
  await reins.ok('mouse', 'move', '100', '100');
  expect(await reins.ok('mouse', 'wheel', '500')).toMatch(/^> as before.* to "Line 3\d"/m);
});

test('hover, focus and highlight do what they say', async ({ reins }) => {
  await reins.open(
    '<style>#tip { display: none } b:hover + #tip { display: block }</style><b>Info</b><p id=tip role=tooltip>Helpful</p><input id=field>',
  );
  expect(await reins.ok('hover', 'b')).toMatch(/\+ tooltip "Helpful"/);
  await reins.ok('focus', '#field');
  expect(await reins.fails('focus', 'b')).toMatch(/cannot take the focus/);
  await reins.ok('highlight', '#field');
  expect(await reins.js('[document.activeElement.id, field.getAttribute("style")]')).toEqual(['field', null]);
});

test('a target with only its edge in the viewport is scrolled in, and one that shows enough is not', async ({
  reins,
}) => {
  const at = (top) =>
    `<div id=app style="position: absolute; inset: 0; overflow: auto"><button style="margin: ${top}px 0 900px; height: 30px">Go</button></div>`;
  for (const [top, scrolls] of [
    [717, true],
    [700, false],
  ]) {
    await reins.open(at(top));
    await reins.ok('click', 'button');
    expect(await reins.js('app.scrollTop > 100')).toBe(scrolls);
  }
});

test("a hidden radio button below the fold is pressed by its own label, not by a neighbour's in view", async ({
  reins,
}) => {
  const radio = (name) =>
    `<label style="display: block; height: 24px"><span style="position: absolute; width: 1px; height: 1px; overflow: hidden"><input type=radio name=pay id=${name}></span>${name}</label>`;
  await reins.open(
    `<div style="margin: 698px 0 900px">${radio('card')}${radio('cash')}</div><script>onchange = ({ target }) => (window.seen ??= []).push(target.id)</script>`,
  );
  await reins.ok('check', '#cash');
  expect(await reins.js('seen')).toEqual(['cash']);
});
