import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ignore, ReinsError } from '../base/errors.ts';
import { quote } from '../base/text.ts';

/**
 * Like `writePrivate`, for content too large to hold; gives its size.
 * `content` is not called until the file is open, so a bad path costs nothing.
 */
export async function streamPrivate(path: string, content: () => AsyncIterable<Buffer>): Promise<number> {
  if ((await stat(path).catch(ignore))?.isDirectory())
    throw new ReinsError('file_error', `${quote(path)} is a folder.`, { hint: 'Give the name of a file.' });
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const partial = `${path}.${randomUUID().slice(0, 8)}.part`;
  const file = await open(partial, 'wx', 0o600);
  try {
    await writeFile(file, content());
    await file.close();
    await rename(partial, path);
    return (await stat(path)).size;
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}
