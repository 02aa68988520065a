// Every output is written beside its place and then moved there, so that a full disk or a kill leaves the earlier file.
import { randomBytes } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { mkdir, open, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, messageOf, ReinsError, systemCodeOf } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { listed, makeScratch } from '../hosts/scratch.ts';

/** How long a pipe may go without a reader, or without being read. */
const PIPE_LIMIT_MS = 5000;
const RETRY_MS = 5;
const STANDARD_STREAM = /^\/(dev\/(stdout|stderr|tty|fd\/\d+)|proc\/self\/.*)$/;

let hasCallersStreams = true;

/** For the daemon, in which /dev/stdout and its like lead nowhere, or to its own files. */
export function refuseStandardStreams(): void {
  hasCallersStreams = false;
}

/** A file that only its owner can read. Disposing of it before `finish` leaves no trace. */
export interface Draft extends AsyncDisposable {
  /** It has the extension of the file that it is to become. */
  path: string;
  finish(): Promise<void>;
}

/** Never waits inside a system call, which would take one of the few threads that all file work shares. */
async function patiently<T>(work: () => Promise<T>): Promise<T> {
  for (const end = performance.now() + PIPE_LIMIT_MS; ; await sleep(RETRY_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!['ENXIO', 'EAGAIN'].includes(systemCodeOf(error) ?? '')) throw error;
      if (performance.now() > end) throw new Error(`nothing has read from it for ${PIPE_LIMIT_MS / 1000} s`);
    }
  }
}

async function pour(source: string, device: string): Promise<void> {
  const target = await patiently(() => open(device, constants.O_WRONLY | (constants.O_NONBLOCK ?? 0)));
  try {
    for await (const chunk of createReadStream(source) as AsyncIterable<Buffer>)
      for (let done = 0; done < chunk.length; ) done += (await patiently(() => target.write(chunk, done))).bytesWritten;
  } finally {
    await target.close();
  }
}

/** A `catch` handler that names the file which was asked for, not its draft. */
export const asWriteError = (path: string) => (error: unknown) => {
  if (error instanceof ReinsError) throw error;
  const reason = messageOf(error).replace(systemCodeOf(error) ? /, \w+( '.*)?$/s : /$/, '');
  throw new ReinsError('file_error', `Cannot write ${quote(path)}: ${reason}.`, { cause: error });
};

/** Makes the folder too. A link is followed, and a device or a pipe is written to, never replaced. */
export async function startDraft(wanted: string): Promise<Draft> {
  if (!hasCallersStreams && STANDARD_STREAM.test(wanted))
    throw new ReinsError(
      'file_error',
      `${quote(wanted)} would be the daemon's own, since the daemon writes the file.`,
      {
        hint: 'Give the name of a file or of a named pipe.',
      },
    );
  const found = await stat(wanted).catch(ignore);
  if (found?.isDirectory())
    throw new ReinsError('file_error', `${quote(wanted)} is a folder.`, { hint: 'Give the name of a file.' });
  const isDevice = found && !found.isFile();
  const target = found && !isDevice ? await realpath(wanted) : wanted;
  if (!found) await mkdir(dirname(target), { recursive: true, mode: 0o700 });
  const name = `.reins-${randomBytes(6).toString('hex')}${extname(wanted)}`;
  const scratch = isDevice ? await makeScratch('output', {}) : listed(join(dirname(target), name));
  const path = isDevice ? join(scratch.path, name) : scratch.path;
  await writeFile(path, '', { flag: 'wx', mode: 0o600 }).catch(async (error: unknown) => {
    await scratch.remove();
    asWriteError(wanted)(error);
  });
  return {
    path,
    finish: () => (isDevice ? pour(path, target) : rename(path, target)).catch(asWriteError(wanted)),
    [Symbol.asyncDispose]: scratch.remove,
  };
}
