import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { dataFolders } from '../../src/hosts/chromium/profiles.ts';
import { chooseBrowser, findOnPath } from '../../src/hosts/find-browser.ts';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { needs, ON_LINUX } from '../support/needs.js';
import { familyOf, signal, survivorsOf } from '../support/processes.js';
import { test } from '../support/reins.js';

const isLinux = process.platform === 'linux';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** An HTTPS server for localhost and shop.test, with a certificate from an authority of its own. */
async function startSecureSite({ home }) {
  const make = (name, ...more) =>
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${name}`].concat(
        ['-keyout', `${name}.key`, '-out', `${name}.pem`],
        more,
      ),
      { cwd: home, stdio: 'ignore' },
    );
  make('authority');
  const extensions = ['subjectAltName=DNS:localhost,DNS:shop.test', 'basicConstraints=CA:FALSE'];
  make('site', '-CA', 'authority.pem', '-CAkey', 'authority.key', ...extensions.flatMap((text) => ['-addext', text]));
  const [key, cert] = ['site.key', 'site.pem'].map((name) => readFileSync(join(home, name)));
  return listen(createSecureServer({ key, cert }, (_, response) => response.end('<title>Secure</title>')));
}

const splice = (a, b) =>
  a
    .on('error', () => {})
    .pipe(b.on('error', () => {}))
    .pipe(a);

test('launch options reach the browser and its pages', async ({ alone, site }) => {
  const manifest = { manifest_version: 3, name: 'Marker', version: '1' };
  const scripts = [{ matches: ['<all_urls>'], js: ['mark.js'], run_at: 'document_end' }];
  alone.file('marker/manifest.json', JSON.stringify({ ...manifest, content_scripts: scripts }));
  alone.file('marker/mark.js', 'document.body.id = "marked"');
  alone.file('init.js', '\ufeffwindow.early = document.readyState');
  const options = [
    ...['--user-agent', 'Tester/1', '--hide-scrollbars', 'false', '--init-script', 'init.js', '--extension', 'marker'],
    ...['--allow-file-access', '--args=--accept-lang=fr,de,--js-flags=--expose-gc'],
  ];
  await alone.open('<div style="height: 5000px">Tall</div>', ...options);
  expect(site.requests[0].headers).toMatchObject({
    'user-agent': 'Tester/1',
    'accept-language': expect.stringMatching(/^fr,de/),
  });
  const facts = '[early, document.body.id, typeof gc, document.documentElement.clientWidth < innerWidth]';
  expect(await alone.js(facts)).toEqual(['loading', 'marked', 'function', true]);
  await alone.ok('open', pathToFileURL(alone.file('page.html', '<p>Text')).href);
  expect(await alone.js(`fetch('init.js').then((response) => response.text())`)).toContain('early');
});

test('a bad launch option is named, and leaves no session', async ({ alone }) => {
  for (const [option, value, complaint] of [
    ['--init-script', 'missing.js', 'missing.js'],
    ['--ca-cert', alone.file('notes.txt', 'text'), 'no certificate'],
    ['--proxy', 'ftp://user:hunter2@localhost', "not a proxy's address"],
    ['--profile', 'Nobody', 'reins profiles'],
    ['--extension', 'missing', 'Could not load the extension'],
  ]) {
    const { code, stderr } = await alone.run(option, value, 'open');
    expect([code, stderr.includes(complaint), stderr.includes('hunter2')], stderr).toEqual([2, true, false]);
  }
  expect((await alone.json('session', 'list')).sessions).toEqual([]);
});

test(
  'a certificate is trusted only if its authority is given, and only for its own names',
  needs('openssl'),
  async ({ reins }) => {
    const port = await startSecureSite(reins);
    const url = `https://localhost:${port}/`;
    expect(await reins.fails('--no-ca-cert', 'open', url, { env: { REINS_CA_CERT: 'authority.pem' } })).toContain(
      'ERR_CERT_AUTHORITY_INVALID',
    );
    await reins.ok('close');
    expect(await reins.ok('--ca-cert', 'authority.pem', 'open', url)).toContain('Secure');
    expect(await reins.fails('open', `https://127.0.0.1:${port}/`)).toContain('ERR_CERT_COMMON_NAME_INVALID');
    if (!isLinux) return;
    await reins.ok('close');
    const env = { SSL_CERT_FILE: join(reins.home, 'authority.pem') };
    expect(await reins.ok('--use-system-ca', 'open', url, { env })).toContain('Secure');
  },
);

