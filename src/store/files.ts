import { constants } from 'node:fs';
import { copyFile, mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { systemCodeOf } from '../base/errors.ts';

/** Writes a file whole or not at all, readable by its owner only, and makes its folder. */
export async function writePrivate(path: string, content: string | Uint8Array, { fsync = true } = {}): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, Buffer.from(content), { mode: 0o600, fsync });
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
  const extension = extname(name);
  for (let copy = 1; ; copy++) {
    const path = join(
      folder,
      copy === 1 ? name : `${name.slice(0, name.length - extension.length)} (${copy})${extension}`,
    );
    try {
      await copyFile(source, path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      return path;
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    }
  }
}
