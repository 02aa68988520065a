// Each tool as a shell calls it: a process for each call. Calls are given in Reins's words.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { REINS } from '../support/lab.js';
import { CALL_LIMIT_MS, TimedOut } from './compare.js';
import { AGENT_BROWSER, PLAYWRIGHT_CLI } from './peers.js';

/** @import { Booth } from './booth.js' */
/** @import { Column, Tool } from './compare.js' */

/** @param {Booth} booth @param {string[]} command */
async function run(booth, command) {
  const { child, done } = booth.startProgram(command, CALL_LIMIT_MS);
  const { stdout, stderr, ms } = await done;
  if (child.killed) throw new TimedOut(command.join(' '));
  if (child.exitCode !== 0) throw new Error(`${command.join(' ')}: ${stderr}${stdout}`);
  return { text: stdout + stderr, ms };
}

/** Compiles the launcher into a booth, and gives the command that runs it. @param {Booth} booth */
export const installLauncher = async (booth) => [(await run(booth, [...REINS, 'install', '--launcher'])).text.trim()];

/** Reins and agent-browser share a grammar. @param {Booth} booth @param {string[]} program @returns {Tool} */
function sameWords(booth, program) {
  /** @param {string[]} words */
  const call = (...words) => run(booth, [...program, ...words]);
  return { booth, call, look: (...flags) => call('snapshot', ...flags), stop: booth.vacate };
}

/** @param {Booth} booth @returns {Tool} */
function playwright(booth) {
  const config = join(booth.home, 'playwright.json');
  const browser = { browserName: 'chromium', launchOptions: { executablePath: booth.offlineBrowser } };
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
    return run(booth, [...PLAYWRIGHT_CLI, `-s=${session}`, ...translate(session, words)]);
  }

  /** @param {number} graceMs */
  function stop(graceMs) {
    running.clear();
    return booth.vacate(graceMs);
  }
  return { booth, ...withSnapshotFiles(booth, call), stop };
}

/**
 * Playwright saves a snapshot after an action and names the file, so its quickest look is to read that.
 * @param {Booth} booth @param {Tool['call']} send @returns {Pick<Tool, 'call' | 'look'>}
 */
export function withSnapshotFiles(booth, send) {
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
      const text = readFileSync(resolve(booth.home, unread), 'utf8');
      unread = undefined;
      return { text, ms: performance.now() - started };
    },
  };
}

/** @type {Record<Column, (booth: Booth) => Promise<Tool>>} */
export const SHELL_TOOLS = {
  'Reins, launcher': async (booth) => sameWords(booth, await installLauncher(booth)),
  'Reins, Node client': async (booth) => sameWords(booth, REINS),
  'agent-browser': async (booth) => sameWords(booth, AGENT_BROWSER),
  'playwright-cli': async (booth) => playwright(booth),
};
