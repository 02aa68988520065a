// Builds the package for `npm pack`, and for an install from a git URL.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// For `npm install -g GIT_URL`, npm passes -g on to the clone's own install, which then leaves out the build's tools.
if (!existsSync('node_modules/esbuild')) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|location)$/i.test(name)),
  );
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { env, stdio: ['ignore', 2, 2] });
}
for (const script of ['build', 'types']) execFileSync(process.execPath, [`scripts/${script}.js`], { stdio: 'inherit' });
