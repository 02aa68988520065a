import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findBrowser } from '../../src/hosts/find-browser.ts';
import { skipUnless } from '../support/needs.js';

const root = mkdtempSync(join(tmpdir(), 'rt-find-'));
afterAll(() => rmSync(root, { recursive: true }));

function program(path) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), '', { mode: 0o755 });
  return join(root, path);
}

test('PATH comes before the usual places, and those before the newest download', async () => {
  const env = { HOME: root, USERPROFILE: root, LOCALAPPDATA: join(root, 'local'), PATH: join(root, 'bin') };
  expect(await findBrowser(env, 'win32')).toBeUndefined();
  const found = [
    '.cache/puppeteer/chrome/win64-140.0/chrome-win64/chrome.exe',
    'local/ms-playwright/chromium-999/chrome-win/chrome.exe',
    'local/ms-playwright/chromium-1200/chrome-win64/chrome.exe',
    'local/Microsoft/Edge/Application/msedge.exe',
    'bin/brave',
    'bin/chromium',
  ];
  for (const path of found.map((each) => () => program(each))) expect(path()).toBe(await findBrowser(env, 'win32'));
});

test(
  "on macOS, the user's own Applications folder is searched",
  skipUnless(process.platform !== 'darwin', 'does not run on macOS'),
  async () => {
    const brave = program('mac/Applications/Brave Browser.app/Contents/MacOS/Brave Browser');
    expect(await findBrowser({ HOME: join(root, 'mac'), USERPROFILE: join(root, 'mac') }, 'darwin')).toBe(brave);
  },
);
