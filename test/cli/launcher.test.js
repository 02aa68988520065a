import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { LAUNCHER, NODE_CLIENT } from '../support/home.js';
import { test } from '../support/reins.js';

/** Node cannot start with this, so a command that succeeds did without it. */
const WITHOUT_NODE = { NODE_OPTIONS: '--no-such-option' };

describe('the launcher', () => {
  test('gives what the Node client gives', async ({ reins }) => {
    await reins.open('<title>Tïtle "😀"</title><button>Go</button>');
    const lines = [
      ...[['get', 'title'], ['--json', 'get', 'title'], ['snapshot'], ['click', '@e99'], ['clik'], [], ['']],
      ...[['--version'], ['click', '-h'], ['skills', 'list'], ['--namespace', 'other', 'get', 'title']],
      ['eval', `'\\0\\t\\ud800"code":7,\\\\' + 'é'.repeat(3e5)`],
    ];
    for (const line of lines)
      expect(await reins.run(...line, { client: [LAUNCHER] })).toEqual(
        await reins.run(...line, { client: NODE_CLIENT }),
      );

    const stdin = Buffer.concat([Buffer.from('\ufeff`a\r\n\0'), Buffer.from([0xff]), Buffer.from('`')]);
    for (const client of [[LAUNCHER], NODE_CLIENT])
      expect((await reins.json('eval', '--stdin', { stdin, client })).result).toBe('a\n\0\ufffd');
  });

  test('carries any text there and back, without starting Node', async ({ reins }) => {
    await reins.open('');
    const text = fc.string({
      unit: fc.oneof(fc.constantFrom(...'"\\\n\x1b{}'), fc.string({ unit: 'grapheme', maxLength: 1 })),
    });
    const roundTrip = fc.asyncProperty(text, async (value) => {
      await reins.ok('eval', '--', `window.kept = ${JSON.stringify(value)}`, { env: { ...WITHOUT_NODE, ODD: value } });
      expect((await reins.json('eval', 'kept', { env: WITHOUT_NODE })).result).toBe(value);
    });
    await fc.assert(roundTrip, { numRuns: 40 });
  });

  test('ends quietly when its reader goes', async ({ reins }) => {
    await reins.open('');
    const line = `"${LAUNCHER}" eval "'a'.repeat(1e6)" | head -c 3`;
    expect(spawnSync('sh', ['-c', line], { env: reins.env, encoding: 'utf8' })).toMatchObject({
      stdout: '"aa',
      stderr: '',
    });
  });

  test('starts a daemon, and never repeats a command that may have run', async ({ alone, site }) => {
    const client = [LAUNCHER];
    await alone.ok('open', site.route('/', 'Home'), { client });
    const { done } = alone.start('eval', `fetch('/once'), new Promise(() => {})`, { client });
    const sent = () => site.requests.filter(({ url }) => url === '/once').length;
    await expect.poll(sent).toBe(1);
    process.kill(Number(readFileSync(join(alone.home, '.reins/run/default.pid'), 'utf8')), 'SIGKILL');
    expect(await done).toMatchObject({ code: 1, stderr: expect.stringMatching(/ended before it replied/) });
    expect(sent()).toBe(1);
  });
});
