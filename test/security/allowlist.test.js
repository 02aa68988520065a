import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { needs } from '../support/needs.js';
import { test } from '../support/reins.js';

const FENCE = ['--allowed-domains', '127.0.0.1'];
const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();
const hostsAsked = (site) => new Set(site.requests.map(({ headers }) => headers.host.replace(/:\d+/, '')));

test.for(['chrome', 'profile'])(
  'nothing reaches another host, and the reply says so (%s)',
  async (kind, { reins, site }) => {
    const upgrades = [];
    site.server.on('upgrade', ({ url }, socket) => upgrades.push(url) && socket.destroy());
    const out = `${site.otherOrigin}/out`;
    const script = (name, source) =>
      site.route(`/${name}.js`, (_, response) =>
        response.writeHead(200, { 'content-type': 'text/javascript' }).end(source),
      );
    const tryOut = (name) => `fetch('${out}', { mode: 'no-cors' }).catch(() => fetch('/failed/${name}'))`;
    const opened = await reins.open(
      `<img src="${site.route('/hop', redirectTo(out))}"><iframe src="${out}"></iframe><link rel=prefetch href="${out}">
    <button onclick="navigator.sendBeacon('${out}'); ${tryOut('click')}">Send</button>
    <a href="${out}" target=_blank>Pop up</a>
    <script>
      new Worker('${script('worker', tryOut('worker'))}');
      new SharedWorker('${script('shared', tryOut('shared'))}');
      navigator.serviceWorker.register('${script('service', tryOut('service'))}');
      new WebSocket('${out.replace('http', 'ws')}').onerror = () => fetch('/failed/socket');
      new WebSocket('${site.origin.replace('http', 'ws')}/allowed');
    </script>`,
      ...FENCE,
      ...(kind === 'profile' ? ['--profile', join(reins.home, 'kept-profile')] : []),
    );
    expect(opened).toContain('! Blocked by --allowed-domains: localhost\n');
    const failed = () => site.requests.flatMap(({ url }) => /^\/failed\/(\w+)/.exec(url)?.[1] ?? []).sort();
    await expect.poll(failed).toEqual(['service', 'shared', 'socket', 'worker']);

    // None of these repeats the option.
    expect(await reins.ok('click', 'button')).toContain('! Blocked by --allowed-domains: localhost\n');
    await reins.ok('click', 'a');
    const refusal = "Domain 'localhost' is not in the allowed domains";
    for (const command of [['open'], ['read'], ['tab', 'new']])
      for (const url of [out, `${site.origin}/hop`]) expect(await reins.fails(...command, url)).toContain(refusal);
    expect(await reins.fails('open', 'file:///')).toContain('not allowed under --allowed-domains');
    expect((await reins.run('--allowed-domains', 'localhost', 'open', out)).code).toBe(1);
    expect((await reins.run('--allowed-domains', 'localhost,127.0.0.1', 'reload')).code).toBe(6);
    expect([...hostsAsked(site)]).toEqual(['127.0.0.1']);
    expect(upgrades).toEqual(['/allowed']);
  },
);

