// Makes a fresh clone ready to run: its dependencies, a build, and a browser. It needs nothing but Node.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @param {{ status: number | null }} result */
function stopOnFailure({ status }) {
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.log('Installing the dependencies in package-lock.json into node_modules');
  // On Windows only a shell can run npm.
  stopOnFailure(
    spawnSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit', shell: true }),
  );
}
for (const args of [['scripts/build.js'], ['dist/cli.js', 'install']])
  stopOnFailure(spawnSync(process.execPath, args, { stdio: 'inherit' }));
