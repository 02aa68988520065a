// A command's outcome, and the two forms in which it is printed.
import { type ErrorCode, ReinsError } from '../base/errors.ts';
import { printable } from '../base/text.ts';
import type { Notice } from '../page/page.ts';
import { formatReport, type Report } from '../page/report/report.ts';

export interface Reply {
  data?: object;
  /** What the command's own `render` gave. */
  text?: string;
  error?: ReinsError;
  report?: Report;
  /** What happened since the last command, or beside this one. */
  news: Notice[];
  warnings: string[];
  /** Only with `--debug`. */
  steps: string[];
  json: boolean;
}

export interface Envelope {
  success: boolean;
  data: object | null;
  error: string | null;
  code?: string;
  /** agent-browser's name for the kind of a usage error. */
  type?: string;
  hint?: string;
  report?: Report;
  news?: Notice[];
  warning?: string;
}

export interface Printed {
  stdout: string;
  stderr: string;
  code: number;
}

/** A failure whose output is still the point, as with a batch in which one step failed. */
export class PartialFailure extends ReinsError {
  readonly text: string;

  constructor(code: ErrorCode, message: string, data: Record<string, unknown>, text: string) {
    super(code, message, { data });
    this.text = text;
  }
}

const bareForms = new WeakMap<object, unknown>();

/** Makes `--json` print `form` in place of the envelope of `data`, where scripts expect another shape. */
export function printedBare<Data extends object>(data: Data, form: unknown): Data {
  bareForms.set(data, form);
  return data;
}

export function failure(error: ReinsError, json: boolean): Reply {
  return { error, json, news: [], warnings: [], steps: [] };
}

export function envelopeOf({ data, error, report, news, warnings }: Reply): Envelope {
  return {
    success: !error,
    data: error ? (error.data ?? null) : (data ?? null),
    error: error?.message ?? null,
    code: error?.code,
    type: error?.exitCode === 2 ? error.code : undefined,
    hint: error?.hint,
    report,
    news: news.length ? news : undefined,
    warning: warnings.join('\n') || undefined,
  };
}

const block = (parts: (string | undefined)[]) =>
  parts.flatMap((part) => (part === undefined ? [] : `${printable(part)}\n`)).join('');

export function print(reply: Reply): Printed {
  const { error, news, warnings, steps } = reply;
  const code = error?.exitCode ?? 0;
  if (reply.json) {
    const envelope = envelopeOf(reply);
    const form = (envelope.data && bareForms.get(envelope.data)) ?? envelope;
    return { code, stdout: block([JSON.stringify(form)]), stderr: block(steps) };
  }
  const report = (reply.report && formatReport(reply.report)) || undefined;
  const asides = [...steps, ...warnings.map((text) => `⚠ ${text}`), ...news.map(({ text }) => `! ${text}`)];
  if (!error) return { code, stdout: block([reply.text, report]), stderr: block(asides) };
  return {
    code,
    stdout: error instanceof PartialFailure ? block([error.text]) : '',
    stderr: block([...asides, `✗ ${error.message}`, error.hint?.replace(/^/gm, '  '), report]),
  };
}

/** Both forms at once, for a caller that is a program. */
export interface Answer extends Printed {
  envelope: Envelope;
}

export function answerOf(reply: Reply): Answer {
  return { ...print({ ...reply, json: false }), envelope: envelopeOf(reply) };
}
