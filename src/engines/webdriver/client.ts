// Classic WebDriver's HTTP protocol.
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { text } from 'node:stream/consumers';
import { messageOf, ReinsError } from '../../base/errors.ts';
import { oneLine, shorten } from '../../base/text.ts';

export type Method = 'GET' | 'POST' | 'DELETE';

/** How the protocol refers to an element. */
export type ElementReference = Record<string, string>;

export const idOfElement = (element: ElementReference) => element['element-6066-11e4-a52e-4f735466cecf'] ?? '';

/** An error that the server answered with. `kind` is the protocol's name for it. */
export class WebDriverError extends ReinsError {
  readonly kind: string;
  readonly detail: string;

  constructor(kind: string, message: string) {
    const detail = oneLine(shorten(message.split('\n', 1)[0] ?? '', 600));
    const isLacking = /^(unknown command|unknown method|unsupported operation)$/.test(kind);
    super(isLacking ? 'unsupported' : 'failed', `The browser refused: ${kind}${detail && ` (${detail})`}`);
    this.kind = kind;
    this.detail = detail;
  }
}

export function isKind(error: unknown, ...kinds: string[]): error is WebDriverError {
  return error instanceof WebDriverError && kinds.includes(error.kind);
}

function parse(status: number, body: string): unknown {
  let value: unknown;
  try {
    ({ value } = JSON.parse(body) as { value: unknown });
  } catch {
    throw new WebDriverError('unknown error', `HTTP ${status}, and no WebDriver answer`);
  }
  if (status < 400) return value;
  const { error = 'unknown error', message = `HTTP ${status}` } = (value ?? {}) as Record<string, string>;
  throw new WebDriverError(error, String(message));
}

/** Fails with `crashed` if the server cannot be reached. */
export async function send<T>(method: Method, url: string, body?: object, signal?: AbortSignal): Promise<T> {
  const payload = method === 'POST' ? JSON.stringify(body ?? {}) : '';
  const headers = { 'content-type': 'application/json; charset=utf-8', 'content-length': Buffer.byteLength(payload) };
  const answer = new Promise<[number, string]>((resolve, reject) => {
    const request = url.startsWith('https:') ? requestHttps : requestHttp;
    // Each command gets a new connection. A kept one may close just as a command goes out, and none may be repeated.
    request(url, { method, headers, signal, agent: false }, (response) =>
      text(response).then((content) => resolve([response.statusCode ?? 0, content]), reject),
    )
      .on('error', reject)
      .end(payload);
  });
  const [status, content] = await answer.catch((cause: unknown) => {
    throw new ReinsError('crashed', `The browser's driver cannot be reached: ${messageOf(cause)}`, { cause });
  });
  return parse(status, content) as T;
}
