import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject } from 'vitest';
import { findBrowser } from '../../src/hosts/find-browser.ts';
import { removeFolder } from './folders.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const NODE_CLIENT = [process.execPath, CLI];
/** Undefined outside the `launcher` project, and where it cannot be compiled. */
export const LAUNCHER = inject('launcher');
const USUAL_CLIENT = LAUNCHER ? [LAUNCHER] : NODE_CLIENT;
export const BROWSER = process.env.REINS_EXECUTABLE_PATH ?? (await findBrowser(process.env));

/** With these a browser reaches nothing but this machine. */
export const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*',
];

function writeOfflineBrowser(folder) {
  if (process.platform === 'win32') return BROWSER;
  const path = join(folder, 'offline-browser');
  writeFileSync(path, `#!/bin/sh\nexec "${BROWSER}" ${OFFLINE_FLAGS.map((flag) => `'${flag}'`).join(' ')} "$@"\n`, {
    mode: 0o755,
  });
  return path;
}

/** A user's home of its own, and so a daemon of its own. */
export function createHome() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'rt-')));
  const { PATH, SystemRoot } = process.env;
  const env = {
    PATH,
    SystemRoot,
    HOME: folder,
    USERPROFILE: folder,
    TMPDIR: folder,
    LANG: 'C.UTF-8',
    REINS_DASHBOARD_PORT: '0',
    REINS_EXECUTABLE_PATH: writeOfflineBrowser(folder),
  };

  function start(args, { env: own = env, stdin = '', cwd = folder, client = USUAL_CLIENT } = {}) {
    const child = spawn(client[0], [...client.slice(1), ...args], { cwd, env: own });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {}).end(stdin);
    const done = new Promise((resolve, reject) =>
      child.on('error', reject).on('close', (code) => resolve({ code, ...output })),
    );
    return { child, done };
  }

  async function remove() {
    if (existsSync(join(folder, '.reins/run'))) await start(['close', '--all']).done;
    await removeFolder(folder);
  }
  return { folder, env, start, remove };
}
