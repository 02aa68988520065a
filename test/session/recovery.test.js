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

  test('a page in an endless loop costs one timeout, even when it is being left', async ({ alone, site }) => {
    const loop = async () => {
      site.requests.length = 0;
      await alone.js(
        `void setTimeout(() => { const x = new XMLHttpRequest(); x.open('GET', '/looping', false); x.send(); for (;;); }, 3300)`,
      );
      await expect.poll(() => site.requests.some(({ url }) => url === '/looping')).toBe(true);
    };
    await alone.open('<title>Bystander</title>', '--session', 'other');
    await alone.open('<title>Spinner</title>');
    await loop();
    expect(await alone.ok('--session', 'other', 'get', 'title')).toBe('Bystander\n');
    expect(await alone.fails('snapshot', '--timeout', '1s')).toContain('has been stopped');
    expect(await alone.ok('get', 'title')).toBe('Spinner\n');
    await loop();
    await alone.run('open', site.route('/next', '<title>Next</title>'), '--timeout', '2s');
    expect(await alone.ok('open', `${site.origin}/next`)).toContain('Next');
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
