import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { surroundingsOf } from '../../src/hosts/surroundings.ts';
import { ON_LINUX } from '../support/needs.js';
import { test } from '../support/reins.js';

test.for([
  ['https_proxy', false, true],
  ['NO_PROXY', false, true],
  ['LANGUAGE', false, true],
  ['TZ', false, true],
  ['TMPDIR', false, true],
  ['DISPLAY', true, true],
  ['DISPLAY', false, false],
  ['PWD', true, false],
])('%s, with a window %s, keeps browsers apart: %s', ([name, isHeaded, isApart]) => {
  expect(surroundingsOf({ [name]: 'value' }, isHeaded).length > 0).toBe(isApart);
});

test("a session has its own caller's proxy, time zone and temporary folder", ON_LINUX, async ({ alone, site }) => {
  const own = join(alone.home, 'own');
  mkdirSync(own);
  const zone = 'Intl.DateTimeFormat().resolvedOptions().timeZone';
  site.route('/orders', '<title>Through the proxy</title>');
  // The daemon starts with this caller's variables. Its temporary folder has gone, so it gets the system's.
  await alone.ok('--session', 'a', 'open', { env: { TZ: 'Europe/Oslo', TMPDIR: join(alone.home, 'gone') } });
  const env = { TZ: 'Asia/Tokyo', TMPDIR: own, http_proxy: site.origin };
  expect(await alone.ok('--session', 'b', 'open', 'http://shop.test/orders', { env })).toContain('Through the proxy');
  expect(readdirSync(own).join()).toContain('reins-profile-');
  expect([await alone.js(zone, '--session', 'a'), await alone.js(zone, '--session', 'b')]).toEqual([
    'Europe/Oslo',
    'Asia/Tokyo',
  ]);
});

test("the daemon runs no code that its first caller's NODE_OPTIONS preloads, unless it is meant for it", async ({
  alone,
}) => {
  const preloading = (name) => {
    const note = `require('fs').appendFileSync(${JSON.stringify(alone.file(`${name}.txt`, ''))}, process.argv[1])`;
    return `--require ${JSON.stringify(alone.file(`${name}.cjs`, note))}`;
  };
  await alone.ok('daemon', 'start', {
    env: { NODE_OPTIONS: preloading('mine'), REINS_NODE_OPTIONS: preloading('its') },
  });
  const ranIn = (name) => readFileSync(join(alone.home, `${name}.txt`), 'utf8');
  expect([ranIn('mine').includes('daemon.js'), ranIn('its').includes('daemon.js')]).toEqual([false, true]);
});
