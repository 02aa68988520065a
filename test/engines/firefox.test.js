// How Firefox is launched, attached to and refused. What it does with pages is in the conformance suite.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { COMMANDS } from '../../src/commands/registry.ts';
import { ENGINES } from '../../src/engines/support.ts';
import { preferencesFor, writeProfile } from '../../src/hosts/firefox/profile.ts';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { familyOf, signal } from '../support/processes.js';
import { test } from '../support/reins.js';
import { later } from '../support/site.js';

const PATIENT = { REINS_TIMEOUT: '90000' };

test('the table of engines names only real commands', () => {
  const refused = Object.values(ENGINES).flatMap(({ refuses = [] }) => refuses);
  expect(COMMANDS.map(({ words }) => words)).toEqual(expect.arrayContaining(refused));
});

test('what Firefox cannot do is refused before it is looked for', async ({ alone }) => {
  Object.assign(alone.env, { REINS_ENGINE: 'firefox', REINS_EXECUTABLE_PATH: join(alone.home, 'missing') });
  for (const words of [
    ['trace', 'start'],
    ['set', 'media', 'dark'],
  ])
    expect(await alone.fails(...words)).toMatch(/Firefox cannot run.*Nothing was done.*--engine chrome/s);
  for (const options of [
    ['--webgpu'],
    ['--ca-cert', alone.file('ca.pem', '')],
    ['--profile', 'Work'],
    ['--auto-connect'],
  ])
    expect(await alone.fails(...options, 'open')).toMatch(new RegExp(`does not support .*${options[0]}`));
  const preferences = alone.file('own/user.js', 'user_pref("mine", 1);');
  expect(await alone.fails('--profile', './own', 'open')).toContain('Reins did not make');
  expect(readFileSync(preferences, 'utf8')).toBe('user_pref("mine", 1);');
  expect(await alone.fails('open')).toContain('There is no program');
});

