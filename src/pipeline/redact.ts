// The one place where secrets are masked: in replies, in files that hold page text, in the log and for viewers.
import { ReinsError } from '../base/errors.ts';
import { type Notice, type WordedNotice, wordNotice } from '../page/notices.ts';
import type { SecretSet } from '../security/secrets.ts';
import type { Session } from '../session/session.ts';
import type { Command } from './command.ts';
import { type Draft, isEncoded, PartialFailure, type Reply } from './reply.ts';
import type { CommandRun, Runtime } from './runtime.ts';

const MASK = '<secret>';
/** A key like this is a field name of ours, which programs rely on even if someone's password is `title`. */
const FIELD_NAME = /^[a-z]{1,8}$/;
/** The facts of a notice that hold addresses. */
const ADDRESS_KEY = /url$|^(work|hosts|origins|path|newPath)$/i;

type Mask = (text: string, key?: string) => string;

function maskWith(sets: SecretSet[], text: string): string {
  return sets.reduce((masked, { pattern }) => (pattern ? masked.replace(pattern, MASK) : masked), text);
}

/** Copies only what changes, since the data may be the session's own. */
function maskDeep<T>(value: T, mask: Mask, key?: string): T {
  if (typeof value === 'string') return mask(value, key) as T;
  if (typeof value !== 'object' || !value || isEncoded(value)) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => maskDeep(item, mask, key));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  const entries = Object.entries(value);
  const masked = entries.map(([name, each]) => [FIELD_NAME.test(name) ? name : mask(name), maskDeep(each, mask, name)]);
  const isSame = masked.every(([name, each], index) => name === entries[index]?.[0] && each === entries[index]?.[1]);
  return isSame ? value : Object.fromEntries(masked);
}

function maskError(error: ReinsError, mask: Mask): ReinsError {
  const text = error instanceof PartialFailure ? error.text : undefined;
  const told = { message: error.message, hint: error.hint, data: error.data, text };
  const masked = maskDeep(told, mask);
  if (masked === told) return error;
  if (masked.text === undefined) return new ReinsError(error.code, masked.message, masked);
  return new PartialFailure(error.code, masked.message, masked.data ?? {}, masked.text, masked.hint);
}

export class Redactor {
  readonly #sessions = new Set<Session>();
  readonly #current: () => (Session | undefined)[];

  /** A session that `current` has given once is remembered, since one that a command closes still has its secrets. */
  constructor(current: () => (Session | undefined)[]) {
    this.#current = current;
    this.#secrets('stored');
  }

  static of(session: Session | undefined): Redactor {
    return new Redactor(() => [session]);
  }

  #secrets(kind: 'stored' | 'typed'): SecretSet[] {
    for (const session of this.#current()) if (session) this.#sessions.add(session);
    return [...this.#sessions].map(({ secrets }) => secrets[kind]);
  }

  /** Masks stored secrets in text, or in all the keys and texts of plain data. */
  readonly mask = <T>(value: T): T => {
    const stored = this.#secrets('stored').filter(({ pattern }) => pattern);
    return stored.length ? maskDeep(value, (text) => maskWith(stored, text)) : value;
  };

  /** Masks typed secrets too. */
  readonly maskAll = (text: string): string => maskWith([...this.#secrets('stored'), ...this.#secrets('typed')], text);

  /** Masks the notice's facts, and only then words it, which may shorten them. */
  readonly word = (notice: Notice): WordedNotice => {
    const [stored, typed] = [this.#secrets('stored'), this.#secrets('typed')];
    const mask: Mask = (text, key) => {
      if (key === undefined || key === 'type') return text;
      // A form puts a password in the query. In a path, masking `admin` would hide the way and give the password away.
      const part = ADDRESS_KEY.test(key) ? /[?#].*|(?<=:\/\/)[^/]*@/gs : /.+/s;
      return maskWith(stored, text).replace(part, (each) => maskWith(typed, each));
    };
    return wordNotice(maskDeep(notice, mask));
  };

  /** The last step of a command. */
  reply({ output }: Command, { error, data, text, report, news, warnings, steps, json, isPending }: Draft): Reply {
    const isRaw = output === 'unmasked';
    return {
      ...(isRaw || isEncoded(data) ? { data, text } : this.mask({ data, text })),
      error: error && (isRaw && error instanceof PartialFailure ? error : maskError(error, this.mask)),
      report: report && { ...this.mask({ ...report, notices: [] }), notices: report.notices.map(this.word) },
      news: news.map(this.word),
      warnings: this.mask(warnings),
      steps: this.mask(steps),
      json,
      isPending,
    };
  }
}

/** A viewer of the dashboard or the stream also loses what commands are typing, which may yet prove to be a password. */
export function maskForViewers<T>(runtime: Runtime, session: Session | undefined, value: T, own?: CommandRun): T {
  const typing = [...runtime.running, ...(own ? [own] : [])].map(({ secretInput }) => secretInput);
  const sets = session ? [session.secrets.stored, ...typing, session.secrets.typed] : typing;
  return maskDeep(value, (text) => maskWith(sets, text));
}

/** The log holds the failures of all sessions. */
export function maskForLog({ sessions }: Runtime, line: string): string {
  return new Redactor(() => sessions.names.map((name) => sessions.peek(name))).maskAll(line);
}
