// Runs the tests, and reports which lines of src/ ran: in the tests' own processes, the CLI and the daemon.
// Its arguments go to vitest. Code that runs in a page is not counted.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parse } from 'acorn';
import { convert } from 'ast-v8-to-istanbul';
import libCoverage from 'istanbul-lib-coverage';
import libReport from 'istanbul-lib-report';
import reports from 'istanbul-reports';

/** @typedef {import('node:inspector').Profiler.ScriptCoverage} ScriptCoverage */

/** @type {{ mergeScriptCovs(all: ScriptCoverage[]): ScriptCoverage }} */
const { mergeScriptCovs } = createRequire(import.meta.url)('@bcoe/v8-coverage');

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const OUTPUT = resolve('coverage');
const FROM_PROCESSES = join(OUTPUT, 'processes');
const FROM_TESTS = join(OUTPUT, 'tests');

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function runTests() {
  // The built files do not name their maps, or Node would copy those into the counts of every process.
  execFileSync(process.execPath, ['scripts/build.js', '--source-maps'], { stdio: 'inherit' });
  const coverage = ['enabled', 'reportOnFailure', 'reporter=json', `reportsDirectory=${FROM_TESTS}`];
  const args = ['run', ...coverage.map((option) => `--coverage.${option}`), ...process.argv.slice(2)];
  // Node passes this variable on to every child, even to one that is given an environment of its own.
  const env = { ...process.env, NODE_V8_COVERAGE: FROM_PROCESSES };
  return spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', ...args], { env, stdio: 'inherit' }).status;
}

/** V8's counts for each built file, summed over all processes. A file that none loaded has no counts. */
function countsOfBuiltFiles() {
  /** @type {Map<string, ScriptCoverage>} */
  const counts = new Map();
  for (const map of readdirSync('dist', { recursive: true, encoding: 'utf8' })) {
    const url = pathToFileURL(join('dist', map.replace(/\.map$/, ''))).href;
    if (map.endsWith('.js.map')) counts.set(url, { scriptId: '', url, functions: [] });
  }
  for (const file of readdirSync(FROM_PROCESSES)) {
    try {
      for (const script of /** @type {ScriptCoverage[]} */ (readJson(join(FROM_PROCESSES, file)).result)) {
        // A daemon runs from a copy of dist/ in its home.
        const url = script.url.replace(/^.*\/code\/\w+\/dist(?=\/)/, pathToFileURL('dist').href);
        const known = counts.get(url);
        if (known) counts.set(url, mergeScriptCovs([known, { ...script, url }]));
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      console.warn(`Left out ${file}: its process ended before it had written all of it.`);
    }
  }
  return counts.values();
}

/** @param {ScriptCoverage} coverage */
function toSourceCoverage(coverage) {
  const path = fileURLToPath(coverage.url);
  const code = readFileSync(path, 'utf8');
  const ast = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  return convert({ ast, code, coverage, sourceMap: readJson(`${path}.map`) });
}

/**
 * Vitest and esbuild place a statement at different columns, so their counts can be added up only by line.
 * @param {libCoverage.CoverageMapData[]} parts
 */
function sumByLine(parts) {
  const sum = libCoverage.createCoverageMap();
  for (const file of parts.flatMap((part) => Object.values(libCoverage.createCoverageMap(part).data))) {
    if (!file.path.startsWith(resolve('src')) || !existsSync(file.path)) continue;
    const s = libCoverage.createFileCoverage(file).getLineCoverage();
    const spanOf = (/** @type {number} */ line) => ({ start: { line, column: 0 }, end: { line, column: 999 } });
    const statementMap = Object.fromEntries(Object.keys(s).map((line) => [line, spanOf(Number(line))]));
    sum.addFileCoverage({ path: file.path, statementMap, s, fnMap: {}, f: {}, branchMap: {}, b: {} });
  }
  return sum;
}

rmSync(OUTPUT, { recursive: true, force: true });
process.exitCode = runTests() ?? 1;
const parts = await Promise.all([...countsOfBuiltFiles()].map(toSourceCoverage));
const ofTests = join(FROM_TESTS, 'coverage-final.json');
const coverageMap = sumByLine(existsSync(ofTests) ? [...parts, readJson(ofTests)] : parts);
for (const folder of [FROM_PROCESSES, FROM_TESTS]) rmSync(folder, { recursive: true, force: true });

reports.create('lcov').execute(libReport.createContext({ dir: OUTPUT, coverageMap }));
const { covered, total, pct } = coverageMap.getCoverageSummary().lines;
console.log(`${covered} of ${total} lines ran (${pct}%). Each file is in coverage/lcov-report/index.html.`);
