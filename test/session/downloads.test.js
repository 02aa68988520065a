import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { firefoxEnv, WITH_FIREFOX } from '../support/firefox.js';
import { ON_UNIX } from '../support/needs.js';
import { test } from '../support/reins.js';

/** Serves a download that never ends, and counts those that the browser has hung up on. */
function serveEndless(site) {
  const state = { hungUp: 0 };
  site.route('/endless', (_, response) => {
    response.writeHead(200, { 'content-disposition': 'attachment; filename=feed.bin' }).write(Buffer.alloc(100_000));
    // Firefox hangs up only when more arrives.
    const feeding = setInterval(() => response.write(Buffer.alloc(1000)), 50);
    response.on('close', () => {
      clearInterval(feeding);
      state.hungUp++;
    });
  });
  return state;
}

test('a download that is abandoned or denied is cancelled', async ({ reins, site }) => {
  const state = serveEndless(site);
  const earlier = reins.file('feed.bin', 'earlier');
  await reins.open('<a href=/endless>Get</a>');
  expect(await reins.fails('download', 'a', earlier, '--timeout', '4s')).toContain('Timed out');
  await expect.poll(() => state.hungUp).toBe(1);
  expect(readFileSync(earlier, 'utf8')).toBe('earlier');
  await reins.ok('click', 'a', '--action-policy', reins.file('policy.json', '{"deny": ["download"]}'));
  await expect.poll(() => state.hungUp).toBe(2);
});

test('Firefox does not start a denied download', WITH_FIREFOX, async ({ alone, site }) => {
  const firefox = await firefoxEnv();
  onTestFinished(firefox.close);
  Object.assign(alone.env, firefox.env);
  const state = serveEndless(site);
  await alone.open('<a href=/endless>Get</a>', '--timeout', '90s');
  const reply = await alone.ok('click', 'a', '--action-policy', alone.file('policy.json', '{"deny": ["download"]}'));
  expect(reply).toContain('feed.bin');
  await expect.poll(() => state.hungUp).toBe(1);
});

test("the daemon does not take its own standard output for the caller's", ON_UNIX, async ({ reins }) => {
  await reins.ok('open');
  expect(await reins.fails('state', 'save', '/dev/stdout')).toContain("would be the daemon's own");
});
