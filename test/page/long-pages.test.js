// On a long page an action's report comes from a walk of only a part. It must be the report that a whole walk gives.
import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../support/reins.js';

const ROWS = 400;

const ITEMS = {
  list: ['<ul id=list>', '</ul>', (inner) => `<li>${inner}</li>`],
  'numbered list': ['<ol id=list>', '</ol>', (inner) => `<li>${inner}</li>`],
  cards: ['<main><section><h2>Orders</h2><div id=list>', '</div></section></main>', (inner) => `<div>${inner}</div>`],
  table: ['<table><thead><tr><th>Order<tbody id=list>', '</table>', (inner) => `<tr><td>${inner}</td></tr>`],
};

/** `change` is set by the test, and run by the button, which is always in view. */
function pageOf(kind, rows = ROWS) {
  const [start, end, item] = ITEMS[kind];
  return `<style>
      #go { position: fixed; top: 0; right: 0; z-index: 9 } .tip, .toast { display: none } .late { visibility: hidden }
      .tips .tip { display: inline } .shows-late .late { visibility: visible } .quiet .by { visibility: hidden }
      .toasts .toast { display: block; position: fixed; bottom: 0; pointer-events: none } .tight .by { display: none }
      #veil { position: fixed; inset: 0; background: #8888 }
    </style><button id=go onclick="change()">Go</button><h1>Shop</h1>${start}${end}<p>The end</p>
    <script>
      const inner = (n) => \`<a href="/orders/\${n}">Order \${n}</a> <span class=by>by customer \${n}</span>
        <label><input type=checkbox> Paid</label> <button>Ship</button><span></span><span></span><span></span>
        \${n % 97 ? '' : \`<b class=tip>Tip \${n}</b> <i class=late>Late \${n}</i><p class=toast>Toast \${n}</p>\`}\`;
      const rowOf = (n) => (${item})(inner(n));
      list.innerHTML = Array.from({ length: ${rows} }, (_, n) => rowOf(n + 1)).join('');
      let made = ${rows};
      const at = (place) => list.children[Math.floor(place * list.children.length)];
      const sheet = document.styleSheets[0];
    </script>`;
}

const place = fc.integer({ min: 0, max: 99 }).map((percent) => `at(${percent / 100})`);
const change = fc.oneof(
  place.map((row) => `${row}.querySelector('.by').textContent += ' and co'`),
  place.map((row) => `${row}.insertAdjacentHTML('afterend', rowOf(++made))`),
  place.map((row) => `${row}.remove()`),
  place.map((row) => `${row}.toggleAttribute('hidden')`),
  place.map((row) => `${row}.querySelector('input').checked ^= true`),
  place.map((row) => `${row}.scrollIntoView()`),
  place.map((row) => `${row}.replaceWith(${row}.cloneNode(true))`),
  fc.tuple(place, place).map(([row, other]) => `${row}.after(${other})`),
  fc.constantFrom('tips', 'shows-late', 'toasts', 'tight').map((name) => `document.body.classList.toggle('${name}')`),
  fc.integer({ min: 1, max: ROWS }).map((n) => `sheet.insertRule('#list > :nth-child(${n}) { display: none }')`),
  fc.constant(
    `window.veil ? veil.remove() : document.body.insertAdjacentHTML('beforeend', '<div id=veil>Sure?</div>')`,
  ),
  fc.constant(`for (const box of document.querySelectorAll('input')) box.checked ^= true`),
  fc.constant(''),
);

/** The reference session hands out other ref numbers, since it is also read whole. */
const withoutNumbers = (text) => text.replace(/\be\d+\b/g, 'e');

test.for(Object.keys(ITEMS))(
  'after random changes to a long %s, the reports are those of a whole walk',
  async (kind, { reins, site }) => {
    const url = site.route('/long', pageOf(kind));
    const whole = ['--session', `whole-${kind.slice(0, 4)}`];
    // With all refs given out at the start, they take the same room in both sessions.
    for (const options of [[], whole])
      await reins.ok(...options, 'batch', `open ${url}`, 'get all a,input,button --limit 2000');
    let partial = 0;
    const scripts = fc.sample(change, { numRuns: 10, seed: fc.readConfigureGlobal().seed + kind.length });
    for (const [step, script] of scripts.entries()) {
      const act = async (options) => {
        // A stretch that anyone has been shown, even a script, is always walked.
        const look = options.length ? "await reins('snapshot')" : '';
        const prepare = [
          '--var',
          `code=void (change = () => { ${script} })`,
          '-e',
          `await reins('eval', vars.code); ${look}`,
        ];
        await reins.ok(...options, 'run', ...prepare);
        return reins.run(...options, '--debug', 'click', '#go');
      };
      const [ours, reference] = await Promise.all([act([]), act(whole)]);
      expect(withoutNumbers(ours.stdout), scripts.slice(0, step + 1).join('\n')).toBe(withoutNumbers(reference.stdout));
      expect(reference.stderr).toMatch(/read \d+ lines\n/);
      if (/read \d+ lines of \d+/.test(ours.stderr)) partial++;
    }
    // Some changes touch every row, as an insertion does in a numbered list.
    expect(partial).toBeGreaterThanOrEqual(scripts.length / 2);
    await reins.ok(...whole, 'close');
  },
);

