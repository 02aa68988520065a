// Chromium's own dialog that asks a person to allow remote debugging, answered with real keys and presses.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { dataFolders } from '../../src/hosts/chromium/profiles.ts';
import { run } from '../support/programs.js';
import { test } from '../support/reins.js';

const WINDOW = ['--window-position=0,0', '--window-size=1000,700'];
const CANCEL = 'mousemove 20 600 key Escape';
/** The button is at the dialog's right edge, below a text whose height depends on the fonts. */
const ALLOW = Array.from({ length: 10 }, (_, step) => `mousemove 665 ${240 + 20 * step} click 1`).join(' ');

function startBrowserThatAsks({ env }, url) {
  const [{ path }] = dataFolders(env);
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, 'Local State'), '{"devtools":{"remote_debugging":{"user-enabled":true}}}');
  const flags = ['--no-sandbox', '--no-first-run', '--password-store=basic', `--user-data-dir=${path}`, ...WINDOW];
  const { DISPLAY, XAUTHORITY } = process.env;
  const child = spawn(env.REINS_EXECUTABLE_PATH, [...flags, url], {
    env: { ...env, DISPLAY, XAUTHORITY },
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  return () => child.kill() && exited;
}

/** Nothing tells when the dialog is ready for input, so the answer is repeated until the command ends. */
async function connectAnswering(reins, input) {
  let result;
  reins.run('connect').then((ended) => (result = ended));
  while (!result) expect((await run('xdotool', [...input.split(' '), 'sleep', '0.7'])).code).toBe(0);
  return result;
}

test('`connect` fails when the person cancels, and works when they allow it', async ({ alone, site }) => {
  onTestFinished(startBrowserThatAsks(alone, site.route('/mail', '<title>Mail</title><h1>Inbox</h1>')));
  await expect.poll(async () => (await alone.run('setup')).code).toBe(0);

  expect(await connectAnswering(alone, CANCEL)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('Allow the connection in the browser'),
  });
  expect((await connectAnswering(alone, ALLOW)).stdout).toContain('sharing its logins');
  expect(await alone.ok('snapshot')).toContain('Inbox');
  // A second session is not asked again.
  await alone.ok('--session', 'second', 'connect');
});
