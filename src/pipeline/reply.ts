// A command's outcome, and the two forms in which it is printed.

import { type ErrorCode, ReinsError } from '../base/errors.ts';
import { printable } from '../base/text.ts';
import type { Notice, WordedNotice } from '../page/notices.ts';
import type { Outcome as ActionOutcome } from '../page/report/observe.ts';
import { formatReport, type Report } from '../page/report/report.ts';
import { type Boundary, enclose, type Framing, truncate } from '../security/page-text.ts';
import type { PageSetup } from '../session/network/page-setup.ts';
import type { Tab } from '../session/tab.ts';
import type { JournalStep } from './journal.ts';

/** A command's outcome while the pipeline gathers it. It holds secrets, and its notices are still data. */
export interface Draft extends Outcome<Notice> {
  /** What a flow should repeat, where that is not the call as it was made. */
  journalSteps?: JournalStep[];
  /** The tab that the command ran on, its set-up before that, and what its last action led to. */
  visit?: { tab: Tab; setup: PageSetup; seen?: ActionOutcome };
  /** To be called with the id of each confirmation that the command waits for. */
  onQuestion?(id: string): void;
  /** Answers the caller while the command is still under way. Gives the reply that it makes next. */
  replyEarly?(outcome: Partial<Draft>): Promise<Reply>;
  /** Nobody waits for its last reply, so its news is kept for the next command's. */
  isUnheard?: boolean;
}

export interface Reply extends Readonly<Outcome<WordedNotice>> {
  /** Set where text from a page is to be marked or cut. */
  readonly framing?: Framing;
  /** The text, or the error, is not a page's prose, and so is printed as it is. */
  readonly isOwnText?: boolean;
}

interface Outcome<Told> {
  data?: object;
  /** What the command's own `render` gave. */
  text?: string;
  error?: ReinsError;
  report?: Report<Told>;
  /** What happened since the last command, or beside this one. */
  news: Told[];
  warnings: string[];
  /** Only with `--debug`. */
  steps: string[];
  json: boolean;
  /** The command has not run, and waits for a confirmation. */
  isPending?: boolean;
}

export interface Envelope {
  success: boolean;
  data: object | null;
  error: string | null;
  code?: string;
  /** agent-browser's name for the kind of a usage error. */
  type?: string;
  hint?: string;
  report?: Report<WordedNotice>;
  news?: WordedNotice[];
  warning?: string;
  _boundary?: Boundary;
  /** In an answer, --max-output has cut the text. */
  truncated?: boolean;
}

export interface Printed {
  stdout: string;
  stderr: string;
  code: number;
}

/** A failure whose output is still the point, as with a batch in which one step failed. */
export class PartialFailure extends ReinsError {
  readonly text: string;

  constructor(code: ErrorCode, message: string, data: Record<string, unknown>, text: string, hint?: string) {
    super(code, message, { data, hint });
    this.text = text;
  }
}

/** Bytes as base64 are no text to mask or to cut. */
export const isEncoded = (data: object | undefined) =>
  Boolean(data && 'encoding' in data && data.encoding === 'base64');

const bareForms = new WeakMap<object, unknown>();

/** Makes `--json` print `form` in place of the envelope of `data`, where scripts expect another shape. */
export function printedBare<Data extends object>(data: Data, form: unknown): Data {
  bareForms.set(data, form);
  return data;
}

const innerReplies = new WeakMap<object, Reply>();

/** Makes the reply of the command that gives `data` be `inner`, with `data` as its own only if that has succeeded. */
export function replyingWith<Data extends object>(inner: Reply, data: Data): Data {
  innerReplies.set(data, inner.error || inner.isPending ? inner : { ...inner, data });
  return data;
}

export const innerReplyOf = (data: object) => innerReplies.get(data);

export function failure(error: ReinsError, json: boolean): Reply {
  return { error, json, news: [], warnings: [], steps: [] };
}

export function envelopeOf({ data, error, report, news, warnings, framing }: Reply): Envelope {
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
    _boundary: framing?.boundary,
  };
}

const block = (parts: (string | undefined)[]) =>
  parts.flatMap((part) => (part === undefined ? [] : `${printable(part)}\n`)).join('');

/** An error keeps enough of its text to be understood, however low --max-output is. */
const LEAST_OF_ERROR = 1000;

function framed(parts: (string | undefined)[], framing: Framing | undefined, least = 0): string {
  const text = block(parts);
  if (!framing || !text) return text;
  const kept = truncate(text.slice(0, -1), { ...framing, maxOutput: Math.max(framing.maxOutput, least) });
  return `${enclose(kept, framing.boundary)}\n`;
}

export function print(reply: Reply): Printed {
  const { error, news, warnings, steps, framing } = reply;
  const code = error?.exitCode ?? 0;
  if (reply.json) {
    const envelope = envelopeOf(reply);
    const form = (envelope.data && bareForms.get(envelope.data)) ?? envelope;
    return { code, stdout: block([JSON.stringify(form)]), stderr: block(steps) };
  }
  const report = (reply.report && formatReport(reply.report)) || undefined;
  const asides = [...steps, ...warnings.map((text) => `⚠ ${text}`), ...news.map(({ text }) => `! ${text}`)];
  const ofText = reply.isOwnText ? undefined : framing;
  const aside = framed(asides, framing, LEAST_OF_ERROR);
  if (!error) return { code, stdout: framed([reply.text, report], ofText), stderr: aside };
  return {
    code,
    stdout: error instanceof PartialFailure ? framed([error.text], ofText) : '',
    stderr: aside + framed([`✗ ${error.message}`, error.hint?.replace(/^/gm, '  '), report], ofText, LEAST_OF_ERROR),
  };
}

/** Both forms at once, for a caller that is a program. */
export interface Answer extends Printed {
  envelope: Envelope;
}

export function answerOf(reply: Reply): Answer {
  const printed = print({ ...reply, json: false });
  const { framing } = reply;
  const whole = framing && { ...reply, json: false, framing: { ...framing, maxOutput: Number.POSITIVE_INFINITY } };
  const truncated = (whole && print(whole).stdout !== printed.stdout) || undefined;
  return { ...printed, envelope: { ...envelopeOf(reply), truncated } };
}
