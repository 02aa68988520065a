// Requests to a vendor, with its retries, and errors that never hold its key.
import * as z from 'zod';
import { messageOf, ReinsError, systemCodeOf } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine } from '../../base/text.ts';
import { type Failure, mayHaveRun, pauseBeforeRetry, type RetryPolicy, USUAL_RETRIES } from './retry.ts';

const CREATE_LIMIT_MS = 60_000;
const LONGEST_REASON = 300;
const NOT_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH'];
const optionalText = z.string().optional().catch(undefined);
const ERROR_BODY = z.object({
  message: optionalText,
  Message: optionalText,
  detail: optionalText,
  error: optionalText,
  value: z.object({ message: optionalText }).optional().catch(undefined),
});

export const GONE = [404, 410];

interface Vendor {
  title: string;
  base: URL;
  /** What to check when the vendor refuses the caller. */
  credentials: string;
  secrets: (string | undefined)[];
  headers(request: {
    method: string;
    url: URL;
    body?: string;
  }): Record<string, string> | Promise<Record<string, string>>;
  retry?: RetryPolicy;
}

interface Call {
  body?: object;
  /** Statuses that give `undefined` and no error. */
  tolerates?: readonly number[];
  /**
   * Set if the call creates a browser.
   * `idempotently` means that the vendor recognises a repeat, so a retry is safe.
   */
  creates?: 'once' | 'idempotently';
}

type Outcome = Failure & { text: string };

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export class VendorApi {
  readonly title: string;
  readonly base: URL;
  readonly retry: RetryPolicy;
  readonly #vendor: Vendor;
  readonly #secrets = new Set<string>();

  constructor(vendor: Vendor) {
    this.title = vendor.title;
    this.base = vendor.base;
    this.retry = vendor.retry ?? USUAL_RETRIES;
    this.#vendor = vendor;
    this.keepSecret(...vendor.secrets);
  }

  keepSecret(...secrets: (string | undefined)[]): void {
    for (const secret of secrets) if (secret) this.#secrets.add(secret).add(encodeURIComponent(secret));
  }

  /** A vendor may echo the key, or an address whose query holds a token of its own. */
  scrub(text: string): string {
    const masked = [...this.#secrets].reduce((rest, secret) => rest.replaceAll(secret, '<secret>'), text);
    return oneLine(masked.replace(/(:\/\/[^\s?]*)\?\S+/g, '$1'));
  }

  url(path: string): URL {
    return new URL(this.base.origin + this.base.pathname.replace(/\/+$/, '') + path);
  }

  /** The part of a reply that `schema` describes. */
  read<Value>(schema: z.ZodType<Value>, reply: unknown): Value {
    const { data, error } = schema.safeParse(reply);
    if (!error) return data;
    const field = error.issues[0]?.path.join('.') || 'JSON object';
    throw new ReinsError('launch_failed', `${this.title}'s reply has no ${field}.`, {
      hint: `Check that ${this.base.host} is the address of its API.`,
    });
  }

  async send(op: Operation, method: string, path: string | URL, call: Call = {}): Promise<unknown> {
    const url = path instanceof URL ? path : this.url(path);
    let isInDoubt = false;
    for (let tries = 1; ; tries++) {
      op.waitingFor = `${this.title} to answer`;
      const outcome = await this.#try(op, method, url, call);
      const { status = 0 } = outcome;
      op.step(`${this.title} answered ${method} with ${status || 'nothing'}`);
      if (status >= 200 && status < 300) return parseJson(outcome.text);
      if (call.tolerates?.includes(status)) return undefined;
      isInDoubt ||= call.creates !== undefined && mayHaveRun(outcome);
      const pause = pauseBeforeRetry(this.retry, outcome, tries, call.creates !== 'once');
      if (pause === undefined || pause >= op.remainingMs) throw this.errorFor(outcome, isInDoubt);
      await op.sleep(pause);
    }
  }

  async #try(op: Operation, method: string, url: URL, call: Call): Promise<Outcome> {
    const body = call.body && JSON.stringify(call.body);
    const headers = await op.race(Promise.resolve(this.#vendor.headers({ method, url, body })));
    try {
      const response = await fetch(url, {
        method,
        body,
        // A Grid refuses JSON without the charset.
        headers: { ...(body && { 'content-type': 'application/json; charset=utf-8' }), ...headers },
        // The key must not follow a redirect to another address.
        redirect: 'manual',
        // Only the reply names the browser to stop, so it is awaited even after the command has given up.
        signal: call.creates
          ? AbortSignal.timeout(Math.ceil(Math.min(op.remainingMs, 2 ** 30)) + CREATE_LIMIT_MS)
          : op.signal,
      });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const cause: unknown = (error instanceof Error && error.cause) || error;
      const first: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
      return { text: messageOf(first), wasNotSent: NOT_SENT.includes(systemCodeOf(first) ?? '') };
    }
  }

  errorFor({ status, text }: Outcome, isInDoubt = false): ReinsError {
    const { title, base } = this;
    const { message, Message, detail, error, value } = ERROR_BODY.safeParse(parseJson(text)).data ?? {};
    const said =
      message ?? Message ?? detail ?? error ?? value?.message?.split('\n')[0] ?? text.replace(/^\s*<.*/s, '');
    const reason = this.scrub(said).slice(0, LONGEST_REASON);
    const what = status ? `${title} answered with HTTP ${status}` : `${title} did not answer at ${base.host}`;
    const summary = reason ? `${what}: ${reason}` : `${what}.`;
    const data = { status: status ?? null };
    if (status === 401 || status === 403)
      return new ReinsError('no_credentials', summary, { hint: `Check ${this.#vendor.credentials}.`, data });
    if (status === 402 || status === 429) {
      const hint = "Close a session, try again later, or raise the account's limit.";
      return new ReinsError('limit_reached', summary, { hint, data });
    }
    const hint = isInDoubt
      ? `A browser may have been started all the same. Look at ${title} before trying again.`
      : undefined;
    return new ReinsError('launch_failed', summary, { hint, data });
  }
}
