import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { NODE_CLIENT } from '../support/home.js';
import { ON_UNIX } from '../support/needs.js';
import { ROOT, run } from '../support/programs.js';
import { test } from '../support/reins.js';

const SANDBOX = { NODE_OPTIONS: `--require "${join(ROOT, 'test/support/deny-sockets.cjs')}"` };

test('a sandbox that denies sockets is named, with its remedy, and nothing is deleted', ON_UNIX, async ({ alone }) => {
  await alone.open('<title>Home</title>');
  const folder = join(alone.home, '.reins/run');
  // In a sandbox with process ids of its own, the daemon's seems to have gone too.
  alone.file('.reins/run/default.pid', String(spawnSync(process.execPath, ['-v']).pid));
  const files = () => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).ino]);
  const before = files();
  const inSandbox = (env, ...words) => alone.run(...words, { env: { ...SANDBOX, ...env }, client: NODE_CLIENT });
  for (const [env, words, remedy] of [
    [{ CODEX_SANDBOX_NETWORK_DISABLED: '1' }, ['get', 'title'], 'prefix_rule'],
    [{ CLAUDECODE: '1' }, ['open', 'about:blank'], 'sandbox.excludedCommands'],
    [{}, ['close', '--all'], 'Run Reins outside the sandbox'],
  ]) {
    const { code, stderr } = await inSandbox(env, ...words);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/not allowed to connect.*untouched/)]);
    expect(stderr).toContain(remedy);
  }
  expect((await inSandbox({}, 'doctor', '--offline', '--quick')).stdout).toContain('not allowed to connect');
  expect((await inSandbox({}, '--version')).code).toBe(0);
  const daemon = await run(process.execPath, [join(ROOT, 'dist/lib/daemon.js')], { env: { ...alone.env, ...SANDBOX } });
  expect(daemon.stderr).toContain('not allowed to connect');
  expect(files()).toEqual(before);
  expect(await alone.ok('get', 'title')).toBe('Home\n');
});

test('callers that name different socket folders are kept apart', async ({ alone, site }) => {
  const [one, two] = [
    { env: { AGENT_BROWSER_SOCKET_DIR: join(alone.home, 'one') } },
    { env: { REINS_SOCKET_DIR: 'two' } },
  ];
  try {
    await alone.ok('open', site.route('/first', 'First'), one);
    expect((await alone.run('get', 'url', two)).code).toBe(3);
    await alone.ok('open', site.route('/second', 'Second'), two);
    expect([await alone.ok('get', 'url', one), await alone.ok('get', 'url', two)].join()).toMatch(/first.*second/s);
    expect((await alone.run('get', 'url')).code).toBe(3);
  } finally {
    for (const caller of [one, two]) await alone.run('close', '--all', caller);
  }
});
