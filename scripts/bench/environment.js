// Where one tool runs: a home and a site of its own, the offline browser, and the processes that it has started.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { familyOf, OFFLINE_FLAGS, openLab } from '../support/lab.js';
import { serveSite } from './site.js';

/** @typedef {Awaited<ReturnType<typeof openEnvironment>>} BenchEnvironment */

const BROWSER_FLAGS = [
  ...OFFLINE_FLAGS,
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** @param {number} pid @param {string} file */
function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has just ended, or is another user's.
    return '';
  }
}

/** @param {string} browser */
export async function openEnvironment(browser) {
  const lab = await openLab(serveSite);
  // The tools take extra flags in different ways, but each takes a program.
  const offlineBrowser = join(lab.home, 'offline-browser');
  const script = `#!/bin/sh\nexec ${[browser, ...BROWSER_FLAGS].map(quoted).join(' ')} "$@"\n`;
  writeFileSync(offlineBrowser, script, { mode: 0o755 });
  Object.assign(lab.env, {
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    REINS_ENGINE: undefined,
    REINS_EXECUTABLE_PATH: offlineBrowser,
    AGENT_BROWSER_EXECUTABLE_PATH: offlineBrowser,
    // The peers would ask the internet for newer versions.
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
    NO_UPDATE_NOTIFIER: '1',
  });

  /** Daemons detach from their parents, but keep the home that they were started with. */
  function processes() {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    return familyOf(...pids.filter((pid) => readProc(pid, 'environ').split('\0').includes(`HOME=${lab.home}`)));
  }

  /** Proportional set size, which counts a shared page once. */
  function megabytes() {
    const sizes = processes().map(({ pid }) => Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0));
    return sizes.reduce((sum, kilobytes) => sum + kilobytes, 0) / 1024;
  }

  /** Waits until no process is left, and kills those still running after `graceMs`. @param {number} graceMs */
  async function endProcesses(graceMs) {
    const end = Date.now() + graceMs;
    for (let left = processes(); left.length; left = processes()) {
      for (const { pid } of Date.now() < end ? [] : left) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It ended by itself.
        }
      }
      await sleep(50);
    }
  }
  return { ...lab, offlineBrowser, megabytes, endProcesses };
}
