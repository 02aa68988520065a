import { defineConfig } from 'vitest/config';

/** Tests that import source files run no page code; those that do go through the built command. */
const withoutPageScripts = {
  name: 'without-page-scripts',
  resolveId: (id) => (id.startsWith('inpage:') ? `\0${id}` : undefined),
  load: (id) => (id.startsWith('\0inpage:') ? "export default ''" : undefined),
};

export default defineConfig({
  plugins: [withoutPageScripts],
  define: { REINS_VERSION: '"0.0.0"' },
  test: {
    include: ['test/**/*.test.js'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // A poll ends as soon as it holds, so a long limit costs only a test that fails.
    expect: { poll: { timeout: 30_000 } },
    globalSetup: ['test/support/launcher.js'],
    setupFiles: ['test/support/seed.js'],
  },
});
