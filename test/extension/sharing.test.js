// What an agent can and cannot reach through the extension, with a person at the browser.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { setUpExtension, startPerson } from '../support/extension.js';
import { createHome } from '../support/home.js';
import { overStdio } from '../support/mcp.js';
import { drive } from '../support/reins.js';
import { startSite } from '../support/site.js';

const PRIVATE = /Balance|Savings|vault-7|\/bank/;

let home;
let site;
let reins;
let extension;
let person;
let bank;
let bankId;

beforeAll(async () => {
  home = createHome();
  site = await startSite();
  reins = drive(home, site);
  extension = await setUpExtension(home);
  person = startPerson(home, extension);
  site.route('/bank', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'bank=vault-7; HttpOnly; SameSite=None; Secure' })
      .end('<title>Savings</title><h1>Balance</h1><script>localStorage.pin = "vault-7"</script>'),
  );
  bank = `${site.otherOrigin}/bank`;
  bankId = await person.open(bank);
  // It keeps the daemon and its connection between the tests.
  await reins.ok('--session', 'stays', 'connect', 'extension');
});

afterEach(() => reins.run('close'));

afterAll(async () => {
  await person.stop();
  site.close();
  await home.remove();
});

/** The person opens a page, and shares it. */
async function share(path, html) {
  const url = site.route(path, html);
  const id = await person.open(url);
  await person.press(url);
  return { url, id };
}

test('an unshared tab and its cookies are out of reach of every command', async () => {
  expect(await reins.ok('connect', 'extension')).toContain('Attached to the extension in');
  expect(await reins.ok('setup', 'extension')).toContain('is connected from');
  expect(await reins.ok('attach')).toContain('No tab is open');
  expect(await reins.fails('snapshot')).toContain('No tab is open');
  const own = site.route('/own', `<title>Own</title><script>document.cookie = 'own=1'</script>`);
  await reins.ok('open', own);
  await expect.poll(() => person.group(own)).toBe('Reins');
  expect(await person.group(bank)).toBe(null);

  for (const name of ['Savings', bankId]) {
    expect(await reins.fails('attach', name)).toContain('No tab matches');
    expect(await reins.fails('--tab', name, 'snapshot')).toContain('There is no tab');
  }
  // A request that the agent's page sends to the other site carries that site's cookie.
  await reins.js(`fetch('${site.otherOrigin}/ping', { credentials: 'include', mode: 'no-cors' }).then(() => 0)`);
  const [{ requestId }] = (await reins.json('network', 'requests', '--filter', '/ping')).requests;
  await reins.ok('state', 'save', 'state.json');
  const seen = [
    await reins.ok('attach'),
    await reins.ok('tab'),
    await reins.ok('cookies', '--json'),
    await reins.ok('network', 'request', requestId, '--raw'),
    await reins.ok('cdp', 'Target.getTargets'),
    await reins.ok('cdp', 'Storage.getCookies'),
    readFileSync(join(home.folder, 'state.json'), 'utf8'),
  ];
  for (const text of seen) expect(text).not.toMatch(PRIVATE);
  expect((await reins.json('cookies')).cookies).toMatchObject([{ name: 'own' }]);
  expect(await reins.fails('cookies', 'set', 'bank', 'x', '--url', bank)).toContain('refused the cookie');
  await reins.ok('cookies', 'clear', '--all');

  const storageId = { storageKey: `${site.otherOrigin}/`, isLocalStorage: true };
  for (const [method, params] of Object.entries({
    'Network.getAllCookies': {},
    'Network.getCookies': { urls: [bank] },
    'Network.clearBrowserCookies': {},
    'Network.loadNetworkResource': { url: bank, options: { disableCache: true, includeCredentials: true } },
    'Storage.clearCookies': {},
    'Storage.setCookies': { cookies: [{ name: 'bank', value: 'x', domain: '127.0.0.1', url: bank }] },
    'Storage.clearDataForOrigin': { origin: site.otherOrigin, storageTypes: 'all' },
    'DOMStorage.getDOMStorageItems': { storageId },
    'Tracing.start': {},
  }))
    expect(await reins.fails('cdp', method, JSON.stringify(params)), method).toContain('extension does not allow');
  for (const method of ['Target.getTargetInfo', 'Target.closeTarget', 'Target.attachToTarget'])
    expect(await reins.fails('cdp', method, JSON.stringify({ targetId: bankId }))).toMatch(/no target|not sent/);
  expect((await person.send('Storage.getCookies')).cookies).toMatchObject([{ name: 'bank', value: 'vault-7' }]);
});

