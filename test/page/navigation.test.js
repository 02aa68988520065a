import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const HTML = { 'content-type': 'text/html' };
const attachment = (name, body) => later(0, body, 200, { 'content-disposition': `attachment; filename="${name}"` });

test('open follows redirects of every kind to the last page', async ({ reins, site }) => {
  site.route('/http', later(0, '', 302, { location: '/meta' }));
  site.route('/meta', '<meta http-equiv=refresh content="0; url=/script">');
  site.route('/script', `<script>setTimeout(() => location.replace('${site.otherOrigin}/last'), 50)</script>`);
  site.route('/last', '<title>Last</title><h1>Here</h1>');
  expect(await reins.ok('open', `${site.origin.replace('http://', '')}/http`)).toMatch(
    /^✓ Last\n {2}http:\/\/localhost:\d+\/last\n- heading "Here"/,
  );
});

test('opening the same URL again gives a new document, and another hash keeps the old', async ({ reins, site }) => {
  const url = site.route('/same', '<h1>Top</h1><h2 id=end style="margin-top: 3000px">End</h2>');
  await reins.ok('open', url);
  await reins.js('window.mark = 1');
  await reins.ok('open', `${url}#end`);
  expect(await reins.js('[window.mark, scrollY > 1000]')).toEqual([1, true]);
  await reins.ok('open', url);
  expect(await reins.js('window.mark')).toBe(null);
});

test('history moves both ways, and says when there is nowhere to go', async ({ reins, site }) => {
  await reins.ok('open', site.route('/one', '<title>One</title>'));
  await reins.ok('open', site.route('/two', '<title>Two</title>').replace(site.origin, site.otherOrigin));
  expect(await reins.fails('forward')).toMatch(/no later page/);
  expect(await reins.ok('back')).toMatch(/^✓ One/);
  expect(await reins.ok('forward')).toMatch(/^✓ Two/);
  await reins.js('window.mark = 1');
  await reins.ok('reload');
  expect(await reins.js('window.mark')).toBe(null);
});

test('a failed navigation names the cause, and the next one is not confused by its error page', async ({
  reins,
  site,
}) => {
  site.route('/reset', (request) => request.socket.destroy());
  expect(await reins.fails('open', `${site.origin}/reset`)).toMatch(/Navigation failed: net::ERR_EMPTY_RESPONSE/);
  const { stdout, stderr } = await reins.run(
    'open',
    site.route('/fine', '<title>Fine</title><a href="/reset">Bad</a>'),
  );
  expect([stdout.split('\n')[0], stderr]).toEqual(['✓ Fine', '']);
  expect(await reins.ok('click', 'a')).toMatch(/Navigated to .*\/reset \(net::ERR_EMPTY_RESPONSE\)/);
  expect(await reins.ok('open', `${site.origin}/absent`)).toMatch(/HTTP 404/);
});

test('a navigation that replaces another is the one that is reported', async ({ reins, site }) => {
  site.route('/slow', () => {});
  site.route('/quick', '<h1>Quick</h1>');
  await reins.open(`<button onclick="location = '/slow'; setTimeout(() => (location = '/quick'), 100)">Go</button>`);
  expect(await reins.ok('click', 'button')).toMatch(/Navigated to .*\/quick \(200\)\n- heading "Quick"/);
});

test('navigations that never commit leave the page usable', async ({ reins, site }) => {
  site.route('/nothing', later(100, '', 204));
  await reins.open(
    '<a id=none href="/nothing">None</a><a id=mail href="mailto:a@b.test">Mail</a><a id=js href="javascript:void 0">Script</a>',
  );
  for (const link of ['#none', '#mail', '#js']) expect(await reins.ok('click', link)).toMatch(/Nothing changed/);
});

