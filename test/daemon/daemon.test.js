import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ON_UNIX } from '../support/needs.js';
import { test } from '../support/reins.js';

const logOf = (reins) => readFileSync(join(reins.home, '.reins/logs/default.log'), 'utf8');

test('first commands that race elect one daemon, which ends with its last session', async ({ alone, site }) => {
  const url = site.route('/', '<title>Home</title>');
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => alone.ok('--session', name, '--timeout', '90s', 'open', url)));
  expect(logOf(alone).match(/started as process/g)).toHaveLength(1);
  await alone.js(`document.cookie = 'who=a'`, '--session', 'a');
  expect(await alone.js('document.cookie', '--session', 'b')).toBe('');
  await alone.ok('close', '--all');
  await expect.poll(() => existsSync(join(alone.home, '.reins/run/default.pid'))).toBe(false);
});

test('a namespace has its own daemon and sessions', async ({ alone }) => {
  await alone.open('<title>Apart</title>', '--namespace', 'work');
  expect((await alone.run('get', 'title')).code).toBe(3);
  expect(await alone.ok('get', 'title', { env: { AGENT_BROWSER_NAMESPACE: 'work' } })).toBe('Apart\n');
  await alone.ok('--namespace', 'work', 'close');
});

test('without a daemon, a getter or a mistake starts nothing', async ({ alone }) => {
  const codes = [];
  for (const line of ['get title', 'snapshot', 'goto javascript:1', 'clik', 'close', '--help'])
    codes.push((await alone.run(...line.split(' '))).code);
  expect(codes).toEqual([3, 3, 2, 2, 0, 0]);
  expect(existsSync(join(alone.home, '.reins/run'))).toBe(false);
  expect(JSON.parse((await alone.run('--json', 'clik')).stdout)).toMatchObject({
    success: false,
    data: null,
    code: 'unknown_command',
    type: 'unknown_command',
  });
});

test('a client that goes away cancels its command, and typed text stays out of the log', async ({ alone, site }) => {
  await alone.open('<input>');
  await alone.ok('fill', 'input', 'hush-hush');
  const { child } = alone.start('wait', '--fn', `void fetch('/waiting')`, '--timeout', '40d');
  await expect.poll(() => site.requests.some(({ url }) => url === '/waiting')).toBe(true);
  child.kill('SIGKILL');
  expect((await alone.run('--debug', 'get', 'title')).stderr).toMatch(/ms {2}done/);
  await expect.poll(() => logOf(alone)).toMatch(/wait cancelled/);
  expect(logOf(alone)).not.toContain('hush');
  if (process.platform !== 'win32') expect(statSync(join(alone.home, '.reins/run')).mode & 0o777).toBe(0o700);
});

test('a cancelled command leaves neither its script nor its navigation blocking the tab', async ({ reins, site }) => {
  site.route('/never', () => {});
  await reins.open('<title>Still here</title><a href=/never>Never</a>');
  for (const [path, ...line] of [
    ['/looping', 'eval', `const xhr = new XMLHttpRequest(); xhr.open('GET', '/looping', false); xhr.send(); for (;;);`],
    ['/never', 'click', 'a'],
  ]) {
    const { child } = reins.start(...line);
    await expect.poll(() => site.requests.some(({ url }) => url === path)).toBe(true);
    child.kill('SIGINT');
    expect(await reins.js('document.title')).toBe('Still here');
  }
});

test("a failed launch gives the browser's own words and the fix", ON_UNIX, async ({ alone }) => {
  const broken = alone.file(
    'broken',
    '#!/bin/sh\necho "error while loading shared libraries: libnss3.so" >&2\nexit 127\n',
  );
  chmodSync(broken, 0o755);
  expect(await alone.fails('--executable-path', broken, 'open')).toMatch(
    /code 127[\s\S]*libnss3\.so[\s\S]*reins install/,
  );
  expect(await alone.fails('--executable-path', './absent', 'open')).toMatch(/no program at/);
});

test('the demo shows each command with its reply', async ({ alone }) => {
  expect(await alone.ok('demo')).toMatch(
    /\$ reins open [\s\S]*\$ reins fill e\d[\s\S]*→ 401[\s\S]*\+ heading "Your orders"/,
  );
});

test('standard input and an init script past their limits are refused', async ({ reins }) => {
  const tooLong = `// ${'x'.repeat(64 * 2 ** 20)}`;
  expect(await reins.fails('--init-script', reins.file('long.js', tooLong), 'open')).toContain('larger than 64 MB');
  await reins.ok('open');
  expect(await reins.fails('eval', '--stdin', { stdin: tooLong })).toContain('larger than the limit of 64 MB');
  expect(await reins.ok('eval', '--stdin', { stdin: `'${'x'.repeat(11 * 2 ** 20)}'.length` })).toBe('11534336\n');
});
