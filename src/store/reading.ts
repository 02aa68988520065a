// Reads files that hold secrets. No error quotes their content.
import { readFile, stat } from 'node:fs/promises';
import { messageOf, ReinsError, systemCodeOf } from '../base/errors.ts';

const LARGEST_MB = 64;

/** What is wrong with a text, in words that follow "Cannot read FILE: ". */
export class Unreadable extends Error {
  readonly hint: string | undefined;

  constructor(problem: string, hint?: string) {
    super(problem);
    this.hint = hint;
  }
}

/** Runs a parser, and names `source` in its complaint. */
export function parsing<T>(source: string, parse: () => T): T {
  try {
    return parse();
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
  if (found.size > LARGEST_MB * 2 ** 20)
    throw new ReinsError('limit_reached', `${path} is larger than the limit of ${LARGEST_MB} MB.`);
  return readFile(path);
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable('it is not UTF-8 text', 'Save it as UTF-8. The name of an encrypted file must end in .enc.');
  }
}

export function parseJson(text: string): unknown {
  if (!text.trim()) throw new Unreadable('it is empty');
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote the text.
    const position = /end of JSON/.test(messageOf(error))
      ? text.length
      : /at position (\d+)/.exec(messageOf(error))?.[1];
    if (Number(position) >= text.trimEnd().length)
      throw new Unreadable('its JSON is cut short, so the file is damaged');
    const place = position === undefined ? '' : ` at line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new Unreadable(
      `it is not valid JSON${place}`,
      'JSON is one value with straight double quotes, no comments and no comma before a closing bracket.',
    );
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