describe('Firefox', WITH_FIREFOX, () => {
  let firefox;
  beforeAll(async () => {
    firefox = await firefoxEnv();
  });
  afterAll(() => firefox.close());

  test('honours launch settings, and keeps a profile', async ({ alone, site }) => {
    Object.assign(alone.env, firefox.env, PATIENT, { REINS_PROFILE: './kept' });
    const script = alone.file('init.js', 'window.early = true');
    await alone.open(
      '<title>Home</title>',
      '--user-agent',
      'Tester/1',
      '--color-scheme',
      'dark',
      '--init-script',
      script,
    );
    expect(site.requests[0].headers['user-agent']).toBe('Tester/1');
    const seen = '[innerWidth, innerHeight, early, matchMedia("(prefers-color-scheme: dark)").matches]';
    expect(await alone.js(`document.cookie = "id=1; max-age=999"; ${seen}`)).toEqual([1280, 720, true, true]);

    await alone.ok('set', 'viewport', '400', '300', '2');
    await alone.ok('screenshot', 'shot.png');
    expect(PNG.sync.read(readFileSync(join(alone.home, 'shot.png')))).toMatchObject({ width: 400, height: 300 });
    await alone.ok('set', 'geo', '48.1', '11.5');
    const position =
      'new Promise((ok, no) => navigator.geolocation.getCurrentPosition(({ coords }) => ok(coords.latitude), no))';
    expect(await alone.js(position)).toBe(48.1);

    // A file may not read its neighbours, though remote control would have Firefox allow it.
    alone.file('secret.txt', 'secret');
    await alone.ok('open', pathToFileURL(alone.file('page.html', '<title>Local</title>')).href);
    expect(await alone.js('fetch("secret.txt").then((r) => r.text(), () => "refused")')).toBe('refused');

    await alone.ok('close');
    await alone.open('<title>Again</title>');
    expect(await alone.js('[document.cookie, matchMedia("(prefers-color-scheme: dark)").matches]')).toEqual([
      'id=1',
      false,
    ]);
  });

  test("uses a session's proxy, reaches an unfinished page, and restores a crashed tab", async ({ alone, site }) => {
    const proxy = createServer((request, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${request.url}</title>`),
    );
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    Object.assign(alone.env, firefox.env, PATIENT);
    try {
      await alone.ok('--proxy', `127.0.0.1:${proxy.address().port}`, 'open', 'http://shop.test/cart');
      // Loopback goes around the proxy, and neither kind of prompt traps the tab.
      const challenge = { 'www-authenticate': 'Basic realm="staff"', 'content-type': 'text/html' };
      const page = `<button id=printer onclick="print()">Print</button><button id=next onclick="window.hit = true">Next</button>`;
      await alone.ok('tab', 'new');
      expect((await alone.json('open', site.route('/staff', later(0, page, 401, challenge)))).status).toBe(401);
      for (const id of ['#printer', '#next']) await alone.ok('click', id);
      expect(await alone.js('window.hit')).toBe(true);
      await alone.ok('tab', 'close');
      expect(await alone.ok('get', 'title')).toContain('http://shop.test/cart');

      let unfinished;
      const half = site.route('/half', (_, response) => {
        unfinished = response.writeHead(200, { 'content-type': 'text/html' });
        unfinished.write(`<title>Half</title>${' '.repeat(2000)}`);
      });
      await alone.ok('open', half, '--wait-until', 'commit');
      expect(await alone.js('[location.href, document.readyState]')).toEqual([half, 'loading']);
      unfinished.end('<button>Late</button>');
      await alone.ok('wait', '--load', 'load');
      await alone.ok('click', await alone.ref('Late'));

      if (process.platform !== 'linux') return;
      await alone.open('<title>Fragile</title>');
      const { pid } = (await alone.json('daemon', 'status')).daemon;
      const waiting = alone.fails('eval', 'new Promise(() => fetch("/asked"))');
      await expect.poll(() => site.requests.some(({ url }) => url === '/asked')).toBe(true);
      signal(familyOf(pid).filter(({ command }) => /-contentproc.*\btab\b/s.test(command)));
      expect(await waiting).toContain('The page crashed');
      expect((await alone.run('get', 'url')).stderr).toMatch(/t1 crashed.*restored/);
      await expect.poll(() => alone.ok('get', 'title')).toContain('Fragile');
    } finally {
      proxy.close().closeAllConnections();
    }
  });

  test("works in a person's Firefox, and leaves it as it was", async ({ alone, site }) => {
    const profile = join(alone.home, 'person');
    await writeProfile(profile, preferencesFor({}));
    const url = site.route('/inbox', '<title>Inbox</title><button onclick="this.after(`Archived`)">Archive</button>');
    const flags = ['--profile', profile, '--headless', '--no-remote', '--remote-debugging-port', '0', url];
    const env = { ...alone.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' };
    const person = spawn(firefox.env.REINS_EXECUTABLE_PATH, flags, {
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let said = '';
    person.stderr.on('data', (text) => {
      said += text;
    });
    try {
      await expect
        .poll(() => site.requests.length && said, { timeout: 90_000 })
        .toSatisfy((text) => /listening on/.test(text));
      const port = /ws:\/\/127.0.0.1:(\d+)/.exec(said)[1];
      Object.assign(alone.env, PATIENT, { REINS_ENGINE: 'firefox', REINS_CDP: port });
      await expect.poll(() => alone.ok('attach')).toContain('Inbox');
      expect(await alone.ok('click', await alone.ref('Archive'))).toContain('Archived');
      await alone.js('document.cookie = "id=1"');

      await alone.open('<title>Ours</title>');
      expect(await alone.js('document.cookie')).toBe('id=1');
      await alone.ok('--session', 'apart', '--isolated', 'open', url);
      expect(await alone.js('document.cookie', '--session', 'apart')).toBe('');

      await alone.ok('close', '--all');
      const left = await alone.ok('attach');
      expect(left.match(/Inbox|Ours/g)).toEqual(['Inbox']);
      await alone.ok('close');
    } finally {
      const ended = once(person, 'exit');
      process.kill(-person.pid, 'SIGKILL');
      await ended;
    }
  });
});
