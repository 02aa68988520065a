// Options for a test or a suite that cannot run everywhere. They skip it with a reason, which the run's summary gives.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { placesOnPath } from '../../src/hosts/find-browser.ts';

export const skipUnless = (canRun, skipReason) => (canRun ? {} : { skip: true, meta: { skipReason } });

export const ON_UNIX = skipUnless(process.platform !== 'win32', 'does not run on Windows');
export const ON_LINUX = skipUnless(process.platform === 'linux', 'runs only on Linux');

/** Takes programs on PATH, or absolute paths. CI installs them all, so there a missing one is a failure. */
export function needs(...names) {
  const missing = names.filter(
    (name) => !(isAbsolute(name) ? [name] : placesOnPath(name, process.env)).some(existsSync),
  );
  return skipUnless(process.env.CI || !missing.length, `needs ${missing.join(' and ')}`);
}
