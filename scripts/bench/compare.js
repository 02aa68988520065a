// Runs one trial on every tool, taking turns, and gives the medians.
import { median } from '../support/lab.js';

export const CLIENTS = /** @type {const} */ (['Reins, launcher', 'Reins, Node client']);
export const PEERS = /** @type {const} */ (['agent-browser', 'playwright-cli']);
export const COLUMNS = [...CLIENTS, ...PEERS];

/**
 * @typedef {typeof COLUMNS[number]} Column
 * @typedef {'ms' | 'tokens' | 'calls' | 'MB'} Unit
 * @typedef {{ text: string, ms: number }} Reply
 *
 * @typedef {object} Tool
 * @property {import('./environment.js').BenchEnvironment} environment
 * @property {(...words: string[]) => Promise<Reply>} call
 * @property {(...flags: string[]) => Promise<Reply>} look The tool's cheapest way to see the page after an action.
 * @property {(graceMs: number) => Promise<void>} stop Ends all of its processes. The next call starts them again.
 *
 * @typedef {object} Trial
 * @property {string} label
 * @property {string} [growsFrom] The label of the same trial on a smaller page.
 * @property {string} [needs] The label of an earlier trial. A peer that ran out of time there skips this one.
 * @property {Unit[]} units
 * @property {number} rounds
 * @property {(tool: Tool) => Promise<unknown>} [setUp]
 * @property {(tool: Tool, round: number) => Promise<Partial<Record<Unit, number>>>} measure
 *
 * @typedef {object} Row
 * @property {string} label
 * @property {string} [growsFrom]
 * @property {Unit} unit
 * @property {Partial<Record<Column, number | string>>} cells A string says why there is no figure.
 */

export const CALL_LIMIT_MS = 20_000;

/** A peer starts no further round of a trial on which it has spent this long. @type {Partial<Record<Column, number>>} */
const PEER_BUDGET_MS = { 'agent-browser': 3000, 'playwright-cli': 1500 };

export const OUT_OF_TIME = `over ${CALL_LIMIT_MS / 1000} s`;

export class TimedOut extends Error {
  /** @override */
  name = 'TimedOut';
}

/** A call that the tool answered with a failure. */
export class Refused extends Error {
  /** @param {string} command @param {Reply} reply */
  constructor(command, reply) {
    super(`${command}: ${reply.text}`);
    this.reply = reply;
  }
}

/** @param {Trial} trial @param {Map<Column, Tool>} tools @param {AbortSignal} signal @returns {Promise<Row[]>} */
export async function compare({ label, growsFrom, units, rounds, setUp, measure }, tools, signal) {
  const entries = [...tools].map(([column, tool]) => ({
    column,
    tool,
    samples: /** @type {Awaited<ReturnType<Trial['measure']>>[]} */ ([]),
    spentMs: 0,
    failure: '',
  }));

  /** @param {typeof entries[number]} entry @param {() => Promise<unknown> | undefined} step */
  async function attempt(entry, step) {
    signal.throwIfAborted();
    try {
      await step();
    } catch (error) {
      console.error(`${label}: ${entry.column}: ${String(error).slice(0, 400)}`);
      entry.failure = error instanceof TimedOut ? OUT_OF_TIME : 'failed';
      // A tool that is still at work would slow the others.
      await entry.tool.stop(0);
    }
  }

  for (const entry of entries) await attempt(entry, () => setUp?.(entry.tool));
  for (let round = 0; round < rounds; round++) {
    for (const entry of entries) {
      if (entry.failure || entry.spentMs > (PEER_BUDGET_MS[entry.column] ?? Infinity)) continue;
      const started = performance.now();
      await attempt(entry, async () => entry.samples.push(await measure(entry.tool, round)));
      entry.spentMs += performance.now() - started;
    }
  }

  return units.map((unit) => {
    const cells = entries.map(({ column, failure, samples }) => [
      column,
      failure || median(samples.map((sample) => Number(sample[unit]))),
    ]);
    return { label, growsFrom, unit, cells: Object.fromEntries(cells) };
  });
}
