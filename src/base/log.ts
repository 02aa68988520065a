// The process's log. The daemon sends it to a file; in any other process NODE_DEBUG=reins shows it.
import { debuglog } from 'node:util';
import { ReinsError } from './errors.ts';

const debug = debuglog('reins');
let write = (line: string) => debug('%s', line);

export function sendLogTo(writer: (line: string) => void): void {
  write = writer;
}

export function log(line: string): void {
  write(line);
}

/** A `catch` handler for a failure that must not stop the caller, but that someone may need to find. */
export const logFailure =
  (work: string) =>
  (error: unknown): undefined => {
    // An error of our own says what went wrong. Any other is a bug, and needs its stack.
    const cause = error instanceof ReinsError ? error.message : ((error as Error | undefined)?.stack ?? String(error));
    log(`${work} failed: ${cause}`);
  };
