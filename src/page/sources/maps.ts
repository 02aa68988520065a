// Fetching a source map through the page, and reading positions from it.
import type { Operation } from '../../base/operation.ts';
import { originOf } from '../../base/urls.ts';
import type { FetchTextTool } from '../../inpage/tools/protocol.ts';
import { inWorker } from '../../worker/run.ts';
import { mapPositions } from '../../worker/source-map.ts';
import type { Doc, Page } from '../page.ts';
import { pageTool } from '../tools.ts';

const LARGEST_BYTES = 32 << 20;
/** Reading a larger map would hold up other sessions. */
const LONGEST_HERE = 1 << 19;
const FETCH_LIMIT_MS = 10_000;

/** A place in a file as its author wrote it. Lines and columns count from 1. */
export interface OriginalPosition {
  file: string;
  line: number;
  column: number;
  isLibrary: boolean;
}

export interface Fetcher {
  op: Operation;
  page: Page;
  doc: Doc;
}

const fetchTool = pageTool<FetchTextTool>('fetch-text', async () => (await import('inpage:tools/fetch-text')).default);

/** It goes the page's way, so the allowlist, the proxy, routes and headers all hold. Undefined if it cannot be had. */
export async function fetchText(fetcher: Fetcher, url: string): Promise<{ text: string; bytes: number } | undefined> {
  if (!/^https?:/.test(url)) return undefined;
  using _hidden = fetcher.page.driver.capabilities.sources?.hideFetch(url);
  const fetched = await fetchTool(fetcher, fetcher.doc, 'start', url, LARGEST_BYTES, FETCH_LIMIT_MS);
  if (!fetched) return undefined;
  for (let text = ''; ; ) {
    const { piece, isLast } = await fetchTool(fetcher, fetcher.doc, 'next', fetched.id);
    text += piece;
    if (isLast) return { text, bytes: fetched.bytes };
  }
}

/** Turbopack names a chunk after its folder, with underscores for slashes. */
export const isLibraryPath = (path: string) =>
  /(^|\/)(node_modules|bower_components|@vite|@react-refresh)([/_]|$)/.test(path);

/** The path that the project knows a source by, without the server's or the bundler's prefix. */
export function fileNameOf(source: string): string {
  const path = source
    .replace(/\?.*/s, '')
    .replace(/^file:\/\/|^https?:\/\/[^/]*\/@fs(?=\/)/, '')
    .replace(/^[a-z][\w+.-]+:\/\/[^/]*\/(\[project\]\/|\([\w-]+\)\/)?(\.\/)?/i, '')
    .replace(/^\/(?=[A-Z]:\/)/, '');
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

/** `mapUrl` is as the file at `fileUrl` spells it. */
export async function readMap(
  fetcher: Fetcher,
  { mapUrl, fileUrl }: { mapUrl: string; fileUrl: string },
  positions: { line: number; column: number }[],
): Promise<(OriginalPosition | undefined)[]> {
  const isInline = mapUrl.startsWith('data:');
  // Code that a bundler evaluates has a made-up address, and its sources are named from the project's root.
  const home = originOf(fileUrl) || fileUrl.startsWith('file:') ? fileUrl : '';
  const address = isInline ? home : URL.parse(mapUrl, home || fetcher.doc.frame.url)?.href.replace(/#.*/s, '');
  const map = isInline ? mapUrl : address && (await fetchText(fetcher, address))?.text;
  if (!map || map.length > LARGEST_BYTES) return [];
  const base = address ?? '';
  const mapped =
    map.length <= LONGEST_HERE
      ? mapPositions(map, base, positions)
      : await inWorker(fetcher.op, 'mapPositions', map, base, positions);
  return mapped.map((position) => {
    if (!position) return undefined;
    const { source, line, column, isIgnored } = position;
    const file = fileNameOf(source);
    return { file, line, column, isLibrary: isIgnored || isLibraryPath(file) || /^webpack\//.test(file) };
  });
}
