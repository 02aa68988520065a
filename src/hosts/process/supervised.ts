// Starting a browser or a driver that is reached by a port, and so would not end with a pipe of its own.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { BrowserProcess } from './browser-process.ts';

/** The shell ends its process group once the pipe on 3 closes, which it does however this process ends. */
const SUPERVISE = '(read _ <&3; kill -9 0) 2>&- & exec "$0" "$@" 3<&-';
const LINES_SHOWN = 6;

/** Windows has no such shell, so there the program outlives a process that is killed. */
export function startSupervised(
  program: string,
  args: string[],
  env: Environment,
  options?: { showsWindow: boolean },
): BrowserProcess {
  return process.platform === 'win32'
    ? new BrowserProcess(program, args, env, options)
    : new BrowserProcess('/bin/sh', ['-c', SUPERVISE, program, ...args], env);
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The error for a failed start, with the program's last lines of output. */
export function couldNotStart(name: string, reason: string, { output }: BrowserProcess, hint?: string): ReinsError {
  const lines = output.split('\n').filter((line) => line.trim());
  const message = [`Could not start ${name}: ${reason}.`, ...lines.slice(-LINES_SHOWN)].join('\n  ');
  return new ReinsError('launch_failed', message, { hint });
}
