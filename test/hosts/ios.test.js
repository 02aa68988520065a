// iOS against a fake Appium and xcrun, and touch in Chromium.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished } from 'vitest';
import { needs, ON_UNIX } from '../support/needs.js';
import { test } from '../support/reins.js';

const APPIUM = fileURLToPath(new URL('../support/appium.js', import.meta.url));
const simulator = (name, udid, state = 'Shutdown', isAvailable = true) => ({ name, udid, state, isAvailable });
const SIMULATORS = {
  devices: {
    'com.apple.CoreSimulator.SimRuntime.iOS-9-3': [simulator('iPhone 16 Pro', 'OLD')],
    'com.apple.CoreSimulator.SimRuntime.iOS-18-2': [
      simulator('iPhone 16 Pro', 'NEW'),
      simulator('iPad Pro (11-inch)', 'PAD', 'Booted'),
      simulator('iPhone 8', 'GONE', 'Shutdown', false),
    ],
    'com.apple.CoreSimulator.SimRuntime.watchOS-11-2': [simulator('Apple Watch', 'WATCH')],
  },
};
const REAL = `== Devices ==
Studio Mac (0F1E2D3C-0000-1111-2222-333344445555)
Tester’s iPhone (17.5.1) (00008110-000A1B2C3D4E5F60)

== Devices Offline ==
Spare iPhone (16.0) (00008110-000A1B2C3D4E5F61)
`;

const PAGE = `<meta name=viewport content="width=device-width"><input aria-label=Name><div style="height:200px"></div>
  <button ontouchend="touched = event.isTrusted" onclick="this.textContent = 'Touched ' + window.touched">Press</button>
  <button disabled>Off</button><div style="height:3000px"></div>`;

/** Puts the fakes on PATH, and gives what they have been asked so far. */
function fakeMac(reins) {
  const log = join(reins.home, 'fake.log');
  const program = (name, body) => chmodSync(reins.file(`bin/${name}`, `#!/bin/sh\n${body}\n`), 0o755);
  program('appium', `exec "${process.execPath}" "${APPIUM}" "$@"`);
  program(
    'xcrun',
    `case "$*" in
      "simctl list -j") cat "${reins.file('simulators.json', JSON.stringify(SIMULATORS))}";;
      "xctrace list devices") cat "${reins.file('real.txt', REAL)}";;
      "simctl boot OLD") echo "Unable to boot device in current state: Booted" >&2; exit 149;;
      "simctl boot NEW" | "simctl shutdown "*) echo "\\"$2 $3\\"" >> "${log}";;
      *) echo "Invalid device" >&2; exit 148;;
    esac`,
  );
  Object.assign(reins.env, {
    PATH: join(reins.home, 'bin') + delimiter + reins.env.PATH,
    FAKE_LOG: log,
    FAKE_BROWSER: reins.env.REINS_EXECUTABLE_PATH,
    REINS_EXECUTABLE_PATH: undefined,
    REINS_TIMEOUT: '90s',
  });
  return () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []);
}

