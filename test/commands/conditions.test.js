import { expect } from 'vitest';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { test } from '../support/reins.js';

const REGION = '[new Date(0).getHours(), (1234.5).toLocaleString(), navigator.language]';
const IN_TOKYO = [9, '1.234,5', 'de-DE'];
const stateOf = (name) => `navigator.permissions.query({ name: '${name}' }).then(({ state }) => state)`;

test('a time zone and a locale reach frames, workers, popups and the server, until they are ended', async ({
  reins,
  site,
}) => {
  reins.env.REINS_USER_AGENT = 'Tester/1';
  site.route('/frame', `<script>document.write(JSON.stringify(${REGION}))</script>`);
  const page = `<iframe src=${site.otherOrigin}/frame></iframe><a href=/frame target=_blank rel=opener>Open</a>`;
  await reins.open(page);
  const own = await reins.js(REGION);
  expect(await reins.ok('set', 'timezone', 'asia/tokyo')).toContain('✓ The time zone is Asia/Tokyo');
  await reins.ok('set', 'locale', 'de_DE');
  expect(await reins.open(page)).toContain(JSON.stringify(IN_TOKYO));
  expect(site.requests.at(-1).headers).toMatchObject({ 'accept-language': 'de-DE,de;q=0.9', 'user-agent': 'Tester/1' });
  const worker = `new Worker(URL.createObjectURL(new Blob(['postMessage(${REGION})'])))`;
  expect(await reins.js(`new Promise((done) => { ${worker}.onmessage = ({ data }) => done(data) })`)).toEqual(IN_TOKYO);
  expect(await reins.ok('click', 'a')).toContain(JSON.stringify(IN_TOKYO));
  expect(await reins.fails('--tab', 't2', 'set', 'timezone', 'Europe/Paris')).toContain('has not taken the time zone');
  await reins.ok('set', 'timezone', 'Asia/Tokyo');
  await reins.ok('tab', 'close', 't1');
  await expect.poll(() => reins.js(REGION)).toEqual(IN_TOKYO);
  await reins.ok('set', 'device', 'Pixel 9');
  expect(await reins.js('navigator.language')).toBe('de-DE');
  for (const what of ['timezone', 'locale']) await reins.ok('set', what, 'off');
  expect(await reins.js(REGION)).toEqual(own);
  expect(await reins.fails('set', 'timezone', 'Tokyo')).toContain('Did you mean Asia/Tokyo?');
  for (const locale of ['german', 'xx', 'd e']) expect((await reins.run('set', 'locale', locale)).code).toBe(2);
});

test('permissions are granted and denied, for every site or for one', async ({ reins, site }) => {
  await reins.open(
    '<button onclick="Notification.requestPermission().then((answer) => this.after(answer))">Ask</button>',
  );
  await reins.ok('set', 'permissions', 'notifications', 'clipboard-read');
  const asked = await reins.ok('click', 'button');
  expect(asked).toContain('granted');
  expect(asked).not.toContain('asked for permission');
  await reins.ok('clipboard', 'write', 'text');
  expect(await reins.js(stateOf('clipboard-read'))).toBe('granted');
  await reins.ok('set', 'permissions', 'geolocation', '--state', 'denied', '--origin', site.otherOrigin);
  expect(await reins.js(stateOf('geolocation'))).toBe('prompt');
  await reins.ok('open', `${site.otherOrigin}/page1`);
  expect(await reins.js(stateOf('geolocation'))).toBe('denied');
  await reins.ok('set', 'geo', '1', '2');
  expect(await reins.js(stateOf('geolocation'))).toBe('granted');
  const { PERMISSIONS } = await import('../../src/engines/capabilities.ts');
  await reins.ok('set', 'permissions', ...PERMISSIONS, '--state', 'denied');
  expect(await reins.fails('set', 'permissions', 'notification')).toContain('Did you mean notifications?');
});

test('a throttle holds requests back, and an action still waits for them', async ({ reins, site }) => {
  site.route('/data', (_, response) => response.end('Arrived'));
  await reins.open(
    `<button onclick="fetch('/data').then((r) => r.text()).then((text) => this.after(text))">Load</button>`,
  );
  await reins.ok('set', 'throttle', '3g', '--cpu', '2');
  await reins.ok('set', 'offline', 'off');
  expect(await reins.ok('click', 'button')).toContain('Arrived');
  // A request this slow outlasts any wait, however quick the machine is.
  expect(await reins.json('set', 'throttle', '--latency', '60s')).toMatchObject({ downloadKbps: 1440, cpu: 2 });
  await reins.ok('set', 'offline', 'off');
  expect(await reins.ok('--timeout', '2s', 'click', 'button')).toContain('Still under way: GET /data');
  expect(await reins.ok('set', 'throttle', 'off')).toContain('Nothing is throttled');
  expect(await reins.js(`fetch('/data?2').then((r) => r.text())`)).toBe('Arrived');
  expect((await reins.run('set', 'throttle')).code).toBe(2);
});

