import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { needs, ON_UNIX } from '../support/needs.js';
import { browsersOf, daemonOf, familyOf, renderersOf, signal, survivorsOf } from '../support/processes.js';
import { elementsIn, test } from '../support/reins.js';

const leftovers = (reins) => readdirSync(reins.home).filter((name) => /^reins-(profile|downloads)-/.test(name));
const LOGIN = `document.cookie = 'sid=1'; localStorage.token = 'local'; sessionStorage.draft = 'session'`;
const READ_LOGIN = '[document.cookie, localStorage.token, sessionStorage.draft, window.injected]';

/** Saving captures the logins, so the checkpoint is known to have them without waiting for it. */
const checkpoint = (reins) => reins.ok('state', 'save', 'unused.json');

describe('faults', { ...needs('ps'), ...ON_UNIX }, () => {
  test('a dead browser is replaced with its tabs, labels, owners, logins and set-ups', async ({ alone, site }) => {
    alone.env.REINS_INIT_SCRIPTS = alone.file('init.js', 'window.injected = true');
    const [{ ref: oldRef }] = elementsIn(await alone.open('<button>Old</button>'));
    await alone.js(LOGIN);
    await alone.ok('tab', 'open', 'docs', '--who', 'reader');
    await alone.ok('-t', 'docs', 'open', site.route('/docs', '<title>Docs</title>'));
    await alone.ok('tab', 'close', (await alone.ok('tab', 'open')).trim());
    await alone.ok('set', 'viewport', '700', '500');
    await checkpoint(alone);
    const daemon = await daemonOf(alone);
    signal(browsersOf(daemon));
    await expect.poll(() => alone.ok('status')).toContain('its browser is lost');

    const refused = await alone.fails('click', 'button');
    expect(refused).toMatch(/browser died.*2 tabs and the cookies.*Nothing was done/s);
    expect(await alone.js(READ_LOGIN)).toEqual(['sid=1', 'local', 'session', true]);
    expect(await alone.js('innerWidth')).toBe(700);
    expect(await alone.ok('-t', 'docs', 'get', 'title')).toBe('Docs\n');
    expect((await alone.run('--who', 'other', '-t', 'docs', 'reload')).code).toBe(4);
    expect(await alone.ref('Old')).not.toBe(oldRef);
    await alone.fails('click', oldRef);
    expect((await alone.json('tab', 'new')).tabId).toBe('t4');
    expect(browsersOf(daemon)).toHaveLength(1);
  });

  test('the checkpoint follows writes by itself, and a dead renderer costs only its page', async ({ alone }) => {
    await alone.open('<title>Form</title>');
    await alone.js(LOGIN);
    // Each of these leaves a capture behind it, and takes longer than the pause between two.
    await alone.js('new Promise((resolve) => setTimeout(resolve, 1500))');
    const daemon = await daemonOf(alone);
    const browsers = browsersOf(daemon);
    signal(renderersOf(daemon));
    await expect.poll(async () => (await alone.run('get', 'title')).stderr).toMatch(/t1 crashed.*restored/);
    expect(await alone.js(READ_LOGIN)).toEqual(['sid=1', 'local', 'session', null]);
    expect(survivorsOf(browsers)).toHaveLength(1);
  });

  test("a time-out stops only the caller's own script, and leaving a page stops any", async ({ alone, site }) => {
    // The page is busy from the answer to /go until the answer to /stop, and then says so.
    const busy = `<title>Busy</title><script>onload = () => fetch('/go').then(() => {
      for (let status; status !== 200; ) { const x = new XMLHttpRequest(); x.open('GET', '/stop', false); x.send(); status = x.status;
        for (const end = Date.now() + 100; Date.now() < end; ); }
      document.title = 'Finished' })</script>`;
    const openBusy = async () => {
      const go = site.hold('/go');
      site.route('/stop', (_, response) => response.writeHead(404).end());
      await alone.open(busy, '--settle', 'none');
      site.requests.length = 0;
      (await go).end();
      await expect.poll(() => site.requests.some(({ url }) => url === '/stop')).toBe(true);
    };
    await openBusy();
    for (const words of [['snapshot'], ['eval', '1']])
      expect(await alone.fails(...words, '--timeout', '500')).toMatch(/page is busy.*`reins reload`/s);
    site.route('/stop', '');
    expect(await alone.ok('get', 'title')).toBe('Finished\n');

    expect(await alone.fails('eval', 'for (;;);', '--timeout', '2s')).toContain('has been stopped');
    expect(await alone.ok('get', 'title')).toBe('Finished\n');
    await openBusy();
    expect(await alone.ok('open', site.route('/next', '<title>Next</title>'))).toContain('Next');
    await alone.ok('tab', 'new');
    await openBusy();
    await alone.ok('tab', 'close');
    expect(await alone.ok('get', 'title')).toBe('Next\n');
  });

  test('a frozen browser is told as that, and replaced', async ({ alone }) => {
    await alone.open(`<title>Kept</title><script>document.cookie ||= 'first=' + Date.now()</script>`);
    const cookie = await alone.js('document.cookie');
    await checkpoint(alone);
    const frozen = browsersOf(await daemonOf(alone));
    signal(frozen, 'SIGSTOP');
    expect(await alone.fails('get', 'title', '--timeout', '3s')).toContain('The browser is not answering');
    expect(await alone.run('get', 'title', '--timeout', '90s')).toMatchObject({
      stdout: 'Kept\n',
      stderr: expect.stringContaining('The browser froze'),
    });
    expect([await alone.js('document.cookie'), survivorsOf(frozen)]).toEqual([cookie, []]);
  });

  test('a killed daemon leaves no browser, and its folders go with the next command', async ({ alone }) => {
    await alone.open('<p>Text');
    const family = familyOf(await daemonOf(alone));
    expect(leftovers(alone)).not.toEqual([]);
    signal(family.filter(({ command }) => command.includes('daemon.js')));
    await expect.poll(() => survivorsOf(family)).toEqual([]);
    await expect.poll(() => alone.ok('close').then(() => leftovers(alone))).toEqual([]);
  });

  test('close finishes a frozen daemon, and a frozen browser', async ({ alone }) => {
    await alone.open('<p>Text');
    const first = await daemonOf(alone);
    const frozenBrowser = familyOf(first);
    signal(browsersOf(first), 'SIGSTOP');
    expect(await alone.ok('status')).toContain('1 tab');
    await alone.ok('close');
    await expect.poll(() => survivorsOf(frozenBrowser)).toEqual([]);

    await alone.open('<p>Text');
    const pid = await daemonOf(alone);
    const family = familyOf(pid);
    signal([{ pid }], 'SIGSTOP');
    expect(await alone.fails('close')).toContain('ended by force');
    await expect.poll(() => survivorsOf(family)).toEqual([]);
  });

  test('an idle session ends with every process and folder, but not under a command', async ({ alone }) => {
    await alone.open('<p>Text');
    const family = familyOf(await daemonOf(alone));
    await alone.ok('wait', '1500', '--idle-timeout', '500');
    await expect.poll(() => survivorsOf(family)).toEqual([]);
    expect(leftovers(alone)).toEqual([]);
  });
});
