// Ends a run by saying which tests were skipped, and why.
import { relative } from 'node:path';

const NO_REASON = 'does not run on this system';

/** A test that ran can give `leftOut` in its `meta`, to say that it covered less than it could have. */
function reasonOf(test, isFiltered) {
  const { state, note } = test.result();
  const { skipReason, leftOut } = test.meta();
  if (state !== 'skipped') return leftOut;
  // The tests that a filter or a failed hook passed over have no reason of their own.
  return note ?? skipReason ?? (isFiltered || test.module.state() === 'failed' ? undefined : NO_REASON);
}

export default class SkipReporter {
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTestRunEnd(modules) {
    const { config, logger } = this.vitest;
    const byReason = new Map();
    for (const test of modules.flatMap(({ children }) => [...children.allTests()])) {
      const reason = reasonOf(test, Boolean(config.testNamePattern));
      if (!reason) continue;
      const files = byReason.get(reason) ?? new Map();
      const file = relative(config.root, test.module.moduleId);
      byReason.set(reason, files.set(file, (files.get(file) ?? 0) + 1));
    }
    if (byReason.size) logger.log('Skipped, with the number of tests in each file:');
    for (const reason of [...byReason.keys()].sort()) {
      const files = [...byReason.get(reason)].sort().map(([file, count]) => `${file} (${count})`);
      logger.log(`  ${reason}: ${files.join(', ')}`);
    }
  }
}
