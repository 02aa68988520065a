// The kinds of value that commands and settings take. A kind carries behaviour: how it is read from text,
// and what the pipeline does with it.
import * as z from 'zod';
import { ReinsError } from './errors.ts';
import { nearest, quote } from './text.ts';

export type ArgumentKind =
  | 'text'
  | 'number'
  | 'duration'
  | 'boolean'
  | 'choice'
  | 'json'
  | 'selector'
  /** Resolved against the caller's folder. */
  | 'path'
  /** Completed, then checked against the session's limits. */
  | 'url'
  /** Never logged or shown to viewers. */
  | 'secret';

interface Traits {
  kind: ArgumentKind;
  help: string;
  fromText(text: string): unknown;
  choices?: readonly string[];
  isOptional?: boolean;
  /** A positional that takes the remaining words, or an option that may be repeated. */
  isMany?: boolean;
  /** Each word of a list may itself hold several values. */
  separator?: RegExp;
  short?: string;
  /** The text that an option stands for when it is given without a value. */
  bare?: string;
  placeholder?: string;
  fallback?: unknown;
  /** A path that the command reads. It is taken to write any other. */
  isRead?: boolean;
  /** In place of `kind`, where that depends on the rest of the input. */
  kindFor?(input: Record<string, unknown>): ArgumentKind;
  /** The setting that this is another way to give, so that the same limits hold for it. */
  setting?: string;
  /** The setting whose value a model's tool call gets if it gives none. */
  defaultForModels?: string;
}

/** `Value` is what `run` receives, and `Given` what a caller may pass. */
export class Argument<Value = unknown, Given = Value> {
  readonly traits: Traits;
  readonly #makeSchema: () => z.ZodType<Value, Given>;
  #schema: z.ZodType<Value, Given> | undefined;

  constructor(makeSchema: () => z.ZodType<Value, Given>, traits: Traits) {
    this.#makeSchema = makeSchema;
    this.traits = traits;
  }

  /** Made on first use, since there are hundreds and a run needs few. */
  get schema(): z.ZodType<Value, Given> {
    this.#schema ??= this.#makeSchema();
    return this.#schema;
  }

  optional(): Argument<Value | undefined, Given | undefined> {
    return new Argument(() => this.schema.optional(), { ...this.traits, isOptional: true });
  }

  default(fallback: z.util.NoUndefined<Value>): Argument<z.util.NoUndefined<Value>, Given | undefined> {
    return new Argument(() => this.schema.default(fallback), { ...this.traits, isOptional: true, fallback });
  }

  many(separator?: RegExp): Argument<Value[], Given[]> {
    return new Argument(() => z.array(this.schema), { ...this.traits, isMany: true, separator });
  }

  short(letter: string): Argument<Value, Given> {
    return new Argument(() => this.schema, { ...this.traits, short: letter });
  }

  bare(text: string): Argument<Value, Given> {
    return new Argument(() => this.schema, { ...this.traits, bare: text });
  }

  with(traits: Pick<Traits, 'isRead' | 'kindFor' | 'setting' | 'defaultForModels'>): Argument<Value, Given> {
    return new Argument(() => this.schema, { ...this.traits, ...traits });
  }

  /** The word that stands for the value in help. */
  named(placeholder: string): Argument<Value, Given> {
    return new Argument(() => this.schema, { ...this.traits, placeholder });
  }

  /** The value that these words of a command line or an environment variable stand for, not yet checked. */
  read(words: string[]): unknown {
    const { isMany, separator, fromText } = this.traits;
    if (!isMany) return fromText(words.at(-1) ?? '');
    const parts = separator
      ? words.flatMap((word) => word.split(separator).map((part) => part.trim())).filter(Boolean)
      : words;
    return parts.map(fromText);
  }

  /** What a caller may pass, as JSON Schema, without the help or the default. */
  jsonSchema(): Record<string, unknown> {
    const {
      $schema: _,
      default: __,
      ...schema
    } = z.toJSONSchema(this.schema, {
      io: 'input',
      unrepresentable: 'any',
      // These bounds say nothing to a reader, and a tool list pays for every byte.
      override({ jsonSchema }) {
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
        if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      },
    });
    return schema;
  }

  /** `label` names the value in the error. */
  check(value: unknown, label: string): Value {
    const result = this.schema.safeParse(value);
    if (result.success) return result.data;
    const { kind, choices } = this.traits;
    const [issue] = result.error.issues;
    const given = typeof value === 'string' && kind !== 'secret' && kind !== 'json' ? ` ${quote(value)}` : '';
    const place = issue?.path.length ? ` at ${issue.path.join('.')}` : '';
    const problem = choices ? `expected one of ${choices.join(', ')}` : issue?.message.replace(/^Invalid input: /, '');
    const [guess] = choices ? nearest(String(value), choices) : [];
    throw new ReinsError('usage', `Invalid ${label}${given}${place}: ${problem}.`, {
      hint: guess && `Did you mean ${guess}?`,
    });
  }
}

