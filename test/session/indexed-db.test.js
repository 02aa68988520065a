import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { fetching, STRUCTURED, storing } from '../support/databases.js';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { needs, ON_UNIX } from '../support/needs.js';
import { launchPlaywright } from '../support/playwright.js';
import { browsersOf, daemonOf, signal } from '../support/processes.js';
import { test } from '../support/reins.js';

const key = (isExtractable) =>
  `crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, ${isExtractable}, ['encrypt'])`;

test('structured values go from Reins to Playwright and back', async ({ reins, site }) => {
  const url = site.route('/', 'Home');
  await reins.ok('open', url);
  await reins.js(storing(STRUCTURED.source));
  await reins.ok('open', `${site.otherOrigin}/`);
  const { path } = await reins.json('state', 'save', 'ours.json');
  expect(await reins.ok('state', 'show', path)).toContain('auth/users: 1 record');
  expect(await reins.ok('state', 'show', path, '--json')).not.toContain('ada@');
  const browser = await launchPlaywright();
  try {
    const context = await browser.newContext({ storageState: path });
    const page = await context.newPage();
    await page.goto(url);
    expect(await page.evaluate(fetching(STRUCTURED.describe))).toEqual([1, STRUCTURED.expected]);
    await context.storageState({ path: join(reins.home, 'theirs.json'), indexedDB: true });
  } finally {
    await browser.close();
  }
  await reins.ok('close');
  await reins.ok('--state', 'theirs.json', 'open', url);
  expect(await reins.js(fetching(STRUCTURED.describe))).toEqual([1, STRUCTURED.expected]);
});

test('--restore keeps files and keys too, and the deletion of a database', async ({ reins, site }) => {
  reins.env.REINS_RESTORE = 'databases';
  const reopen = async () => {
    await reins.ok('close');
    await reins.ok('open', site.route('/', 'Home'));
  };
  await reopen();
  await reins.js(storing(`Promise.all([new File(['text'], 'a.txt'), ${key(true)}])`));
  await reopen();
  const describe =
    'async ([file, key]) => [file.name, await file.text(), key instanceof CryptoKey && key.algorithm.name]';
  expect(await reins.js(fetching(describe))).toEqual([1, ['a.txt', 'text', 'AES-GCM']]);
  await reins.js(`new Promise((done) => { indexedDB.deleteDatabase('auth').onsuccess = () => done(1) })`);
  await reopen();
  expect(await reins.js('indexedDB.databases()')).toEqual([]);
});

test('a database that cannot be loaded is told, and leaves no empty one', async ({ reins, site }) => {
  const stores = [{ name: 'users', keyPath: 'id', records: [{ value: { lacks: 'its key' } }] }];
  const origins = [{ origin: site.origin, indexedDB: [{ name: 'auth', version: 1, stores }] }];
  const { stderr } = await reins.run('state', 'load', reins.file('bad.json', JSON.stringify({ origins })));
  expect(stderr).toContain(`Could not restore the storage of ${site.origin}`);
  await reins.open('Home');
  expect(await reins.js('indexedDB.databases()')).toEqual([]);
});

test('a crash keeps a login, and names the databases that were left out', { ...needs('ps'), ...ON_UNIX }, async ({
  alone,
}) => {
  await alone.open('Home');
  await alone.js(storing(`'token'`));
  await alone.js(storing(`'x'.repeat(5e6)`, 'cache'));
  await alone.js(storing(key(false), 'keys'));
  const leftOut = /"cache".*larger than the limit of 4 MB.*"keys".*CryptoKey that cannot be exported/s;
  expect((await alone.run('state', 'save', 'some.json')).stderr).toMatch(leftOut);
  signal(browsersOf(await daemonOf(alone)));
  await expect.poll(() => alone.ok('status')).toContain('its browser is lost');
  const { stderr } = await alone.run('get', 'url');
  expect(stderr).toMatch(leftOut);
  expect(stderr).not.toContain('and the cookies and storage');
  expect(await alone.js(fetching())).toEqual([1, 'token']);
});

describe('Firefox', WITH_FIREFOX, () => {
  test('structured values go from one session to another', async ({ alone, site }) => {
    const firefox = await firefoxEnv();
    onTestFinished(firefox.close);
    Object.assign(alone.env, firefox.env, { REINS_TIMEOUT: '90000' });
    const url = site.route('/', 'Home');
    await alone.ok('open', url);
    await alone.js(storing(STRUCTURED.source));
    expect((await alone.run('state', 'save', 'ours.json')).stderr).toBe('');
    await alone.ok('--session', 'next', '--state', 'ours.json', 'open', url);
    expect(await alone.js(fetching(STRUCTURED.describe), '--session', 'next')).toEqual([1, STRUCTURED.expected]);
  });
});