test(
  'a proxy gets its credentials for HTTP, HTTPS and SOCKS5, and not the bypassed hosts',
  needs('openssl'),
  async ({ alone, site }) => {
    const securePort = await startSecureSite(alone);
    const isKnown = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('ann:p@ss')}`;
    const proxy = createServer((request, response) =>
      response
        .writeHead(isKnown(request) ? 200 : 407, { 'content-type': 'text/html' })
        .end(`<title>Via ${request.url}</title>`),
    ).on('connect', (request, client) => {
      if (!isKnown(request) || request.url !== 'shop.test:443')
        return client.on('error', () => {}).end('HTTP/1.1 407 No\r\n\r\n');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(client, connect(securePort, '127.0.0.1'));
    });
    const port = await listen(proxy);
    alone.env.REINS_IGNORE_HTTPS_ERRORS = '1';
    const through = ['--proxy', `http://ann:p%40ss@127.0.0.1:${port}`, '--proxy-bypass', 'direct.test'];
    expect(await alone.ok(...through, 'open', 'http://shop.test/cart')).toContain('Via http://shop.test/cart');
    expect(await alone.ok('open', 'https://shop.test/')).toContain('Secure');
    expect(await alone.fails('open', 'http://direct.test/')).toContain('NAME_NOT_RESOLVED');
    const wrong = await alone.fails(
      '--session',
      'wrong',
      '--proxy',
      `ann:hunter2@127.0.0.1:${port}`,
      'open',
      'http://shop.test/',
    );
    expect(wrong).toContain('refused the user name and password');
    expect(wrong).not.toContain('hunter2');

    const heard = [];
    const socks = createTcpServer(async (client) => {
      client.on('error', () => {});
      for (const answer of [
        [5, 2],
        [1, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        heard.push(String(await new Promise((resolve) => client.once('data', resolve))));
        client.write(Buffer.from(answer));
      }
      splice(client, connect(new URL(site.origin).port, '127.0.0.1'));
    });
    site.route('/', '<title>Behind SOCKS</title>');
    const socksProxy = `socks5://ann:secret@127.0.0.1:${await listen(socks)}`;
    expect(await alone.ok('--session', 'socks', '--proxy', socksProxy, 'open', 'http://shop.test/')).toContain(
      'Behind SOCKS',
    );
    expect(heard).toEqual(expect.arrayContaining(['\x01\x03ann\x06secret', '\x05\x01\x00\x03\x09shop.test\x00P']));
  },
);

test("a proxy's credentials are lent to the session's browser, and to no other program", async ({ alone, site }) => {
  const asked = [];
  const proxy = createServer(({ url, headers }, response) => {
    asked.push(`${url} ${headers['proxy-authorization']}`);
    if (url.endsWith('.js'))
      return response.writeHead(200, { 'content-type': 'text/javascript' }).end(`fetch('/from-worker')`);
    // This makes a browser forget its proxy's login too.
    if (url.endsWith('/logout')) response.setHeader('clear-site-data', '"cookies"');
    response.setHeader('content-type', 'text/html').end(`<script>navigator.serviceWorker.register('/sw.js')</script>`);
  });
  const manifest = { manifest_version: 3, name: 'Early', version: '1', background: { service_worker: 'run.js' } };
  alone.file('early/manifest.json', JSON.stringify(manifest));
  alone.file('early/run.js', `fetch('http://shop.test/from-extension', { mode: 'no-cors' })`);
  const through = ['--proxy', `ann:secret@127.0.0.1:${await listen(proxy)}`, '--proxy-bypass', '<-loopback>'];
  await alone.ok(...through, '--extension', 'early', 'open', `${site.origin}/logout`);
  const lent = [`${site.origin}/from-worker`, 'http://shop.test/from-extension'];
  await expect
    .poll(() => asked)
    .toEqual(expect.arrayContaining(lent.map((url) => `${url} Basic ${btoa('ann:secret')}`)));

  await alone.ok('open', 'chrome://version');
  const [, port] = /--proxy-server=\S+:(\d+)/.exec(await alone.ok('get', 'text', '#command_line'));
  for (const line of ['GET http://shop.test/stranger', 'CONNECT shop.test:443']) {
    const socket = connect(port, '127.0.0.1');
    socket.write(`${line} HTTP/1.1\r\nHost: shop.test\r\nProxy-Authorization: Basic ${btoa('reins:wrong')}\r\n\r\n`);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 407/);
  }
  expect(asked.join()).not.toMatch(/stranger|invalid/);
});

