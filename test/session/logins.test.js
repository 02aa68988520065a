import { chmodSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ON_UNIX } from '../support/needs.js';
import { launchPlaywright } from '../support/playwright.js';
import { test } from '../support/reins.js';

const KEY = { REINS_ENCRYPTION_KEY: 'ab'.repeat(32) };
const LOGGED_IN = ['sid=s3cret', 't0ken'];

function serveShop(site) {
  site.route('/login', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'sid=s3cret; HttpOnly; Path=/' })
      .end(`<script>localStorage.token = 't0ken'; sessionStorage.step = '2'</script>`),
  );
  site.route('/account', ({ headers }, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' })
      .end(`<p>${headers.cookie ?? ''}</p><script>window.stepAtStart = sessionStorage.step</script>`),
  );
}

async function logIn(reins, site, ...options) {
  serveShop(site);
  await reins.ok(...options, 'open', `${site.origin}/login`);
}

async function loginAt(reins, origin, ...options) {
  await reins.ok(...options, 'open', `${origin}/account`);
  return reins.js(`[document.querySelector('p').textContent, localStorage.getItem('token')]`, ...options);
}

const savedPath = (reins, name) => join(reins.home, '.reins', 'sessions', name);
const stateIn = (path) => JSON.parse(readFileSync(path, 'utf8'));
const cookieFile = (value) => JSON.stringify({ cookies: [{ name: 'sid', value, domain: '127.0.0.1', path: '/' }] });

test('a state holds origins that the tab has left, and loads without a request or a tab', async ({ reins, site }) => {
  site.route('/worker.js', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/javascript' })
      .end(`onfetch = (event) => event.respondWith(fetch(event.request))`),
  );
  await logIn(reins, site);
  await reins.js(
    `navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)`,
  );
  await reins.ok('open', `${site.otherOrigin}/account`);
  const pages = () => site.requests.filter(({ url }) => url === '/');
  expect(await reins.ok('state', 'save', 'left.json')).toContain('1 cookie and the storage of 1 origin');
  if (process.platform !== 'win32') expect(statSync(join(reins.home, 'left.json')).mode & 0o777).toBe(0o600);
  expect(pages()).toEqual([]);
  await reins.ok('close');

  site.requests.length = 0;
  await reins.ok('--state', 'left.json', 'open');
  expect(site.requests).toEqual([]);
  expect((await reins.json('tab')).tabs.map(({ tabId }) => tabId)).toEqual(['t1']);
  expect(await loginAt(reins, site.origin)).toEqual(LOGGED_IN);
});

test('sessionStorage is there before the first script, and only once', async ({ reins, site }) => {
  await logIn(reins, site);
  await reins.ok('state', 'save', 'step.json');
  await reins.ok('close');
  await reins.ok('state', 'load', 'step.json');
  await loginAt(reins, site.origin);
  expect(await reins.js('stepAtStart')).toBe('2');
  await reins.ok('storage', 'session', 'clear');
  await reins.ok('reload');
  expect(await reins.js('stepAtStart')).toBe(null);
});

test('a dialog does not hold up a save', async ({ reins, site }) => {
  await reins.open(
    `<button onclick="document.cookie = 'a=1'; confirm('Sure?')">Go</button><script>localStorage.k = 'v'</script>`,
  );
  await reins.ok('click', 'button');
  await reins.ok('state', 'save', 'dialog.json');
  expect(stateIn(join(reins.home, 'dialog.json'))).toMatchObject({
    cookies: [{ name: 'a' }],
    origins: [{ origin: site.origin, localStorage: [{ name: 'k', value: 'v' }] }],
  });
});

test("Playwright reads Reins's files, and Reins reads Playwright's", async ({ reins, site }) => {
  await logIn(reins, site);
  await reins.ok('cookies', 'set', 'chip', '1', '--url', 'https://widget.test', '--partition-key', 'https://shop.test');
  const { path } = await reins.json('state', 'save', 'ours.json');
  const browser = await launchPlaywright();
  try {
    const context = await browser.newContext({ storageState: path });
    await context.storageState({ path: join(reins.home, 'theirs.json') });
  } finally {
    await browser.close();
  }
  await reins.ok('close');
  expect(await loginAt(reins, site.origin, '--state', 'theirs.json')).toEqual(LOGGED_IN);
  expect((await reins.json('cookies', '--name', 'chip')).cookies).toMatchObject([
    { partitionKey: 'https://shop.test' },
  ]);
});

