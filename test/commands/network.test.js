import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const SECRET = '9f86d081884c7d659a2feaa0c55ad015';
const JSON_TYPE = { 'content-type': 'application/json' };
const json = (value, headers) => later(0, JSON.stringify(value), 200, { ...JSON_TYPE, ...headers });
const script = (source) => later(0, source, 200, { 'content-type': 'text/javascript' });
const redirect = (location, headers) => later(0, '', 302, { location, ...headers });
const get = (url, init = {}) =>
  `fetch(${JSON.stringify(url)}, ${JSON.stringify(init)}).then((r) => r.text(), () => 'failed')`;

const listed = async (reins, ...flags) => (await reins.json('network', 'requests', ...flags)).requests;
const pathsOf = (requests) =>
  requests.map(({ url }) => new URL(url).pathname).filter((path) => path !== '/favicon.ico');

async function detailOf(reins, filter, ...flags) {
  await expect.poll(async () => (await listed(reins, '--filter', filter)).at(-1)?.durationMs).toBeDefined();
  const { requestId } = (await listed(reins, '--filter', filter)).at(-1);
  return reins.json('network', 'request', requestId, ...flags);
}

describe('the log', () => {
  test('filters by URL, type, method and status, and refuses a mistyped filter', async ({ reins, site }) => {
    site.route('/api/list', json([]));
    site.route('/api/save', later(0, 'no', 503));
    site.route('/cut', (request) => request.socket.destroy());
    await reins.open('<img src=/gone.png><img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=">');
    for (const call of [get('/api/list'), get('/api/save', { method: 'POST' }), get('/cut')]) await reins.js(call);
    for (const [flags, paths] of [
      ['--filter /api/', ['/api/list', '/api/save']],
      ['--filter *.png', ['/gone.png']],
      ['--type Document,image', ['/page1', '/gone.png']],
      ['--method post', ['/api/save']],
      ['--status 5xx,404', ['/gone.png', '/api/save']],
      ['--status 200-299 --type fetch', ['/api/list']],
      ['--status failed --type fetch', ['/cut']],
      ['--type fetch --last 1', ['/cut']],
    ])
      expect(pathsOf(await listed(reins, ...flags.split(' '))), flags).toEqual(paths);
    expect(await reins.ok('network', 'requests', '--method', 'POST')).toMatch(/^\d+\tPOST\t503\tfetch\t2 B\t/m);
    for (const [flag, value, hint] of [
      ['--type', 'xrh', 'xhr'],
      ['--method', 'PSOT', 'POST'],
      ['--status', '4x', '4xx'],
      ['--status', '499-400', '400-499'],
    ]) {
      const { code, stderr } = await reins.run('network', 'requests', flag, value);
      expect([code, stderr]).toEqual([2, expect.stringContaining(hint)]);
    }
  });

  test("holds a service worker's own requests, once each, and they go offline with the page", async ({
    reins,
    site,
  }) => {
    site.route('/synced', json({ rows: 3 }));
    const worker = (version) =>
      script(
        `oninstall = () => skipWaiting(); onmessage = ({ data }) => fetch('/synced?${version}' + data).then((r) => r.text())`,
      );
    site.route('/sw.js', worker('a'));
    const page = site.route('/app', `<script>navigator.serviceWorker.register('/sw.js')</script>`);
    async function sync(name) {
      await reins.js(`navigator.serviceWorker.ready.then(({ active }) => active.postMessage('${name.slice(1)}'))`);
      expect((await detailOf(reins, `/synced?${name}`)).responseBody).toBe('{"rows":3}');
    }
    await reins.ok('open', page);
    await reins.ok('tab', 'new', page);
    await sync('a1');
    await reins.ok('tab', 'close', 't1');
    await sync('a2');
    await reins.ok('cdp', 'ServiceWorker.enable');
    await reins.ok('cdp', 'ServiceWorker.stopAllWorkers');
    await sync('a3');
    site.route('/sw.js', worker('b'));
    await reins.js(`navigator.serviceWorker.ready.then((r) => r.update()).then(({ installing: next }) =>
      new Promise((resolve) => { next.onstatechange = () => next.state === 'activated' && resolve() }))`);
    await sync('b4');
    const logged = (await listed(reins, '--filter', '/synced')).map(({ url }) => new URL(url).search);
    expect(logged).toEqual(['?a1', '?a2', '?a3', '?b4']);

    await reins.ok('set', 'offline');
    await reins.js(`navigator.serviceWorker.ready.then(({ active }) => active.postMessage('5'))`);
    expect((await detailOf(reins, '/synced?b5')).failure).toContain('INTERNET_DISCONNECTED');
  });

  test('never reuses an id, and says when it is full', async ({ reins }) => {
    await reins.open('<p>App');
    const [{ requestId }] = await listed(reins);
    await reins.ok('network', 'clear');
    expect(await reins.fails('network', 'request', requestId)).toContain('has left the log');
    await reins.js(`(async () => { for (let n = 0; n < 40; n++)
      await fetch('/big', { method: 'POST', body: 'x'.repeat(60000) }).then((r) => r.text()) })()`);
    const { requests, dropped } = await reins.json('network', 'requests');
    expect(dropped).toBeGreaterThan(5);
    expect(Number(requests[0].requestId)).toBeGreaterThan(Number(requestId) + dropped);
  });

  test('shows bodies, also after a navigation, and secrets only as shapes', async ({ reins, site }) => {
    site.route(
      '/login',
      json({ access_token: SECRET, name: 'Ada' }, { 'set-cookie': [`sid=${SECRET}`, 'theme=dark'] }),
    );
    await reins.open(`<script>document.cookie = 'old=${SECRET}'</script>`);
    const headers = { authorization: `Bearer ${SECRET}`, 'x-sign': SECRET, ...JSON_TYPE };
    const body = JSON.stringify({ user: 'ada', password: SECRET });
    await reins.js(get(`/login?api_key=${SECRET}&page=2`, { method: 'POST', headers, body }));
    await reins.ok('open', `${site.otherOrigin}/page1`);
    const shaped = await detailOf(reins, '/login');
    const text = await reins.ok('network', 'request', shaped.requestId);
    expect(text + JSON.stringify(shaped) + (await reins.ok('network', 'requests'))).not.toContain(SECRET);
    for (const line of ['Bearer <32 hex>', 'cookie: <1 pair', '"user":"ada"', '"name":"Ada"', '&page=2'])
      expect(text).toContain(line);
    expect(await detailOf(reins, '/login', '--raw')).toMatchObject({
      postData: body,
      responseBody: expect.stringContaining(SECRET),
      headers: { cookie: `old=${SECRET}` },
      responseHeaders: { 'set-cookie': `sid=${SECRET}\ntheme=dark` },
    });
  });

  test('reads long, compressed and binary bodies, and never fetches a lost one again', async ({ reins, site }) => {
    const long = 'é'.repeat(100_000);
    site.route(
      '/long',
      later(0, gzipSync(long), 200, { 'content-encoding': 'gzip', 'content-type': 'text/plain; charset=utf-8' }),
    );
    site.route('/bytes', later(0, Buffer.from([0, 255, 1]), 200, { 'content-type': 'application/octet-stream' }));
    await reins.open('<p>App');
    await reins.js(
      `fetch('/long', { method: 'POST', body: 'é'.repeat(70000) }).then((r) => r.text()).then(() => ${get('/bytes')})`,
    );
    const detail = await detailOf(reins, '/long');
    expect([detail.responseBody === long, detail.postData === 'é'.repeat(70_000)]).toEqual([true, true]);
    expect(await reins.ok('network', 'request', detail.requestId)).toContain('20000 of 100000 characters');
    expect(await detailOf(reins, '/bytes')).toMatchObject({ responseBody: 'AP8B', responseBodyEncoding: 'base64' });
    await reins.ok('open', `${site.otherOrigin}/page1`);
    expect(await reins.ok('network', 'request', detail.requestId)).toContain('the browser has not kept it');
    expect(site.requests.filter(({ url }) => url === '/long')).toHaveLength(1);
  });

  test('gives each hop of a redirect its own headers, also past a cached one', async ({ reins, site }) => {
    site.route('/a', later(0, '', 301, { location: '/b', 'cache-control': 'max-age=600' }));
    site.route('/b', redirect('/c', { 'set-cookie': 'hop=b' }));
    site.route('/c', json('end', { 'set-cookie': 'hop=c' }));
    await reins.open('<p>App');
    await reins.js(get('/a'));
    await reins.ok('network', 'clear');
    await reins.js(get('/a'));
    const hops = await listed(reins, '--raw', '--type', 'fetch');
    expect(
      hops.map((hop) => [hop.status, hop.servedBy, hop.headers.cookie, hop.responseHeaders['set-cookie']]),
    ).toEqual([
      [301, 'cache', undefined, undefined],
      [302, undefined, 'hop=c', 'hop=b'],
      [200, undefined, 'hop=b', 'hop=c'],
    ]);
    expect((await detailOf(reins, '/b')).responseBody).toBe('');
  });

  test('covers cross-site frames, workers, popups and sockets', async ({ reins, site }) => {
    const sockets = new WebSocketServer({ server: site.server });
    site.route('/frame', `<script>${get('/from-frame')}</script>`);
    site.route('/worker.js', script(get('/from-worker')));
    site.route('/popup', `<script>${get('/from-popup')}</script>`);
    for (const from of ['frame', 'worker', 'popup']) site.route(`/from-${from}`, json(from));
    await reins.open(`<iframe src="${site.otherOrigin}/frame"></iframe>
      <a href="${site.otherOrigin}/popup" target=_blank>Pop</a>
      <script>window.kept = [new Worker('/worker.js'), new WebSocket('ws://' + location.host + '/socket')]</script>`);
    await reins.ok('click', 'a');
    for (const from of ['frame', 'worker', 'popup'])
      expect((await detailOf(reins, `/from-${from}`)).responseBody).toBe(`"${from}"`);
    expect((await detailOf(reins, '/frame')).responseBody).toContain('/from-frame');
    expect((await detailOf(reins, '/worker.js')).responseBody).toContain('/from-worker');
    expect(await detailOf(reins, '/popup')).toMatchObject({ tabId: 't2', status: 200 });
    expect(await detailOf(reins, '/socket')).toMatchObject({ resourceType: 'WebSocket', status: 101 });
    await reins.ok('tab', 'new', site.route('/unrelated', '<p>Other'));
    const ofFirst = pathsOf(await listed(reins, '--tab', 't1'));
    expect([ofFirst.includes('/from-popup'), ofFirst.includes('/unrelated')]).toEqual([true, false]);
    await reins.ok('network', 'clear', '--tab', 't1');
    expect(pathsOf(await listed(reins))).toEqual(['/unrelated']);
    sockets.close();
  });

  test("nothing waits for a shared worker's script", async ({ reins, site }) => {
    site.route('/shared.js', script('onconnect = ({ ports: [port] }) => port.postMessage("up")'));
    const page = `<script>new SharedWorker('/shared.js').port.onmessage = ({ data }) => (document.title = data)</script>`;
    expect(await reins.ok('open', site.route('/app', page), '--wait-until', 'networkidle')).not.toContain('shared.js');
    await expect.poll(() => reins.js('document.title')).toBe('up');
    expect(await detailOf(reins, '/shared.js')).toMatchObject({ status: 200 });
  });

  test('watch ends at its count or its time, and holds up no other command', async ({ reins, site }) => {
    site.route('/api/orders', json([]));
    await reins.open('<p>App');
    const watching = reins.start('network', 'watch', '--pattern', '/api/orders', '--count', '2');
    await once(watching.child.stderr, 'data');
    for (const path of ['/api/orders?1', '/api/other', '/api/orders?2']) await reins.js(get(path));
    expect((await watching.done).stdout.match(/\/api\/\S+/g)).toEqual(['/api/orders?1', '/api/orders?2']);
    expect(await reins.json('network', 'watch', '--timeout', '200')).toEqual({
      requests: [],
      stopReason: 'timeout',
      timedOut: true,
    });
  });
});

