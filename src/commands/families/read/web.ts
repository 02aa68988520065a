// Fetching text without a browser.

import type { IncomingMessage } from 'node:http';
import { unescape as percentDecoded } from 'node:querystring';
import { pipeline, type Readable } from 'node:stream';
import { MIMEType } from 'node:util';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { ignore, messageOf, ReinsError } from '../../../base/errors.ts';
import { lowerCased } from '../../../base/headers.ts';
import { oneLine, quote } from '../../../base/text.ts';
import { briefUrl } from '../../../base/urls.ts';
import type { HeaderMap } from '../../../engines/request.ts';
import { checkHost } from '../../../security/allowlist.ts';
import { LARGEST_BYTES, tooLarge } from './limit.ts';
import type { RoutesOut } from './routes-out.ts';

const MOST_REDIRECTS = 10;
const ACCEPT = 'text/markdown, text/plain;q=0.9, text/html;q=0.8, */*;q=0.1';
/** HTML declares its encoding near its start. */
const DECLARATION_BYTES = 4096;

export interface Answer {
  url: string;
  status: number;
  ok: boolean;
  /** Without parameters, in lower case. */
  contentType: string;
  bytes(): Promise<Buffer>;
  text(): Promise<string>;
}

function typeOf(response: IncomingMessage): MIMEType | undefined {
  try {
    return new MIMEType(response.headers['content-type'] ?? '');
  } catch {
    return undefined;
  }
}

function failureOf(error: unknown, url: string): ReinsError {
  if (error instanceof ReinsError) return error;
  let cause = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  const hint = /certificate/i.test(reason) ? 'See --ca-cert and --ignore-https-errors.' : undefined;
  return new ReinsError('navigation_failed', `Could not read ${briefUrl(url, '')}: ${oneLine(reason.trim())}`, {
    hint,
  });
}

function decompressed(response: IncomingMessage): Readable {
  const coding = response.headers['content-encoding']?.trim().toLowerCase() ?? '';
  // Some servers leave out the end of the compressed form, which browsers forgive.
  if (/^(x-gzip|gzip|deflate)$/.test(coding))
    return pipeline(response, createUnzip({ finishFlush: constants.Z_SYNC_FLUSH }), ignore);
  if (coding !== 'br') return response;
  return pipeline(response, createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH }), ignore);
}

/** Counts bytes after decompression, so that a small download cannot grow past the limit. */
async function bytesOf(response: IncomingMessage): Promise<Buffer> {
  if (Number(response.headers['content-length']) > LARGEST_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of decompressed(response) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > LARGEST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer, type: MIMEType | undefined): string {
  const start = !type || /html/.test(type.subtype) ? bytes.toString('latin1', 0, DECLARATION_BYTES) : '';
  const declared = type?.params.get('charset') ?? /<meta\s[^>]*charset\s*=\s*["']?([\w:.-]+)/i.exec(start)?.[1];
  try {
    // Without `stream`, some versions of Node read windows-1252 as Latin-1.
    return new TextDecoder(declared).decode(bytes, { stream: true });
  } catch {
    throw new ReinsError('unsupported', `The page declares the unknown encoding ${quote(declared ?? '')}.`, {
      hint: 'Open it with `reins open URL`, then run `reins read`.',
    });
  }
}

export interface WebOptions {
  routes: RoutesOut;
  allowlists: string[][];
  userAgent: string | undefined;
  /** The address that the caller named. Only its origin gets `headers`, and the login in the address. */
  url: string;
  headers: HeaderMap | undefined;
}

export class Web {
  readonly #options: WebOptions;

  constructor(options: WebOptions) {
    this.#options = options;
  }

  async get(address: string, signal: AbortSignal): Promise<Answer> {
    let url = new URL(address);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      Object.assign(url, { username: '', password: '', hash: '' });
      const { href } = url;
      const fail = (error: unknown) => Promise.reject(signal.aborted ? signal.reason : failureOf(error, href));
      const response = await this.#send(url, signal).catch(fail);
      const { statusCode: status = 0 } = response;
      const ok = status >= 200 && status < 300;
      // Nobody reads this body, and the connection is free for the next request once it has passed.
      if (!ok) response.resume();
      const location = [301, 302, 303, 307, 308].includes(status) && response.headers.location;
      if (!location) {
        const type = typeOf(response);
        const bytes = () => bytesOf(response).catch(fail);
        const text = async () => decode(await bytes(), type);
        return { url: href, status, ok, contentType: type?.essence ?? '', bytes, text };
      }
      url =
        URL.parse(Buffer.from(location, 'latin1').toString(), href) ??
        (await fail('it redirects to an invalid address'));
    }
    throw failureOf(`it redirects more than ${MOST_REDIRECTS} times`, address);
  }

  /** Every request of `read` leaves through here, each probe and each hop of a redirect too. */
  async #send(url: URL, signal: AbortSignal): Promise<IncomingMessage> {
    if (!/^https?:$/.test(url.protocol))
      throw new ReinsError('denied', `The server redirects to a ${url.protocol} address, which is not followed.`);
    checkHost(this.#options.allowlists, url.href);
    const { routes, userAgent = `Reins/${REINS_VERSION}`, headers: given = {} } = this.#options;
    const { origin, username, password } = new URL(this.#options.url);
    const login = username && Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
    const own = url.origin === origin && { ...(login && { authorization: `Basic ${login}` }), ...lowerCased(given) };
    const headers = { accept: ACCEPT, 'accept-encoding': 'gzip, br', 'user-agent': userAgent, ...own };
    return routes.get(url, headers, signal);
  }
}
