import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import { startForwardProxy } from '../../src/hosts/proxy/forward.ts';
import { needs } from '../support/needs.js';
import { test } from '../support/reins.js';
import { later, startSite } from '../support/site.js';

const typed = (type, body, headers) => later(0, body, 200, { 'content-type': type, ...headers });
const markdown = (text) => typed('text/markdown', text);
const redirect = (location) => later(0, '', 302, { location });

const GUIDE = `<title>Guide – Site</title><nav><a href=/>Home</a></nav><main>
  <h1>Guide<a href="#guide">¶</a></h1><p>See <a href="../api?x=1" title="Tip">the API</a>.<span hidden>Unseen</span>
  <h2>Install</h2><div class=highlight-python><pre><span>if</span> a &lt; b:\n<span>... </span>    <span>go()</span>\n# no heading<button>copy</button></pre></div>
  <h3>On Linux</h3><dl><dt>apt<dd>Use <code>apt_get</code>.</dl>
  <h2>Limits</h2><table><tr><th>Plan<th>Calls<tr><td>a|b<td>10</table></main><footer>Legal</footer><script>hidden()</script>`;

test('HTML keeps its headings, links, code and tables, and no browser starts', async ({ alone, site }) => {
  const url = site.route('/docs/guide', GUIDE);
  const { content, ...facts } = await alone.json('read', url);
  expect(facts).toEqual({
    url,
    finalUrl: url,
    status: 200,
    contentType: 'text/html',
    source: 'html-fallback',
    truncated: false,
  });
  expect(content.split('\n\n')).toEqual([
    '# Guide',
    `See [the API](${site.origin}/api?x=1).`,
    '## Install',
    '```python\nif a < b:\n...     go()\n# no heading\n```',
    '### On Linux',
    'apt',
    'Use `apt_get`.',
    '## Limits',
    '| Plan | Calls |\n| --- | --- |\n| a\\|b | 10 |',
  ]);
  expect(await alone.ok('read', '--outline', url)).toBe('# Guide\n## Install\n### On Linux\n## Limits\n');
  expect(await alone.ok('read', url, '--outline', '--filter', 'LI')).toBe('### On Linux\n## Limits\n');
  expect((await alone.ok('read', url, '--filter', 'install')).match(/^##.*/gm)).toEqual(['## Install', '### On Linux']);
  expect((await alone.run('read', url, '--filter', 'zebra')).stderr).toContain('Nothing holds "zebra"');
  expect(await alone.ok('read', url, '--raw')).toContain('<script>hidden()');
  expect(await alone.fails('read', url, '--require-md')).toContain('has no Markdown');
  expect((await alone.run('read')).code).toBe(3);
});

test("the site's own Markdown comes first: by type, by suffix, then from llms.txt", async ({ alone, site }) => {
  const url = site.route('/docs/v2/auth/', '<p>From the page');
  const source = async () => alone.json('read', url).then((data) => [data.source, data.content]);
  site.route('/docs/v2/auth.md', typed('text/plain', '<!doctype html><p>The app answers everything'));
  expect(await source()).toEqual(['html-fallback', 'From the page']);
  site.route('/llms.txt', typed('text/plain', '- [Far](/far.md)'));
  site.route('/docs/llms.txt', typed('text/plain', '# Docs\n- [Start](start.md)\n- [Auth](v2/auth/index.md): Tokens'));
  site.route('/docs/v2/auth/index.md', markdown('Listed'));
  expect(await source()).toEqual(['llms-link', 'Listed']);
  site.route('/docs/v2/auth.md', markdown('Beside'));
  expect(await source()).toEqual(['md-suffix', 'Beside']);
  site.route('/docs/v2/auth/', markdown('Itself'));
  expect(await source()).toEqual(['markdown', 'Itself']);
  expect(site.requests[0].headers.accept).toMatch(/^text\/markdown/);
  expect(site.requests.map((request) => request.url).join()).not.toContain('llms-full');
  expect(await alone.ok('read', url, '--llms', 'index', '--filter', 'tokens')).toBe(
    `- [Auth](${url}index.md): Tokens\n`,
  );
  expect(await alone.fails('read', url, '--llms', 'full')).toContain('no llms-full.txt');
  site.route('/llms-full.txt', typed('text/plain', '# A\r\none\r\n# B\r\ntwo'));
  expect(await alone.ok('read', url, '--llms', 'full', '--filter', 'two')).toBe('# B\ntwo\n');
});

test('a page without a main region loses only its surroundings, whatever lays it out', async ({ alone, site }) => {
  const page = `<title>Old</title><nav>Menu</nav><table><tr><td><h2>Use</h2>
    <pre><code>require('a');</code><code>import 'a';</code></pre></td></tr></table><footer>Legal</footer>`;
  expect(await alone.ok('read', site.route('/old', page))).toBe(
    "# Old\n\n## Use\n\n```\nrequire('a');\nimport 'a';\n```\n",
  );
});

test('the declared encoding is honoured', async ({ alone, site }) => {
  const bytes = (text) => Buffer.from(text, 'latin1');
  for (const [type, body, text] of [
    ['text/plain; charset="windows-1252"', bytes('caf\xe9 \x80'), 'café €'],
    ['text/html', bytes('<meta charset=shift_jis><p>\x93\xfa\x96\x7b'), '日本'],
    ['text/html; charset=utf-8', '\ufeff<meta charset=latin1><p>café', 'café'],
  ])
    expect(await alone.ok('read', site.route('/text', typed(type, body)))).toBe(`${text}\n`);
  expect(await alone.fails('read', site.route('/odd', typed('text/plain; charset=x-odd', 'a')))).toContain('"x-odd"');
});

test('a compressed page of many pieces loses no letter between them', async ({ alone, site }) => {
  const text = '日本語 é'.repeat(30_000);
  for (const [coding, compress] of Object.entries({ gzip: gzipSync, br: brotliCompressSync })) {
    const answer = typed('text/html', compress(`<!doctype html><p>${text}`), { 'content-encoding': coding });
    expect((await alone.ok('read', site.route('/long', answer))) === `${text}\n`, coding).toBe(true);
  }
});

test('each caller has their own trust, directly and through a proxy', needs('openssl'), async ({ alone }) => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => alone.file(name, ''));
  const making = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext';
  const names = 'subjectAltName=IP:127.0.0.1,DNS:shop.test';
  execFileSync('openssl', [...making.split(' '), names, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) =>
    response.writeHead(200, { 'content-type': 'text/markdown' }).end(request.headers.host),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const proxy = await startForwardProxy({ tunnel: async () => connect(port, '127.0.0.1') }, () => {});
  onTestFinished(() => [server.close(), proxy[Symbol.dispose]()]);
  const direct = `https://127.0.0.1:${port}/`;
  const trusting = { env: { NODE_EXTRA_CA_CERTS: cert } };

  await alone.ok('daemon', 'start', { env: { ...trusting.env, NODE_TLS_REJECT_UNAUTHORIZED: '0' } });
  expect(await alone.fails('read', direct)).toContain('self-signed');
  expect(await alone.fails('read', 'https://shop.test/', '--proxy', proxy.server)).toContain('self-signed');
  expect(await alone.ok('read', direct, trusting)).toContain('127.0.0.1');
  expect(await alone.ok('read', direct, { env: { NODE_TLS_REJECT_UNAUTHORIZED: '0' } })).toContain('127.0.0.1');
  expect(await alone.ok('read', 'https://shop.test/', '--proxy', proxy.server, '--ca-cert', cert)).toBe('shop.test\n');
  expect(await alone.fails('read', 'https://other.test/', '--proxy', proxy.server, trusting)).toContain(
    'does not match',
  );
});

test('what cannot be read is refused with its cause', async ({ alone, site }) => {
  const swelling = gzipSync('x'.repeat(10_000_001));
  for (const [answer, cause, ...flags] of [
    [typed('text/plain', swelling, { 'content-encoding': 'gzip' }), '10 MB'],
    [typed('application/zip', 'PK'), 'not text'],
    [typed('application/pdf', '%PDF'), 'damaged'],
    [later(0, 'no', 403), 'HTTP 403'],
    [redirect('/bad'), 'more than 10 times'],
    [redirect(`file://${alone.file('notes.txt', 'private')}`), 'not followed'],
    [(request) => request.socket.destroy(), 'Could not read'],
    [() => {}, 'Timed out after 700ms', '--timeout', '700'],
  ])
    expect(await alone.fails('read', site.route('/bad', answer), ...flags)).toContain(cause);
  site.route('/slow.md', () => {});
  expect(await alone.ok('read', site.route('/slow', '<p>Here'))).toBe('Here\n');
});

test('headers and the login in the address stay on their origin', async ({ alone, site }) => {
  site.route('/start', redirect(`${site.otherOrigin}/end`));
  site.route('/end', markdown('Done'));
  const reply = await alone.ok(
    '--json',
    'read',
    `${site.origin.replace('//', '//ada:hush@')}/start`,
    '--headers',
    '{"X-Key":"k"}',
  );
  expect(reply).not.toContain('hush');
  expect(site.requests.map(({ headers }) => [headers['x-key'], headers.authorization])).toEqual([
    ['k', `Basic ${btoa('ada:hush')}`],
    [undefined, undefined],
  ]);
});

test('a proxy is used, from a setting or a variable, unless it is bypassed', async ({ alone, site }) => {
  const proxy = await startSite();
  proxy.route('/page', markdown('Proxied'));
  const url = site.route('/page', markdown('Direct'));
  const withLogin = proxy.origin.replace('//', '//ada:p%40ss@');
  const local = '<-loopback>';
  expect(await alone.ok('read', url, '--proxy', withLogin, '--proxy-bypass', local)).toBe('Proxied\n');
  expect(proxy.requests[0]).toMatchObject({ url, headers: { 'proxy-authorization': `Basic ${btoa('ada:p@ss')}` } });
  expect(await alone.ok('read', url, { env: { HTTP_PROXY: proxy.origin, NO_PROXY: local } })).toBe('Proxied\n');
  expect(await alone.ok('read', url, { env: { http_proxy: proxy.origin, no_proxy: `${local},127.0.0.1` } })).toBe(
    'Direct\n',
  );
  expect(await alone.ok('read', url, '--proxy', proxy.origin)).toBe('Direct\n');
  proxy.close();
});

test('without a URL, the tab is read as it is rendered', async ({ reins, site }) => {
  await reins.open(`<style>.off { display: none }</style><h1>App</h1><p class=off>Unseen</p><x-card>Slotted</x-card>
    <input type=password value=hush><p id=late></p><script>
    document.querySelector('x-card').attachShadow({ mode: 'open' }).innerHTML = '<h2>Card</h2><a href=/more><slot></slot></a>';
    late.textContent = 'Drawn <b> by ' + 'a script'</script>`);
  expect(await reins.json('read')).toMatchObject({
    source: 'active-tab-html',
    content: `# App\n\n## Card\n\n[Slotted](${site.origin}/more)\n\nDrawn \\<b> by a script`,
  });
  const raw = await reins.ok('read', '--raw');
  expect([raw.includes('<p class="off">'), raw.includes('hush')]).toEqual([true, false]);
  site.route('/llms.txt', typed('text/plain', '- [More](/more)'));
  expect(await reins.ok('read', '--llms', 'index')).toBe(`- [More](${site.origin}/more)\n`);
});

/** In a list, every line of a block is indented alike. */
const isIn = (content, code, indent) => content.replace(/^ +$/gm, '').includes(code.trim().replace(/^(?=.)/gm, indent));

// Debian's python3.11-doc.
const MANUAL = '/usr/share/doc/python3.11/html';
const REAL_PAGES = ['library/tomllib', 'library/json', 'howto/enum'].map((name) => join(MANUAL, `${name}.html`));

test('a real page loses none of what the browser finds in it', needs(MANUAL), async ({ reins, site }) => {
  const letters = (text) => text.replace(/\]\([^)]*\)/g, '').replace(/[^\p{L}\p{N}]/gu, '');
  for (const path of REAL_PAGES) {
    const url = site.route('/real', typed('text/html', readFileSync(path)));
    const { content } = await reins.json('read', url);
    await reins.ok('open', url, '--no-report');
    const [texts, blocks] = await reins.js(`['h1, h2, h3, td', 'pre'].map((selector) =>
      [...document.querySelector('[role=main]').querySelectorAll(selector)].map((element) => element.textContent))`);
    expect(Math.min(texts.length, blocks.length), path).toBeGreaterThan(1);
    const kept = letters(content.replace(/<\/?(ul|li|br)>/g, ''));
    expect(
      texts.filter((text) => !kept.includes(letters(text))),
      path,
    ).toEqual([]);
    expect(
      blocks.filter((code) => !['', '  ', '    '].some((indent) => isIn(content, code, indent))),
      path,
    ).toEqual([]);
    expect(content, path).not.toContain('Previous topic');
  }
});