describe('routes', () => {
  test('the latest that matches decides, until it is removed', async ({ reins, site }) => {
    site.route('/api/real', json('real'));
    await reins.open('<p>App');
    await reins.ok('network', 'route', '**/api/*', '--abort');
    await reins.ok('network', 'route', '/api/mock', '--body', '{"é":1}', '--status', '201');
    const both = `Promise.all([${get('/api/real')}, ${get('/api/mock')}])`;
    expect(await reins.js(both)).toEqual(['failed', '{"é":1}']);
    expect(await detailOf(reins, '/api/mock')).toMatchObject({ status: 201, mimeType: 'application/json' });
    await reins.ok('network', 'route', '/api/real');
    expect(await reins.fails('network', 'unroute', '/nothing')).toContain('"/api/mock"');
    await reins.ok('network', 'unroute', '/api/mock');
    expect(await reins.js(both)).toEqual(['"real"', 'failed']);
    await reins.ok('network', 'unroute');
    expect(await reins.js(both)).toEqual(['"real"', '']);
    expect((await reins.run('network', 'route', '*', '--abort', '--body', 'x')).code).toBe(2);
  });

  test('block one resource type, even where a cache has it', async ({ reins, site }) => {
    site.route('/app.js', later(0, 'window.ran = true', 200, { 'cache-control': 'max-age=600' }));
    const page = '<script src=/app.js></script><p>App';
    await reins.open(page);
    expect(await reins.js('window.ran')).toBe(true);
    await reins.ok('network', 'route', '*', '--abort', '--resource-type', 'script');
    expect(await reins.open(page)).toContain('App');
    expect(await reins.js('window.ran ?? false')).toBe(false);
  });

  test('answer the preflight of a call to another origin', async ({ reins, site }) => {
    await reins.open('<p>App');
    const call = get(`${site.otherOrigin}/api`, {
      method: 'PUT',
      headers: { 'x-custom': '1' },
      credentials: 'include',
    });
    await reins.ok('network', 'route', '/api', '--body', 'mocked', '--resource-type', 'fetch');
    expect(await reins.js(call)).toBe('mocked');
    await reins.ok('network', 'route', '/api', '--body', 'mocked', '--allow-origin', 'https://elsewhere.test');
    expect(await reins.js(call)).toBe('failed');
    expect(site.requests.map(({ url }) => url)).not.toContain('/api');
  });

  test('set before the first page, they reach frames, workers, popups and redirects', async ({ reins, site }) => {
    await reins.ok('network', 'route', '/mock', '--body', 'mocked');
    await reins.ok('network', 'route', '/popup', '--body', '<title>Mocked popup</title>');
    site.route('/hop', redirect('/mock'));
    site.route('/frame', `<script>${get('/mock')}.then((text) => parent.postMessage(text, '*'))</script>`);
    site.route('/worker.js', script(`${get('/mock')}.then(postMessage)`));
    await reins.open(`<script>window.got = []; onmessage = new Worker('/worker.js').onmessage = ({ data }) => got.push(data)</script>
      <iframe src="${site.otherOrigin}/frame"></iframe><button onclick="window.open('/popup')">Pop</button>`);
    await expect.poll(() => reins.js('got')).toEqual(['mocked', 'mocked']);
    expect(await reins.js(get('/hop'))).toBe('mocked');
    await reins.ok('click', 'button');
    await expect.poll(() => reins.js('document.title', '--tab', 't2')).toBe('Mocked popup');
  });

  test('go before a service worker', async ({ reins, site }) => {
    site.route(
      '/sw.js',
      script(`onactivate = () => clients.claim();
      onfetch = (event) => event.request.url.endsWith('/data') && event.respondWith(new Response('worker'))`),
    );
    await reins.open(`<script>navigator.serviceWorker.register('/sw.js')</script>`);
    await expect.poll(() => reins.js(get('/data'))).toBe('worker');
    expect((await detailOf(reins, '/data')).servedBy).toBe('service worker');
    await reins.ok('network', 'route', '/data', '--body', 'route');
    expect(await reins.js(get('/data'))).toBe('route');
    await reins.ok('network', 'unroute');
    expect(await reins.js(get('/data'))).toBe('worker');
  });
});
