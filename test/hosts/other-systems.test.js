// Browsers as other systems have them, each simulated in one respect.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { startBrowser } from '../support/clouds/browser.js';
import { ON_LINUX, ON_UNIX, skipUnless } from '../support/needs.js';
import { writePrograms } from '../support/programs.js';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

/** The address of a real browser, which gives `answers` in place of its own for the methods that they name. */
async function browserThatAnswers(answers) {
  const browser = await startBrowser();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (client) => {
    const upstream = new WebSocket(browser.endpoint).on('message', (data) => client.send(String(data)));
    const opened = once(upstream, 'open');
    client
      .on('close', () => upstream.close())
      .on('message', (data) => {
        const { id, sessionId, method } = JSON.parse(data);
        if (answers[method]) client.send(JSON.stringify({ id, sessionId, ...answers[method] }));
        else opened.then(() => upstream.send(String(data)));
      });
  });
  await once(server, 'listening');
  onTestFinished(() => server.close() ?? browser.close());
  return `ws://127.0.0.1:${server.address().port}`;
}

test('an old browser is warned of once, and a recent one is not', async ({ reins }) => {
  const cdp = await browserThatAnswers({ 'Browser.getVersion': { result: { product: 'Edg/99.0.1', userAgent: '' } } });
  expect((await reins.run('--cdp', cdp, 'open')).stderr).toMatch(/Chromium 99\.0\.1, and the oldest .* is 150/);
  expect((await reins.run('get', 'url')).stderr).toBe('');
  await reins.ok('close');
  expect((await reins.run('open')).stderr).toBe('');
});

test('going offline works in a browser that has dropped the deprecated command', async ({ reins }) => {
  const method = 'Network.emulateNetworkConditions';
  const cdp = await browserThatAnswers({ [method]: { error: { code: -32601, message: `'${method}' wasn't found` } } });
  await reins.open('<p>Text', '--cdp', cdp);
  const probe = 'fetch("/").then(() => "reached", () => "failed").then((outcome) => [navigator.onLine, outcome])';
  await reins.ok('set', 'offline', 'on');
  expect(await reins.js(probe)).toEqual([false, 'failed']);
  await reins.ok('set', 'offline', 'off');
  expect(await reins.js(probe)).toEqual([true, 'reached']);
  await reins.ok('close');
});

test("a Mac's editing keys follow the browser's system, not the daemon's", ON_LINUX, async ({ reins }) => {
  const valueAfter = async (...keys) => {
    await reins.ok('fill', 'textarea', 'one two');
    await reins.ok('press', ...keys);
    return reins.js('document.activeElement.value');
  };
  await reins.open('<textarea></textarea>');
  expect([await valueAfter('Meta+a', 'x'), await valueAfter('Control+h')]).toEqual(['x', 'one two']);
  await reins.ok('close');
  await reins.open('<textarea></textarea>', '--user-agent', 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)');
  expect(await valueAfter('Control+a', 'x')).toBe('x');
  expect(await valueAfter('Alt+ArrowLeft', 'Control+k', 'Control+h')).toBe('one');
});

const MAY_MOUNT = skipUnless(spawnSync('unshare', ['-m', 'true']).status === 0, 'needs the right to mount');

test(
  'files reach a snap, and come back from it, though its temporary folder is its own',
  MAY_MOUNT,
  async ({ alone, site }) => {
    const upload = alone.file('tmp/notes.txt', 'Some notes');
    const confined = `mount -t tmpfs none "$HOME/tmp" && exec "${alone.env.REINS_EXECUTABLE_PATH}" "$@"`;
    const bin = writePrograms(alone.home, {
      snap: `# As /snap/bin/chromium\nexec unshare -m sh -c '${confined}' - "$@"`,
    });
    Object.assign(alone.env, { REINS_EXECUTABLE_PATH: join(bin, 'snap'), TMPDIR: join(alone.home, 'tmp') });
    await alone.ok('open', serveShop(site).orders);
    await alone.ok('upload', '#attachment', upload);
    expect(await alone.js('attachment.files[0].text()')).toBe('Some notes');
    await alone.ok('download', '#invoice', 'invoice.txt');
    expect(readFileSync(join(alone.home, 'invoice.txt'), 'utf8')).toBe('45');
    await alone.ok('close');
    await expect.poll(() => readdirSync(join(alone.home, 'snap/chromium/common'))).toEqual([]);
  },
);

test("a profile's copy is opened by its own browser", ON_LINUX, async ({ alone }) => {
  const PATH = writePrograms(alone.home, { 'google-chrome': 'exit 7', 'microsoft-edge': 'exit 8' });
  alone.file('.config/microsoft-edge/Local State', '{"profile":{"info_cache":{"Default":{"name":"Work"}}}}');
  alone.file('.config/microsoft-edge/Default/Preferences', '{}');
  Object.assign(alone.env, { PATH, REINS_EXECUTABLE_PATH: '' });
  expect(await alone.fails('--profile', 'Work', 'open')).toContain('microsoft-edge: it exited with code 8');
  expect(await alone.fails('open')).toContain('google-chrome: it exited with code 7');
});

test('a browser without user namespaces is told what helps', ON_UNIX, async ({ alone }) => {
  const bin = writePrograms(alone.home, { browser: 'echo "No usable sandbox!" >&2; exit 1' });
  expect(await alone.fails('--executable-path', join(bin, 'browser'), 'open')).toContain('--args=--no-sandbox');
});

test('a browser with a profile asks nothing of other machines', async ({ alone, site }) => {
  const log = join(alone.home, 'net.json');
  await alone.open('<p>Text', '--profile', './profile', `--args=--log-net-log=${log}`);
  const urls = () => [...readFileSync(log, 'utf8').matchAll(/"url":"(https?:[^"]+)/g)].map(([, url]) => url);
  // The log is written in batches, which requests fill. The services that no flag turns off ask soon after the start.
  await expect
    .poll(async () => (await alone.js(`fetch('${site.origin}/').then(() => 1)`)) && urls().join())
    .toMatch(/ListAccounts|cup2key/);
  expect(urls().filter((url) => new URL(url).hostname !== '127.0.0.1')).toEqual([]);
});
