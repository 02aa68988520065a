// Reads the files that a page is compared with.
import { readFile, stat } from 'node:fs/promises';
import { except, ignore, ReinsError } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { pictureTool } from '../../shared/screenshot.ts';

const MOST_BYTES = 50 << 20;

const SAVE_SNAPSHOT = 'Save one with `reins snapshot > before.txt`.';
const SAVE_PICTURE = 'Save one with `reins screenshot before.png`.';

async function readBaseline(path: string, hint: string): Promise<Buffer> {
  const found = await stat(path).catch(ignore);
  if (!found?.isFile()) throw new ReinsError('file_error', `There is no baseline file ${quote(path)}.`, { hint });
  if (found.size > MOST_BYTES)
    throw new ReinsError('limit_reached', `The baseline ${quote(path)} is larger than ${MOST_BYTES >> 20} MB.`);
  return readFile(path);
}

/** The snapshot within a reply that was saved with --json. */
function snapshotInJson(text: string): string | undefined {
  try {
    const snapshot: unknown = JSON.parse(text).data.snapshot;
    return typeof snapshot === 'string' ? snapshot : undefined;
  } catch {
    return undefined;
  }
}

/** Editors change line ends and trailing blanks, which mean nothing in a snapshot. */
export const tidyLines = (lines: string[]) => lines.map((line) => line.trimEnd()).filter(Boolean);

export async function readSnapshot(path: string): Promise<string[]> {
  const text = new TextDecoder().decode(await readBaseline(path, SAVE_SNAPSHOT));
  if (/[\0\ufffd]/.test(text.slice(0, 8)))
    throw new ReinsError('file_error', `The baseline ${quote(path)} is not UTF-8 text.`, {
      hint: `${SAVE_SNAPSHOT} In Windows PowerShell, pipe it to \`Out-File -Encoding utf8 before.txt\`.`,
    });
  const lines = tidyLines((snapshotInJson(text) ?? text).split(/\r\n?|\n/));
  if (lines.some((line) => /^\s*- |^\((empty page|no interactive elements)\)$/.test(line))) return lines;
  throw new ReinsError('file_error', `The baseline ${quote(path)} holds no snapshot.`, { hint: SAVE_SNAPSHOT });
}

export const notAPicture = (path: string) =>
  new ReinsError('file_error', `The baseline ${quote(path)} is not a whole PNG, JPEG or WebP picture.`, {
    hint: SAVE_PICTURE,
  });

/** As a PNG. The browser decodes the other formats. */
export async function readPicture(context: TabContext, path: string): Promise<Buffer> {
  const bytes = await readBaseline(path, SAVE_PICTURE);
  const start = bytes.toString('latin1', 0, 12);
  if (start.startsWith('\x89PNG')) return bytes;
  const isPicture = start.startsWith('\xff\xd8') || start.endsWith('WEBP');
  const png =
    isPicture &&
    (await pictureTool(context, context.page.top, 'redraw', bytes.toString('base64'), [], 1, 'png', 100).catch(
      except('failed'),
    ));
  if (!png) throw notAPicture(path);
  context.warn('The baseline is not a PNG, so its compression may show as differences.');
  return Buffer.from(png, 'base64');
}