test('what an extension cannot do is refused before anything happens', async () => {
  await reins.ok('connect', 'extension');
  const before = await person.urls();
  for (const words of ['trace start', 'clipboard read', 'get cdp-url', 'inspect'])
    expect(await reins.fails(...words.split(' '))).toContain(`The extension cannot run \`${words}\`. Nothing was done`);
  expect(await person.urls()).toEqual(before);
});

test('the button shares a tab, and takes it back from under a command', async () => {
  const { url } = await share('/mail', '<title>Mail</title><h1>Inbox</h1>');
  expect(await person.badge(url)).toBe('ON');
  await reins.ok('connect', 'extension');
  expect(await reins.ok('snapshot')).toContain('Inbox');
  await expect.poll(() => person.badge(url)).toBe('AI');
  expect(await person.badge(bank)).toBe('1');
  expect(JSON.stringify(await reins.js('({ z: [1, { y: null, b: 2 }], a: {} })'))).toBe(
    '{"z":[1,{"y":null,"b":2}],"a":{}}',
  );
  const { targetId } = await reins.json('attach', 'Mail');
  expect(await reins.fails('cdp', 'Target.closeTarget', JSON.stringify({ targetId }))).toContain("person's tab");

  const begun = site.hold('/begun');
  const waiting = reins.run('eval', 'fetch("/begun")');
  await begun;
  await person.press(url);
  expect(await waiting).toMatchObject({ code: 1, stderr: expect.stringContaining('the person took it back') });
  expect(await reins.fails('snapshot')).toContain('No tab is open');
  expect(await reins.ok('attach')).not.toContain('Mail');

  await person.press(url);
  await reins.ok('attach', 'Mail');
  await person.press(url);
  expect(await reins.fails('get', 'title')).toMatch(/Tab t\d is out of reach: the person took it back/);
});

test("closing hands back shared tabs, and closes only the agent's own", async () => {
  const { url } = await share('/notes', '<title>Notes</title>');
  await reins.ok('connect', 'extension');
  await reins.ok('attach', 'Notes');
  const [kept, closed] = [site.route('/kept', 'Kept'), site.route('/closed', '<body onbeforeunload="return 1">Go')];
  await reins.ok('tab', 'new', kept);
  await reins.ok('detach');
  await reins.ok('tab', 'new', closed);
  await reins.ok('click', 'body');
  await reins.ok('close');
  expect(await person.urls()).toEqual(expect.arrayContaining([url, kept]));
  await expect.poll(person.urls).not.toContain(closed);
  await expect.poll(() => person.group(kept)).toBe(null);
  expect((await reins.json('--session', 'stays', 'attach')).tabs).toEqual([]);
});

test("a tab that a shared one opens is the agent's only if the agent caused it", async () => {
  const theirs = site.route('/theirs', '<title>Theirs</title>');
  site.route('/ours', '<title>Ours</title>');
  const { id } = await share('/list', '<title>List</title><a href=/ours target=_blank>More</a>');
  await reins.ok('connect', 'extension');
  await reins.ok('snapshot');
  await person.evaluate(id, `void open('${theirs}')`);
  await person.find('page', theirs);
  expect(await reins.ok('click', 'a')).toMatch(/New tab t2 opened at .*\/ours/);
  expect((await reins.json('attach')).tabs.map(({ title }) => title)).toEqual(['List', 'Ours']);
});

test("a tab that goes to one of the browser's pages is lost, and none can be shared", async () => {
  const { id } = await share('/start', '<title>Start</title>');
  await reins.ok('connect', 'extension');
  await reins.ok('attach', 'Start');
  const { sessionId } = await person.send('Target.attachToTarget', { targetId: id, flatten: true });
  await person.send('Page.navigate', { url: 'chrome://version/' }, sessionId);
  await expect.poll(async () => (await reins.run('tab')).stderr).toMatch(/Tab t1 at .* is out of reach/);
  expect(await reins.fails('snapshot')).toContain("shows one of the browser's own pages");
  expect((await reins.json('attach')).tabs).toEqual([]);
  await person.press('chrome://version/');
  const next = site.route('/next', '<title>Next</title>');
  await person.send('Page.navigate', { url: next }, sessionId);
  await person.find('page', next);
  expect((await reins.json('attach')).tabs).toEqual([]);
});

