import { spawn } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLI } from './home.js';
import { needs } from './needs.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a program without blocking this process, which serves the pages. */
export function run(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code) => resolve({ code, ...output })),
  );
}

/** Writes shell scripts into `home`/bin, and gives that folder. */
export function writePrograms(home, scripts) {
  const folder = join(home, 'bin');
  mkdirSync(folder, { recursive: true });
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(folder, name), 0o755);
  }
  return folder;
}

/** The test's environment, with the built command on PATH as `reins`. */
export function withReinsOnPath({ home, env }) {
  return { ...env, PATH: `${writePrograms(home, { reins: `exec "${process.execPath}" "${CLI}" "$@"` })}:${env.PATH}` };
}

/** Whether to run the part of a test that needs this program. */
export const mayUse = (program) => !needs(program).skip;
