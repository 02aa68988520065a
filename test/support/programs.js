import { findOnPath } from '../../src/hosts/find-browser.ts';

/** Whether to run a test that needs this program. CI installs them all, so there a missing one is a failure. */
export const mayUse = (program) => Boolean(process.env.CI || findOnPath(program, process.env));
