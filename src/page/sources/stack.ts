// Stacks as text: finding their frames, and writing them again in the author's terms.
import { count } from '../../base/text.ts';
import type { StackCall } from '../../engines/capabilities.ts';
import type { OriginalPosition } from './maps.ts';

const MOST_PACKAGES_NAMED = 3;
const LONGEST_FRAME = 2000;

/** Reads `at name (url:line:column)` and `at url:line:column`. An address may itself hold brackets. */
export function parseFrame(text: string): (StackCall & { head: string; tail: string }) | undefined {
  const [, head = '', url, line, column, tail = ''] =
    (text.length <= LONGEST_FRAME &&
      (/^(\s+at .*? \()(\S+):(\d+):(\d+)(\))$/.exec(text) ?? /^(\s+at (?:async )?)(\S+):(\d+):(\d+)()$/.exec(text))) ||
    [];
  return url ? { head, url, line: Number(line), column: Number(column), tail } : undefined;
}

export const framesIn = (text: string) => text.split('\n').flatMap((line) => parseFrame(line) ?? []);

export const formatPosition = ({ file, line, column }: Omit<OriginalPosition, 'isLibrary'>) =>
  `${file}:${line}:${column}`;

/** Vite serves a package from a copy that is named after it. */
const packageOf = (file: string) =>
  /.*node_modules[/_](?:\.vite\/deps\/)?(@[^/]+\/[^/]+|[^/_.?][^/_?]*?)(?:[/_?]|\.m?js|$)/.exec(file)?.[1];

function foldedLine(files: string[]): string {
  const packages = [...new Set(files.flatMap((file) => packageOf(file) ?? []))].slice(0, MOST_PACKAGES_NAMED);
  return `    … ${count(files.length, 'library frame')}${packages.length ? ` (${packages.join(', ')})` : ''}`;
}

/** Gives each frame its original position, and makes one line of each run of a library's frames. */
export function rewriteStack(text: string, originalOf: (call: StackCall) => OriginalPosition | undefined): string {
  const lines = text.split('\n').map((line) => {
    const frame = parseFrame(line);
    const original = frame && originalOf(frame);
    return { line: original ? frame.head + formatPosition(original) + frame.tail : line, frame, original };
  });
  // With none of the app's own frames, the first is all that says where it happened.
  const kept = lines.some(({ frame, original }) => frame && !original?.isLibrary)
    ? undefined
    : lines.find(({ frame }) => frame);
  const written: (string | string[])[] = [];
  for (const each of lines) {
    const last = written.at(-1);
    if (!each.original?.isLibrary || each === kept) written.push(each.line);
    else if (Array.isArray(last)) last.push(each.original.file);
    else written.push([each.original.file]);
  }
  return written.map((each) => (Array.isArray(each) ? foldedLine(each) : each)).join('\n');
}
