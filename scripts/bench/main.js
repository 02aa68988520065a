// Measures Reins beside agent-browser and playwright-cli. docs/performance.md gives the method.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { CLIENTS, COLUMNS, compare, OUT_OF_TIME, PEERS } from './compare.js';
import { openEnvironment } from './environment.js';
import { writePage } from './page.js';
import { PARTS } from './parts.js';
import { installPeers } from './peers.js';
import { PYTHON_DOCS } from './site.js';
import { lossesTable, meansTable, partTables } from './tables.js';

const USAGE = `Usage: npm run bench -- [--quick] [--browser PATH] [--write | PART...]
Parts: ${Object.keys(PARTS).join(', ')}`;

/** Debian's `chromium` is a script, which would add its own time and flags to each launch. */
const DEBIAN_BROWSER = '/usr/lib/chromium/chromium';

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const browser = process.env.REINS_EXECUTABLE_PATH ?? DEBIAN_BROWSER;
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        quick: { type: 'boolean' },
        write: { type: 'boolean' },
        browser: { type: 'string', default: browser },
      },
    });
  } catch (error) {
    refuse(/** @type {Error} */ (error).message);
  }
}

const { values, positionals } = readArguments();
const parts = Object.entries(PARTS).filter(([name]) => !positionals.length || positionals.includes(name));
const browser = resolve(values.browser);
for (const name of positionals) if (!Object.hasOwn(PARTS, name)) refuse(`There is no part named "${name}".`);
if (values.write && positionals.length) refuse('--write needs a run of every part.');
if (process.platform !== 'linux') refuse('The benchmark runs only on Linux, where it reads /proc.');
if (!existsSync(browser)) refuse(`There is no browser at ${browser}. Name a Chrome or Chromium with --browser.`);
if (!existsSync(PYTHON_DOCS) && parts.some(([name]) => name === 'snapshots' || name === 'tasks'))
  refuse(`Snapshots and tasks need Debian's python3.11-doc, in ${PYTHON_DOCS}.`);
installPeers();

// The tools' daemons would outlive a run that ended at once.
const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());

/** @param {import('./parts.js').Part} part */
async function runPart({ tools: makers, trials }) {
  const tools = new Map();
  const environments = [];
  try {
    for (const column of COLUMNS) {
      const environment = await openEnvironment(browser);
      environments.push(environment);
      await makers[column](environment).then(
        (tool) => tools.set(column, tool),
        (error) => console.error(`${column} is left out: ${error.message}`),
      );
    }
    /** @type {import('./compare.js').Row[]} */
    const rows = [];
    for (const trial of trials) {
      const earlier = rows.find(({ label }) => label === trial.needs);
      const contenders = new Map(tools);
      for (const peer of PEERS) if (earlier?.cells[peer] === OUT_OF_TIME) contenders.delete(peer);
      rows.push(...(await compare(values.quick ? { ...trial, rounds: 1 } : trial, contenders, interruption.signal)));
    }
    return rows;
  } finally {
    await Promise.all(environments.map((environment) => environment.endProcesses(0).then(environment.close)));
    if (interruption.signal.aborted) process.exit(130);
  }
}

const results = [];
for (const [name, part] of parts) {
  const started = performance.now();
  const rows = await runPart(part);
  results.push({ name, title: part.title, rows });
  console.log(
    `## ${part.title} (ran for ${Math.round((performance.now() - started) / 1000)} s)\n\n${partTables(rows)}\n`,
  );
}
console.log(`## Ratios\n\n${meansTable(results)}\n\n## Where Reins loses\n\n${lossesTable(results)}`);
if (values.write) writePage(results, browser, values.quick ? 'npm run bench -- --quick' : 'npm run bench');

const cellsOfReins = results.flatMap(({ rows }) => rows.flatMap(({ cells }) => CLIENTS.map((client) => cells[client])));
if (cellsOfReins.some((cell) => typeof cell !== 'number')) process.exitCode = 1;