describe('iOS', ON_UNIX, () => {
  test('lists the devices that can be used, newest first', async ({ alone: reins }) => {
    fakeMac(reins);
    const { devices } = await reins.json('device', 'list');
    expect(devices.map(({ name, version, state }) => `${name} ${version} ${state}`)).toEqual([
      'iPhone 16 Pro 18.2 Shutdown',
      'iPad Pro (11-inch) 18.2 Booted',
      'Tester’s iPhone 17.5.1 Connected',
      'iPhone 16 Pro 9.3 Shutdown',
    ]);
    expect(await reins.fails('device', 'list', { env: { PATH: reins.home } })).toContain('macOS with Xcode');
  });

  test('starts nothing for an unknown device, or a setting that it cannot honour', async ({ alone: reins }) => {
    const asked = fakeMac(reins);
    expect(await reins.fails('-p', 'ios', '--device', 'iPhone 16 Pre', 'open')).toContain('mean "iPhone 16 Pro"');
    expect(await reins.fails('-p', 'ios', '--user-agent', 'x', 'open')).toContain('cannot honour --user-agent');
    expect(asked()).toEqual([]);
  });

  test('names the device to a given server, and passes on its refusal', async ({ alone: reins }) => {
    fakeMac(reins);
    const seen = [];
    const server = createServer(async (request, response) => {
      seen.push([request.url, (await json(request)).capabilities.alwaysMatch['appium:udid']]);
      const value = { error: 'session not created', message: 'xcodebuild failed with code 65' };
      response.writeHead(500).end(JSON.stringify({ value }));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const url = `http://user:secret@127.0.0.1:${server.address().port}/wd/hub/`;
    const said = await reins.fails('-p', 'ios', '--appium-url', url, '--ios-udid', 'ABC', 'open');
    expect(said).toMatch(/code 65.*sign WebDriverAgent/s);
    expect(said).not.toContain('secret');
    expect(seen).toEqual([['/wd/hub/session', 'ABC']]);
  });

  describe('through Appium', { timeout: 180_000, ...needs('chromedriver') }, () => {
    test('boots the simulator, taps, fills and swipes, and puts all away', async ({ alone: reins }) => {
      const asked = fakeMac(reins);
      Object.assign(reins.env, { AGENT_BROWSER_PROVIDER: 'ios', AGENT_BROWSER_IOS_DEVICE: 'iphone 16 pro' });
      await reins.open(PAGE);
      expect(await reins.ok('tap', await reins.ref('Press'))).toContain('Touched true');
      expect(await reins.ok('fill', 'input', 'Zoë')).toContain('Zoë');
      await reins.ok('swipe', 'up');
      await expect.poll(() => reins.js('scrollY')).toBeGreaterThan(200);
      // Without a viewport tag the page is zoomed out, and a click is a tap all the same.
      await reins.open(`<button style="margin:500px 700px" onclick="this.textContent = 'Hit'">Far</button>`);
      expect(await reins.ok('click', 'button')).toContain('Hit');
      expect(await reins.fails('hover', 'button')).toContain('iOS cannot run');
      expect(await reins.fails('--session', 'second', 'open')).toContain('Another session is using that device');
      await reins.ok('close');
      const [booted, { listening }, { capabilities, address }, ...rest] = asked();
      expect([booted, address, ...rest]).toEqual(['boot NEW', '127.0.0.1', { ended: true }, 'shutdown NEW']);
      expect(capabilities).toMatchObject({ 'appium:udid': 'NEW', 'appium:platformVersion': '18.2' });
      await expect(fetch(`http://127.0.0.1:${listening}/status`)).rejects.toThrow();
    });

    test('after a failed start, shuts down only a simulator that it booted', async ({ alone: reins }) => {
      const asked = fakeMac(reins);
      Object.assign(reins.env, { REINS_PROVIDER: 'ios', FAKE_FAILURE: 'Unable to launch WebDriverAgent' });
      for (const device of ['NEW', 'OLD', "tester's iphone"])
        expect(await reins.fails('--device', device, 'open')).toContain('Unable to launch WebDriverAgent');
      expect(asked().flatMap((entry) => entry.capabilities?.['appium:udid'] ?? (entry.length ? entry : []))).toEqual([
        ...['boot NEW', 'NEW', 'shutdown NEW'],
        ...['OLD', '00008110-000A1B2C3D4E5F60'],
      ]);
    });
  });
});

test('taps and swipes under touch emulation in Chromium', async ({ reins }) => {
  await reins.ok('set', 'device', 'iPhone 15');
  await reins.open(PAGE);
  expect(await reins.ok('tap', 'text=Press')).toContain('Touched true');
  expect(await reins.fails('tap', 'text=Off')).toContain('disabled');
  expect(await reins.ok('swipe', 'up', '400')).toContain('by 400 px');
  const scrolled = await reins.js('scrollY');
  expect(scrolled).toBeGreaterThan(300);
  await reins.ok('swipe', 'down', '200');
  expect(await reins.js('scrollY')).toBeLessThan(scrolled - 100);
});
