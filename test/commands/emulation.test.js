import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { test } from '../support/reins.js';
import { later, startSite } from '../support/site.js';

const FITS = '<meta name=viewport content="width=device-width">';
const DARK = `matchMedia('(prefers-color-scheme: dark)').matches`;
const POSITION = `new Promise((done, fail) => navigator.geolocation.getCurrentPosition(({ coords }) => done([coords.latitude, coords.longitude]), fail))`;
const get = (url) => `fetch('${url}', { mode: 'no-cors' }).then((r) => r.status, () => 'failed')`;
const headersAt = (site, path) => site.requests.findLast(({ url }) => url === path)?.headers;

test('a viewport takes effect, and the reply says what it changed', async ({ reins }) => {
  await reins.open('<style>@media (min-width: 600px) { button { display: none } }</style><button>Menu</button><p>Text');
  expect(await reins.ok('set', 'viewport', '500', '400', '2')).toContain('button "Menu"');
  expect(await reins.js('[innerWidth, innerHeight, devicePixelRatio]')).toEqual([500, 400, 2]);
  expect((await reins.run('set', 'viewport', '0', '400')).code).toBe(2);
});

test('a device brings its screen, touch and user agent, and desktop ends them', async ({ reins, site }) => {
  const facts =
    '[innerWidth, innerHeight, devicePixelRatio, navigator.maxTouchPoints > 0, /Mobile/.test(navigator.userAgent)]';
  await reins.ok('set', 'device', 'iPhone 14');
  await reins.open(`${FITS}<button onclick="this.textContent = 'Done'">Go</button>`);
  expect(headersAt(site, '/page1')['user-agent']).toContain('iPhone');
  expect(await reins.js(facts)).toEqual([390, 844, 3, true, true]);
  expect(await reins.ok('click', 'button')).toContain('Done');
  for (const [name, expected] of [
    ['iphone-14-landscape', [750, 340, 3, true, true]],
    ['pixel9 landscape', [923, 412, 2.625, true, true]],
    ['desktop', [1280, 720, 1, false, false]],
  ]) {
    await reins.ok('set', 'device', name);
    expect(await reins.js(facts), name).toEqual(expected);
  }
  expect(await reins.fails('set', 'device', 'Pixl 9')).toContain('"Pixel 9"');
});

test('settings reach new tabs, popups and cross-site frames before their scripts run', async ({ reins, site }) => {
  for (const words of ['viewport 640 480', 'media dark reduced-motion', 'geo -33.5 151.25', 'headers {"X-Test":"1"}'])
    await reins.ok('set', ...words.split(' '));
  await reins.ok('addinitscript', 'window.early = true');
  const probe = `<script>window.seen = [${DARK}, matchMedia('(prefers-reduced-motion)').matches, window.early]</script>`;
  site.route('/inner', probe);
  site.route('/popup', probe);
  const page = `${probe}<iframe src="${site.otherOrigin}/inner"></iframe><a href=/popup target=_blank>Pop</a>`;
  await reins.ok('tab', 'new', site.route('/tab', page));
  await reins.ok('click', 'a');
  for (const tab of ['t2', 't3'])
    expect(await reins.js('[...seen, innerWidth]', '--tab', tab), tab).toEqual([true, true, true, 640]);
  expect(await reins.js(POSITION)).toEqual([-33.5, 151.25]);
  await reins.ok('tab', 't2');
  await reins.ok('frame', 'iframe');
  expect(await reins.js('seen')).toEqual([true, true, true]);
  expect(['/tab', '/inner', '/popup'].map((path) => headersAt(site, path)['x-test'])).toEqual(['1', '1', '1']);
});

test('with --tab, a setting stays on that tab', async ({ reins }) => {
  await reins.open('<p>One');
  await reins.ok('tab', 'new');
  await reins.ok('--tab', 't1', 'set', 'media', 'dark');
  await reins.ok('tab', 'new');
  const schemes = async () => Promise.all(['t1', 't2', 't3'].map((tab) => reins.js(DARK, '--tab', tab)));
  expect(await schemes()).toEqual([true, false, false]);
  await reins.ok('set', 'media', 'dark');
  expect(await schemes()).toEqual([true, true, true]);
  expect((await reins.run('set', 'media', 'dark', 'light')).code).toBe(2);
});

test('offline cuts off the page and its workers, until it is turned off', async ({ reins, site }) => {
  site.route(
    '/worker.js',
    later(0, `onmessage = () => ${get('/ping')}.then(postMessage)`, 200, { 'content-type': 'text/javascript' }),
  );
  await reins.open(`<script>const worker = new Worker('/worker.js');
    window.probe = () => Promise.all([navigator.onLine, ${get('/ping')}, new Promise((done) => {
      worker.onmessage = ({ data }) => done(data); worker.postMessage(0) })])</script>`);
  expect(await reins.js('probe()')).toEqual([true, 404, 404]);
  await reins.ok('set', 'offline');
  expect(await reins.js('probe()')).toEqual([false, 'failed', 'failed']);
  await reins.ok('set', 'offline', 'off');
  expect(await reins.js('probe()')).toEqual([true, 404, 404]);
});