type ValueOf<A> = A extends Argument<infer Value, infer _Given> ? Value : never;
type GivenOf<A> = A extends Argument<infer _Value, infer Given> ? Given : never;
export type Arguments = Record<string, Argument>;
export type ValuesOf<All> = { [Key in keyof All]: ValueOf<All[Key]> };
export type GivensOf<All> = {
  [Key in keyof All as undefined extends GivenOf<All[Key]> ? never : Key]: GivenOf<All[Key]>;
} & {
  [Key in keyof All as undefined extends GivenOf<All[Key]> ? Key : never]?: GivenOf<All[Key]>;
};

/** Between the items of a list. PowerShell makes an array of `a,b`, and npm's script for it passes that on as `a b`. */
export const COMMAS = /[,\s]/;

const BOOLEANS: Record<string, boolean> = {
  true: true,
  1: true,
  yes: true,
  on: true,
  false: false,
  0: false,
  no: false,
  off: false,
};
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

// Text that doesn't convert is passed on as it is, so that the schema refuses it.
const asIs = (text: string) => text;
const toNumber = (text: string) => (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : text);

function toMilliseconds(value: unknown): unknown {
  const [, amount, unit = 'ms'] =
    (typeof value === 'string' && /^(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)?$/.exec(value.trim())) || [];
  return amount ? Math.round(Number(amount) * (UNIT_MS[unit] ?? 1)) : value;
}

function fromJson(value: unknown, context: z.RefinementCtx): unknown {
  if (typeof value !== 'string') return value;
  try {
    return JSON.parse(value);
  } catch {
    context.addIssue({ code: 'custom', message: 'expected JSON' });
    return value;
  }
}

interface Range {
  min?: number;
  max?: number;
}

const bounded = (schema: z.ZodNumber, { min, max }: Range) => {
  const floored = min === undefined ? schema : schema.min(min, `expected at least ${min}`);
  return max === undefined ? floored : floored.max(max, `expected at most ${max}`);
};

const textual =
  (kind: ArgumentKind, schema = z.string()) =>
  (help: string) =>
    new Argument(() => schema, { kind, help, fromText: asIs });
/** In any script. It is no pattern of the schema, since not every reader of one knows these classes. */
const isName = (text: string) =>
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(text) && new TextEncoder().encode(text).length <= 192;
const filled = z.string().min(1, 'expected some text');
const boolean = (help: string) =>
  new Argument(() => z.boolean('expected true or false'), {
    kind: 'boolean',
    help,
    fromText: (text) => (Object.hasOwn(BOOLEANS, text.toLowerCase()) ? BOOLEANS[text.toLowerCase()] : text),
  });

export const arg = {
  text: textual('text'),
  secret: textual('secret'),
  path: textual('path', filled),
  url: textual('url', filled),
  selector: (help = 'A ref (e3), CSS, text=… or XPath') => textual('selector', filled)(help),
  /** Safe as part of a file name on every system. */
  name: textual('text', z.string().refine(isName, 'expected up to 64 letters, digits, dots, hyphens and underscores')),
  boolean,
  /** Off unless given. */
  flag: (help: string) => boolean(help).default(false),
  number: (help: string, range: Range = {}) =>
    new Argument(() => bounded(z.number('expected a number'), range), { kind: 'number', help, fromText: toNumber }),
  integer: (help: string, range: Range = {}) =>
    new Argument(() => bounded(z.number('expected a whole number').int('expected a whole number'), range), {
      kind: 'number',
      help,
      fromText: toNumber,
    }),
  /** In milliseconds. Text may name a unit, as in `30s` or `10m`. */
  duration: (help: string, range: Range = { min: 0 }) =>
    new Argument(
      () =>
        z.preprocess<unknown, z.ZodNumber, number | string>(
          toMilliseconds,
          bounded(z.number('expected milliseconds, or a time such as 30s or 10m'), range),
        ),
      { kind: 'duration', help, fromText: asIs, placeholder: 'MS' },
    ),
  choice: <const Choice extends string>(choices: readonly Choice[], help: string): Argument<Choice> =>
    new Argument(() => z.enum(choices) as z.ZodType as z.ZodType<Choice, Choice>, {
      kind: 'choice',
      help,
      fromText: asIs,
      choices,
    }),
  /** A structure, given as it is or as JSON text. */
  json: <Value>(schema: z.ZodType<Value>, help: string): Argument<Value, Value | string> =>
    new Argument(() => z.preprocess<unknown, z.ZodType<Value>, Value | string>(fromJson, schema), {
      kind: 'json',
      help,
      fromText: asIs,
      placeholder: 'JSON',
    }),
};
