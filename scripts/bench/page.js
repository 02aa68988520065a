// Puts a run's figures into docs/performance.md, between its markers, and redraws the chart.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { chart } from './chart.js';
import { VERSIONS } from './peers.js';
import { meansTable, partTables } from './tables.js';

const PAGE = new URL('../../docs/performance.md', import.meta.url);
const CHART = new URL('../../docs/performance.svg', import.meta.url);

/** @param {string} browser @param {string} command */
function describeMachine(browser, command) {
  const system = /^PRETTY_NAME="(.*)"/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1] ?? 'Linux';
  const [browserVersion] = /^\D*[\d.]+/.exec(execFileSync(browser, ['--version'], { encoding: 'utf8' })) ?? [];
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model.trim()}) and ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = `${system}, Node ${process.versions.node} and ${browserVersion}`;
  const peers = `agent-browser ${VERSIONS['agent-browser']} and playwright-cli ${VERSIONS['@playwright/cli']}`;
  return `Measured by \`${command}\` on ${hardware}, under ${software}, beside ${peers}.`;
}

/** @param {import('./tables.js').Result[]} results @param {string} browser @param {string} command */
export function writePage(results, browser, command) {
  const blocks = {
    machine: describeMachine(browser, command),
    chart: '![Bar charts of the main figures below](performance.svg)',
    means: meansTable(results),
    ...Object.fromEntries(results.map(({ name, rows }) => [name, partTables(rows)])),
  };
  let page = readFileSync(PAGE, 'utf8');
  for (const [name, block] of Object.entries(blocks)) {
    const [start, end] = [`<!-- bench:${name} -->`, '<!-- /bench -->'];
    const between = new RegExp(`${start}.*?${end}`, 's');
    if (!between.test(page)) throw new Error(`docs/performance.md has no place marked ${start} … ${end}.`);
    page = page.replace(between, () => `${start}\n\n${block}\n\n${end}`);
  }
  writeFileSync(PAGE, page);
  writeFileSync(CHART, chart(results));
}
