// Sends a command to the daemon. This is all that most calls load, so it imports next to nothing.
import { connect } from 'node:net';
import { hasCode } from '../base/errors.ts';
import { type DaemonAddress, socketFolder } from '../base/home.ts';
import { isDenial } from '../base/sandbox.ts';
import type { Caller } from '../pipeline/command.ts';
import type { Envelope, Printed } from '../pipeline/reply.ts';
import {
  type ClientMessage,
  type DaemonMessage,
  HEARTBEAT_MS,
  PROTOCOL,
  readLines,
  type StructuredCall,
} from './protocol.ts';

const SILENCE_LIMIT_MS = 10 * HEARTBEAT_MS;

export interface Replied extends Printed {
  outcome: 'replied';
  envelope?: Envelope;
}

export type Relayed =
  | Replied
  /** Nothing was started, so the command may be sent again. */
  | { outcome: 'absent' | 'denied' | 'elsewhere' | 'outdated' }
  /** The command may have run. */
  | { outcome: 'silent' | 'lost' };

export function relay(
  { socket: path, stem }: DaemonAddress,
  command: string[] | StructuredCall,
  caller: Caller,
): Promise<Relayed> {
  return new Promise((resolve) => {
    const fs = process.getBuiltinModule('node:fs');
    // A socket outside the user's home sits in a shared folder, where another user could have put one.
    const isShared = process.getuid && (path.startsWith('/tmp/reins-') || socketFolder(caller.env));
    if (isShared && !(fs.existsSync(path) && fs.statSync(path).uid === process.getuid?.()))
      return resolve({ outcome: 'absent' });
    let hasStarted = false;
    const socket = connect(path);
    const send = (message: ClientMessage) => socket.write(`${JSON.stringify(message)}\n`);
    const finish = (relayed: Relayed) => {
      caller.signal?.removeEventListener('abort', hangUp);
      resolve(relayed);
      socket.destroy();
    };
    const hangUp = () => finish({ outcome: hasStarted ? 'lost' : 'absent' });
    const onBadStdin = (error: unknown) => (hasCode(error, 'limit_reached') ? send({ stdinTooLarge: true }) : hangUp());
    caller.signal?.addEventListener('abort', hangUp);
    socket.setTimeout(SILENCE_LIMIT_MS, () => finish({ outcome: 'silent' }));
    socket.on('error', (error) => !hasStarted && isDenial(error) && finish({ outcome: 'denied' })).on('close', hangUp);
    socket.on('connect', () => {
      const token = process.platform === 'win32' ? fs.readFileSync(`${stem}.token`, 'utf8') : undefined;
      const call = Array.isArray(command) ? { argv: command } : command;
      send({ protocol: PROTOCOL, version: REINS_VERSION, ...call, cwd: caller.cwd, env: caller.env, token });
    });
    readLines(socket, (line) => {
      const message = JSON.parse(line) as DaemonMessage;
      if (message.type === 'running') hasStarted = true;
      else if (message.type === 'stdin') void caller.readStdin().then((text) => send({ stdin: text }), onBadStdin);
      else if (message.type === 'ask') void caller.ask?.(message.text).then((consent) => send({ consent }), hangUp);
      else if (message.type === 'progress') caller.progress?.(message.text);
      else if (message.type === 'reply') finish({ outcome: 'replied', ...message });
      else finish({ outcome: message.type === 'elsewhere' && message.isOutdated ? 'outdated' : 'elsewhere' });
    });
  });
}
