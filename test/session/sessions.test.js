import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { cdpClient } from '../support/persons-browser.js';
import { test } from '../support/reins.js';

const as = (who) => ({ env: { REINS_WHO: who } });

test("agents keep out of each other's tabs, and the board shows who is doing what", async ({ reins, site }) => {
  const url = site.route('/', '<title>Home</title>');
  await reins.ok('open', url, { env: { CLAUDE_CODE_SESSION_ID: 'aaaa-12345678' } });
  const refused = await reins.run('open', url, as('second'));
  expect(refused).toMatchObject({ code: 4, stdout: '' });
  expect(refused.stderr).toMatch(/in use by claude-12345678.*tab open NAME.*-t NAME.*tab close NAME/s);
  expect((await reins.run('reload')).code).toBe(4);
  expect(await reins.ok('get', 'title')).toBe('Home\n');

  const racers = await Promise.all(['x', 'y'].map((who) => reins.run('tab', 'open', 'prize', as(who))));
  expect(racers.map(({ code }) => code).sort()).toEqual([0, 4]);

  expect(await reins.ok('tab', 'open', 'mine', '--who', 'named', '--for', 'prices', '--needs', '10m')).toBe('mine\n');
  const waiting = reins.start('-t', 'mine', 'wait', '60000', '--timeout', '90s');
  await expect.poll(() => reins.ok('tab', 'ls')).toMatch(/named has it · for "prices" · free in 10m · running: wait/);
  expect((await reins.run('tab', 'close', 'mine', as('second'))).code).toBe(4);
  waiting.child.kill();
  await expect.poll(() => reins.ok('tab', 'ls')).not.toContain('running');

  expect((await reins.run('tab', 'new', as('second'))).stderr).toContain('-t t4');
  expect((await reins.json('tab')).tabs.find(({ active }) => active).tabId).toBe('t1');
});

test('a pinned tab that closes is not swapped for another', async ({ reins }) => {
  await reins.open('<title>First</title>');
  const { targetId } = await reins.json('--pin-tab', 'window', 'new');
  await reins.ok('tab', 'close');
  const { code, data } = JSON.parse((await reins.run('--json', 'get', 'title')).stdout);
  expect({ code, data }).toEqual({ code: 'tab_gone', data: { targetId, lastUrl: 'about:blank' } });
  await reins.ok('tab', 't1');
  expect(await reins.ok('get', 'title')).toBe('First\n');
});

test('a launch setting that differs is refused, unless an option overruled it from the start', async ({ reins }) => {
  reins.env.REINS_COLOR_SCHEME = 'light';
  await reins.open('<p>Text', '--color-scheme', 'dark');
  expect(await reins.js(`matchMedia('(prefers-color-scheme: dark)').matches`)).toBe(true);
  expect(await reins.run('--headed', 'reload')).toMatchObject({ code: 6, stderr: expect.stringContaining('--headed') });
  expect((await reins.run('get', 'url', { env: { REINS_USER_AGENT: 'other' } })).code).toBe(6);
  expect((await reins.run('connect', '1')).code).toBe(6);
  const cwd = join(reins.file('project/reins.json', '{"headed": true}'), '..');
  expect(await reins.run('get', 'url', { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('not in effect'),
  });
});

test('limits on tabs, sessions and commands refuse at once, and status still answers', async ({ reins }) => {
  await reins.open('<button onclick="window.open(location)">More</button>', '--max-tabs', '1');
  expect(await reins.fails('tab', 'new')).toContain('its limit');
  expect(await reins.ok('click', 'button')).toContain('turned away');
  await expect.poll(async () => (await reins.json('tab')).tabs.length).toBe(1);
  expect(await reins.fails('--session', 'extra', '--max-sessions', '2', 'open')).toContain('limit of 2 sessions');

  reins.env.REINS_MAX_COMMANDS = '1';
  const waiting = reins.start('wait', '60000', '--timeout', '90s');
  await expect.poll(() => reins.ok('status')).toContain('running: wait');
  expect(await reins.fails('get', 'url')).toContain('at its capacity');
  await reins.ok('close');
  expect((await waiting.done).stderr).toContain('session was closed');
});

test('the daemon starts, answers and stops when told to', async ({ alone }) => {
  expect(await alone.ok('status')).toBe('No daemon is running.\n');
  const { pid } = (await alone.json('daemon', 'start')).daemon;
  expect(await alone.json('session', 'info')).toMatchObject({ session: 'default', active: false, pid });
  await alone.ok('--session', 'shop', 'open');
  expect((await alone.json('session', 'list')).sessions).toEqual(['shop']);
  expect(await alone.json('daemon', 'stop')).toEqual({ stopped: true, sessions: ['shop'] });
  expect((await alone.json('daemon', 'status')).running).toBe(false);
});

test('a session id follows the worktree, or its repository', async ({ alone }) => {
  alone.file('main/.git/worktrees/side/commondir', '../..\n');
  alone.file('side/.git', `gitdir: ${join(alone.home, 'main/.git/worktrees/side')}\n`);
  const cwd = join(alone.file('side/src/file', ''), '..');
  const digest = (folder) => createHash('sha256').update(join(alone.home, folder)).digest('hex').slice(0, 12);
  expect(await alone.ok('session', 'id', '--prefix', 'shop', { cwd })).toBe(`shop-${digest('side')}\n`);
  expect(await alone.ok('session', 'id', '--scope', 'git-root', { cwd })).toBe(`${digest('main')}\n`);
});

test('the relay needs its token, and it and `cdp` reach only their own session', async ({ reins, site }) => {
  const other = ['--session', 'keeps-the-browser-running'];
  const { targetId } = await reins.json(
    ...other,
    'open',
    site.route('/theirs', '<script>document.cookie = "theirs=1"</script>'),
  );
  await reins.open('<title>Ours</title><script>document.cookie = "ours=1"</script>');
  const { cdpUrl } = await reins.json('get', 'cdp-url');
  await expect(cdpClient(cdpUrl.replace(/[^/]+$/, (token) => '0'.repeat(token.length)))).rejects.toThrow('403');

  const browser = await chromium.connectOverCDP(cdpUrl);
  const [context] = browser.contexts();
  expect(await Promise.all(context.pages().map((page) => page.title()))).toEqual(['Ours']);
  expect((await context.cookies()).map(({ name }) => name)).toEqual(['ours']);
  await browser.close();

  const client = await cdpClient(cdpUrl);
  expect((await client.send('Target.attachToTarget', { targetId, flatten: true })).message).toContain('no target');
  expect((await client.send('Browser.close')).message).toContain('beyond this session');
  client.close();
  const devTools = await cdpClient((await reins.json('inspect')).url.replace(/.*\?ws=/, 'ws://'));
  expect((await devTools.send('Runtime.evaluate', { expression: 'document.title' })).result.value).toBe('Ours');
  devTools.close();

  expect(await reins.ok('cdp', 'Runtime.evaluate', '{"expression": "document.title"}')).toContain('"Ours"');
  expect(await reins.ok('cdp', 'Target.getTargets')).not.toContain('/theirs');
  expect(await reins.fails('cdp', 'Target.closeTarget', JSON.stringify({ targetId }))).toContain('no target');
});
