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

test("on Windows, the case of a variable's name does not matter", async () => {
  const edge = program('x86/Microsoft/Edge/Application/msedge.exe');
  const env = { HOME: join(root, 'none'), USERPROFILE: join(root, 'none') };
  expect(await findBrowser({ ...env, 'PROGRAMFILES(X86)': join(root, 'x86') }, 'win32')).toBe(edge);
  expect(await findBrowser({ ...env, PROGRAMFILES86: join(root, 'x86') }, 'win32')).toBeUndefined();
});

test('a script that starts a snap is taken only if there is no other browser', async () => {
  const env = { HOME: join(root, 'ubuntu'), USERPROFILE: join(root, 'ubuntu'), PATH: join(root, 'ubuntu/bin') };
  const snap = program('ubuntu/bin/chromium-browser');
  writeFileSync(snap, '#!/bin/sh\nexec /snap/bin/chromium "$@"\n');
  // As on Windows, so that this machine's own browsers are not found.
  expect(await findBrowser(env, 'win32')).toBe(snap);
  const downloaded = program('ubuntu/.cache/puppeteer/chrome/linux-200.0/chrome-linux64/chrome');
  expect(await findBrowser(env, 'win32')).toBe(downloaded);
});
