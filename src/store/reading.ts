// Reads files that hold secrets. No error quotes their content.
import { readFile, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { ParseError } from 'jsonc-parser';
import { ReinsError, systemCodeOf } from '../base/errors.ts';

export const LARGEST_FILE_MB = 64;

/** What is wrong with a text, in words that follow "Cannot read FILE: ". */
export class Unreadable extends Error {
  readonly hint: string | undefined;

  constructor(problem: string, hint?: string) {
    super(problem);
    this.hint = hint;
  }
}

/** Runs a parser, and names `source` in its error. */
export function parsing<T>(source: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new ReinsError('file_error', `Cannot read ${source}: ${error.message}.`, { hint: error.hint });
  }
}

/** A `catch` handler that turns a missing file into `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (systemCodeOf(error) !== 'ENOENT') throw error;
}

export async function readBytes(path: string): Promise<Buffer> {
  const found = await stat(path).catch(unlessMissing);
  if (!found) throw new ReinsError('not_found', `There is no file ${path}.`);
  if (!found.isFile()) throw new ReinsError('file_error', `${path} is not a file.`);
  if (found.size > LARGEST_FILE_MB * 2 ** 20)
    throw new ReinsError('limit_reached', `${path} is larger than the limit of ${LARGEST_FILE_MB} MB.`);
  return readFile(path);
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable('it is not UTF-8 text', 'Save it as UTF-8. The name of an encrypted file must end in .enc.');
  }
}

/** Blanks the fence lines of text that was pasted from Markdown, so that line numbers still hold. */
export const unfenced = (text: string) => text.replace(/^```\w*[ \t]*$/gm, '');

/** Takes comments and trailing commas. Unlike JSON.parse's, its errors give the line and quote nothing. */
function parseLeniently(text: string): unknown {
  // Loaded only for a file that needs it.
  const { parse, printParseErrorCode } = createRequire(import.meta.url)(
    'jsonc-parser',
  ) as typeof import('jsonc-parser');
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw new Unreadable('its JSON is nested too deeply');
  }
  const [first] = errors;
  if (!first) return value;
  if (first.offset + first.length >= text.trimEnd().length && !/[\]}]\s*$/.test(text.slice(first.offset)))
    throw new Unreadable('its JSON is cut short, so the file is damaged');
  const lines = text.slice(0, first.offset).split('\n');
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Unreadable(
    `it is not valid JSON at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1} (${problem})`,
    'Text needs straight double quotes, and NaN and Infinity are not allowed.',
  );
}

export function parseJson(text: string): unknown {
  if (!text.trim()) throw new Unreadable('it is empty');
  try {
    return JSON.parse(text);
  } catch {
    return parseLeniently(unfenced(text));
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