test('a profile folder keeps logins for one session at a time; a named one is only copied', async ({ alone, site }) => {
  const url = site.route('/', '<p>Text');
  const [{ path: folder }] = dataFolders(alone.env);
  await alone.ok('--profile', folder, 'open', url);
  await alone.js(`document.cookie = 'sid=1; max-age=999'; localStorage.token = 'kept'`);
  expect((await alone.run('--session', 'second', '--profile', folder, 'open')).code).toBe(6);
  await alone.ok('close');
  await alone.ok('--profile', folder, 'open', url);
  expect(await alone.js('[document.cookie, localStorage.token]')).toEqual(['sid=1', 'kept']);
  await alone.ok('close');

  writeFileSync(
    join(folder, 'Local State'),
    JSON.stringify({ profile: { info_cache: { Default: { name: 'Work' } } } }),
  );
  expect(await alone.ok('profiles')).toBe('Chrome  Default  Work\n');
  const storage = join(folder, 'Default', 'Local Storage');
  const contents = () =>
    readdirSync(storage, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'hex'));
  const before = contents();
  // The cookies above were encrypted without the system's keychain, which a test must not touch.
  await alone.ok('--profile', 'work', '--args=--password-store=basic,--use-mock-keychain', 'open', url);
  expect(await alone.js('[document.cookie, localStorage.token]')).toEqual(['sid=1', 'kept']);
  await alone.js(`localStorage.token = 'changed'`);
  await alone.ok('close');
  expect(contents()).toEqual(before);
});

test('--headed gets a private display, which ends even with a killed daemon', {
  ...needs('Xvfb', 'ps'),
  ...ON_LINUX,
}, async ({ alone }) => {
  expect(await findOnPath('Xvfb', alone.env), 'this test needs Xvfb').toBeDefined();
  // Without the offline browser's --disable-gpu, which would leave no WebGL at all.
  Object.assign(alone.env, { REINS_EXECUTABLE_PATH: BROWSER, REINS_ARGS: OFFLINE_FLAGS.slice(1).join('\n') });
  expect((await alone.run('--headed', 'open')).stderr).toContain('nobody can see it');
  expect(await alone.js('!!document.createElement("canvas").getContext("webgl")')).toBe(true);
  expect(await alone.js('navigator.userAgent')).not.toContain('Headless');
  const { pid, runtime } = await alone.json('session', 'info');
  expect(runtime.idleTimeoutMs).toBe(0);
  const family = familyOf(pid);
  expect(family.some(({ command }) => /^\S*Xvfb/.test(command))).toBe(true);
  signal([{ pid }]);
  await expect.poll(() => survivorsOf(family)).toEqual([]);
});

test('the headless shell runs sessions that share nothing', {
  ...needs('chromium-headless-shell'),
  ...ON_LINUX,
}, async ({ alone }) => {
  const shell = await chooseBrowser(undefined, dirname(alone.home), process.env, 'chrome-headless-shell');
  Object.assign(alone.env, {
    REINS_EXECUTABLE_PATH: shell,
    REINS_ENGINE: 'chrome-headless-shell',
    REINS_ARGS: OFFLINE_FLAGS.join('\n'),
  });
  await alone.open(`<button onclick="document.cookie = 'a=1'; this.textContent = 'Done'">Go</button>`);
  expect(await alone.ok('click', 'button')).toContain('Done');
  await alone.open('<p>Text', '--session', 'other');
  expect([await alone.js('document.cookie'), await alone.js('document.cookie', '--session', 'other')]).toEqual([
    'a=1',
    '',
  ]);
});
