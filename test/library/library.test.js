import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { connect, launch, ReinsError } from '../../dist/lib/index.js';
import { daemonAddress } from '../../src/base/home.ts';
import { ROOT, run } from '../support/programs.js';
import { test } from '../support/reins.js';
import { serveShop } from '../support/shop.js';

test.for(['launch', 'connect'])(
  '%s gives methods, reports, typed errors and cancellation',
  async (way, { alone, site }) => {
    const browser = await { launch, connect }[way]({ env: alone.env, cwd: alone.home });
    try {
      expect((await browser.open({ url: serveShop(site).login })).data.title).toBe('Sign in');
      const clicked = await browser.click({ selector: 'button' });
      expect(clicked.text).toMatch(/^✓ Clicked button "Sign in".*Wrong password/s);
      expect(clicked.report.notices).toMatchObject([{ kind: 'request' }]);

      const error = await browser.click({ selector: '@e99' }).catch((reason) => reason);
      expect(error).toBeInstanceOf(ReinsError);
      expect(error).toMatchObject({ exitCode: 1, hint: expect.stringContaining('snapshot') });
      await expect(browser.click('button')).rejects.toMatchObject({ code: 'usage' });
      await expect(browser.getUrl({}, { session: 'none' })).rejects.toMatchObject({ code: 'no_browser', exitCode: 3 });

      const cancel = new AbortController();
      site.route('/started', () => cancel.abort());
      const hanging = browser.eval({ script: ['fetch("/started")'] }, { signal: cancel.signal, timeout: '10m' });
      await expect(hanging).rejects.toMatchObject({ code: 'cancelled' });
      await browser.screenshot({ path: 'shot.png' });
      expect(existsSync(join(alone.home, 'shot.png'))).toBe(true);
      const { data } = await browser.batch({ commands: ['get title', ['get', 'count', 'input']] });
      expect(data.results.map(({ result }) => result.title ?? result.count)).toEqual(['Sign in', 2]);
    } finally {
      await browser[Symbol.asyncDispose]();
    }
    await expect(browser.getUrl()).rejects.toThrow('disposed of');
    expect((await alone.run('get', 'title')).stdout).toBe(way === 'connect' ? 'Sign in\n' : '');
  },
);

test('the examples run', async ({ reins, site }) => {
  const { login, orders } = serveShop(site);
  const gone = site.route('/gone', (request) => request.socket.destroy());
  await reins.ok('open', orders);
  const expected = {
    'print-table.js': [[], /^Item,Price\s+Anvil,40\s+Rope,5/],
    'sign-in.js': [[login, 'ada@example.com'], /Your orders/],
    'titles.js': [[login, gone, orders], /^Sign in\n\(navigation_failed\)\nOrders\n$/],
  };
  expect(readdirSync(join(ROOT, 'examples'))).toEqual(Object.keys(expected));
  for (const [name, [args, output]] of Object.entries(expected)) {
    const options = { cwd: reins.home, env: { ...reins.env, PASSWORD: 'correct-horse' } };
    const result = await run(process.execPath, [join(ROOT, 'examples', name), ...args], options);
    expect(result).toEqual({ code: 0, stdout: expect.stringMatching(output), stderr: '' });
  }
});

test('another client can speak the documented protocol', async ({ reins }) => {
  await reins.open('<title>Here</title>');
  async function ask(request) {
    const socket = connectSocket(daemonAddress(reins.env, 'default').socket);
    await once(socket, 'connect');
    socket.write(`${JSON.stringify({ protocol: 1, cwd: reins.home, env: reins.env, ...request })}\n`);
    return JSON.parse((await text(socket)).trim().split('\n').at(-1));
  }
  const printed = { type: 'reply', stdout: 'Here\n', stderr: '', code: 0 };
  expect(await ask({ argv: ['get', 'title'] })).toEqual(printed);
  expect(await ask({ command: 'getTitle' })).toMatchObject({ ...printed, envelope: { data: { title: 'Here' } } });
  expect((await ask({ command: 'getTitel' })).envelope.code).toBe('unknown_command');
  expect(await ask({ command: 'help' })).toEqual({ type: 'elsewhere' });
  expect(await ask({ protocol: 0 })).toMatchObject({ code: 2, stderr: expect.stringContaining('protocol 1') });
});