test('--restore keeps a login through a run elsewhere, and a logout too', async ({ reins, site }) => {
  reins.env.REINS_RESTORE = 'kept';
  await logIn(reins, site);
  await reins.ok('close');
  await reins.ok('open', `${site.otherOrigin}/account`);
  await reins.ok('close');
  expect(await loginAt(reins, site.origin)).toEqual(LOGGED_IN);
  await reins.ok('cookies', 'clear');
  await reins.js('localStorage.clear()');
  await reins.ok('close');
  expect(await loginAt(reins, site.origin)).toEqual(['', null]);
});

test('two sessions under one restore name keep both of their logins', async ({ reins }) => {
  reins.env.REINS_RESTORE = 'pair';
  for (const name of ['ann', 'bob'])
    await reins.ok('--session', name, 'cookies', 'set', name, '1', '--domain', 'a.test');
  for (const name of ['ann', 'bob']) await reins.ok('--session', name, 'close');
  expect(stateIn(savedPath(reins, 'pair.json')).cookies.map(({ name }) => name)).toEqual(['ann', 'bob']);
});

test('autosave catches what the page changes by itself', async ({ reins }) => {
  Object.assign(reins.env, { REINS_SESSION_NAME: 'auto', REINS_AUTOSAVE_INTERVAL_MS: '100' });
  await reins.open(`<script>setInterval(() => localStorage.tick = +(localStorage.tick ?? 0) + 1, 50)</script>`);
  const path = savedPath(reins, 'auto.json');
  const tick = () => (existsSync(path) ? Number(stateIn(path).origins[0]?.localStorage[0].value ?? 0) : 0);
  const first = tick();
  await expect.poll(tick).toBeGreaterThan(first + 3);
});

test.for([
  ['auto', ['--restore-check-text', 'sid=good'], 'old'],
  ['auto', ['--restore-check-url', '**/dashboard'], 'old'],
  ['auto', ['--restore-check-fn', 'window.user'], 'old'],
  ['auto', ['--restore-check-text', 'sid=old', '--restore-check-fn', '() => document.cookie'], 'new'],
  ['always', ['--restore-check-text', 'sid=good'], 'new'],
  ['never', [], 'old'],
])('--restore-save %s with %j leaves the %s login', async ([policy, checks, left], { reins, site }) => {
  serveShop(site);
  const path = reins.file('.reins/sessions/checked.json', cookieFile('old'));
  const { stderr } = await reins.run(
    '--restore',
    'checked',
    '--restore-save',
    policy,
    ...checks,
    'open',
    `${site.origin}/account`,
  );
  await reins.ok('cookies', 'set', 'sid', 'new');
  await reins.ok('close');
  expect(stateIn(path).cookies[0].value).toBe(left);
  expect(stderr.includes('failed its check')).toBe(checks.length === 2);
});

test('saving resumes once a failed check passes', async ({ reins, site }) => {
  serveShop(site);
  const path = reins.file('.reins/sessions/again.json', cookieFile('old'));
  await reins.ok('--restore', 'again', '--restore-check-text', 'sid=good', 'open', `${site.origin}/account`);
  await reins.ok('cookies', 'set', 'sid', 'good');
  await reins.ok('reload');
  await reins.ok('close');
  expect(stateIn(path).cookies[0].value).toBe('good');
});

test('a key encrypts the saved login, and without that key nothing is saved over it', async ({ reins, site }) => {
  reins.env.REINS_RESTORE = 'sealed';
  const plain = reins.file('.reins/sessions/sealed.json', cookieFile('s3cret'));
  serveShop(site);
  await reins.ok('open', { env: KEY });
  await reins.ok('close');
  const sealed = readFileSync(`${plain}.enc`);
  expect([existsSync(plain), sealed.includes('s3cret')]).toEqual([false, false]);
  expect(await reins.run('open')).toMatchObject({ code: 5, stderr: expect.stringContaining('no key is set') });
  expect(await reins.fails('open', { env: { REINS_ENCRYPTION_KEY: 'other' } })).toContain('the key is wrong');
  expect(readFileSync(`${plain}.enc`)).toEqual(sealed);
  Object.assign(reins.env, KEY);
  expect(await loginAt(reins, site.origin)).toEqual(['sid=s3cret', null]);
});

