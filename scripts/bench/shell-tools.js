// Each tool as a shell calls it: a process for each call. Calls are given in Reins's words.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { REINS } from '../support/lab.js';
import { CALL_LIMIT_MS, Refused, TimedOut } from './compare.js';
import { AGENT_BROWSER, PLAYWRIGHT_CLI } from './peers.js';

/** @import { BenchEnvironment } from './environment.js' */
/** @import { Column, Tool } from './compare.js' */

/** @param {BenchEnvironment} environment @param {string[]} command */
async function run(environment, command) {
  const { child, done } = environment.startProgram(command, CALL_LIMIT_MS);
  const { stdout, stderr, ms } = await done;
  if (child.killed) throw new TimedOut(command.join(' '));
  if (child.exitCode !== 0) throw new Refused(command.join(' '), { text: stderr + stdout, ms });
  return { text: stdout + stderr, ms };
}

/** Compiles the launcher into an environment, and gives the command that runs it. @param {BenchEnvironment} environment */
export const installLauncher = async (environment) => [
  (await run(environment, [...REINS, 'install', '--launcher'])).text.trim(),
];

/** Reins and agent-browser share a grammar. @param {BenchEnvironment} environment @param {string[]} program @returns {Tool} */
function sameWords(environment, program) {
  /** @param {string[]} words */
  const call = (...words) => run(environment, [...program, ...words]);
  return { environment, call, look: (...flags) => call('snapshot', ...flags), stop: environment.endProcesses };
}

/** @param {BenchEnvironment} environment @returns {Tool} */
function playwright(environment) {
  const config = join(environment.home, 'playwright.json');
  const browser = { browserName: 'chromium', launchOptions: { executablePath: environment.offlineBrowser } };
  writeFileSync(config, JSON.stringify({ browser }));
  const running = new Set();

  /** @param {string} session @param {string[]} words */
  function translate(session, [verb = '', ...rest]) {
    switch (verb) {
      case 'open':
        if (running.has(session)) return ['goto', ...rest];
        running.add(session);
        return ['open', ...rest, '--config', config];
      case 'close':
        running.delete(session);
        return ['close'];
      case 'get':
        return ['eval', 'document.title'];
      case 'snapshot':
        return ['snapshot'];
      case 'screenshot':
        return ['screenshot', '--filename', ...rest];
      default:
        return [verb, ...rest.map((word) => word.replace(/^@/, ''))];
    }
  }

  /** @param {string[]} words */
  function call(...words) {
    const [, session = 'default'] = words[0] === '--session' ? words.splice(0, 2) : [];
    return run(environment, [...PLAYWRIGHT_CLI, `-s=${session}`, ...translate(session, words)]);
  }

  /** @param {number} graceMs */
  function stop(graceMs) {
    running.clear();
    return environment.endProcesses(graceMs);
  }
  return { environment, ...withSnapshotFiles(environment, call), stop };
}

/**
 * Playwright saves a snapshot after an action and names the file, so its quickest look is to read that.
 * @param {BenchEnvironment} environment @param {Tool['call']} send @returns {Pick<Tool, 'call' | 'look'>}
 */
export function withSnapshotFiles(environment, send) {
  /** @type {string | undefined} */
  let unread;
  return {
    async call(...words) {
      const reply = await send(...words);
      unread = /\[Snapshot\]\((.+)\)/.exec(reply.text)?.[1];
      return reply;
    },
    async look() {
      if (!unread) return send('snapshot');
      const started = performance.now();
      const text = readFileSync(resolve(environment.home, unread), 'utf8');
      unread = undefined;
      return { text, ms: performance.now() - started };
    },
  };
}

/** @type {Record<Column, (environment: BenchEnvironment) => Promise<Tool>>} */
export const SHELL_TOOLS = {
  'Reins, launcher': async (environment) => sameWords(environment, await installLauncher(environment)),
  'Reins, Node client': async (environment) => sameWords(environment, REINS),
  'agent-browser': async (environment) => sameWords(environment, AGENT_BROWSER),
  'playwright-cli': async (environment) => playwright(environment),
};
