// `npm run test:clients` and `npm run test:windows`: installs the real programs that a file in test/real needs, and runs it.
import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CLIENTS = ['@anthropic-ai/claude-code@2.1.358', '@openai/codex@0.177.3', '@google/gemini-cli@0.72.0'];
/** Not under the temporary folder, where Codex refuses to keep its files. */
const SCRATCH = join(homedir(), '.cache/reins-tests');

/** @param {string[]} command @param {NodeJS.ProcessEnv} [env] */
function run([program = '', ...args], env) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (error) console.error(`This test needs ${program}. CONTRIBUTING.md says where it comes from.`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Gives the folder. @param {string} name @param {(folder: string) => string[]} installer */
function installOnce(name, installer) {
  const folder = join(SCRATCH, name.replace(/[^\w.]+/g, '-'));
  if (existsSync(join(folder, 'installed'))) return folder;
  console.error(`Installing into ${folder}`);
  run(installer(folder));
  writeFileSync(join(folder, 'installed'), '');
  return folder;
}

/** @param {string} wanted @param {string[]} options */
const fromCondaForge = (wanted, ...options) =>
  installOnce(wanted, (folder) => [
    'micromamba',
    'create',
    '-yq',
    '-p',
    folder,
    '-c',
    'conda-forge',
    ...options,
    wanted,
  ]);

const [suite, ...filters] = process.argv.slice(2);
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/real/vitest.config.js'];

if (suite === 'clients') {
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund'];
  const folder = installOnce(`clients ${CLIENTS.map((name) => name.split('@').at(-1))}`, (prefix) => [
    'npm',
    'install',
    '--prefix',
    prefix,
    ...flags,
    ...CLIENTS,
  ]);
  // Whatever a client tries, in a network of its own it finds only loopback.
  const alone = ['unshare', '--net', ...(process.getuid?.() ? ['--map-root-user'] : [])];
  run(
    [...alone, 'sh', '-c', 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', '-', ...vitest, suite, ...filters],
    {
      REAL_CLIENTS: folder,
    },
  );
} else {
  run(['wine', '--version'], { WINEDEBUG: '-all' });
  run([...vitest, 'windows', 'powershell', ...filters], {
    WINDOWS_NODE: join(fromCondaForge('nodejs=20', '--platform', 'win-64'), 'node.exe'),
    POWERSHELL: join(fromCondaForge('powershell=7'), 'bin/pwsh'),
  });
}