test('a move within the document that the page prevents is not waited for', async ({ reins, site }) => {
  await reins.ok('open', site.route('/guarded', '<a href=#draft>Draft</a>'));
  await reins.ok('click', 'a');
  await reins.js('void (navigation.onnavigate = (event) => event.preventDefault())');
  for (const words of [['back'], ['open', `${site.origin}/guarded#other`]]) {
    expect((await reins.run(...words)).stderr).not.toContain('Timed out');
    expect(await reins.js('location.hash')).toBe('#draft');
  }
});

test('a server that never answers costs the timeout, and no more', async ({ reins, site }) => {
  site.route('/never', () => {});
  await reins.open('<title>Start</title><a href="/never">Never</a>');
  expect(await reins.fails('click', 'a', '--timeout', '3000')).toMatch(/was carried out.*\/never to load/);
  expect(await reins.ok('get', 'title')).toBe('Start\n');
});

test('--wait-until waits for more, or for less', async ({ reins, site }) => {
  site.route('/late.png', later(3600, ''));
  site.route('/half', (_, response) => response.writeHead(200, HTML).write(`<title>Half</title>${' '.repeat(2000)}`));
  await reins.ok('open', site.route('/images', '<img src="/late.png">'), '--wait-until', 'load');
  expect(await reins.js('document.readyState')).toBe('complete');
  await reins.ok('open', `${site.origin}/half`, '--wait-until', 'commit');
  expect(await reins.js('document.readyState')).toBe('loading');
});

test('network idle counts the requests of frames, but not of those that have gone', async ({ reins, site }) => {
  site.route('/hangs', () => {});
  site.route('/asks', `<script>fetch('/hangs')</script>`);
  await reins.open(`<iframe src="${site.otherOrigin}/asks"></iframe>`, '--settle', 'none');
  await expect.poll(() => site.requests.some(({ url }) => url === '/hangs')).toBe(true);
  expect(await reins.fails('wait', '--load', 'networkidle', '--timeout', '1500')).toMatch(
    /Still under way: GET .*\/hangs/,
  );
  await reins.js(`document.querySelector('iframe').remove()`);
  await reins.ok('wait', '--load', 'networkidle');
});

test('a leave-page prompt is accepted and told, and does not block closing', async ({ reins, site }) => {
  const guarded = '<script>onbeforeunload = (event) => event.preventDefault()</script><button>Touch</button>';
  await reins.open(guarded);
  await reins.ok('click', 'button');
  expect(await reins.ok('open', site.route('/away', guarded))).toMatch(/Accepted a leave-page prompt/);
  await reins.ok('click', 'button');
  await reins.ok('close');
});

test('pushstate tells the router, and stays on the origin', async ({ reins }) => {
  await reins.open('<h1 id=view>Home</h1><script>onpopstate = () => (view.textContent = location.pathname)</script>');
  expect(await reins.ok('pushstate', '/orders')).toMatch(/~ heading "\/orders"/);
  await reins.fails('pushstate', 'https://elsewhere.test/');
});

test('a popup on the same origin is followed, and one on another is left in the background', async ({
  reins,
  site,
}) => {
  site.route('/popup', '<title>Popup</title><button onclick="window.close()">Done</button>');
  await reins.open(
    `<title>Opener</title><a id=own href="/popup" target=_blank>Own</a><a id=other href="${site.otherOrigin}/popup" target=_blank>Other</a>`,
  );
  expect(await reins.ok('click', '#other')).toMatch(/New tab t2 opened at .*localhost.*background/);
  expect(await reins.ok('get', 'title')).toBe('Opener\n');
  expect(await reins.ok('click', '#own')).toMatch(/New tab t3 .* active tab\n- button "Done"/);
  expect(await reins.ok('click', 'button')).toMatch(/Tab t3 closed; the active tab is now t1/);
  expect(await reins.ok('click', '#own', '--new-tab')).toMatch(/new tab t4: Popup/);
});

