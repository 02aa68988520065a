import { spawn } from 'node:child_process';
import { parse } from 'node:path';
import { ReinsError } from '../base/errors.ts';
import { type Environment, reinsHome } from '../base/home.ts';
import { packagePath } from '../base/package.ts';

/** Under steady work, V8 would let its space for new objects take 48 MB. */
const SMALL_NURSERY = '--max-semi-space-size=4';

export interface Starting {
  /** True once the process has ended by itself, as the loser of an election does. */
  hasEnded: boolean;
  failure?: ReinsError;
}

export function startDaemon(namespace: string, env: Environment): Starting {
  const starting: Starting = { hasEnded: false };
  let said = '';
  // Its folder is the root, so that it keeps no caller's folder in use.
  const daemon = spawn(process.execPath, [SMALL_NURSERY, packagePath('dist/lib/daemon.js'), namespace], {
    env: { ...env, REINS_HOME: reinsHome(env) },
    cwd: parse(process.execPath).root,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  daemon.stderr.setEncoding('utf8').on('data', (text: string) => {
    said += text;
  });
  const fail = (reason: string) => {
    starting.failure = new ReinsError('launch_failed', `The daemon could not start: ${reason}`, {
      hint: 'Reins needs to write to ~/.reins, or to the folder in REINS_HOME.',
    });
  };
  daemon.on('error', ({ message }) => fail(message));
  daemon.on('close', (code) => {
    starting.hasEnded = true;
    if (code) fail(/^\w*Error: (.*)/m.exec(said)?.[1] ?? `it exited with code ${code}`);
  });
  daemon.unref();
  (daemon.stderr as typeof daemon.stderr & { unref?(): void }).unref?.();
  return starting;
}
