// The file and line of a declaration.
import { isAbsolute, relative } from 'node:path';
import { except } from '../../../base/errors.ts';
import { groupBy } from '../../../base/group-by.ts';
import { originOf } from '../../../base/urls.ts';
import type { StyleSheet } from '../../../engines/capabilities.ts';
import { type Fetcher, fetchText, fileNameOf, readMap } from '../../../page/sources/maps.ts';
import type { Claim } from './cascade.ts';

const MAP_LIMIT_MS = 5000;
/** Past this, a line is minified, and its number alone says little. */
const LONGEST_LINE = 200;

export interface Place {
  file: string;
  line?: number;
  column?: number;
}

type Position = { line: number; column: number };

/** The lines of the file itself, which Vite serves as a module. */
async function linesOfDevFile(fetcher: Fetcher, path: string): Promise<string[]> {
  const address = URL.parse(`/@fs/${encodeURI(path.replace(/^\//, ''))}?raw&import`, fetcher.doc.frame.url);
  const module = address && (await fetchText(fetcher, address.href));
  const literal = module && /^export default (".*")/.exec(module.text)?.[1];
  try {
    return literal ? String(JSON.parse(literal)).split(/\r?\n/) : [];
  } catch {
    return [];
  }
}

/** Imports and preprocessors move lines, so one is named only if the file reads the same up to it, or from it on. */
async function inDevFile(fetcher: Fetcher, { path, text }: NonNullable<StyleSheet['devFile']>, positions: Position[]) {
  const [written, served] = [await linesOfDevFile(fetcher, path), text.split(/\r?\n/)];
  const same = served.findIndex((line, at) => line !== written[at]);
  const sameFromEnd = served.findLastIndex((line, at) => line !== written[at - served.length + written.length]) + 1;
  return positions.map(({ line }): Place => {
    if (same < 0 || line <= same) return { file: path, line };
    if (line > sameFromEnd) return { file: path, line: line - served.length + written.length };
    return { file: `${path} as compiled` };
  });
}

function asServed({ url, offset }: StyleSheet, pageUrl: string, { line, column }: Position): Place {
  if (!url) return { file: 'a style sheet that a script made' };
  const file = originOf(url) === originOf(pageUrl) ? fileNameOf(url) || 'the page' : url.replace(/[?#].*/s, '');
  const across = column + (line === 1 ? offset.column : 0);
  return { file, line: line + offset.line, column: across > LONGEST_LINE ? across : undefined };
}

async function placesIn(fetcher: Fetcher, sheet: StyleSheet, positions: Position[]): Promise<Place[]> {
  const { op, doc } = fetcher;
  const { url, mapUrl, devFile } = sheet;
  const briefly = <T>(work: Promise<T>) => op.within(MAP_LIMIT_MS, work.catch(except('failed')));
  const mapped = mapUrl ? await briefly(readMap(fetcher, { mapUrl, fileUrl: url ?? '' }, positions)) : [];
  const ofDevFile = devFile && !mapUrl ? await briefly(inDevFile(fetcher, devFile, positions)) : [];
  return positions.map((position, at) => {
    const original = mapped?.[at];
    if (original) return { file: original.file, line: original.line };
    return ofDevFile?.[at] ?? (devFile ? { file: devFile.path } : asServed(sheet, doc.frame.url, position));
  });
}

/** A path inside the caller's folder is given from there. */
export async function placesOf(fetcher: Fetcher, claims: Claim[], cwd: string): Promise<Map<Claim, Place>> {
  const places = new Map<Claim, Place>();
  for (const [sheet, ofSheet] of groupBy(claims, ({ rule }) => rule.sheet)) {
    const positions = ofSheet.map(({ declaration }) => declaration.position ?? { line: 1, column: 1 });
    for (const [at, place] of (await placesIn(fetcher, sheet, positions)).entries()) {
      const claim = ofSheet[at] as Claim;
      const near = isAbsolute(place.file) ? relative(cwd, place.file) : place.file;
      const file = near.startsWith('..') ? place.file : near;
      places.set(claim, claim.declaration.position ? { ...place, file } : { file });
    }
  }
  return places;
}
