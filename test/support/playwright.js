// The fixtures of reins.js, and `browser`: one that Playwright drives, for the whole file.
import { chromium } from 'playwright-core';
import { BROWSER, OFFLINE_FLAGS } from './home.js';
import { test as base } from './reins.js';

export const launchPlaywright = () => chromium.launch({ executablePath: BROWSER, args: OFFLINE_FLAGS });

export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchPlaywright();
      await use(browser);
      await browser.close();
    },
    { scope: 'file' },
  ],
});
