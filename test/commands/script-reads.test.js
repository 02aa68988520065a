import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { test } from '../support/reins.js';

const row = (name, state) =>
  `<tr data-id=${name}><td>${name}<td>${state}<td><button onclick="paid.push(this.closest('tr').dataset.id); this.closest('tr').remove()">Pay</button>`;
const BILLS = `<table>${row('Ada', 'Overdue')}${row('Bo', 'Open')}${row('Cy', 'Overdue')}</table>
  <input type=password value=hunter2 aria-label=PIN><script>paid = []</script>`;

test('a script acts on the matches whose records it picks', async ({ reins }) => {
  await reins.open(BILLS);
  expect(await reins.run('get', 'all', 'button', '--limit', '1')).toMatchObject({
    stdout: expect.stringMatching(/^- button "Pay" \[ref=e\d+\] in "Ada \| Overdue \| Pay"\n$/),
    stderr: expect.stringContaining('first 1 of 3'),
  });
  expect(await reins.ok('get', 'all', 'input', '--json')).not.toContain('hunter2');
  const script = `for (const { ref, record } of (await reins('get all button')).data.matches)
    if (record.includes('Overdue')) await reins('click', ref)`;
  await reins.ok('run', '-e', script);
  expect(await reins.js('paid')).toEqual(['Ada', 'Cy']);
});

test('eval --on runs in the page with that element, in its frame, or not at all', async ({ reins }) => {
  await reins.open(`${BILLS}<iframe srcdoc="<script>home = 'inner'</script><a href=#>Inside</a>"></iframe><p id=host></p>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Shut</button>'</script>`);
  const keys = await reins.js('Object.keys(window).length');
  expect(await reins.ok('eval', '--on', 'tr:last-child', 'el => el.dataset.id + paid.length')).toBe('"Cy0"\n');
  expect(await reins.ok('eval', '--on', await reins.ref('Inside'), 'home + el.textContent')).toBe('"innerInside"\n');
  expect(await reins.js('Object.keys(window).length')).toBe(keys);
  expect(await reins.fails('eval', '--on', 'tr', 'el => el.remove()')).toContain('matches 3');
  expect(await reins.fails('eval', '--on', await reins.ref('Shut'), 'el => el.id')).toContain('closed shadow root');
});

test('a locator names its row, and says when it fits several controls', async ({ reins }) => {
  await reins.open(`${BILLS}<button class=twin>Go</button><button>Go</button>`);
  const { locator, playwright, unique } = await reins.json('get', 'locator', 'tr:last-child button');
  expect([locator, unique]).toEqual([{ role: 'button', name: 'Pay', in: expect.stringContaining('Cy') }, true]);
  const browser = await chromium.launch({ executablePath: BROWSER, args: OFFLINE_FLAGS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setContent(BILLS);
  expect(
    await new Function('page', `return ${playwright}`)(page).evaluate((button) => button.closest('tr').dataset.id),
  ).toBe('Cy');
  expect((await reins.json('get', 'locator', '.twin')).unique).toBe(false);
  expect(await reins.fails('get', 'locator', 'td')).toContain('no locator');
});
