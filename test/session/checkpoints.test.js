// No login is lost to a crash, a stall, or another tab or session.
import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { needs, ON_UNIX } from '../support/needs.js';
import { browsersOf, daemonOf, familyOf, helpersOf, signal, survivorsOf } from '../support/processes.js';
import { test } from '../support/reins.js';

const LOG_IN = `document.cookie = 'sid=1'; localStorage.token = 'local'; sessionStorage.draft = 'tab'`;
const READ_LOGIN = '[document.cookie, localStorage.token, sessionStorage.draft]';
const LOGGED_IN = ['sid=1', 'local', 'tab'];

const savedPath = (reins, name) => join(reins.home, '.reins', 'sessions', name);
const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

async function kill(processes) {
  expect(processes).not.toEqual([]);
  signal(processes);
  await expect.poll(() => survivorsOf(processes)).toEqual([]);
}

describe('faults', { ...needs('ps'), ...ON_UNIX }, () => {
  test('a crash of a helper process costs neither the session nor its file a login', async ({ alone, site }) => {
    const home = site.route('/', 'Home');
    await alone.ok('--restore', 'shop', 'open', home);
    await alone.js(LOG_IN);
    await alone.ok('state', 'save', 'unused.json');
    const daemon = await daemonOf(alone);
    for (const [service, held] of Object.entries({ NetworkService: 'cookies', StorageService: 'storage' })) {
      // No tab shows the origin, so no renderer has a copy of its storage.
      await alone.ok('open', `${site.otherOrigin}/`);
      await kill(helpersOf(daemon, service));
      let said = '';
      const ask = async () => {
        said += (await alone.run('get', 'url')).stderr;
        return said;
      };
      await expect.poll(ask).toContain(`What it held (${held}) has been restored`);
      await alone.ok('open', home);
      expect(await alone.js(READ_LOGIN)).toEqual(LOGGED_IN);
    }
    await kill(helpersOf(daemon, 'NetworkService'));
    await alone.ok('close');
    await alone.ok('--restore', 'shop', 'open', home);
    expect(await alone.js(READ_LOGIN)).toEqual(LOGGED_IN);
  });

  test('a recovery does not claim storage that its checkpoint could not read', async ({ alone }) => {
    await alone.open('<p>Text');
    await alone.js(LOG_IN);
    await alone.ok('state', 'save', 'whole.json');
    const daemon = await daemonOf(alone);
    // No page answers: neither the tab's, nor any that is started to read its storage.
    signal(
      familyOf(daemon).filter(({ command }) => /--type=(renderer|zygote)/.test(command)),
      'SIGSTOP',
    );
    expect((await alone.run('state', 'save', 'partial.json', '--timeout', '4s')).stderr).toContain('Could not read');
    expect(textOf(join(alone.home, 'partial.json'))).toBe(textOf(join(alone.home, 'whole.json')));
    await kill(browsersOf(daemon));
    await expect.poll(() => alone.ok('status')).toContain('its browser is lost');
    const { stderr } = await alone.run('get', 'url');
    expect(stderr).toMatch(/may be out of date.*restarted with 1 tab\./s);
    expect(await alone.js(READ_LOGIN)).toEqual(LOGGED_IN);
  });

  test('a --profile keeps cookies that have no expiry, and a logout', async ({ alone }) => {
    alone.env.REINS_PROFILE = './profile';
    const cookiesInNextRun = async () => {
      await alone.ok('close');
      await alone.open('<p>Text');
      return alone.js('document.cookie');
    };
    await alone.open(`<script>${LOG_IN}</script>`);
    expect(await cookiesInNextRun()).toBe('sid=1');
    await alone.ok('cookies', 'clear');
    expect(await cookiesInNextRun()).toBe('');
  });
});

test('a login that arrives between commands is saved, and the file before it is kept', async ({ reins, site }) => {
  const path = savedPath(reins, 'late.json');
  const held = site.hold('/token');
  const script = `localStorage.token = 'old'; onload = () => fetch('/token').then(() => { localStorage.token = 'new' })`;
  await reins.open(`<script>${script}</script>`, '--restore', 'late', '--autosave-interval-ms', '1h');
  await expect.poll(() => textOf(path)).toContain('"old"');
  (await held).end();
  await expect.poll(() => textOf(path)).toContain('"new"');
  await reins.ok('close');
  expect(textOf(`${path}.previous`)).toContain('"old"');
  await reins.ok('state', 'clear', 'late');
  expect(existsSync(`${path}.previous`)).toBe(false);
});

test("one tab's empty sessionStorage does not erase another's", async ({ reins, site }) => {
  await reins.open(`<script>${LOG_IN}</script>`);
  await reins.ok('tab', 'new', site.route('/other', 'Other'));
  await reins.ok('state', 'save', 'tabs.json');
  const [{ sessionStorage }] = JSON.parse(textOf(join(reins.home, 'tabs.json'))).origins;
  expect(sessionStorage).toEqual([{ name: 'draft', value: 'tab' }]);
});

test('a use that saves nothing still counts against expiry, which names what it deletes', async ({ reins }) => {
  const age = (name, days) => {
    const then = Date.now() / 1000 - days * 86_400;
    const path = reins.file(`.reins/sessions/${name}.json`, '{"cookies": []}');
    utimesSync(path, then, then);
    return path;
  };
  const [used, unused] = [age('used', 29), age('unused', 31)];
  const aged = statSync(used).mtimeMs;
  const { stderr } = await reins.run('--restore', 'used', '--restore-save', 'never', 'open');
  expect(stderr).toContain('"unused" had gone unused for 30 days');
  expect([statSync(used).mtimeMs > aged, existsSync(unused)]).toEqual([true, false]);
});
