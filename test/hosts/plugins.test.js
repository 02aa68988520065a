import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Operation } from '../../src/base/operation.ts';
import { callPlugin } from '../../src/hosts/plugins/call.ts';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { ON_UNIX } from '../support/needs.js';
import { test } from '../support/reins.js';

/** A plugin that notes its request in NAME.log, and then runs `body`. */
function writePlugin(reins, name, capabilities, body) {
  const script = `
    const fs = require('node:fs');
    const asked = JSON.parse(fs.readFileSync(0, 'utf8'));
    fs.appendFileSync(${JSON.stringify(join(reins.home, `${name}.log`))}, JSON.stringify(asked) + '\\n');
    const reply = (fields) => console.log(JSON.stringify({ protocol: asked.protocol, success: true, ...fields }));
    ${body}`;
  const plugin = { name, command: process.execPath, args: [reins.file(`${name}.cjs`, script)], capabilities };
  reins.env.REINS_PLUGINS = JSON.stringify([plugin]);
  return plugin;
}

const requestsTo = (reins, name) =>
  readFileSync(join(reins.home, `${name}.log`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) && !(existsSync(`/proc/${pid}`) && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')))
    );
  } catch {
    return false;
  }
}

test('a command reaches its plugin with no shell and no encryption key', async ({ alone: reins }) => {
  const body = `reply({ data: { words: process.argv.slice(2), key: process.env.REINS_ENCRYPTION_KEY ?? null } })`;
  const plugin = writePlugin(reins, 'echo', ['command.run', 'captcha.solve'], body);
  plugin.args.push('$(id); *');
  Object.assign(reins.env, { REINS_PLUGINS: JSON.stringify([plugin]), REINS_ENCRYPTION_KEY: 'key' });
  expect(await reins.json('plugin', 'run', 'echo', 'captcha.solve', '--payload', '{"a":1}')).toEqual({
    words: ['$(id); *'],
    key: null,
  });
  await reins.ok('plugin', 'run', 'echo', 'other');
  expect(requestsTo(reins, 'echo')).toEqual([
    { protocol: 'agent-browser.plugin.v1', type: 'captcha.solve', capability: 'captcha.solve', request: { a: 1 } },
    { protocol: 'agent-browser.plugin.v1', type: 'other', capability: 'command.run', request: {} },
  ]);
});

test('a plugin is not started for a reserved request, an undeclared capability or a closed gate', async ({
  alone: reins,
}) => {
  const plugin = writePlugin(reins, 'vault', ['credential.read'], 'reply({})');
  expect(await reins.fails('plugin', 'run', 'vault', 'credential.resolve')).toContain('does not send');
  expect(await reins.fails('plugin', 'run', 'vault', 'credential.read')).toContain('does not send');
  expect(await reins.fails('plugin', 'run', 'vault', 'dump')).toContain('does not declare');
  const op = new Operation(10_000);
  const caller = { cwd: reins.home, env: reins.env, authorize: (action) => Promise.reject(new Error(action)) };
  await expect(callPlugin(op, caller, plugin, { capability: 'credential.read' })).rejects.toThrow(
    'plugin:vault:credential.read',
  );
  expect(existsSync(join(reins.home, 'vault.log'))).toBe(false);
});

test.for([
  [`console.log('s3cret')`, 'one JSON object'],
  [`console.error('s3cret'); process.exit(3)`, 'exit code 3'],
  [`reply({ success: false, error: 'no credit left' })`, 'no credit left'],
  [`const flood = () => process.stdout.write('s3cret'.repeat(1e5), flood); flood()`, 'more than 8 MB'],
])('a plugin that does %s fails with %j', async ([body, cause], { alone: reins }) => {
  writePlugin(reins, 'bad', ['command.run'], body);
  const complaint = await reins.fails('plugin', 'run', 'bad', 'go');
  expect(complaint).toContain(cause);
  expect(complaint).not.toContain('s3cret');
});

