// The secrets that a session has been given, such as a password from the vault, to keep out of its later output.
import { stateOf } from '../base/state.ts';
import { escapeRegExp } from '../base/text.ts';

const MASK = '<secret>';
/** Masking a shorter one would shred ordinary text, and so give it away. */
const SHORTEST = 4;
const ESCAPE_LETTERS: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f' };
const ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '\u00a0': 'nbsp',
};

const knownOf = stateOf<object, { values: Set<string>; pattern?: RegExp }>(() => ({ values: new Set() }));

const hex = (number: number, digits: number) =>
  number
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** Each encoder escapes its own set of characters, so the spellings are listed for each character, not for the whole. */
function spellingsOf(character: string): string {
  const literal = escapeRegExp(character);
  if (/[A-Za-z\d]/.test(character)) return literal;
  const point = character.codePointAt(0) ?? 0;
  const spellings = [
    // A URL may be inside a URL, and JSON inside JSON.
    [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
    character
      .split('')
      .map((unit) => `\\\\{1,2}u${hex(unit.charCodeAt(0), 4)}`)
      .join(''),
    `&#0*${point};|&#x0*${hex(point, 1)};`,
    ENTITIES[character] && `&${ENTITIES[character]};`,
    ESCAPE_LETTERS[character] && `\\\\{1,2}${ESCAPE_LETTERS[character]}`,
    character === ' ' && '\\+|%2[bB]',
    // CSV doubles a quote, and JSON and Markdown put backslashes before a mark.
    character === '"' && '""',
    `\\\\{0,3}${literal}`,
  ];
  return `(?:${spellings.filter(Boolean).join('|')})`;
}

function patternOf(secret: string): string {
  const spelt = [...secret].map(spellingsOf).join('');
  // Masking `pass` in `password` would give it away. One letter before it may end an escape, such as \n.
  return /^[a-z]{1,7}$/.test(secret) ? `(?<![a-z]{2})${spelt}(?![a-z])` : spelt;
}

/** `session` is the Session, which this folder does not know. */
export function rememberSecret(session: object, value: string): void {
  const known = knownOf(session);
  if (value.length < SHORTEST || known.values.has(value)) return;
  known.values.add(value);
  // The longest first, in case one begins with another.
  const values = [...known.values].sort((a, b) => b.length - a.length);
  known.pattern = new RegExp(values.map(patternOf).join('|'), 'g');
}

/** Replaces the session's secrets, also where they are escaped for JSON, a URL, HTML, CSV or Markdown. */
export function maskSecrets(session: object, text: string): string {
  const { pattern } = knownOf(session);
  return pattern ? text.replace(pattern, MASK) : text;
}
