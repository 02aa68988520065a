import { describe, expect } from 'vitest';
import { test } from '../support/hooked-page.js';
import { later } from '../support/site.js';

/** A timer that never fires within a test. It is listed only if the code that set it goes back to the action. */
const MARK = 'timer 600000';
const PAGE = `<script>
  let marked; const hasMarked = new Promise((resolve) => (marked = resolve));
  const mark = () => { setTimeout(() => {}, 600000); marked() };
  const get = (url, onload) => { const request = new XMLHttpRequest(); request.open('get', url); request.onload = onload; request.send(); return request };
</script>`;

/** Each waits for a response that the test holds back, and ends in `mark`. */
const CHAINS = {
  'a fetch': `fetch('/held').then(mark)`,
  'a body, and the steps after it': `(async () => { await (await fetch('/held')).text(); await 1; await 2; mark() })()`,
  'a streamed body': `fetch('/held').then(({ body }) => body.getReader().read()).then(mark)`,
  'a failed request': `fetch('/held').then(() => fetch('/broken')).catch(mark)`,
  'an XMLHttpRequest': `get('/held', mark)`,
  'timers and frames': `fetch('/held').then(() => setTimeout(() => requestAnimationFrame(() => requestIdleCallback(mark, { timeout: 1 }))))`,
  'an interval': `fetch('/held').then(() => { const id = setInterval(() => mark(clearInterval(id))) })`,
  'a scheduled task': `fetch('/held').then(() => scheduler.postTask(() => {})).then(mark)`,
};

describe.for(Object.keys(CHAINS))('%s', (name) => {
  async function tasksAfter({ open, site }, between) {
    const held = site.hold('/held');
    site.route('/broken', (request) => request.destroy());
    const page = await open(PAGE);
    await page.ask('watch');
    await page.run(`void ${CHAINS[name]}`);
    expect(await page.tasks()).toEqual([`request GET ${site.origin}/held`]);
    await between?.(page);
    (await held).end('body');
    await page.run('hasMarked');
    return (await page.tasks()).filter((task) => !task.startsWith('background'));
  }

  test('passes on the action as its cause', async ({ open, site }) => {
    expect(await tasksAfter({ open, site })).toEqual([MARK]);
  });

  test('stays in the background if it began before the action', async ({ open, site }) => {
    expect(await tasksAfter({ open, site }, (page) => page.ask('watch'))).toEqual([]);
  });
});

test('the requests of an earlier poll are named as background', async ({ open, site }) => {
  site.route('/poll', later(0));
  const page = await open(`<script>(async () => { for (;;) await fetch('/poll') })()</script>`);
  await page.ask('watch');
  await expect.poll(async () => new Set(await page.tasks())).toEqual(new Set([`background GET ${site.origin}/poll`]));
});

test.for([
  ['an interval', 'setInterval(tick)'],
  ['frames', '(function again() { tick(); requestAnimationFrame(again) })()'],
  ['timers with changing delays', '(function again() { tick(); setTimeout(again, ticks % 2) })()'],
])('an endless loop of %s moves to the background', async ([, loop], { open }) => {
  const page = await open();
  await page.run(`let ticks = 0, tick; new Promise((resolve) => { tick = () => ++ticks > 62 && resolve(); ${loop} })`);
  expect(await page.tasks()).toEqual([]);
});

test('what is cancelled is no longer pending', async ({ open, site }) => {
  site.route('/never', () => {});
  const page = await open(PAGE);
  await page.run(`const id = setTimeout(mark, 600000), request = get('/never'), stop = new AbortController();
    const fetched = fetch('/never', stop).catch(() => {})`);
  expect(await page.tasks()).toHaveLength(3);
  await page.run(`cancelAnimationFrame(id); request.abort(); stop.abort(); fetched`);
  expect(await page.tasks()).toEqual([MARK]);
  await page.run('clearInterval(String(id))');
  expect(await page.tasks()).toEqual([]);
});

test('a request is named by its method and whole address, in whatever form they were given', async ({ open, site }) => {
  site.route('/in/never', () => {});
  const page = await open('<base href=/in/>');
  await page.run(`fetch('never', { method: 'put' }); fetch(new URL('/in/never', location));
    fetch(new Request('never', { method: 'POST' })); fetch('never', new Request('/', { method: 'DELETE' }));
    void fetch({ toString: () => 'never' })`);
  const named = ['PUT', 'GET', 'POST', 'DELETE'].map((method) => `request ${method} ${site.origin}/in/never`);
  expect(await page.tasks()).toEqual([...named, 'other a request']);
});

test('an XMLHttpRequest that is sent again from its own listener stays pending', async ({ open, site }) => {
  site.route('/first', later(0));
  site.route('/never', () => {});
  const page = await open(PAGE);
  await page.run(`get('/first', function () { this.open('GET', '/never'); this.send(); marked() }); hasMarked`);
  expect(await page.tasks()).toEqual([`request GET ${site.origin}/never`]);
});

test('a message that is never answered is pending only for a while', async ({ open }) => {
  const page = await open();
  const tasksAtOnce = await page.run(`new Worker(URL.createObjectURL(new Blob([]))).postMessage(1);
    let answer; addEventListener('hook:answer', ({ detail }) => (answer = detail));
    dispatchEvent(new CustomEvent('hook', { detail: 'tasks' })); answer`);
  expect(tasksAtOnce).toBe('answer\n');
  await expect.poll(page.tasks).toEqual([]);
});

test("between actions nothing new is pending, and the last action's work is still followed", async ({ open }) => {
  const page = await open(`${PAGE}<script>mark()</script>`);
  await page.ask('unwatch');
  await page.run('mark()');
  expect([await page.tasks(), await page.ask('cause')]).toEqual([[MARK], 'background']);
  await page.ask('watch');
  expect(await page.tasks()).toEqual([]);
});
