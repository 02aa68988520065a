import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { BROWSER, OFFLINE_FLAGS } from '../support/home.js';
import { ON_LINUX } from '../support/needs.js';
import { writePrograms } from '../support/programs.js';
import { test } from '../support/reins.js';

async function examine(reins, ...options) {
  const { stdout } = await reins.run('doctor', '--json', '--offline', '--quick', ...options);
  return Object.fromEntries(JSON.parse(stdout).data.checks.map((check) => [check.id, check]));
}

test("`doctor -p` checks the provider's variables, needs no local browser and rents nothing", async ({
  alone,
  site,
}) => {
  Object.assign(alone.env, { REINS_PROVIDER: 'browserbase', BROWSERBASE_BASE_URL: site.origin });
  expect((await examine(alone)).provider).toMatchObject({ status: 'fail', message: 'BROWSERBASE_API_KEY is not set.' });
  alone.env.BROWSERBASE_API_KEY = 'hunter2';
  const checks = await examine(alone, '--offline', 'false');
  expect([checks.provider.status, checks.browser, site.requests]).toEqual(['pass', undefined, []]);
  expect(JSON.stringify(checks)).not.toContain('hunter2');

  alone.env.REINS_PLUGINS = JSON.stringify([{ name: 'cloud', command: './gone', capabilities: ['command.run'] }]);
  expect(await examine(alone, '-p', 'cloud')).toMatchObject({
    plugins: { status: 'fail', message: expect.stringContaining('./gone') },
    provider: { status: 'fail', fix: expect.stringContaining('browser.provider') },
  });
});

test('`doctor --webgpu` sees a render pass in software', ON_LINUX, async ({ alone }) => {
  const flags = OFFLINE_FLAGS.filter((flag) => flag !== '--disable-gpu').map((flag) => `'${flag}'`);
  // Without a Vulkan driver on the system, the browser has to draw with its own.
  const own = existsSync('/usr/share/vulkan/icd.d') ? '' : '--use-angle=swiftshader';
  writePrograms(alone.home, { 'with-gpu': `exec "${BROWSER}" ${flags.join(' ')} "$@" ${own}` });
  const { webgpu } = await examine(alone, '--webgpu', '--timeout', '60s', '--executable-path', './bin/with-gpu');
  expect(webgpu.message).toMatch(/^WebGPU renders/);
});
