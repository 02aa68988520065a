// What a session must keep out of its output. This file knows and finds secrets; pipeline/redact.ts masks them.
import { escapeRegExp } from '../base/text.ts';

/** Masking a shorter one would shred ordinary text, and so give it away. */
const SHORTEST = 4;
/** Typed text that is longer is a document rather than a password, and would be slow to look for. */
const LONGEST_TYPED = 500;
const MOST_TYPED = 50;
/** Keeping every start of a longer text would make the pattern too large. */
const LONGEST_DRAFT = 40;
const ESCAPE_LETTERS: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f' };
const ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '\u00a0': 'nbsp',
};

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

/** Text that has been shortened may end or begin in the middle of a secret. */
function cutPatternsOf(secret: string): string[] {
  const characters = [...secret].slice(0, LONGEST_TYPED).map(escapeRegExp);
  const endings = [...secret].slice(-LONGEST_TYPED).map(escapeRegExp);
  const start = characters.slice(SHORTEST).reduceRight((inner, character) => `(?:${character}${inner})?`, '');
  const end = endings.slice(0, -SHORTEST).reduce((inner, character) => `(?:${inner}${character})?`, '');
  return [`${characters.slice(0, SHORTEST).join('')}${start}(?=…)`, `(?<=…)${end}${endings.slice(-SHORTEST).join('')}`];
}

export class SecretSet {
  readonly #values = new Set<string>();
  readonly #most: number;
  readonly #longest: number;
  #pattern: RegExp | undefined;

  /** Past `most` the oldest is forgotten. One that is longer than `longest` is known, but not looked for. */
  constructor(most = Number.POSITIVE_INFINITY, longest = Number.POSITIVE_INFINITY) {
    this.#most = most;
    this.#longest = longest;
  }

  add(value: string): this {
    this.#values.delete(value);
    this.#values.add(value);
    for (const oldest of this.#values) if (this.#values.size > this.#most) this.#values.delete(oldest);
    this.#pattern = undefined;
    return this;
  }

  delete(value: string): void {
    if (this.#values.delete(value)) this.#pattern = undefined;
  }

  get values(): string[] {
    return [...this.#values];
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  /** Matches each secret, also where it is escaped for JSON, a URL, HTML, CSV or Markdown, or cut at an ellipsis. */
  get pattern(): RegExp | undefined {
    if (this.#pattern || !this.#values.size) return this.#pattern;
    // The longest comes first, in case one begins with another.
    const values = [...this.#values]
      .filter(({ length }) => length >= SHORTEST && length <= this.#longest)
      .sort((a, b) => b.length - a.length);
    if (values.length)
      this.#pattern = new RegExp([...values.map(patternOf), ...values.flatMap(cutPatternsOf)].join('|'), 'g');
    return this.#pattern;
  }
}

export const typedSecrets = () => new SecretSet(MOST_TYPED, LONGEST_TYPED);

export class Secrets {
  /** Passwords from the vault, a plugin or a person. The caller never knew them, so they are masked in all output. */
  readonly stored = new SecretSet();
  /**
   * What the caller entered into secret fields. It is masked in notices and for viewers. In a snapshot it is not,
   * since a password such as `admin` would take the page's ordinary words with it.
   */
  readonly typed = typedSecrets();
  /** The latest value of the field that a person is typing in, unless it was a secret before. */
  #draft: { field: string; value: string } | undefined;

  /**
   * Takes each value that a secret field has while a person types, since a page may log or send any of them.
   * An earlier one that could be an ordinary word moves to `typed`, so that it does not take the page's words with it.
   */
  addFromPerson(field: string, value: string): void {
    const draft = this.#draft;
    if (!value || value.length > LONGEST_TYPED || (draft?.field === field && draft.value === value)) return;
    const isUnfinished = draft?.field === field && value.startsWith(draft.value);
    if (isUnfinished && (/^\p{L}{1,8}$|^\d{1,5}$/u.test(draft.value) || draft.value.length > LONGEST_DRAFT)) {
      this.stored.delete(draft.value);
      this.typed.add(draft.value);
    }
    this.#draft = this.stored.has(value) ? undefined : { field, value };
    this.stored.add(value);
  }
}
