// The file and line of a declaration.
import { isAbsolute, relative } from 'node:path';
import { except, ignore } from '../../../base/errors.ts';
import { groupBy } from '../../../base/group-by.ts';
import { readNamedFile } from '../../../base/named-file.ts';
import { originOf } from '../../../base/urls.ts';
import type { StyleSheet } from '../../../engines/capabilities.ts';
import { type Fetcher, fileNameOf, readMap } from '../../../page/sources/maps.ts';
import type { Claim } from './cascade.ts';

const MAP_LIMIT_MS = 5000;
const LARGEST_FILE_MB = 1;
/** Past this, a line is minified, and its number alone says little. */
const LONGEST_LINE = 200;

export interface Place {
  file: string;
  line?: number;
  column?: number;
  /** The line is that of what a dev server made of the file, and may not be the file's own. */
  isCompiled?: true;
}

type Position = { line: number; column: number };

/** Undefined for a path outside the folder. */
function pathFrom(folder: string, path: string): string | undefined {
  const way = isAbsolute(path) ? relative(folder, path) : '..';
  return way.startsWith('..') || isAbsolute(way) ? undefined : way;
}

/**
 * Imports and preprocessors move lines, so a line is the file's own only if that reads the same up to it, or from it
 * on. The page names the file, so only a style sheet in the caller's folder is read. Asking Vite for it would make
 * every later edit reload the page.
 */
async function inDevFile({ path, text }: NonNullable<StyleSheet['devFile']>, cwd: string, positions: Position[]) {
  const mayRead = path.endsWith('.css') && pathFrom(cwd, path) !== undefined;
  const bytes = mayRead ? await readNamedFile(path, LARGEST_FILE_MB).catch(ignore) : undefined;
  const [written, served] = [bytes ? new TextDecoder().decode(bytes).split(/\r?\n/) : [], text.split(/\r?\n/)];
  const shift = written.length - served.length;
  const same = served.findIndex((line, at) => line !== written[at]);
  const lastOther = served.findLastIndex((line, at) => line !== written[at + shift]) + 1;
  return positions.map(({ line }): Place => {
    if (same < 0 || line <= same) return { file: path, line };
    return line > lastOther ? { file: path, line: line + shift } : { file: path, line, isCompiled: true };
  });
}

function asServed({ url, offset }: StyleSheet, pageUrl: string, { line, column }: Position): Place {
  if (!url) return { file: 'a style sheet that a script made' };
  const file = originOf(url) === originOf(pageUrl) ? fileNameOf(url) || 'the page' : url.replace(/[?#].*/s, '');
  const across = column + (line === 1 ? offset.column : 0);
  return { file, line: line + offset.line, column: across > LONGEST_LINE ? across : undefined };
}

async function placesIn(fetcher: Fetcher, sheet: StyleSheet, claims: Claim[], cwd: string): Promise<Place[]> {
  const { op, doc } = fetcher;
  const { url = '', mapUrl, devFile } = sheet;
  const positions = claims.map(({ declaration }) => declaration.position ?? { line: 1, column: 1 });
  // Some compilers map only where each rule begins.
  const both = [...positions, ...claims.map(({ rule }) => rule.position ?? { line: 0, column: 0 })];
  const reading = mapUrl ? readMap(fetcher, { mapUrl, fileUrl: url }, both).catch(except('failed')) : undefined;
  const mapped = reading && (await op.within(MAP_LIMIT_MS, reading));
  const ofDevFile = devFile && (await inDevFile(devFile, cwd, positions));
  return positions.map((position, at) => {
    const original = mapped?.[at] ?? mapped?.[claims.length + at];
    if (original) return { file: original.file, line: original.line };
    return ofDevFile?.[at] ?? asServed(sheet, doc.frame.url, position);
  });
}

/** A path inside the caller's folder is given from there. */
export async function placesOf(fetcher: Fetcher, claims: Claim[], cwd: string): Promise<Map<Claim, Place>> {
  const places = new Map<Claim, Place>();
  for (const [sheet, ofSheet] of groupBy(claims, ({ rule }) => rule.sheet)) {
    for (const [at, place] of (await placesIn(fetcher, sheet, ofSheet, cwd)).entries()) {
      const claim = ofSheet[at] as Claim;
      const file = pathFrom(cwd, place.file) ?? place.file;
      places.set(claim, claim.declaration.position ? { ...place, file } : { file });
    }
  }
  return places;
}