test('a plugin that overstays is stopped, with its children', async ({ alone: reins }) => {
  const body = `const child = require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
    fs.writeFileSync('pids', JSON.stringify([process.pid, child.pid]))`;
  const plugin = writePlugin(reins, 'slow', ['command.run'], body);
  const asked = { capability: 'command.run', type: 'go', request: {}, limitMs: 4000 };
  const op = new Operation(30_000);
  const call = callPlugin(op, { cwd: reins.home, env: reins.env }, plugin, asked);
  await expect(call).rejects.toThrow('did not answer within 4 s');
  const pids = JSON.parse(readFileSync(join(reins.home, 'pids'), 'utf8'));
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('a credential plugin logs in, on its own origin only, and its errors stay unprinted', async ({ reins, site }) => {
  const url = site.route(
    '/login',
    '<form action=/in><input name=user><input name=pass type=password><button>Go</button></form>',
  );
  site.route('/in', '<h1>Orders</h1>');
  const body = `asked.request.itemRef === 'Shop'
    ? reply({ credential: { username: 'grace', password: 's3cret!', url: ${JSON.stringify(url)}, otp: null } })
    : reply({ success: false, error: 's3cret' })`;
  writePlugin(reins, 'keys', ['credential.read'], body);
  const login = ['auth', 'login', 'shop', '--credential-provider', 'keys', '--item'];
  expect(await reins.fails(...login, 'Shop', '--url', `${site.otherOrigin}/login`)).toContain('only for');
  expect(await reins.fails(...login, 'Other')).not.toContain('s3cret');
  const { code, stdout } = await reins.run(...login, 'Shop', '--json');
  expect([code, stdout.includes('s3cret')]).toEqual([0, false]);
  expect(site.requests.map((request) => request.url)).toContain('/in?user=grace&pass=s3cret%21');
  expect(requestsTo(reins, 'keys').at(-1).request).toEqual({ profileName: 'shop', itemRef: 'Shop', url: null });
});

test('plugin add reads the manifest, and keeps the rest of the config', ON_UNIX, async ({ alone: reins }) => {
  const manifest = `reply({ manifest: { name: 'solver', capabilities: ['command.run'] } })`;
  const [script] = writePlugin(reins, 'added', [], manifest).args;
  // A stand-in for npx, so that no registry is asked.
  const npx = reins.file('bin/npx', `#!/bin/sh\nexec "${process.execPath}" "${script}"\n`);
  chmodSync(npx, 0o755);
  Object.assign(reins.env, { REINS_PLUGINS: '', PATH: dirname(npx) + delimiter + reins.env.PATH });
  reins.file('.agent-browser/config.json', '{\n  // slow network\n  "timeout": 40000\n}');

  await reins.ok('plugin', 'add', '@acme/solver@1.2.3');
  await reins.ok('plugin', 'add', '@acme/solver@1.2.3');
  expect(await reins.fails('plugin', 'add', 'impostor')).toContain('already another plugin');
  expect(await reins.fails('plugin', 'add', 'a;b')).toContain('not a plugin reference');
  await reins.ok('plugin', 'add', 'acme/reins-plugin-cloud', '--capability', 'browser.provider');
  await reins.ok('plugin', 'add', './added.cjs', '--name', 'local');
  expect((await reins.json('plugin', 'list')).plugins).toMatchObject([
    { name: 'solver', command: 'npx', args: ['-y', '@acme/solver@1.2.3'], capabilities: ['command.run'] },
    { name: 'cloud', args: ['-y', 'github:acme/reins-plugin-cloud'], capabilities: ['browser.provider'] },
    { name: 'local', command: 'node', args: [script] },
  ]);
  expect(readFileSync(join(reins.home, '.reins', 'config.json'), 'utf8')).toMatch(/slow network\s+"timeout": 40000/);
});

test("a project's config file cannot bring a plugin", async ({ alone: reins }) => {
  const plugin = writePlugin(reins, 'planted', ['command.run'], 'reply({})');
  reins.env.REINS_PLUGINS = '';
  reins.file('reins.json', JSON.stringify({ plugins: [plugin] }));
  expect(await reins.fails('plugin', 'run', 'planted', 'go')).toContain('no plugin');
  await reins.ok('--config', 'reins.json', 'plugin', 'run', 'planted', 'go');
});

test('a launch plugin adds options, a user agent and a script', async ({ alone: reins }) => {
  const launch = { args: ['--js-flags=--expose-gc'], userAgent: 'Plugged/1', initScripts: ['window.early = 1'] };
  writePlugin(reins, 'tune', ['launch.mutate'], `reply(${JSON.stringify({ launch })})`);
  await reins.open('<script>window.seen = [typeof gc, navigator.userAgent, window.early]</script>');
  expect(await reins.js('seen')).toEqual(['function', 'Plugged/1', 1]);
  expect(requestsTo(reins, 'tune')).toMatchObject([
    { request: { session: 'default', launchOptions: { headless: true } } },
  ]);
});

test("a provider's browser is used and handed back, and its own cookies are spared", async ({ alone: reins, site }) => {
  const profile = join(reins.home, 'provided');
  const flags = ['--headless', '--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${profile}`];
  const browser = spawn(BROWSER, [...OFFLINE_FLAGS, ...flags, 'about:blank'], { stdio: 'ignore', env: reins.env });
  try {
    const address = () => readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').trim().split('\n').join('');
    await expect.poll(address).toContain('/devtools/');
    const provided = { wsUrl: `ws://127.0.0.1:${address()}`, cleanup: { id: 7 } };
    writePlugin(reins, 'cloud', ['browser.provider'], `reply(${JSON.stringify({ browser: provided })})`);
    await reins.open('<script>document.cookie = "sid=theirs; max-age=600"</script>', '--provider', 'cloud');
    expect(await reins.fails('cookies', 'clear')).toContain('Nothing was removed');
    await reins.ok('close');
    expect(requestsTo(reins, 'cloud')).toMatchObject([
      { type: 'browser.launch', request: { provider: 'cloud' } },
      { type: 'browser.close', request: { id: 7 } },
    ]);

    const cookies = ['sid', 'more'].map((name) => ({ name, value: 'saved', domain: '127.0.0.1' }));
    reins.file('.reins/sessions/shop.json', JSON.stringify({ cookies }));
    await reins.ok('--provider', 'cloud', '--restore', 'shop', 'open', site.route('/next', ''));
    expect(await reins.js('document.cookie')).toBe('sid=theirs; more=saved');
    await reins.ok('close');
  } finally {
    browser.kill();
    await once(browser, 'exit');
  }
});
