import { expect } from 'vitest';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const clickOn = async (reins, script, rest = '', ...options) => {
  await reins.open(
    `<button id=go>Go</button><p id=out>Before</p>${rest}<script>const done = () => (out.textContent = 'After'); go.onclick = async () => { ${script} }</script>`,
  );
  return reins.ok('click', '#go', ...options);
};

test.for([
  ['a timer', 'setTimeout(done, 700)'],
  ['a chain of requests', `await (await fetch('/slow')).text(); await fetch('/slow'); done()`],
  [
    'XMLHttpRequest',
    `const xhr = new XMLHttpRequest(); xhr.open('GET', '/slow'); xhr.onload = () => setTimeout(done, 100); xhr.send()`,
  ],
  [
    'a streamed body',
    `const reader = (await fetch('/stream')).body.getReader(); while (!(await reader.read()).done); done()`,
  ],
  ['an animation', `await out.animate({ opacity: [1, 0] }, 400).finished; done()`],
  [
    'animation frames',
    'let left = 10; (function step() { out.style.order = left; left-- ? requestAnimationFrame(step) : done() })()',
  ],
  ['a script that loads', `await import('/module.js'); done()`],
])('the reply waits for %s', async ([, script], { reins, site }) => {
  site.route('/slow', later(300, 'ok'));
  site.route('/module.js', later(300, '', 200, { 'content-type': 'text/javascript' }));
  site.route('/stream', (_, response) =>
    response.write('a'.repeat(2000), () => setTimeout(() => response.end('b'), 400)),
  );
  expect(await clickOn(reins, script)).toBe('✓ Clicked button "Go"\n~ text: After\n');
});

test('the reply waits for a worker', async ({ reins }) => {
  await reins.open('<button onclick="worker.postMessage(0)">Go</button><p id=out>Before</p>');
  // A worker can take longer to start than its answer is waited for.
  await reins.js(`window.worker = new Worker(URL.createObjectURL(new Blob(['(onmessage = () => postMessage(1))()'])));
    await new Promise((resolve) => (worker.onmessage = resolve)); worker.onmessage = () => (out.textContent = 'After'); 0`);
  expect(await reins.ok('click', 'button')).toBe('✓ Clicked button "Go"\n~ text: After\n');
});

test('polls, clocks and spinners that ran before are neither waited for nor reported', async ({ reins, site }) => {
  site.route('/poll', later(400, '', 500));
  const restless = `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">o</p><p id=clock></p>
    <script>setInterval(() => (clock.textContent = performance.now()), 20); (async () => { for (;;) await fetch('/poll').then((r) => r.text()) })();
    (function again() { const xhr = new XMLHttpRequest(); xhr.open('GET', '/poll?x'); xhr.onload = again; xhr.send() })()</script>`;
  expect(await clickOn(reins, 'setTimeout(done, 900)', restless)).toBe('✓ Clicked button "Go"\n~ text: After\n');
});

test('a poll that the action starts is not waited for without end', async ({ reins }) => {
  expect(await clickOn(reins, 'setInterval(() => {}, 200); (function again() { setTimeout(again, 100) })()')).toMatch(
    /Nothing changed/,
  );
});

test('work that is too long to wait for is named', async ({ reins, site }) => {
  site.route('/export', () => {});
  expect(await clickOn(reins, `fetch('/export?token=s3cret')`)).toMatch(/! Still under way: GET \/export\?…\./);
  expect(await clickOn(reins, 'setTimeout(done, 8000)')).toMatch(/Still under way: a timer of 8000 ms/);
});

test("a failure's reason is told though the page does not read it, unless it never ends", async ({ reins, site }) => {
  const json = { 'content-type': 'application/json' };
  site.route('/api', later(0, '{"error":"no stock"}', 409, json));
  site.route('/endless', (_, response) => response.writeHead(503, json).write('{"error":'));
  expect(await clickOn(reins, `await fetch('/api')`)).toContain('! GET /api → 409 {"error":"no stock"}\n');
  expect(await clickOn(reins, `await fetch('/endless')`)).toContain('! GET /endless → 503\n');
});

test('failures, refused forms and messages that have gone are told, as text and as data', async ({ reins, site }) => {
  site.route('/api', later(0, '{"error":"no stock"}', 409, { 'content-type': 'application/json' }));
  const script = `const toast = document.body.appendChild(Object.assign(document.createElement('div'), { className: 'toast', textContent: 'Trying' }));
    await (await fetch('/api')).json(); toast.remove(); null.total`;
  const reply = await clickOn(
    reins,
    script,
    '<form><input aria-label=Mail type=email value=nope><button id=send>Send</button></form>',
  );
  expect(reply).toMatch(
    /! GET \/api → 409 \{"error":"no stock"\}\n! Uncaught TypeError: .*total.*\n! Shown and gone: Trying\n$/,
  );
  const { report } = JSON.parse(await reins.ok('--json', 'click', '#send'));
  expect(report.notices).toEqual([
    { kind: 'form', text: expect.stringMatching(/not submitted: textbox "Mail" says .*@/) },
  ]);
});

test('a modal is reported without what it covers, opening and closing', async ({ reins }) => {
  const reply = await clickOn(
    reins,
    'box.showModal()',
    '<dialog id=box><h2>Sure?</h2><button id=no onclick="box.close()">No</button></dialog>',
  );
  expect(reply).toMatch(/^✓ Clicked button "Go"\n\+ dialog\n\+ {3}heading "Sure\?".*\n\+ {3}button "No".*\n$/);
  expect(await reins.ok('click', '#no')).toBe('✓ Clicked button "No"\nGone: dialog and 2 more lines\n');
});

