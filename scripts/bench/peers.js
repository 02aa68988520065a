// The tools that Reins is compared with, and the tokenizer. They are large, so they are no dependency of the project.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const VERSIONS = { 'agent-browser': '0.41.2', '@playwright/cli': '0.1.22', 'gpt-tokenizer': '4.0.0' };

const FOLDER = join(homedir(), '.cache/reins-bench');
const MODULES = join(FOLDER, 'node_modules');

export const AGENT_BROWSER = [join(MODULES, `agent-browser/bin/agent-browser-linux-${process.arch}`)];
export const PLAYWRIGHT_CLI = [process.execPath, join(MODULES, '@playwright/cli/playwright-cli.js')];
export const PLAYWRIGHT_MCP = [process.execPath, join(MODULES, 'playwright/cli.js'), 'mcp'];

/** @param {[string, string]} wanted */
function isInstalled([name, version]) {
  const manifest = join(MODULES, name, 'package.json');
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

export function installPeers() {
  if (Object.entries(VERSIONS).every(isInstalled)) return;
  const packages = Object.entries(VERSIONS).map(([name, version]) => `${name}@${version}`);
  console.error(`Installing ${packages.join(', ')} into ${FOLDER}`);
  mkdirSync(FOLDER, { recursive: true });
  const flags = ['--prefix', FOLDER, '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, ...packages], { stdio: ['ignore', 2, 2] });
  // Its install script would have done this.
  for (const program of AGENT_BROWSER) chmodSync(program, 0o755);
}

/** @param {string} text @returns {number} */
export const countTokens = (text) => createRequire(join(FOLDER, 'index.js'))('gpt-tokenizer').countTokens(text);
