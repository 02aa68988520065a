// What is particular to classic WebDriver. conformance.test.js holds what all engines share.
import { chmodSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';
import { WITH_WEBKIT, webkitEnv } from '../support/webkit.js';

describe('WebKitGTK', WITH_WEBKIT, () => {
  let webkit;
  beforeAll(async () => {
    webkit = await webkitEnv();
  });
  afterAll(() => webkit.close());

  test('refuses what it cannot honour', async ({ reins }) => {
    Object.assign(reins.env, webkit.env);
    const script = reins.file('init.js', '');
    expect(await reins.fails('--init-script', script, '--webgpu', 'open')).toContain('honour --webgpu, --init-script');
    expect(await reins.fails('--allowed-domains', 'localhost', 'open')).toContain('--allowed-domains');
    expect(await reins.fails('--executable-path', process.execPath, 'open')).toContain('names WebKitWebDriver');
    expect(await reins.fails('open', { env: { PATH: reins.home } })).toContain('webkit2gtk-driver');
  });

  test('honours its launch settings, and evaluates under a strict policy', async ({ reins, site }) => {
    Object.assign(reins.env, webkit.env, { REINS_USER_AGENT: 'Tester/1', REINS_COLOR_SCHEME: 'dark' });
    const headers = { 'content-type': 'text/html', 'content-security-policy': "default-src 'none'" };
    await reins.ok('open', site.route('/strict', later(0, 'Strict', 200, headers)));
    const script = `const isDark = matchMedia('(prefers-color-scheme: dark)').matches; [isDark, innerWidth, innerHeight, navigator.language]`;
    expect(await reins.js(script)).toEqual([true, 1280, 720, 'en-US']);
    expect(site.requests[0].headers['user-agent']).toBe('Tester/1');
    expect(await reins.ok('open', 'http://elsewhere.test/')).toContain('Refused by the proxy');
  });

  test('reaches loopback without the proxy, and names a prompt for a password that it cannot see', async ({
    reins,
    site,
  }) => {
    Object.assign(reins.env, webkit.env, { REINS_PROXY_BYPASS: undefined });
    expect(await reins.open('<title>Direct</title>')).toContain('Direct');
    const staff = site.route('/staff', later(0, '', 401, { 'www-authenticate': 'Basic realm="staff"' }));
    expect(await reins.fails('open', staff, '--timeout', '3s')).toContain('HTTP authentication');
  });

  test('starts again where the driver never answers', async ({ reins }) => {
    Object.assign(reins.env, webkit.env);
    const mute = reins.file(
      'mute.cjs',
      `require('node:http').createServer((request, response) => request.method === 'GET' && response.end('{}')).listen(process.argv[3].slice(7), '127.0.0.1')`,
    );
    const driver = reins.file(
      'once-mute-driver',
      `#!/bin/sh\nmkdir "$0.tried" && exec "${process.execPath}" "${mute}" "$@"\nexec WebKitWebDriver "$@"`,
    );
    chmodSync(driver, 0o755);
    expect(await reins.open('<title>Second try</title>', '--executable-path', driver, '--timeout', '60s')).toContain(
      'Second try',
    );
  });

  test('works out what the protocol does not tell', async ({ reins, site }) => {
    Object.assign(reins.env, webkit.env);
    site.route('/empty', later(0, '', 204));
    site.route('/broken', later(300, '', 500));
    const frame = site.route('/frame', '<input aria-label=Inner>').replace(site.origin, site.otherOrigin);
    await reins.open(`<input id=outer><iframe src="${frame}"></iframe><a href=/empty>Nothing</a><form method=post><button>Post</button></form>
      <button onclick="fetch('/broken')">Fetch</button><button onclick="this.textContent = prompt('Name?', 'Zoë')">Ask</button>
      <button id=count ondblclick="seen.push('double')">Count</button><script>seen = []; onblur = () => seen.push('blur')</script>`);
    // Reading a frame takes the keyboard from the field, and it must come back.
    await reins.ok('type', await reins.ref('Inner'), 'a');
    expect(await reins.ok('press', 'b')).toMatch(/Inner.*: ab/);
    await reins.ok('focus', '#outer');
    await reins.ok('press', 'c');
    await reins.ok('--no-report', 'batch', 'click "#count"', 'click "#count"');
    expect(await reins.js('[outer.value, seen]')).toEqual(['c', []]);
    expect(await reins.ok('click', 'text=Nothing')).toContain('Nothing changed');
    expect(await reins.ok('click', 'text=Fetch')).toContain('GET /broken → 500');
    expect(await reins.ok('click', 'text=Ask')).toContain('a prompt dialog "Name?"');
    expect(await reins.ok('dialog', 'accept')).toContain('button "Zoë"');
    expect(await reins.ok('click', 'text=Post')).toContain('Navigated to');
  });
});
