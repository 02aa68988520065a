// Whoever listens on the socket is the daemon. The lock only keeps two starters from replacing a dead one's socket at once.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { connect, type Server } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { disposable } from '../base/emitter.ts';
import { ignore, systemCodeOf } from '../base/errors.ts';
import type { DaemonAddress } from '../base/home.ts';
import { isListening } from '../base/sandbox.ts';
import { type ClientMessage, type DaemonMessage, PROTOCOL, readLines } from '../client/protocol.ts';

const STALE_LOCK_MS = 3000;
const HANDOVER_LIMIT_MS = 60_000;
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
      // A handover takes longer than a lock may go untouched.
      const touching = setInterval(
        () => existsSync(path) && utimesSync(path, new Date(), new Date()),
        STALE_LOCK_MS / 6,
      );
      return disposable(() => {
        clearInterval(touching);
        remove();
      });
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > STALE_LOCK_MS) remove();
      await sleep(10);
    }
  }
}

const isAnswered = (socket: string) => isListening(socket, process.env);

/** Gives the sessions of an older daemon once it has stopped listening, or undefined if it keeps them (upgrade.ts). */
async function takeSessions({ socket: path, stem }: DaemonAddress): Promise<string | undefined> {
  const token = isWindows ? readFileSync(`${stem}.token`, 'utf8') : undefined;
  const request: ClientMessage = {
    protocol: PROTOCOL,
    version: REINS_VERSION,
    cwd: '/',
    env: {},
    token,
    takeOver: true,
  };
  const socket = connect(path).on('error', ignore);
  socket.setTimeout(HANDOVER_LIMIT_MS, () => socket.destroy()).write(`${JSON.stringify(request)}\n`);
  let sessions: string | undefined;
  readLines(socket, (line) => {
    const message = JSON.parse(line) as DaemonMessage;
    if (message.type === 'sessions') sessions = message.sessions;
  });
  await new Promise((resolve) => socket.on('close', resolve));
  while (sessions !== undefined && (await isAnswered(path))) await sleep(5);
  return sessions;
}

export interface Elected {
  /** On Windows, what clients must show. */
  token: string | undefined;
  /** What an older daemon has handed over. */
  sessions: string | undefined;
}

/** Makes `server` the daemon at this address, unless there is one that stays. */
export async function standForElection(
  server: Server,
  address: DaemonAddress,
  takesOver: boolean,
): Promise<Elected | undefined> {
  const { socket, stem } = address;
  makePrivateFolder(dirname(stem));
  if (!isWindows) makePrivateFolder(dirname(socket));
  using _lock = await lock(`${stem}.lock`);
  const sessions = takesOver && (await isAnswered(socket)) ? await takeSessions(address) : undefined;
  if (await isAnswered(socket)) return undefined;
  if (!isWindows) rmSync(socket, { force: true });
  const token = isWindows ? randomBytes(32).toString('hex') : undefined;
  if (token) writeFileSync(`${stem}.token`, token, { mode: 0o600 });
  writeFileSync(`${stem}.pid`, String(process.pid), { mode: 0o600 });
  await once(server.listen(socket), 'listening');
  return { token, sessions };
}
