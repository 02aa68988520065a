// Sends a command line to the daemon. This is all that most calls load, so it imports next to nothing.
import { connect } from 'node:net';
import type { DaemonAddress } from '../base/home.ts';
import type { Printed } from '../commands/reply.ts';
import { type ClientMessage, type DaemonMessage, HEARTBEAT_MS, PROTOCOL, readLines } from '../daemon/protocol.ts';

const SILENCE_LIMIT_MS = 10 * HEARTBEAT_MS;

export type Relayed =
  | ({ outcome: 'replied' } & Printed)
  /** Nothing was started, so the command may be sent again. */
  | { outcome: 'absent' | 'elsewhere' }
  /** The command may have run. */
  | { outcome: 'silent' | 'lost' };

let stdin: Promise<string> | undefined;

export function readStdin(): Promise<string> {
  stdin ??= process.getBuiltinModule('node:stream/consumers').text(process.stdin);
  return stdin;
}

export function relay({ socket: path, stem }: DaemonAddress, argv: string[]): Promise<Relayed> {
  return new Promise((resolve) => {
    const fs = process.getBuiltinModule('node:fs');
    // A socket outside the user's home sits in a shared folder, where another user could have put one.
    const isForeign =
      path.startsWith('/tmp/reins-') && fs.statSync(path, { throwIfNoEntry: false })?.uid !== process.getuid?.();
    if (isForeign) return resolve({ outcome: 'absent' });
    let hasStarted = false;
    const socket = connect(path);
    const send = (message: ClientMessage) => socket.write(`${JSON.stringify(message)}\n`);
    const finish = (relayed: Relayed) => {
      resolve(relayed);
      socket.destroy();
    };
    socket.setTimeout(SILENCE_LIMIT_MS, () => finish({ outcome: 'silent' }));
    socket.on('error', () => {}).on('close', () => resolve({ outcome: hasStarted ? 'lost' : 'absent' }));
    socket.on('connect', () => {
      const token = process.platform === 'win32' ? fs.readFileSync(`${stem}.token`, 'utf8') : undefined;
      send({ protocol: PROTOCOL, version: REINS_VERSION, argv, cwd: process.cwd(), env: process.env, token });
    });
    readLines(socket, (line) => {
      const message = JSON.parse(line) as DaemonMessage;
      if (message.type === 'running') hasStarted = true;
      else if (message.type === 'stdin') void readStdin().then((text) => send({ stdin: text }));
      else finish(message.type === 'reply' ? { outcome: 'replied', ...message } : { outcome: 'elsewhere' });
    });
  });
}
