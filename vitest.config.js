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
    // Real browsers on a busy machine can miss a deadline. The report names each test that needed another try.
    retry: process.env.CI ? 2 : 0,
    setupFiles: ['test/support/seed.js'],
  },
});
