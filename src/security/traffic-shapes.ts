// Requests and responses with their secrets replaced by shapes.
import type { HeaderMap } from '../engines/request.ts';
import { shapeOf, shapeOfPairs } from './shapes.ts';

/** Every other header may hold a secret. */
const HARMLESS_HEADERS = new Set(
  `:authority :method :scheme :status accept accept-ch accept-encoding accept-language accept-ranges age allow alt-svc
  cache-control connection content-disposition content-encoding content-language content-length content-range
  content-security-policy content-security-policy-report-only content-type date dnt expires host if-modified-since
  keep-alive last-modified origin permissions-policy pragma priority range referrer-policy retry-after server
  sec-websocket-extensions sec-websocket-version strict-transport-security timing-allow-origin transfer-encoding
  upgrade upgrade-insecure-requests user-agent vary via x-content-type-options x-frame-options x-powered-by
  x-requested-with x-xss-protection`.split(/\s+/),
);
const HARMLESS_FAMILIES = /^(access-control|cross-origin|sec-fetch|sec-ch|(x-)?ratelimit)-/;
const URL_HEADERS = new Set([':path', 'location', 'content-location', 'referer']);

const SECRET_NAME =
  /pass(word|wd|phrase|code)|secret|token(?![_-]?(type|count)|s|iz)|(api|access|private)[_-]?key|signature|credential|session[_-]?id|authorization|csrf|xsrf|code[_-]verifier|(^|[^a-z])(pass|pwd?|sig|t?otp|jwt|sid|pin|cv[cv])($|[^a-z])/i;
const PAGING_NAME = /page|next|continuation/i;

const isSecretName = (name: string) => SECRET_NAME.test(name) && !PAGING_NAME.test(name);

/** `name=value` pairs, as in a form. In an address, `code` and `key` are secrets too, as OAuth and APIs use them. */
function shapePairs(text: string, isUrl: boolean): string {
  return text.replace(/(?<=^|[?&#])([^=?&#]+)=([^&#]+)/g, (pair, name: string, value: string) => {
    const isSecret =
      isSecretName(name.replace(/%[\da-f]{2}/gi, '.')) || (isUrl && /^(code|key)$/.test(name) && value.length >= 16);
    return isSecret ? `${name}=${shapeOf(value)}` : pair;
  });
}

/** Reads the text string by string, so that its layout stays as it was. */
function shapeJson(text: string): string {
  let secretAt = -1;
  return text.replace(/"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:\s*)?/g, (whole, content: string, colon, index: number) => {
    if (colon && isSecretName(content)) secretAt = index + whole.length;
    return index === secretAt && content ? `"${shapeOf(content)}"` : whole;
  });
}

function shapeMultipart(text: string): string {
  return text.replace(/(; name="([^"\r]*)"\r\n\r\n)([^\r]+)/g, (part, head: string, name: string, value: string) =>
    isSecretName(name) ? head + shapeOf(value) : part,
  );
}

/** A message has no type. It may be JSON after a prefix, lines of `name:value`, or pairs, and may have been cut short. */
function shapeMessage(text: string): string {
  // Closing a string that was cut lets it be found. The space ends an escape that was cut too.
  const ofJson = shapeJson(`${text} "`)
    .replace(/ ?"$/, '')
    // JSON inside a JSON string, as some libraries frame it.
    .replace(/(\\"([\w-]{1,64})\\"\s*:\s*\\")([^"]+?)(?=\\"|$)/g, (pair, head: string, name: string, value: string) =>
      isSecretName(name) ? head + shapeOf(value) : pair,
    );
  if (/^[^\n]{0,32}?[{[]/.test(text)) return ofJson;
  const ofLines = ofJson.replace(/^([\w-]+)(: ?)(.+)$/gm, (line, name: string, colon: string, value: string) =>
    isSecretName(name) ? name + colon + shapeOf(value) : line,
  );
  return shapePairs(ofLines, false);
}

function shapeUrl(url: string): string {
  return shapePairs(
    url.replace(/^(\w+:\/\/[^/:@]*):([^/@]+)@/, (_, start, word) => `${start}:${shapeOf(word)}@`),
    true,
  );
}

function shapeHeader(name: string, value: string): string {
  if (HARMLESS_HEADERS.has(name) || HARMLESS_FAMILIES.test(name)) return value;
  if (URL_HEADERS.has(name)) return shapeUrl(value);
  return name === 'cookie' || name === 'set-cookie' ? shapeOfPairs(value) : shapeOf(value);
}

export interface TrafficView {
  url(url: string): string;
  headers(headers: HeaderMap): HeaderMap;
  cookie(value: string): string;
  /** Only fields whose names mark them as secret are found. */
  body(text: string, contentType: string): string;
  message(text: string): string;
}

const SHAPED: TrafficView = {
  url: shapeUrl,
  cookie: shapeOf,
  message: shapeMessage,
  headers: (headers) =>
    Object.fromEntries(
      Object.entries(headers).map(([name, values]) => [name, values.replace(/.+/g, (one) => shapeHeader(name, one))]),
    ),
  body(text, contentType) {
    if (/^multipart\//i.test(contentType)) return shapeMultipart(text);
    // Scripts often send JSON without saying so.
    if (/json|event-stream/i.test(contentType) || /^\s*(\[\s*)?\{\s*"/.test(text)) return shapeJson(text);
    return /x-www-form-urlencoded/i.test(contentType) ? shapePairs(text, false) : text;
  },
};

const same = <T>(value: T) => value;

export function trafficView(raw: boolean): TrafficView {
  return raw ? { url: same, headers: same, cookie: same, body: same, message: same } : SHAPED;
}
