import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { launchPlaywright } from '../support/playwright.js';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const SECRET = '9f86d081884c7d659a2feaa0c55ad015';
const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');

function serveShop(site) {
  const app = `const ask = (body) => fetch('/price', { method: 'POST', body }).then((r) => r.text());
    Promise.all([ask('fig'), ask('plum')]).then((prices) => (document.title = 'Café ' + prices))`;
  const headers = { 'content-type': 'text/javascript; charset=utf-8', 'content-encoding': 'gzip' };
  site.route('/app.js', later(0, gzipSync(app), 200, headers));
  site.route('/dot.gif', later(0, GIF, 200, { 'content-type': 'image/gif' }));
  site.route('/price', (request, response) =>
    request.on('data', (name) =>
      response.writeHead(200, { 'content-type': 'text/plain; charset=utf-8' }).end(`${name.length}€`),
    ),
  );
  site.route('/shop', '<img src=/dot.gif><script src=/app.js></script>');
  return site.route('/', later(0, '', 302, { location: '/shop', 'set-cookie': `sid=${SECRET}; HttpOnly` }));
}

async function record(reins, url, startFlags, stopFlags = []) {
  await reins.ok('network', 'har', 'start', ...startFlags);
  await reins.ok('open', url);
  await expect.poll(() => reins.js('document.title')).toContain('Café');
  await reins.ok('open', 'about:blank');
  const { path } = await reins.json('network', 'har', 'stop', ...stopFlags);
  const text = readFileSync(path, 'utf8');
  const { entries } = JSON.parse(text).log;
  return { path, text, entries, at: (end) => entries.find(({ request }) => request.url.endsWith(end)) };
}

test('Playwright replays a recording with the site gone', async ({ reins, site }) => {
  const url = serveShop(site);
  const { path } = await record(reins, url, ['--content', 'all']);
  site.close();
  const browser = await launchPlaywright();
  try {
    const page = await browser.newPage();
    await page.routeFromHAR(path);
    await page.goto(url);
    await expect.poll(() => page.title()).toBe('Café 3€,4€');
    expect(await page.evaluate('[location.pathname, document.images[0].naturalWidth]')).toEqual(['/shop', 1]);
  } finally {
    await browser.close();
  }
});

test('a file keeps the bodies asked for, and secrets only with --raw', async ({ reins, site }) => {
  const url = serveShop(site);
  const shaped = await record(reins, url, []);
  expect(shaped.text).not.toContain(SECRET);
  expect(shaped.at('/shop').request.cookies).toEqual([{ name: 'sid', value: '<32 hex>' }]);
  expect(shaped.at('/app.js').response.content.text).toContain('Café');
  expect(shaped.at('/dot.gif').response.content.text).toBeUndefined();
  expect(shaped.at('/').response.redirectURL).toBe(`${site.origin}/shop`);
  for (const { time, timings, startedDateTime } of shaped.entries) {
    const { ssl: _, ...phases } = timings;
    expect(Object.values(phases).reduce((sum, ms) => sum + Math.max(0, ms), 0)).toBeCloseTo(time, 1);
    expect(new Date(startedDateTime).toISOString()).toBe(startedDateTime);
  }
  if (process.platform !== 'win32') expect(statSync(shaped.path).mode & 0o777).toBe(0o600);
  const raw = await record(reins, url, ['--content', 'none'], ['--raw']);
  expect(raw.at('/').response.cookies).toEqual([{ name: 'sid', value: SECRET }]);
  expect(raw.text).not.toContain('"text":');
});

test('neither a second start nor a bad path costs the recording', async ({ reins, site }) => {
  await reins.open('<p>Before');
  expect(await reins.fails('network', 'har', 'stop')).toContain('har start');
  await reins.ok('network', 'har', 'start', '--tab', 't1');
  await reins.open('<p>During');
  await reins.ok('tab', 'new', site.route('/elsewhere', '<p>Another tab'));
  expect(await reins.fails('network', 'har', 'start', '--tab', 't1')).toContain('already');
  expect(await reins.fails('network', 'har', 'stop')).toContain('--tab t1');
  await reins.fails('network', 'har', 'stop', join(reins.file('plain', ''), 'out.har'), '--tab', 't1');
  await reins.ok('network', 'har', 'stop', 'out.har', '--tab', 't1');
  const { entries } = JSON.parse(readFileSync(join(reins.home, 'out.har'), 'utf8')).log;
  const pages = entries.filter(({ _resourceType }) => _resourceType === 'document');
  expect(pages.map(({ request }) => request.url)).toEqual([`${site.origin}/page2`]);
});

test('a body too large to look through in the daemon loses its secrets too', async ({ reins, site }) => {
  const body = JSON.stringify({ rows: 'é'.repeat(600_000), access_token: 'hush-hush' });
  site.route('/large', (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end(body));
  await reins.open('Home');
  await reins.ok('network', 'har', 'start');
  await reins.js("fetch('/large').then((answer) => answer.text()).then(() => 0)");
  const { path } = await reins.json('network', 'har', 'stop');
  const { entries } = JSON.parse(readFileSync(path, 'utf8')).log;
  const { rows, access_token } = JSON.parse(
    entries.find(({ request }) => request.url.endsWith('/large')).response.content.text,
  );
  expect([rows.length, access_token]).toEqual([600_000, '<9 chars>']);
});
