// Chromium's own accessibility tree, and the text that it draws, are the oracles for the snapshot.
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { launchPlaywright } from '../support/playwright.js';
import { PYTHON_DOCS, serveRealPages } from '../support/real-pages.js';
import { test } from '../support/reins.js';

const CONTROL =
  /^(button|link|textbox|searchbox|checkbox|radio|switch|combobox|listbox|option|menuitem\w*|tab|treeitem|slider|spinbutton)$/;

const keyOf = (role, name) => `${role} ${name.replace(/[\s\p{Co}\u200b\u00ad]+/gu, '')}`;

function drawnText() {
  const texts = [];
  for (const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const { data, parentElement } = walker.currentNode;
    if (parentElement.checkVisibility({ opacityProperty: true, visibilityProperty: true })) texts.push(data);
  }
  return texts.join(' ');
}

async function askChromium(page, url) {
  await page.goto(url, { waitUntil: 'networkidle' });
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send('Accessibility.getFullAXTree');
  await session.detach();
  const controls = nodes
    .filter(({ ignored, role }) => !ignored && CONTROL.test(role?.value))
    .map(({ role, name }) => keyOf(role.value, name?.value ?? ''));
  return { controls: controls.filter((key) => !key.endsWith(' ')), text: await page.evaluate(drawnText) };
}

function missingFrom(listed, wanted) {
  const left = new Map();
  for (const key of listed) left.set(key, (left.get(key) ?? 0) + 1);
  return wanted.filter((key) => left.set(key, (left.get(key) ?? 0) - 1).get(key) < 0);
}

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

test('on real pages, snapshots hold the named controls of the accessibility tree, and the visible words', {
  timeout: 600_000,
  meta: existsSync(PYTHON_DOCS) ? {} : { leftOut: `some pages need ${PYTHON_DOCS}` },
}, async ({ reins, site }) => {
  const urls = serveRealPages(site);
  const browser = await launchPlaywright();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const missed = { controls: [], words: [] };
  const totals = { controls: 0, words: 0 };
  try {
    for (const url of urls) {
      const [oracle] = await Promise.all([askChromium(page, url), reins.ok('open', url)]);
      const listed = Object.values((await reins.json('snapshot', '-i')).refs).map(({ role, name }) =>
        keyOf(role, name),
      );
      const whole = (await reins.ok('snapshot')).replace(/\\[nt]/g, ' ').toLowerCase();
      const joined = whole.replace(/^ *- \w+|\[[^\]]*ref=[^\]]*\]|[^\p{L}\p{N}]/gmu, '');
      const words = [...wordsOf(oracle.text)];
      const where = (item) => `${new URL(url).pathname}: ${item}`;
      missed.controls.push(...missingFrom(listed, oracle.controls).map(where));
      missed.words.push(...words.filter((word) => !whole.includes(word) && !joined.includes(word)).map(where));
      totals.controls += oracle.controls.length;
      totals.words += words.length;
    }
  } finally {
    await browser.close();
  }
  console.log(`${urls.length} pages:`, totals, missed);
  expect(urls.length).toBeGreaterThanOrEqual(30);
  expect(missed.controls.length / totals.controls, missed.controls.join('\n')).toBeLessThanOrEqual(0.005);
  expect(missed.words).toEqual([]);
});