test("another extension's frame keeps Reins out of a tab only while it is there", async () => {
  reins.file('passwords/menu.html', 'Saved passwords');
  const resources = [{ resources: ['menu.html'], matches: ['<all_urls>'] }];
  const manifest = { manifest_version: 3, name: 'Passwords', version: '1', web_accessible_resources: resources };
  const path = dirname(reins.file('passwords/manifest.json', JSON.stringify(manifest)));
  const menu = `chrome-extension://${(await person.send('Extensions.loadUnpacked', { path })).id}/menu.html`;
  const url = site.route('/login', '<title>Login</title><input value=ada>');
  await reins.ok('connect', 'extension');
  await reins.ok('open', url);
  const id = await person.find('page', url);
  async function showMenu() {
    await person.evaluate(
      id,
      `document.body.append(Object.assign(document.createElement('iframe'), { src: '${menu}' }))`,
    );
    await expect.poll(async () => (await reins.run('tab')).stderr).toMatch(/Tab t1 at .* is out of reach/);
  }

  await showMenu();
  expect(await reins.fails('get', 'value', 'input')).toContain("holds another extension's frame");
  await person.evaluate(id, `document.querySelector('iframe').remove()`);
  expect(await reins.ok('--tab', 't1', 'get', 'value', 'input')).toContain('ada');
  await showMenu();
  await reins.ok('close');
  await expect.poll(person.urls).not.toContain(url);
});

test("a popup's download is saved, and a download of the person's is not seen", async () => {
  const file = (text) => (_, response) =>
    response.writeHead(200, { 'content-disposition': `attachment; filename="${text}.txt"` }).end(text);
  await reins.ok('connect', 'extension');
  await reins.open(`<a href="${site.route('/report', file('report'))}" target=_blank>Report</a>`);
  site.route('/statement', file('statement'));
  await person.evaluate(bankId, `location = '/statement'`);
  const { stdout, stderr } = await reins.run('download', 'a', 'report.txt');
  expect(stdout + stderr).not.toContain('statement');
  expect(readFileSync(join(home.folder, 'report.txt'), 'utf8')).toBe('report');
});

test('an MCP client connects through the extension', async () => {
  await share('/board', '<title>Board</title><h1>Tasks</h1>');
  const client = await overStdio(reins, ['--tools', 'core,debug']);
  expect(await client.ok('connect', { endpoint: 'extension' })).toContain('Attached to the extension');
  expect(await client.ok('snapshot')).toContain('Tasks');
  await client.ok('close');
});

test('it goes on beside DevTools, and after its worker has been stopped', async () => {
  const { url, id } = await share('/draft', '<title>Draft</title><input>');
  await reins.ok('connect', 'extension');
  await reins.ok('attach', 'Draft');
  await person.send('Target.openDevTools', { targetId: id });
  await reins.ok('fill', 'input', 'Dear');
  const gone = site.route('/gone', 'Gone');
  await reins.ok('tab', 'new', gone);

  await person.send('Target.closeTarget', { targetId: await person.worker() });
  await expect.poll(() => reins.ok('browser', 'list')).toContain('(lost)');
  await person.send('Target.closeTarget', { targetId: await person.find('page', gone) });
  const { stdout, stderr } = await reins.run('get', 'value', 'input');
  expect(stdout).toContain('Dear');
  expect(stderr).toMatch(/Tab t2 is out of reach.*has been restored with 1 tab/s);
  expect(await person.badge(url)).toBe('AI');
});

test('after the daemon is killed, the next command says so, and `connect` finds the tabs again', async () => {
  await reins.ok('connect', 'extension');
  const url = site.route('/form', '<title>Form</title><input>');
  await reins.ok('open', url);
  await reins.ok('fill', 'input', 'half');
  process.kill(Number(readFileSync(join(home.folder, '.reins/run/default.pid'), 'utf8')), 'SIGKILL');
  await expect.poll(() => person.badge(url)).toBe('ON');
  const [, address] = /cut off.*`reins connect (extension:\w+)`/.exec(await reins.fails('get', 'title'));
  expect((await reins.run('connect', address)).stderr).toContain('Took back 1 tab');
  expect(await reins.ok('get', 'value', 'input')).toContain('half');
});
