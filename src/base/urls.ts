import { ReinsError } from './errors.ts';
import { globMatcher } from './glob.ts';
import { escapeRegExp, oneLine, quote, shorten } from './text.ts';

const WEB_SCHEMES = ['http:', 'https:', 'about:', 'data:'];
const LOCAL_SCHEMES = ['file:', 'chrome:', 'edge:', 'brave:', 'chrome-extension:', 'view-source:'];

export function isLoopback(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[?::1\]?|0\.0\.0\.0)$/i.test(hostname);
}

/** Whether `url` reaches this machine's files or the browser's own pages, not the web. */
export function isLocalUrl(url: string): boolean {
  const { protocol, pathname } = new URL(url);
  return LOCAL_SCHEMES.includes(protocol) || (protocol === 'about:' && pathname !== 'blank');
}

/** The URL that a person means by `address`. A bare host gets https, or http on loopback. */
export function completeUrl(address: string): string {
  // A URL's parser drops line breaks and tabs, which in a data: address are part of the document.
  const text = address.trim().replace(/^data:.*/is, (data) => data.replace(/[\t\n\r]/g, encodeURIComponent));
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text) || /^(javascript|tel|sms|data):/i.test(text);
  const url = /^[/.\\]/.test(text) ? null : URL.parse(hasScheme ? text : `https://${text}`);
  if (!url) {
    const hint = 'Give an address such as example.com or https://example.com/path, or file:///path for a file.';
    throw new ReinsError('usage', `${quote(text)} is not a web address.`, { hint });
  }
  if (![...WEB_SCHEMES, ...LOCAL_SCHEMES].includes(url.protocol)) {
    const hint =
      url.protocol === 'javascript:' ? 'Run scripts with `reins eval`.' : 'Use http, https, about, data or file.';
    throw new ReinsError('usage', `Reins does not open ${url.protocol} addresses.`, { hint });
  }
  return !hasScheme && isLoopback(url.hostname) ? new URL(`http://${text}`).href : url.href;
}

/** With a `*`, the pattern is a glob over the whole URL, where stars match anything. Without, any part of it. */
export function urlMatcher(pattern: string): (url: string) => boolean {
  if (!pattern.includes('*')) return (url) => url.includes(pattern);
  const matches = globMatcher(pattern);
  return (url) => matches(url) || matches(url.replace(/[?#].*/s, ''));
}

/** A regular expression, for the `u` flag, for whole words of a URL: /orders/1 is no part of /orders/12. */
export function urlPartPattern(part: string): string {
  const word = '[\\p{L}\\p{N}]';
  const edge = (end: string, look: string) => (new RegExp(end, 'u').test(part) ? `(?${look}${word})` : '');
  return edge(`^${word}`, '<!') + escapeRegExp(part) + edge(`${word}$`, '!');
}

export function originOf(url: string): string | undefined {
  const origin = URL.parse(url)?.origin;
  return origin === 'null' ? undefined : origin;
}

/** `url` for a notice: without the origin of the page at `base`, and without credentials or a query, which may be secret. */
export function briefUrl(url: string, base: string): string {
  const parsed = URL.parse(url);
  if (!parsed || !originOf(url)) return oneLine(shorten(url, 60));
  const origin = parsed.origin === originOf(base) ? '' : parsed.origin;
  return oneLine(shorten(origin + parsed.pathname, 100)) + (parsed.search && '?…');
}
