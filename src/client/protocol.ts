// What a client and the daemon say to each other: one JSON object a line. docs/protocol.md describes it.
// The client loads this on every call, so it imports only types.

import type { Readable } from 'node:stream';
import type { Environment } from '../base/home.ts';
import type { Consent } from '../pipeline/command.ts';
import type { Envelope, Printed } from '../pipeline/reply.ts';

export const PROTOCOL = 1;
/** The argument with which a daemon asks an older one for its sessions. */
export const TAKE_OVER = '--take-over';
/** The variable that tells a new daemon what it was started for (hosts/chromium/head-start.ts). */
export const OCCASION = 'REINS_OCCASION';
export const HEARTBEAT_MS = 1000;
export const STDIN_LIMIT_MB = 64;

/** A command as data, in place of a command line. */
export interface StructuredCall {
  /** The name of its method in the library, such as `getText`. */
  command: string;
  input: Record<string, unknown>;
  options: Record<string, unknown>;
  way: 'mcp' | 'library';
  /** The client can put a question to a person. */
  asks?: boolean;
}

export type Request = Greeting & ({ argv: string[] } | StructuredCall | { takeOver: true });

interface Greeting {
  protocol: number;
  /** Of the client. */
  version: string;
  cwd: string;
  env: Environment;
  /** Only on Windows, where any user can reach a named pipe. */
  token?: string;
}

export type ClientMessage = Request | { stdin: string } | { stdinTooLarge: true } | { consent: Consent };

export type DaemonMessage =
  /** The command has started. It is repeated as a sign of life. */
  | { type: 'running' }
  | { type: 'stdin' }
  /** To be put to the person, and answered with `consent`. */
  | { type: 'ask'; text: string }
  | { type: 'progress'; text: string }
  /** Not started, and not for this daemon: the client must work out where it belongs, or start a newer daemon. */
  | { type: 'elsewhere'; isOutdated?: boolean }
  /** The answer to `takeOver`: the sessions, which have been closed here, as base64 of V8's serialization. */
  | { type: 'sessions'; sessions: string }
  /** A structured call gets the envelope too. */
  | ({ type: 'reply'; envelope?: Envelope } & Printed);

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
