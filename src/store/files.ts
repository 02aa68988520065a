import { constants } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { systemCodeOf } from '../base/errors.ts';
import { asWriteError, startDraft } from './draft.ts';

/** Writes a file whole or not at all, readable by its owner only, and makes its folder. */
export async function writePrivate(path: string, content: string | Uint8Array, { fsync = true } = {}): Promise<void> {
  await using draft = await startDraft(path);
  await writeFile(draft.path, content, { flush: fsync }).catch(asWriteError(path));
  await draft.finish();
}

/**
 * Like `writePrivate`, for content too large to hold; gives its size.
 * `content` is not called until the file is open, so a bad path costs nothing.
 */
export async function streamPrivate(path: string, content: () => AsyncIterable<Buffer>): Promise<number> {
  await using draft = await startDraft(path);
  await writeFile(draft.path, content()).catch(asWriteError(path));
  const { size } = await stat(draft.path);
  await draft.finish();
  return size;
}

/** Replaces `destination` whole or not at all. */
export async function copyTo(source: string, destination: string): Promise<void> {
  if (source === destination) return;
  await mkdir(dirname(destination), { recursive: true });
  await using draft = await startDraft(destination);
  await copyFile(source, draft.path, constants.COPYFILE_FICLONE).catch(asWriteError(destination));
  await draft.finish();
}

export function makeTemporaryFolder(purpose: string): Promise<string> {
  return mkdtemp(join(tmpdir(), `reins-${purpose}-`));
}

/** A new name that sorts by time, such as `screenshot-2031-03-09T17-45-00-123.png`. */
export function stampedName(stem: string, extension: string): string {
  return `${stem}-${new Date().toISOString().slice(0, -1).replace(/[:.]/g, '-')}.${extension}`;
}

/** A name that a page chose, made unable to leave its folder, hide, or name a device on Windows. */
export function safeFileName(name: string): string {
  const plain = name.replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, '_').replace(/^[. ]+|[. ]+$/g, '');
  return plain.replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '_$1').slice(-120) || 'download';
}

/** Copies a file into `folder` as `name`, or as `name (2)` and so on: it never replaces another. */
export async function copyBeside(source: string, folder: string, name: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  await using draft = await startDraft(join(folder, 'download.part'));
  await copyFile(source, draft.path, constants.COPYFILE_FICLONE).catch(asWriteError(join(folder, name)));
  const extension = extname(name);
  for (let copy = 1; ; copy++) {
    const path = join(
      folder,
      copy === 1 ? name : `${name.slice(0, name.length - extension.length)} (${copy})${extension}`,
    );
    try {
      // This takes the name, since a move would replace whatever had it.
      await writeFile(path, '', { flag: 'wx' });
      await rename(draft.path, path);
      return path;
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    }
  }
}
