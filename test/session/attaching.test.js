import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { dataFolders } from '../../src/hosts/chromium/profiles.ts';
import { startPersonsBrowser } from '../support/persons-browser.js';
import { test as base } from '../support/reins.js';

const test = base.extend({
  person: async ({ alone, site }, use) => {
    // Never the ports of a browser that is really running here.
    alone.env.REINS_AUTO_CONNECT_PORTS = new URL(site.origin).port;
    const mail = site.route(
      '/mail',
      `<title>Mail</title><h1>Inbox</h1><script>document.cookie = 'login=person'</script>`,
    );
    const person = await startPersonsBrowser(alone.env, join(alone.home, 'person'), mail);
    await expect.poll(async () => (await person.pages())[0]?.title).toBe('Mail');
    await use({ ...person, mail });
    await person.stop();
  },
});

/** Stands between Reins and the person's browser. `admit` decides on each request. */
async function startGate(person, admit) {
  const links = new Set();
  const server = createServer((_, response) => response.writeHead(404).end());
  server.on('upgrade', async (request, client) => {
    links.add(client.on('error', () => {}));
    if (!(await admit(request))) return client.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    const browser = connect(person.port, '127.0.0.1').on('error', () => {});
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    browser.write(`GET ${new URL(person.endpoint).pathname} HTTP/1.1\r\n${headers.join('')}\r\n`);
    client
      .on('close', () => browser.destroy())
      .pipe(browser)
      .pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => [...links].map((link) => link.destroy());
  return { port: server.address().port, links, cut, close: () => server.close() && cut() };
}

test("a person's front tab is shown but not steered, until it is attached", async ({ alone, site, person }) => {
  const news = site.route('/news', '<title>News</title><h1>Headlines</h1>');
  await person.send('Target.createTarget', { url: news });
  await person.send('Target.createTarget', { url: site.route('/later', '<title>Later</title>'), background: true });
  const theirs = [`${site.origin}/later`, person.mail, news];
  await expect.poll(person.urls).toEqual(theirs);

  expect(await alone.ok('--cdp', person.port, 'snapshot')).toContain('Headlines');
  expect((await person.pages()).filter(({ attached }) => attached).map(({ url }) => url)).toEqual([news]);
  expect(await alone.fails('reload')).toContain('reins attach t1');
  await alone.open('<a href="/popup" target="_blank">More</a>');
  expect(await alone.js('document.cookie')).toBe('login=person');
  site.route('/popup', '<title>Popup</title>');
  expect(await alone.ok('click', 'a')).toContain('New tab t3');
  await alone.ok('screenshot', 'shot.png');
  expect(await alone.fails('open', pathToFileURL(alone.file('notes.txt', 'private')).href)).toContain(
    '--allow-file-access',
  );

  expect(await alone.fails('attach', '127.0.0.1')).toContain('5 tabs match');
  expect(await alone.ok('attach', 'mail')).toContain('Inbox');
  await alone.ok('reload');
  await alone.ok('detach');
  await alone.ok('close');
  await expect.poll(person.urls).toEqual(theirs);
});

test('sessions share one approved connection; an isolated one has no logins', async ({ alone, site, person }) => {
  expect(await alone.run('setup')).toMatchObject({ code: 3, stderr: expect.stringContaining('chrome://inspect') });
  expect((await alone.run('--auto-connect', 'snapshot')).code).toBe(3);
  // As in Chrome's approval mode: no /json, and a handshake that waits for the person.
  let approve;
  const gate = await startGate(person, () => new Promise((resolve) => (approve = resolve)));
  const [{ path }] = dataFolders(alone.env);
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, 'DevToolsActivePort'), `${gate.port}\n/devtools/browser/id`);
  expect(await alone.ok('setup')).toContain(`${gate.port}`);
  const connecting = alone.run('connect');
  await expect.poll(() => approve).toBeDefined();
  approve(true);
  expect((await connecting).stdout).toContain('sharing its logins');

  const apart = ['--session', 'apart', '--auto-connect', '--isolated'];
  await alone.ok(...apart, 'open', site.route('/', '<p>Text'));
  expect(await alone.js('document.cookie', ...apart)).toBe('');
  expect(await alone.fails(...apart, 'attach', 'Mail')).toContain('--isolated');
  expect(gate.links.size).toBe(1);
  expect((await alone.json('browser', 'list')).browsers).toMatchObject([
    { kind: 'attached', sessions: ['default', 'apart'] },
  ]);
  await alone.ok('browser', 'disconnect');
  await expect.poll(person.urls).toEqual([person.mail]);
  gate.close();
});

