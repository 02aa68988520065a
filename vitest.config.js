import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

/** Tests that import source files run no page code; those that do go through the built command. */
const withoutPageScripts = {
  name: 'without-page-scripts',
  resolveId: (id) => (id.startsWith('inpage:') ? `\0${id}` : undefined),
  load: (id) => (id.startsWith('\0inpage:') ? "export default ''" : undefined),
};

const SMOKE = 'test/cli/smoke.test.js';
const LAUNCHER = 'test/cli/launcher.test.js';
/** Between them, these use all that a client does: starting a daemon, stdin, streamed output and signals. */
const FOR_BOTH_CLIENTS = [
  SMOKE,
  'test/client/reaching-the-daemon.test.js',
  'test/daemon/daemon.test.js',
  'test/commands/batch.test.js',
  'test/chat/chat.test.js',
];

const files = readdirSync(new URL('test', import.meta.url), { recursive: true })
  .filter((name) => name.endsWith('.test.js'))
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((file) => file !== LAUNCHER);

/** A test gets a browser or a daemon only from these helpers, so a file's imports decide its tier. */
const isSlow = (file) =>
  file !== SMOKE &&
  /support\/(reins|home|playwright|dashboard|hooked-page)\.js/.test(
    readFileSync(new URL(file, import.meta.url), 'utf8'),
  );

// A project that extended the root would inherit `maxWorkers`, and then ignore the option of that name.
export const project = (name, include, { globalSetup = [], setupFiles = [] } = {}) => ({
  plugins: [withoutPageScripts],
  define: { REINS_VERSION: '"0.0.0"' },
  test: {
    name,
    include,
    globalSetup,
    setupFiles: ['test/support/seed.js', ...setupFiles],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A poll ends as soon as it holds, so a long limit costs only a test that fails.
    expect: { poll: { timeout: 30_000 } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 3,
    reporters: ['default', './test/support/skip-reporter.js'],
    projects: [
      project(
        'quick',
        files.filter((file) => !isSlow(file)),
      ),
      project('browser', files.filter(isSlow)),
      project('launcher', [LAUNCHER, ...FOR_BOTH_CLIENTS], {
        globalSetup: ['test/support/launcher.js'],
        setupFiles: ['test/support/needs-launcher.js'],
      }),
    ],
  },
});