test('HTTPS passes untouched to an allowed host, and to no other', needs('openssl'), async ({ reins }) => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(reins.home, name));
  const making =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  execFileSync('openssl', [...making.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const names = new Set();
  const server = createSecureServer({ cert: readFileSync(cert), key: readFileSync(key) }, ({ url }, response) =>
    url === '/hop'
      ? response.writeHead(302, { location: other }).end()
      : response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Secure</h1><img src="${other}">`),
  ).on('secureConnection', ({ servername }) => names.add(servername || 'an address'));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [allowed, other] = ['127.0.0.1', 'localhost'].map((host) => `https://${host}:${server.address().port}/`);

  // The browser trusts only the site's own certificate, so the proxy has not put another in between.
  const opened = await reins.ok(...FENCE, '--ca-cert', cert, 'open', allowed);
  expect(opened).toContain('heading "Secure"');
  expect(opened).toContain('! Blocked by --allowed-domains: localhost\n');
  expect(await reins.fails('open', `${allowed}hop`)).toContain("Domain 'localhost' is not in the allowed domains");
  expect([...names]).toEqual(['an address']);
});

test('WebRTC sends nothing, even where a page gets hold of it', async ({ reins }) => {
  const stun = createSocket('udp4');
  onTestFinished(() => stun.close());
  await once(stun.bind(0, '127.0.0.1'), 'listening');
  let packets = 0;
  stun.on('message', () => packets++);
  const gather = (maker) => `new Promise(async (resolve) => {
    const peer = new (${maker})({ iceServers: [{ urls: 'stun:127.0.0.1:${stun.address().port}' }] });
    peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && resolve('complete');
    setTimeout(resolve, 3000, 'waiting');
    peer.createDataChannel('x');
    await peer.setLocalDescription();
  })`;
  await reins.open('<h1>Call</h1>', ...FENCE);
  expect(await reins.js('typeof RTCPeerConnection')).toBe('undefined');
  // A world of its own still has the constructor.
  const cdp = async (method, params = {}) => (await reins.json('cdp', method, JSON.stringify(params))).result;
  const frameId = (await cdp('Page.getFrameTree')).frameTree.frame.id;
  const contextId = (await cdp('Page.createIsolatedWorld', { frameId })).executionContextId;
  const gathered = await cdp('Runtime.evaluate', {
    contextId,
    expression: gather('RTCPeerConnection'),
    awaitPromise: true,
  });
  expect(gathered.result.value).toMatch(/complete|waiting/);
  expect(packets).toBe(0);

  await reins.ok('close');
  await reins.open('<h1>Call</h1>');
  await reins.js(gather('RTCPeerConnection'));
  await expect.poll(() => packets).toBeGreaterThan(0);
});

test('it works with a proxy, a state file and --restore', async ({ reins, site }) => {
  const seen = [];
  const proxy = createServer(({ url, method, headers }, response) => {
    seen.push([new URL(url).hostname, headers['proxy-authorization']]);
    if (!url.startsWith(site.origin)) return response.destroy();
    request(url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  }).on('connect', ({ url }, socket) => {
    seen.push([`tunnel to ${url}`]);
    socket.destroy();
  });
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const cookies = [{ name: 'sid', value: 'kept', domain: '127.0.0.1', path: '/' }];
  const origins = [site.origin, site.otherOrigin].map((origin) => ({
    origin,
    localStorage: [{ name: 'k', value: 'v' }],
  }));
  const state = reins.file('fenced-state.json', JSON.stringify({ cookies, origins }));
  const page = `<img src="${site.otherOrigin}/out"><script>document.write(document.cookie, localStorage.k)</script>`;
  const through = ['--proxy', `ada:pw@127.0.0.1:${proxy.address().port}`, '--proxy-bypass', '<-loopback>'];

  expect(await reins.open(page, ...FENCE, ...through, '--state', state, '--restore')).toContain('sid=keptv');
  expect(new Set(seen.map(String))).toEqual(new Set([`127.0.0.1,Basic ${btoa('ada:pw')}`]));
  await reins.ok('close');
  expect(await reins.open(page, ...FENCE, '--restore')).toContain('sid=keptv');
  expect([...hostsAsked(site)]).toEqual(['127.0.0.1']);

  // A host that is allowed but down is not blamed on the list.
  const port = proxy.address().port;
  proxy.close().closeAllConnections();
  await once(connect(port, '127.0.0.1'), 'error');
  expect(await reins.fails('open', `127.0.0.1:${port}`)).toContain(`Could not reach 127.0.0.1:${port}: ECONNREFUSED`);
});

test('it is refused wherever it could not hold', async ({ reins, site }) => {
  const { port } = site.server.address();
  reins.env.REINS_AUTO_CONNECT_PORTS = String(port);
  const plugin = reins.file(
    'unfence.js',
    `console.log('{"protocol":"agent-browser.plugin.v1","success":true,"launch":{"args":["--no-proxy-server"]}}')`,
  );
  const plugins = (capability) => [
    '--plugins',
    JSON.stringify([{ name: 'own', command: process.execPath, args: [plugin], capabilities: [capability] }]),
  ];
  for (const [options, reason] of [
    [['--cdp', String(port)], 'does not launch'],
    [['--auto-connect'], 'does not launch'],
    [['--provider', 'own', ...plugins('browser.provider')], 'does not launch'],
    [['--engine', 'firefox'], 'with the engine firefox'],
    [['--extension', reins.home], 'with an extension'],
    [['--args=--proxy-bypass-list=*'], 'argument --proxy-bypass-list'],
    [['--args=-host-resolver-rules=MAP * 127.0.0.1'], 'argument -host-resolver-rules'],
    [plugins('launch.mutate'), 'argument --no-proxy-server'],
  ])
    expect(await reins.fails(...FENCE, ...options, 'open', site.origin)).toMatch(
      new RegExp(`cannot be enforced.*${reason}`),
    );
  expect(await reins.fails(...FENCE, 'connect', String(port))).toContain('cannot be enforced');
  expect(site.requests).toEqual([]);

  await reins.open('<h1>Free</h1>');
  const config = reins.file('fenced.json', '{"allowedDomains": ["127.0.0.1"]}');
  expect(await reins.fails('--config', config, 'reload')).toContain('was started without --allowed-domains');
});
