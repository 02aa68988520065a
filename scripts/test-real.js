// Runs one suite of test/real, after installing the real programs that it needs. `SUITES` names them.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CLIENTS = ['@anthropic-ai/claude-code@2.1.358', '@openai/codex@0.177.3', '@google/gemini-cli@0.72.0'];
/** Not under the temporary folder, where Codex refuses to keep its files. */
const SCRATCH = join(homedir(), '.cache/reins-tests');
const DOWNLOAD_TRIES = 3;
const VITEST = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/real/vitest.config.js'];
/** Whatever the command that follows tries, in a network of its own it finds only loopback. */
const ON_LOOPBACK = [
  ...['unshare', '--net', ...(process.getuid?.() ? ['--map-root-user'] : [])],
  ...['sh', '-c', 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', '-'],
];
const ON_SCREEN = ['xvfb-run', '-a', '-s', '-screen 0 1280x800x24'];

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string[]} command @param {NodeJS.ProcessEnv} [env] */
function succeeds([program = '', ...args], env) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (error) fail(`This test needs ${program}. CONTRIBUTING.md says where it comes from.`);
  return status === 0;
}

/** Gives the folder. @param {string} name @param {(folder: string) => string[]} installer */
function installOnce(name, installer) {
  const folder = join(SCRATCH, name.replace(/[^\w.]+/g, '-'));
  const mark = join(folder, 'installed');
  for (let tries = 0; !existsSync(mark); tries++) {
    if (tries === DOWNLOAD_TRIES) fail(`Could not install ${name}.`);
    console.error(`Installing into ${folder}`);
    // An installer may refuse, or trust, what a broken install has left.
    rmSync(folder, { recursive: true, force: true });
    if (succeeds(installer(folder))) writeFileSync(mark, '');
  }
  return folder;
}

/** @param {string} wanted @param {string[]} options */
function fromCondaForge(wanted, ...options) {
  const create = ['micromamba', 'create', '-yq', '-c', 'conda-forge', ...options];
  return installOnce(wanted, (folder) => [...create, '-p', folder, wanted]);
}

function clientsFromNpm() {
  const install = ['npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund'];
  const versions = CLIENTS.map((name) => name.split('@').at(-1));
  return installOnce(`clients ${versions}`, (folder) => [...install, '--prefix', folder, ...CLIENTS]);
}

const [suite = '', ...options] = process.argv.slice(2);

/** @type {Record<string, () => boolean>} */
const SUITES = {
  clients: () => succeeds([...ON_LOOPBACK, ...VITEST, 'clients.real', ...options], { REAL_CLIENTS: clientsFromNpm() }),
  // A container may not make a network of its own, so here it is the browser that is kept offline.
  windows: () =>
    succeeds(['wine', '--version'], { WINEDEBUG: '-all' }) &&
    succeeds([...VITEST, 'windows.real', 'powershell.real', ...options], {
      WINDOWS_NODE: join(fromCondaForge('nodejs=20', '--platform', 'win-64'), 'node.exe'),
      POWERSHELL: join(fromCondaForge('powershell=7'), 'bin/pwsh'),
    }),
  // A browser in this mode takes port 9222, which a person's own may be using.
  approval: () => succeeds([...ON_LOOPBACK, ...ON_SCREEN, ...VITEST, 'approval.real', ...options]),
  extension: () => succeeds([...ON_SCREEN, ...VITEST, 'extension.real', ...options]),
};

const runSuite = SUITES[suite] ?? fail(`Name one of these suites: ${Object.keys(SUITES).join(', ')}.`);
process.exitCode = runSuite() ? 0 : 1;
