// The bar that Chromium shows while an extension debugs, cancelled with a real press.
import { expect, onTestFinished, test } from 'vitest';
import { setUpExtension, startBrowser } from '../support/extension.js';
import { createHome } from '../support/home.js';
import { run } from '../support/programs.js';
import { drive } from '../support/reins.js';
import { startSite } from '../support/site.js';

/** Without --test-type, a bar about the test's own flags would come first. */
const FLAGS = ['--test-type', '--window-position=0,0', '--window-size=1000,700', 'about:blank'];
/** The button follows a text whose width depends on the fonts. */
const CANCEL = Array.from({ length: 5 }, (_, step) => `mousemove ${580 + 30 * step} 115 click 1`).join(' ');

test('cancelling the bar takes every tab back, and the agent is told', async () => {
  const home = createHome();
  onTestFinished(home.remove);
  const site = await startSite();
  onTestFinished(site.close);
  const reins = drive(home, site);
  const { DISPLAY, XAUTHORITY } = process.env;
  const { folder } = await setUpExtension(home);
  onTestFinished(startBrowser(home, folder, { flags: FLAGS, env: { DISPLAY, XAUTHORITY } }).stop);
  await reins.ok('connect', 'extension');
  await reins.open('<title>Mail</title>');

  async function cancelAndLook() {
    expect((await run('xdotool', CANCEL.split(' '))).code).toBe(0);
    return (await reins.run('get', 'title')).stderr;
  }
  await expect.poll(cancelAndLook).toContain('the person cancelled debugging');
  expect((await reins.json('attach')).tabs).toEqual([]);
  expect(await reins.open('<title>Again</title>')).toContain('Again');
});