const VERY_MANY_ROWS = 1000;
/** A skim counts only what it has read, and says so. */
const withoutCounts = (text) => withoutNumbers(text).replace(/^(…|- note: The counts).*\n/gm, '');

test.for(['cards', 'table'])(
  'the first view of a very long %s, and the reports after it, are those of a whole walk',
  async (kind, { reins, site }) => {
    const seed = fc.readConfigureGlobal().seed + kind.length;
    const [onLoad, ...later] = fc.sample(change, { numRuns: 4, seed });
    const start = `<footer><div><p style="position: fixed; top: 0; left: 50%">We use cookies</div></footer>
      <script>${onLoad}</script>`;
    const url = site.route('/very-long', pageOf(kind, VERY_MANY_ROWS) + start);
    const whole = ['--session', `whole-${kind.slice(0, 4)}`];
    const view = await reins.run('--debug', 'open', url);
    expect(view.stderr).toMatch(/skimmed \d+ lines/);
    // What a script has opened is read whole, and is new to the caller.
    await reins.ok(...whole, 'run', '--var', `url=${url}`, '-e', "await reins('open', vars.url)");
    const reference = await reins.ok(...whole, 'wait', '1');
    const linesOf = (text) =>
      withoutCounts(text)
        .split('\n')
        .filter((line) => /^ *- /.test(line));
    // How far a view goes on past the viewport depends on the room that its counts take.
    const [ours, theirs] = [linesOf(view.stdout), linesOf(reference)];
    expect(ours.slice(0, 12), onLoad).toEqual(theirs.slice(0, 12));
    // It floats in view, from the far end of the document.
    expect(view.stdout).toContain('We use cookies');
    for (const script of ['', ...later.filter((each) => !each.includes('scrollIntoView'))]) {
      const act = async (options) => {
        await reins.ok(...options, 'eval', `void (change = () => { ${script} })`);
        return withoutCounts(await reins.ok(...options, 'click', '#go'));
      };
      const [report, expected] = await Promise.all([act([]), act(whole)]);
      expect(report, `${onLoad}\n${script}`).toBe(expected);
    }
    await reins.ok(...whole, 'close');
  },
);

test('a far line that the caller was shown is watched for a change of style alone', async ({ reins }) => {
  await reins.open(pageOf('list'));
  await reins.ok('search', 'customer 250');
  await reins.js(`void (change = () => sheet.insertRule('#list > :nth-child(250) button { visibility: hidden }'))`);
  expect(await reins.ok('click', '#go')).toMatch(/Order 250/);
});

test('a ref far down the page still means its own row, and is refused once that has gone', async ({ reins }) => {
  await reins.open(pageOf('list'));
  const { matches } = await reins.json('get', 'all', '#list > :nth-child(300) button');
  const [{ ref }] = matches;
  await reins.js(
    `void (change = () => at(0.5).remove(), list.onclick = (event) => event.target.closest('li').remove())`,
  );
  await reins.ok('click', '#go');
  await reins.ok('click', ref);
  expect(await reins.js(`[299, 300, 301].map((n) => list.textContent.includes('Order ' + n))`)).toEqual([
    true,
    false,
    true,
  ]);
  expect(await reins.fails('click', ref)).toMatch(/has left the page/);
});

test('what a search keeps follows the page: new labels, new shadow roots and removals', async ({ reins }) => {
  await reins.open('<input id=a><div id=host></div><b>One</b>');
  expect((await reins.json('get', 'count', 'b')).count).toBe(1);
  await reins.js(`void (host.attachShadow({ mode: 'open' }).innerHTML = '<b>Two</b>')`);
  expect((await reins.json('get', 'count', 'b')).count).toBe(2);
  await reins.js(`a.insertAdjacentHTML('afterend', '<p><label for=a>Name</label></p>')`);
  expect(await reins.ok('snapshot', '-i')).toContain('textbox "Name"');
  await reins.js(`document.querySelector('p').remove()`);
  expect(await reins.ok('snapshot', '-i')).not.toContain('Name');
});
