import { distance } from 'fastest-levenshtein';

/** Characters that steer a terminal, break a line or reorder text. */
const STEERING = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
/** The same without line breaks and tabs, which would cost a call each in a long text. */
const UNPRINTABLE = /[^\P{Cc}\n\t\r]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]|\r(?!\n)/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const escapeCharacter = (character: string) =>
  SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Untrusted text, made unable to leave its line or to pose as a ref. */
export function oneLine(text: string): string {
  return text.replace(STEERING, escapeCharacter).replace(/\bref=(?=e\d)/g, 'ref\\=');
}

export function quote(text: string): string {
  return `"${oneLine(text.replace(/["\\]/g, '\\$&'))}"`;
}

/** Text that is safe to print: line breaks and tabs stay, and other control characters are spelt out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export const withoutDigits = (text: string) => text.replace(/\d+/g, '');

export function kebabCase(camelCase: string): string {
  return camelCase.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The candidates that `word` could be a misspelling of, nearest first. */
export function nearest(word: string, candidates: Iterable<string>, most = 1): string[] {
  const tolerance = Math.max(word.length > 3 ? 2 : 1, Math.floor(word.length / 3));
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: distance(word.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Rows as aligned columns. */
export function columns(rows: string[][], indent = ''): string {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, at) => Math.max(cell.length, widest[at] ?? 0)),
    [],
  );
  return rows
    .map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')).trimEnd())
    .join('\n');
}