test('an unchanged page is read once for an action, and what changed before it is not put down to it', async ({
  reins,
}) => {
  await reins.open(`<style></style><button id=idle>Idle</button><input id=field><input id=box type=checkbox>
    <select id=list><option>A<option>B</select><p id=words>Words</p><div id=tip popover=manual>Tip</div><x-late></x-late>
    <iframe id=inner srcdoc="<p>Inner"></iframe>`);
  const click = () => reins.run('click', '#idle', '--debug');
  await click();
  expect((await click()).stderr.match(/read \d+ lines/g)).toHaveLength(1);
  for (const script of [
    `field.value = 'typed'`,
    'box.checked = true',
    'list.selectedIndex = 1',
    'tip.showPopover()',
    `document.styleSheets[0].insertRule('#words { visibility: hidden }')`,
    `customElements.define('x-late', class extends HTMLElement { root = (this.attachShadow({ mode: 'open' }).innerHTML = 'Late') })`,
    `inner.contentDocument.body.append('More')`,
  ]) {
    await reins.js(`void (${script})`);
    expect((await click()).stdout, script).toMatch(/Nothing changed|The action changed nothing/);
  }
});

test('lines that only change places are shown in their new order', async ({ reins }) => {
  const list = '<ul id=list><li>A<li>B<li>C</ul><p id=tags><a href=/x>X</a>, <a href=/y>Y</a>, <a href=/z>Z</a>';
  const reversed = '✓ Clicked button "Go"\n~ listitem: C\n~ listitem: B\n~ listitem: A\n';
  expect(await clickOn(reins, 'list.append(...[...list.children].reverse())', list)).toBe(reversed);
  expect(await clickOn(reins, `list.innerHTML = '<li>C<li>B<li>A'`, list)).toBe(reversed);
  expect(await clickOn(reins, 'tags.firstChild.remove(); tags.firstChild.remove()', list)).not.toContain('~');
});

test('a jump shows the place that it led to, and not a menu that stayed put', async ({ reins }) => {
  await reins.open(`<nav style="position: sticky; top: 0; float: left; margin-top: 650px"><a id=jump href="#place">Jump</a>
    <p style="margin-top: 200px"><a href="/low">Low</a></nav><main style="margin-left: 200px; height: 3000px">
    <p style="margin-bottom: 640px">Top</p><h2 id=place>Place</h2><p style="margin-top: 300px">Below</p></main>`);
  const changes = (await reins.ok('click', '#jump')).match(/^>.*/gm).join('\n');
  expect(changes).toMatch(/link "Low".*heading "Place".*text: Below/s);
  expect(changes).not.toContain('Jump');
});

test('a large change is cut to the budget, and says so', async ({ reins }) => {
  const reply = await clickOn(
    reins,
    `for (let i = 0; i < 2000; i++) out.appendChild(document.createElement('div')).innerHTML = '<a href="#' + i + '">Item ' + i + '</a>'`,
  );
  expect(reply.length).toBeLessThan(5000);
  expect(reply).toMatch(/\+ link "Item 0"[\s\S]*… \d+ more lines \(\d+ controls\): search/);
});

test('--no-report, --settle and --settle-ms change the rule', async ({ reins }) => {
  expect(await clickOn(reins, 'setTimeout(done, 300)', '', '--no-report')).toBe('✓ Clicked button "Go"\n');
  expect(await reins.ok('get', 'text', '#out')).toBe('After\n');
  expect(
    await clickOn(reins, `fetch('/absent').then(() => setTimeout(done, 9000))`, '', '--settle', 'none'),
  ).not.toMatch(/After|timer/);
  expect(await clickOn(reins, 'setTimeout(done, 1200)', '', '--settle-ms', '1500')).toMatch(/After/);
  await reins.js(
    `let left = 20; const timer = setInterval(() => { out.textContent = left-- || (clearInterval(timer), 'Steady') }, 50)`,
  );
  expect(await reins.ok('snapshot', '--settle', 'dom-stable')).toMatch(/Steady/);
});

test('wait sees each kind of condition come true', async ({ reins }) => {
  await reins.open('<p id=spinner>Loading</p>');
  await reins.js(
    `void setTimeout(() => { spinner.outerHTML = '<p id=result>Ready now</p>'; history.pushState(0, '', '/a/done'); window.state = { ok: 7 } }, 700)`,
  );
  expect(await reins.json('wait', '--fn', 'state.ok')).toMatchObject({ result: 7 });
  for (const words of [
    ['#result'],
    ['#spinner', '--state', 'detached'],
    ['--text', 'Ready now'],
    ['--text-gone', 'Loading'],
    ['--url', '**/done'],
    ['--load', 'load'],
    ['5'],
  ]) {
    expect(await reins.ok('wait', ...words)).toMatch(/^✓/);
  }
});

test('a wait that times out says what appeared meanwhile and what is pending', async ({ reins, site }) => {
  site.route('/search', () => {});
  await reins.open('<main id=out></main>');
  await reins.js(`void fetch('/search')`);
  // The condition makes the change itself, on a later check, so that it comes after the wait's first look.
  const never = `void ((window.checks = (window.checks ?? 0) + 1) === 4 && (out.innerHTML = '<p role=alert>No results</p>'))`;
  expect(await reins.fails('wait', '--fn', never, '--timeout', '3000')).toMatch(
    /Wait timed out after 3000ms[\s\S]*in flight: GET \/search[\s\S]*alert: No results/,
  );
});