const TIMERS = `<button onclick="setTimeout(() => this.after('Debounced'), 200)">Type</button><script>
  const log = [];
  const note = (name) => log.push(name + ' ' + new Date().toISOString().slice(11, 16));
  setTimeout(async () => { await null; note('first'); setTimeout(note, 600_000, 'nested') }, 1_200_000);
  const poll = setInterval(() => log.length > 2 ? clearInterval(poll) : note('poll'), 1_500_000);
  clearTimeout(setTimeout(note, 600_000, 'cancelled'));
  setTimeout(() => { document.body.append('Session expired'); throw new Error('late') }, 3_000_000);
  setTimeout(note, 7_000_000, 'later');
</script>`;

test('a clock is set in the time zone of the page, and advancing it fires timers in order', async ({ reins }) => {
  await reins.ok('set', 'timezone', 'Asia/Tokyo');
  expect(await reins.ok('set', 'clock', '2030-01-31T09:00', '--frozen')).toContain(
    'stands at Thu Jan 31 2030 09:00:00 GMT+0900',
  );
  await reins.open(TIMERS);
  expect(await reins.ok('click', 'button')).toContain('Debounced');
  const advanced = await reins.run('set', 'clock', '+1h');
  expect(advanced.stdout).toMatch(/10:00:00.*5 timers fired\n! Uncaught Error: late.*Session expired/s);
  expect(advanced.stderr).toBe('');
  expect(await reins.js('log.map((line) => line.split(" ")[0])')).toEqual(['first', 'poll', 'nested']);
  expect(await reins.js('log[0]')).toMatch(/00:(19|20)/);
  const readings = `[Date.now(), +new Date(), new Date(5).getTime(), new Date() instanceof Date, new (class extends Date {})().getFullYear(),
    Intl.DateTimeFormat('en', { year: 'numeric' }).format(), performance.now() > 3_600_000]`;
  const at = Date.UTC(2030, 0, 31, 1);
  expect(await reins.js(readings)).toEqual([at, at, 5, true, 2030, '2030', true]);
  await reins.ok('set', 'clock', '+1h');
  expect(await reins.js('log.at(-1)')).toMatch(/^later/);
  await reins.ok('tab', 'new', await reins.js('location.href'));
  expect(await reins.js('Date.now()')).toBe(at + 3_600_000);
  await reins.ok('set', 'clock', 'off');
  expect(await reins.js('new Date().getFullYear()', '--tab', 't1')).toBe(new Date().getFullYear());
});

test('a clock says what it could not do, and refuses what is no time', async ({ reins }) => {
  await reins.open(TIMERS);
  await reins.ok('set', 'clock', '2031-01-01T00:00Z');
  await expect.poll(() => reins.js('Date.now()')).toBeGreaterThan(Date.UTC(2031, 0, 1));
  await reins.js('window.ticks = 0; setInterval(() => ticks++, 1000); setTimeout(() => log.push("kept"), 3_600_000)');
  const { stderr } = await reins.run('set', 'clock', '+1d');
  expect(stderr).toMatch(/loaded before the clock was set.*some of its turns were left out/s);
  expect(await reins.js('log')).toEqual(['kept']);
  for (const time of ['2031-02-30', '2031-01-01T25:00', 'tomorrow', '+soon', '+0', '1/2/2031'])
    expect((await reins.run('set', 'clock', time)).code, time).toBe(2);
});

test('Firefox takes a time zone, a locale and a clock, and refuses the rest', WITH_FIREFOX, async ({ alone }) => {
  const firefox = await firefoxEnv();
  Object.assign(alone.env, firefox.env);
  await alone.ok('set', 'timezone', 'Asia/Tokyo');
  await alone.ok('set', 'locale', 'de-DE');
  await alone.ok('set', 'clock', '2030-01-31');
  await alone.open(`${TIMERS}<div style="width: 500px">Wide</div>`);
  expect(await alone.js(REGION)).toEqual(IN_TOKYO);
  expect(await alone.ok('set', 'clock', '+1h')).toMatch(/2030.*Session expired/s);
  expect(await alone.ok('layout', '--widths', '390,800')).toMatch(/^1 finding.*\n- overflow at 390:/);
  for (const line of ['set throttle 3g', 'set permissions camera', 'passkey on', 'get styles div --why'])
    expect(await alone.fails(...line.split(' '))).toMatch(/cannot .*Nothing was done/);
  await alone.ok('close');
  await firefox.close();
});