test("Reins's tabs are known again after a lost connection and a killed daemon", async ({ alone, site, person }) => {
  const gate = await startGate(person, ({ headers }) => headers['x-key'] === 'open-sesame');
  const address = `ws://127.0.0.1:${gate.port}/?token=hunter2`;
  const refused = await alone.fails('connect', address);
  expect(refused).toContain('--cdp-headers');
  expect(refused).not.toContain('hunter2');
  const connectAgain = () => alone.run('connect', address, '--cdp-headers', '{"x-key": "open-sesame"}');
  await connectAgain();
  await alone.ok('tab', 'new', '--label', 'work', site.route('/work', '<title>Work</title>'));
  await alone.js('window.kept = true');

  gate.cut();
  await expect.poll(async () => (await alone.run('get', 'title')).stderr).toContain('has been restored');
  const { pid } = (await alone.json('daemon', 'status')).daemon;
  process.kill(pid, 'SIGKILL');
  await expect.poll(async () => (await connectAgain()).stderr).toContain('Took back 1 tab');
  expect(await alone.js('kept', '-t', 'work')).toBe(true);
  await alone.ok('close');
  await expect.poll(person.urls).toEqual([person.mail]);
  gate.close();
});

test('an endpoint that is one page works, and a browser that quits ends its session', async ({
  alone,
  site,
  person,
}) => {
  const [{ targetId }] = await person.pages();
  await alone.ok('connect', `ws://127.0.0.1:${person.port}/devtools/page/${targetId}`);
  expect(await alone.ok('snapshot')).toContain('Inbox');
  expect(await alone.ok('open', site.route('/next', '<title>Next</title>'))).toContain('Next');
  expect(await alone.ok('tab')).toContain('Next');
  expect(await alone.fails('tab', 'new')).toContain('cannot open another tab');
  await person.stop();
  await expect.poll(async () => (await alone.run('get', 'title')).stderr).toContain('has gone');
  expect((await alone.json('session', 'list')).sessions).toEqual([]);
});

base('a tab that the browser has discarded is woken when it is attached', async ({ alone, site }) => {
  const manifest = { manifest_version: 3, name: 'Discarder', version: '1', permissions: ['tabs'] };
  alone.file('discarder/manifest.json', JSON.stringify({ ...manifest, background: { service_worker: 'run.js' } }));
  alone.file(
    'discarder/run.js',
    `chrome.tabs.onUpdated.addListener(async (id, { status }, { title, active }) => {
       if (status !== 'complete' || title !== 'Sleepy' || active) return;
       if ((await chrome.tabs.discard(id)).discarded) chrome.tabs.create({ url: 'about:blank#discarded' });
     });
     chrome.tabs.create({ url: '${site.route('/sleepy', '<title>Sleepy</title><h1>Awake</h1>')}', active: false });`,
  );
  const extension = `--load-extension=${join(alone.home, 'discarder')}`;
  const person = await startPersonsBrowser(alone.env, join(alone.home, 'person'), extension, 'about:blank');
  onTestFinished(person.stop);
  await expect.poll(person.urls).toContain('about:blank#discarded');
  expect(await alone.ok('--cdp', person.port, 'attach', 'sleepy')).toContain('Awake');
  await person.stop();
});