test('--headers go to one origin only, also across redirects', async ({ reins, site }) => {
  const otherPort = await startSite();
  const hop = (location) => later(0, '', 302, { location, 'set-cookie': 'kept=1' });
  site.route('/start', hop(`${site.otherOrigin}/away`));
  site.route('/away', hop(`${site.origin}/back`));
  site.route('/back', hop('/end'));
  site.route('/out', hop(`${otherPort.origin}/landed`));
  site.route('/end', `<img src=/own.png><img src="${site.otherOrigin}/foreign.png"><img src=/out>`);
  await reins.ok('open', `${site.origin}/start`, '--headers', '{"X-Key":"k","Authorization":"Bearer t"}');
  await reins.ok('tab', 'new', site.route('/later', '<p>Later'));
  const sent = (server, path) => [headersAt(server, path)['x-key'], headersAt(server, path).authorization].join('');
  for (const path of ['/start', '/back', '/end', '/own.png', '/later'])
    expect(sent(site, path), path).toBe('kBearer t');
  expect([sent(site, '/away'), sent(site, '/foreign.png'), sent(otherPort, '/landed')]).toEqual(['', '', '']);
  expect(headersAt(site, '/end').cookie).toBe('kept=1');
  await reins.ok('open', `${site.origin}/later`, '--headers', '{}');
  expect(sent(site, '/later')).toBe('');
  otherPort.close();
});

test('bad headers are refused without being repeated', async ({ reins }) => {
  for (const headers of ['Authorization: hush', '{"Authorization: hush":""}', '{"a":"hush\\nb: c"}', '["hush"]']) {
    const { code, stderr } = await reins.run('set', 'headers', headers);
    expect([code, stderr.includes('hush')], headers).toEqual([2, false]);
  }
});

test('credentials answer one origin, and a wrong password ends in the 401', async ({ reins, site }) => {
  const right = `Basic ${Buffer.from('ada:pässword').toString('base64')}`;
  const url = site.route('/private', ({ headers }, response) => {
    const status = headers.authorization === right ? 200 : 401;
    response.writeHead(status, { 'www-authenticate': 'Basic realm="x"', 'content-type': 'text/html' }).end('<p>Hello');
  });
  await reins.ok('set', 'credentials', 'ada', 'wrong');
  expect((await reins.json('open', url)).status).toBe(401);
  expect(await reins.ok('set', 'credentials', 'ada', 'pässword')).not.toContain('pässword');
  expect((await reins.json('open', url)).status).toBe(200);
  expect((await reins.json('open', `${site.otherOrigin}/private`)).status).toBe(401);
  expect(headersAt(site, '/private').authorization).toBeUndefined();
  await reins.ok('set', 'credentials', 'ada', 'pässword', '--origin', site.otherOrigin);
  expect((await reins.json('reload')).status).toBe(200);
});

test('init scripts run in order until they are removed', async ({ reins }) => {
  const { identifier } = await reins.json('addinitscript', '(window.ran ??= []).push(1)');
  await reins.ok('addinitscript', '(window.ran ??= []).push(2)');
  await reins.open('<script>ran.push("page")</script>');
  expect(await reins.js('ran')).toEqual([1, 2, 'page']);
  await reins.ok('removeinitscript', identifier);
  await reins.ok('reload');
  expect(await reins.js('ran')).toEqual([2, 'page']);
  expect(await reins.fails('removeinitscript', identifier)).toContain('no init script');
  expect((await reins.run('addinitscript', 'if (')).stderr).toContain('syntax error');
});

test('routes, settings and init scripts come back with a tab that crashed', async ({ reins }) => {
  await reins.open('<p>App');
  await reins.ok('--tab', 't1', 'set', 'viewport', '640', '480');
  await reins.ok('network', 'route', '/mock', '--status', '202');
  await reins.ok('addinitscript', 'window.early = true');
  await reins.run('cdp', 'Page.crash', '--timeout', '5s');
  await expect.poll(async () => (await reins.run('get', 'title')).stderr).toContain('restored');
  expect(await reins.js(`Promise.all([innerWidth, window.early, ${get('/mock')}])`)).toEqual([640, true, 202]);
});

test("a person's tab is left as it is until it is attached", async ({ alone, site }) => {
  const profile = join(alone.home, 'person');
  const flags = ['--headless', '--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${profile}`];
  const person = spawn(BROWSER, [...OFFLINE_FLAGS, ...flags, site.route('/mail', '<title>Mail</title>')], {
    stdio: 'ignore',
  });
  try {
    const port = () => readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n')[0];
    await expect.poll(() => headersAt(site, '/mail') && port(), { timeout: 60_000 }).toBeTruthy();
    await alone.ok('connect', port());
    await expect.poll(() => alone.ok('get', 'title')).toBe('Mail\n');
    const [{ tabId }] = (await alone.json('tab')).tabs;
    await alone.open('<p>Work');
    await alone.ok('set', 'offline');
    const areOnline = async () => [
      await alone.js('navigator.onLine'),
      await alone.js('navigator.onLine', '--tab', tabId),
    ];
    expect(await areOnline()).toEqual([false, true]);
    expect(await alone.fails('--tab', tabId, 'set', 'offline')).toContain(`attach ${tabId}`);
    expect((await alone.run('set', 'geo', '1', '2')).stderr).toContain("permissions are the person's");
    await alone.ok('attach', tabId);
    await alone.ok('set', 'offline');
    expect(await areOnline()).toEqual([false, false]);
  } finally {
    person.kill();
    await once(person, 'exit');
  }
});
