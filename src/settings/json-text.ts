// JSON as people write it: comments and trailing commas are fine, and an error gives its line and column.
import { createRequire } from 'node:module';
import type { Node, ParseError } from 'jsonc-parser';
import { ReinsError } from '../base/errors.ts';
import { kebabCase, quote, shorten } from '../base/text.ts';

const require = createRequire(import.meta.url);

export interface JsonText {
  value: unknown;
  /** Such as `line 3, column 12`, for the value at this path. */
  placeOf(...path: (string | number)[]): string;
}

function placeIn(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of children) {
    const key = type === 'object' ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}

/** `name` says in an error whose text it is. The text itself is not shown, since it may hold secrets. */
export function readJsonText(text: string, name: string): JsonText {
  // The parser is loaded on demand, since most runs have no JSON to read, and by `require`, since this is synchronous.
  const jsonc = require('jsonc-parser') as typeof import('jsonc-parser');
  const refuse = (offset: number, problem: string, hint?: string) =>
    new ReinsError('usage', `Invalid JSON in ${name}, ${placeIn(text, offset)}: ${problem}.`, { hint });

  // A NUL or a replacement character means another encoding, which would otherwise be misread silently.
  const garbled = text.search(/[\0\ufffd]/);
  if (garbled >= 0) throw refuse(garbled, 'the text is not UTF-8', 'Save it as UTF-8.');

  const errors: ParseError[] = [];
  const root = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!root && !text.trim()) throw refuse(0, 'it is empty');
  if (error || !root) {
    const offset = error?.offset ?? 0;
    const code = error ? jsonc.printParseErrorCode(error.error) : 'ValueExpected';
    const found = code === 'InvalidSymbol' ? ` ${quote(text.charAt(offset))}` : '';
    const hint = {
      InvalidSymbol: 'Keys and text go in straight double quotes; true, false and null are in lower case.',
      InvalidEscapeCharacter: 'Write a backslash as \\\\, or use / in paths.',
      EndOfFileExpected: 'It must hold one JSON value, and nothing after it.',
    }[code as string];
    throw refuse(offset, kebabCase(code).replaceAll('-', ' ').trim() + found, hint);
  }
  const repeated = repeatedKey(root);
  if (repeated) throw refuse(repeated.offset, `the key ${quote(shorten(repeated.value, 40))} is given twice`);
  return {
    value: jsonc.getNodeValue(root),
    placeOf: (...path) => placeIn(text, jsonc.findNodeAtLocation(root, path)?.offset ?? 0),
  };
}
