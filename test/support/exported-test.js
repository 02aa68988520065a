import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { BROWSER, OFFLINE_FLAGS } from './home.js';
import { run } from './programs.js';
import { MODULES } from './site.js';

/** Runs the tests in the home's folder `spec`, which it then removes, and gives what Playwright printed. */
export async function runPlaywright(reins, env) {
  const use = { launchOptions: { executablePath: BROWSER, args: OFFLINE_FLAGS } };
  reins.file('spec/playwright.config.js', `module.exports = ${JSON.stringify({ timeout: 90_000, workers: 1, use })}`);
  symlinkSync(MODULES, join(reins.home, 'spec/node_modules'), 'junction');
  const options = { cwd: join(reins.home, 'spec'), env: { ...reins.env, ...env } };
  const { stdout } = await run(process.execPath, [join(MODULES, '@playwright/test/cli.js'), 'test'], options);
  rmSync(options.cwd, { recursive: true });
  return stdout;
}