test('a download is saved and told, also from a popup, and never over another', async ({ reins, site }) => {
  site.route('/file', attachment('list.csv', 'a,b'));
  const folder = join(reins.home, 'downloads-here');
  await reins.open(
    '<a id=plain href="/file">Get</a><a id=popup href="/file" target=_blank>Get</a>',
    '--download-path',
    folder,
  );
  expect(await reins.ok('click', '#plain')).toContain(`Downloaded ${join(folder, 'list.csv')} (3 bytes)`);
  expect(await reins.ok('click', '#popup')).toContain(`Downloaded ${join(folder, 'list (2).csv')}`);
  expect(await reins.ok('open', `${site.origin}/file`)).toContain('list (3).csv');
  await reins.ok('download', '#plain', 'kept/named.csv');
  expect(readFileSync(join(reins.home, 'kept/named.csv'), 'utf8')).toBe('a,b');
  await reins.ok('download', '#plain', 'kept');
  expect(readFileSync(join(reins.home, 'kept/list.csv'), 'utf8')).toBe('a,b');
  expect((await reins.json('tab', 'list')).tabs).toHaveLength(1);
});

test('download fails when its click starts none, and wait --download waits for one to come', async ({
  reins,
  site,
}) => {
  site.route('/late', attachment('late.txt', 'late'));
  await reins.open(
    `<button id=idle>Idle</button><button id=later onclick="fetch('/go').then(() => (location = '/late'))">Later</button>`,
  );
  expect(await reins.fails('download', '#idle', 'never.txt')).toMatch(/no download started/);
  const go = site.hold('/go');
  await reins.ok('click', '#later', '--settle', 'none');
  const waiting = reins.ok('wait', '--download', 'late.txt');
  await expect.poll(() => reins.ok('status')).toContain('running: wait');
  (await go).end();
  await waiting;
  expect(readFileSync(join(reins.home, 'late.txt'), 'utf8')).toBe('late');
});

test('dialogs: alerts are told, questions wait, and a policy answers them', async ({ reins }) => {
  await reins.open(
    `<button id=tell onclick="alert('Saved')">Tell</button><button id=ask onclick="out.textContent = prompt('Name?', 'Anon')">Ask</button><p id=out></p>`,
  );
  expect(await reins.ok('click', '#tell')).toMatch(/Accepted an alert dialog "Saved"/);
  expect(await reins.json('click', '#ask')).toMatchObject({ dialogOpened: true });
  expect(await reins.fails('snapshot')).toMatch(/blocked by a prompt dialog "Name\?"/);
  expect(await reins.json('dialog', 'status')).toMatchObject({
    hasDialog: true,
    type: 'prompt',
    defaultPrompt: 'Anon',
  });
  expect(await reins.ok('dialog', 'accept', 'Ada')).toMatch(/\+ text: Ada/);
  await reins.fails('dialog', 'dismiss');
  await reins.ok('dialog', 'policy', 'accept');
  expect(await reins.ok('click', '#ask')).toMatch(/Accepted a prompt[\s\S]*Anon/);
});

test('--no-auto-dialog leaves an alert open, even one raised while the page loads', async ({ reins }) => {
  expect(await reins.open(`<script>alert('Early')</script><h1>Late</h1>`, '--no-auto-dialog')).toMatch(
    /Opened an alert dialog "Early"/,
  );
  expect(await reins.ok('dialog', 'accept')).toMatch(/heading "Late"/);
});

test('what happens between commands is told once, on stderr', async ({ reins, site }) => {
  site.route('/moved', `<title>Moved</title><script>alert('Welcome'); fetch('/arrived')</script>`);
  await reins.open('<title>Start</title>');
  const go = site.hold('/go');
  await reins.js(`void fetch('/go').then(() => (location = '/moved'))`);
  (await go).end();
  await expect.poll(() => site.requests.some(({ url }) => url === '/arrived')).toBe(true);
  expect(await reins.run('get', 'title')).toMatchObject({
    stdout: 'Moved\n',
    stderr: expect.stringMatching(/Navigated to .*\/moved[\s\S]*Welcome/),
  });
  expect((await reins.run('get', 'title')).stderr).toBe('');
});
