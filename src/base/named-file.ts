// Reads a file that a caller has named. It may be a pipe that nobody writes to, or a device that never ends. An ordinary
// read of one would take for good one of the four threads that all of the daemon's file work shares.
import { constants } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf } from './errors.ts';

const PIPE_LIMIT_MS = 5000;
const RETRY_MS = 10;
const CHUNK_BYTES = 2 ** 16;

export const exists = (path: string) => stat(path).then(Boolean, () => false);

export async function firstThatExists(paths: string[]): Promise<string | undefined> {
  return paths[(await Promise.all(paths.map(exists))).indexOf(true)];
}

/** Its message follows "Cannot read FILE: ". */
export async function readNamedFile(path: string, limitMb: number, { takesPipe = false } = {}): Promise<Buffer> {
  const tooLarge = () => new Error(`it is larger than ${limitMb} MB`);
  const found = await stat(path).catch((error: unknown) => {
    throw systemCodeOf(error) === 'ENOENT' ? new Error('there is no such file') : error;
  });
  if (!found.isFile() && (!takesPipe || found.isDirectory())) throw new Error('it is not a file');
  if (found.size > limitMb * 2 ** 20) throw tooLarge();
  const file = await open(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    if (found.isFile()) return await file.readFile();
    const chunks: Buffer[] = [];
    let size = 0;
    for (const end = performance.now() + PIPE_LIMIT_MS; performance.now() < end; ) {
      const { buffer, bytesRead } = await file
        .read(Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES)
        .catch((error: unknown) => {
          if (systemCodeOf(error) !== 'EAGAIN') throw error;
          return { buffer: undefined, bytesRead: 0 };
        });
      // A pipe also seems to have ended before its writer has come.
      if (buffer && !bytesRead && (size || !found.isFIFO())) return Buffer.concat(chunks);
      size += bytesRead;
      if (size > limitMb * 2 ** 20) throw tooLarge();
      if (buffer && bytesRead) chunks.push(Buffer.from(buffer.subarray(0, bytesRead)));
      else await sleep(RETRY_MS);
    }
    throw new Error(`it is a pipe, and its writer did not finish within ${PIPE_LIMIT_MS / 1000} s`);
  } finally {
    await file.close();
  }
}
