// Stored data keeps opening: the build reads, whole, the files that the release wrote.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Vault } from '../../src/store/vault.ts';
import { startPersonsBrowser } from '../support/persons-browser.js';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

const STATE_KEY = '0123456789abcdef'.repeat(4);

const sample = (name) => readFileSync(new URL(`released/files/${name}`, import.meta.url));
const byName = (items) => items.toSorted((one, other) => one.name.localeCompare(other.name));

/** The samples are of http://shop.test, which the test's site serves as the browser's proxy. */
function reachShop(reins, site) {
  serveShop(site);
  reins.env.REINS_PROXY = site.origin;
}

test.for([
  ['a restore file', 'restore.json', '.reins/sessions/shop.json', ['--restore', 'shop'], {}],
  ['a state', 'state.json', 'state.json', ['--state', 'state.json'], {}],
  ['an encrypted state', 'state.json.enc', 'a.json.enc', ['--state', 'a.json'], { REINS_ENCRYPTION_KEY: STATE_KEY }],
])('%s gives the browser all its cookies and storage', async ([, name, place, options, env], { alone, site }) => {
  reachShop(alone, site);
  Object.assign(alone.env, env);
  alone.file(place, sample(name));
  await alone.ok(...options, 'open', 'http://shop.test/orders');
  const { cookies } = await alone.json('cookies');
  expect(byName(cookies)).toMatchObject(byName(JSON.parse(sample('state.json')).cookies));
  expect(await alone.js('[{ ...localStorage }, { ...sessionStorage }]')).toEqual([
    { cart: '["anvil"]', name: 'Zoë ✓' },
    { step: '2' },
  ]);
});

test('a vault entry opens with its key, and logs in', async ({ alone, site }) => {
  reachShop(alone, site);
  alone.file('.reins/auth/shop.json', sample('vault-entry.json'));
  alone.file('.reins/.encryption-key', sample('vault-key'));
  // No command prints the secrets, so the entry is read from the store.
  expect(await new Vault(alone.env, undefined).read('shop')).toMatchObject({
    url: 'http://shop.test/login',
    username: 'ada@example.com',
    password: 'correct-horse',
    totp: 'JBSWY3DPEHPK3PXP',
    origins: ['http://id.shop.test'],
    usernameSelector: '#email',
    passwordSelector: '#password',
    otpSelector: '#code',
    submitSelector: 'button',
    createdAt: '2026-12-26T09:00:09.285Z',
  });
  await alone.ok('auth', 'login', 'shop');
  expect(await alone.ok('get', 'url')).toBe('http://shop.test/orders\n');
});

test('a flow runs every step, with its variables', async ({ alone, site }) => {
  reachShop(alone, site);
  const remember = alone.file(
    'remember.js',
    "addEventListener('submit', () => { sessionStorage.email = email.value })",
  );
  alone.env.REINS_VAR_PASSWORD = 'correct-horse';
  await alone.ok('--init-script', remember, 'flow', 'run', alone.file('flow.json', sample('flow.json')));
  expect(await alone.js('[sessionStorage.email, size.value, gift.checked, note.value, outcome.textContent]')).toEqual([
    'ada@example.com',
    'Large',
    true,
    'For Zoë',
    'Order placed',
  ]);
});

test('a record of attached tabs gives the session its tabs back', async ({ alone, site }) => {
  const { login, orders } = serveShop(site);
  const browser = await startPersonsBrowser(alone.env, join(alone.home, 'person'), 'about:blank');
  try {
    // A browser picks its tabs' ids, so this one's take the place of the sample's.
    const record = JSON.parse(sample('attached-tabs.json'));
    for (const [index, url] of [login, orders].entries())
      record.tabs[index].pageId = (await browser.send('Target.createTarget', { url })).targetId;
    await expect.poll(browser.urls).toEqual(['about:blank', login, orders]);
    alone.file('.reins/run/default.tabs/default.json', JSON.stringify(record));

    expect((await alone.json('--cdp', browser.port, 'tab', 'list')).tabs).toMatchObject([
      { tabId: 't1', label: null, url: login, active: false },
      { tabId: 't2', label: 'orders', url: orders, active: true },
    ]);
    expect(await alone.ok('tab', 'new')).toContain('t3');
    // Closing takes the session's own tabs, and leaves the one that it was lent.
    await alone.ok('close');
    await expect.poll(browser.urls).toEqual(['about:blank', login]);
  } finally {
    await browser.stop();
  }
});
