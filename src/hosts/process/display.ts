// A private X server, for a headed browser on a Linux machine that has no display.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import type { Operation } from '../../base/operation.ts';
import { findOnPath } from '../find-browser.ts';

/** The shell ends the server when its stdin closes, which it does however this process ends. */
const SUPERVISE = '"$0" "$@" & exec >&-; read _; kill $!; wait';

/** An Xauthority entry for any display: the wildcard family, then four fields that each follow their length. */
function authority(): Buffer {
  const fields = [Buffer.alloc(0), Buffer.alloc(0), Buffer.from('MIT-MAGIC-COOKIE-1'), randomBytes(16)];
  return Buffer.concat([Buffer.of(0xff, 0xff), ...fields.flatMap((field) => [Buffer.of(0, field.length), field])]);
}

/** What a program needs to reach the person's screen, on Linux. */
export const DISPLAY_VARIABLE = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|XDG_SESSION_TYPE)$/;

export const hasDisplay = (env: Environment) =>
  process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

export const UNSEEN_WINDOW =
  'There is no display, so the window is on a virtual one, where nobody can see it. To let a person in, use `reins handoff`.';

export interface Display {
  env: Environment;
  stop(): void;
}

/** `folder` must be private: it holds the key to the display. */
export async function startDisplay(op: Operation, env: Environment, folder: string): Promise<Display> {
  const program = await findOnPath('Xvfb', env);
  const hint = 'Install Xvfb, set DISPLAY, or leave out --headed.';
  if (!program) throw new ReinsError('launch_failed', 'There is no display for --headed.', { hint });
  const XAUTHORITY = join(folder, 'Xauthority');
  await writeFile(XAUTHORITY, authority(), { mode: 0o600 });
  const args = ['-displayfd', '1', '-screen', '0', '1920x1080x24', '-nolisten', 'tcp', '-auth', XAUTHORITY];
  const server = spawn('/bin/sh', ['-c', SUPERVISE, program, ...args], {
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const stop = () => void server.stdin.destroy();
  const announced = new Promise<Buffer>((resolve, reject) => {
    const fail = () => reject(new ReinsError('launch_failed', 'Xvfb could not start.', { hint }));
    server.on('error', fail).stdout.on('data', resolve).on('end', fail);
  });
  try {
    return { env: { DISPLAY: `:${String(await op.race(announced)).trim()}`, XAUTHORITY }, stop };
  } catch (error) {
    stop();
    throw error;
  }
}