test('a damaged saved login stops the start, and the hint gets past it', async ({ reins }) => {
  const stump = cookieFile('s3cret').slice(0, -9);
  reins.file('.reins/sessions/cut.json', stump);
  const complaint = await reins.fails('--restore', 'cut', 'open');
  expect(complaint).toContain('cut short');
  expect(complaint).not.toContain('s3cret');
  await reins.ok(.../`reins (state rename .*)`/.exec(complaint)[1].split(' '));
  await reins.ok('--restore', 'cut', 'open');
  expect(readFileSync(savedPath(reins, 'cut-old.json'), 'utf8')).toBe(stump);
});

test("agent-browser's saved login is read where it is, and never changed", async ({ reins, site }) => {
  serveShop(site);
  const theirs = reins.file('.agent-browser/sessions/shop-default.json', cookieFile('theirs'));
  reins.file('.agent-browser/sessions/shop-admin-default.json', cookieFile('another account'));
  expect(await loginAt(reins, site.origin, '--restore', 'shop')).toEqual(['sid=theirs', null]);
  await reins.ok('close');
  expect(await reins.fails('state', 'clear', 'shop-default')).toContain('does not change its files');
  expect((await reins.run('state', 'clear', 'shop')).stderr).toContain("will now load agent-browser's");
  expect(readFileSync(theirs, 'utf8')).toBe(cookieFile('theirs'));
});

test('saved logins can be listed, shown, renamed, aged out and cleared', async ({ alone: reins }) => {
  const age = (name, days) => {
    const then = Date.now() / 1000 - days * 86_400;
    utimesSync(reins.file(`.reins/sessions/${name}.json`, cookieFile('s3cret')), then, then);
  };
  for (const [name, days] of Object.entries({ a: 0, b: 1, c: 10, d: 40 })) age(name, days);
  expect((await reins.json('state', 'list')).files.map(({ filename }) => filename[0])).toEqual(['a', 'b', 'c', 'd']);
  expect(await reins.ok('state', 'show', 'a')).toContain('sid=<6 chars>');
  expect(await reins.ok('state', 'show', 'a', '--json')).not.toContain('s3cret');
  expect(await reins.ok('state', 'show', 'a.json', '--raw')).toContain('sid=s3cret');
  expect(await reins.fails('state', 'rename', 'a', 'b')).toContain('already');
  await reins.fails('state', 'rename', 'a', '../a');
  expect((await reins.run('--restore', 'd', '--restore-save', 'never', 'open')).stderr).toContain('was deleted');
  expect((await reins.json('state', 'clean', '--older-than', '7')).deleted).toEqual(['c.json']);
  await reins.ok('state', 'clear', 'a');
  expect(readdirSync(savedPath(reins, ''))).toEqual(['b.json']);
  await reins.ok('state', 'clear', '--all');
  expect(readdirSync(savedPath(reins, ''))).toEqual([]);
});

test('a crash neither loses a restored login nor brings back an old one', ON_UNIX, async ({ alone: reins }) => {
  const program = reins.file(
    'noting-browser',
    `#!/bin/sh\necho $$ >"$HOME/pid"\nexec "${reins.env.REINS_EXECUTABLE_PATH}" "$@"\n`,
  );
  chmodSync(program, 0o755);
  Object.assign(reins.env, { REINS_EXECUTABLE_PATH: program, REINS_RESTORE: 'crash' });
  const path = reins.file('.reins/sessions/crash.json', cookieFile('old'));
  const crash = () => process.kill(Number(readFileSync(join(reins.home, 'pid'), 'utf8')), 'SIGKILL');
  const sid = async () => JSON.parse((await reins.run('cookies', '--json')).stdout).data?.cookies[0]?.value;
  await reins.ok('open');
  crash();
  await expect.poll(sid).toBe('old');
  await reins.ok('cookies', 'set', 'sid', 'new', '--domain', '127.0.0.1');
  // Saving makes sure that the change has been captured.
  await reins.ok('state', 'save', 'copy.json');
  crash();
  await reins.ok('close');
  expect(stateIn(path).cookies).toMatchObject([{ value: 'new' }]);
});
