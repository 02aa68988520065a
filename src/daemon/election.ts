// Whoever listens on the socket is the daemon. The lock only keeps two starters from replacing a dead one's socket at once.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { disposable } from '../base/emitter.ts';
import { systemCodeOf } from '../base/errors.ts';
import type { DaemonAddress } from '../base/home.ts';

const STALE_LOCK_MS = 3000;
const isWindows = process.platform === 'win32';

function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (isWindows) return;
  const folder = lstatSync(path);
  if (folder.uid !== process.getuid?.() || !folder.isDirectory())
    throw new Error(`${path} is not a folder of this user's.`);
  chmodSync(path, 0o700);
}

async function lock(path: string): Promise<Disposable> {
  const remove = () => rmSync(path, { recursive: true, force: true });
  for (;;) {
    try {
      mkdirSync(path);
      return disposable(remove);
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > STALE_LOCK_MS) remove();
      await sleep(10);
    }
  }
}

async function isAnswered(socket: string): Promise<boolean> {
  const probe = connect(socket);
  try {
    await once(probe, 'connect');
    return true;
  } catch (error) {
    // A full backlog is a daemon too.
    return systemCodeOf(error) === 'EAGAIN';
  } finally {
    probe.destroy();
  }
}

/** Makes `server` the daemon at this address, unless there is one. On Windows it also gives the clients' token. */
export async function standForElection(
  server: Server,
  { socket, stem }: DaemonAddress,
): Promise<{ token: string | undefined } | undefined> {
  makePrivateFolder(dirname(stem));
  if (!isWindows) makePrivateFolder(dirname(socket));
  using _lock = await lock(`${stem}.lock`);
  if (await isAnswered(socket)) return undefined;
  if (!isWindows) rmSync(socket, { force: true });
  const token = isWindows ? randomBytes(32).toString('hex') : undefined;
  if (token) writeFileSync(`${stem}.token`, token, { mode: 0o600 });
  writeFileSync(`${stem}.pid`, String(process.pid), { mode: 0o600 });
  await once(server.listen(socket), 'listening');
  return { token };
}
