import { spawn } from 'node:child_process';
import { parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReinsError } from '../base/errors.ts';
import { type Environment, reinsHome, socketFolder } from '../base/home.ts';
import { sandboxRemedy } from '../base/sandbox.ts';
import { keptCode } from './code-copy.ts';
import { TAKE_OVER } from './protocol.ts';
import type { Relayed } from './relay.ts';

const START_LIMIT_MS = 30_000;
/** Under steady work, V8 would let its space for new objects take 48 MB. */
const SMALL_NURSERY = '--max-semi-space-size=4';

interface Starting {
  /** True once the process has ended by itself, as the loser of an election does. */
  hasEnded: boolean;
  failure?: ReinsError;
}

function startDaemon(namespace: string, env: Environment, takesOver: boolean): Starting {
  const starting: Starting = { hasEnded: false };
  let said = '';
  const code = keptCode(env);
  const args = [SMALL_NURSERY, code.pathOf('daemon'), namespace, ...(takesOver ? [TAKE_OVER] : [])];
  // Its folder is the root, so that it keeps no caller's folder in use.
  const daemon = spawn(process.execPath, args, {
    env: { ...env, REINS_HOME: reinsHome(env), REINS_SOCKET_DIR: socketFolder(env) },
    cwd: parse(process.execPath).root,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  daemon.stderr.setEncoding('utf8').on('data', (text: string) => {
    said += text;
  });
  const remedy = sandboxRemedy(env);
  const fail = (reason: string) => {
    starting.failure = new ReinsError('launch_failed', `The daemon could not start: ${reason}`, {
      hint: `Reins needs to write to ~/.reins, or to the folder in REINS_HOME, and to listen on a socket.${remedy ? `\nA sandbox may forbid both. ${remedy}` : ''}`,
    });
  };
  daemon.on('error', ({ message }) => fail(message));
  daemon.on('close', (code) => {
    starting.hasEnded = true;
    if (code) fail(/^\w*Error: (.*)/m.exec(said)?.[1] ?? `it exited with code ${code}`);
  });
  if (daemon.pid) code.keepFor(daemon.pid);
  daemon.unref();
  (daemon.stderr as typeof daemon.stderr & { unref?(): void }).unref?.();
  return starting;
}

/** Starts a daemon, and calls `send` until one is there to answer. With `takesOver`, it takes an older one's place. */
export async function relayToNewDaemon(
  namespace: string,
  env: Environment,
  send: () => Promise<Relayed>,
  takesOver = false,
): Promise<Relayed> {
  let starting: Starting | undefined;
  for (const end = Date.now() + START_LIMIT_MS; Date.now() < end; ) {
    if (starting?.failure) throw starting.failure;
    if (!starting || starting.hasEnded) starting = startDaemon(namespace, env, takesOver);
    await sleep(takesOver ? 100 : 10);
    const relayed = await send();
    if (relayed.outcome !== 'absent' && !(takesOver && relayed.outcome === 'outdated')) return relayed;
  }
  throw new ReinsError('launch_failed', `The daemon did not start within ${START_LIMIT_MS / 1000} s.`);
}
