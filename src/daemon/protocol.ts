// What a client and the daemon say to each other: one JSON object a line. docs/protocol.md describes it.
// The client loads this on every call, so it imports only types.
import type { Readable } from 'node:stream';
import type { Environment } from '../base/home.ts';
import type { Printed } from '../commands/reply.ts';

export const PROTOCOL = 1;
export const HEARTBEAT_MS = 1000;

export interface Request {
  protocol: number;
  /** Of the client. */
  version: string;
  argv: string[];
  cwd: string;
  env: Environment;
  /** Only on Windows, where any user can reach a named pipe. */
  token?: string;
}

export type ClientMessage = Request | { stdin: string };

export type DaemonMessage =
  /** The command has started. It is repeated as a sign of life. */
  | { type: 'running' }
  | { type: 'stdin' }
  /** Not started, and not for this daemon: the client must work out where it belongs. */
  | { type: 'elsewhere' }
  | ({ type: 'reply' } & Printed);

/** Calls `onLine` for each line, and destroys the stream if one outgrows `limit` characters. */
export function readLines(stream: Readable, onLine: (line: string) => void, limit = Number.POSITIVE_INFINITY): void {
  let partial = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const [first = '', ...rest] = text.split('\n');
    partial += first;
    for (const next of rest) {
      onLine(partial);
      partial = next;
    }
    if (partial.length > limit) stream.destroy();
  });
}
