// One cookie as JSON, in the spellings of Playwright, Puppeteer, Selenium, agent-browser and browser extensions.
import { quote, shorten } from '../base/text.ts';
import type { Cookie } from '../engines/capabilities.ts';
import { isRecord, Unreadable } from './reading.ts';

/** Where a cookie belongs that does not say so itself. */
export interface CookieScope {
  domain?: string;
  url?: string;
}

const SAME_SITE = new Map<string, Cookie['sameSite']>([
  ['strict', 'Strict'],
  ['lax', 'Lax'],
  ['none', 'None'],
  ['no_restriction', 'None'],
  ['unspecified', undefined],
  ['', undefined],
]);
/** The end of the year 9999. A later time is in milliseconds. */
const LAST_SECOND = 253_402_300_799;
const ZONED_DATE = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:?\d\d))?$|^\w{3}, \d\d[ -]\w{3}[ -]\d{4} [\d:]{8} GMT$/;

/** Epoch seconds, or -1 for the end of the session. Gives nothing for a time that could be read in two ways. */
export function expiryOf(value: unknown): number | undefined {
  const text = typeof value === 'number' || typeof value === 'string' ? String(value).trim() : 'invalid';
  if (/^(session)?$/i.test(text)) return -1;
  if (ZONED_DATE.test(text)) return Number.isNaN(Date.parse(text)) ? undefined : Date.parse(text) / 1000;
  if (!/^-?\d+(\.\d+)?$/.test(text)) return undefined;
  const time = Number(text);
  return time <= 0 ? -1 : time > LAST_SECOND ? time / 1000 : time;
}

/** A host as the browser spells it, with its leading dot if it had one. */
function normalDomain(domain: string): string | undefined {
  const [, dot, host = ''] = /^(\.?)(.*)$/s.exec(domain.trim()) ?? [];
  const hostname = /[/\s@*]/.test(host) ? undefined : URL.parse(`http://${host}`)?.hostname;
  return hostname && dot + hostname;
}

/** `label` names the record in an error. `fallback` is asked only if the record names no site. */
export function toCookie(record: unknown, label: string, fallback?: () => CookieScope | undefined): Cookie {
  if (!isRecord(record)) throw new Unreadable(`${label} is not an object`);
  const fields = new Map(
    Object.entries(record).map(([key, value]) => [key.replace(/[-_ ]/g, '').toLowerCase(), value]),
  );
  const field = (key: string) => fields.get(key.toLowerCase()) ?? undefined;
  const name = field('name');
  const fault = (problem: string, hint?: string) =>
    new Unreadable(`${label}${typeof name === 'string' ? ` (${quote(shorten(name, 40))})` : ''} ${problem}`, hint);
  const text = (key: string) => {
    const value = field(key);
    if (value === undefined || typeof value === 'string') return value;
    throw fault(`has a "${key}" that is not text in quotes`);
  };
  const flag = (key: string) => {
    const value = field(key);
    if (value === undefined || typeof value === 'boolean') return value;
    if (/^(true|false|[01])$/i.test(String(value))) return /^(true|1)$/i.test(String(value));
    throw fault(`has a "${key}" that is neither true nor false`);
  };
  const required = (key: string) => {
    const value = text(key);
    if (value === undefined) throw fault(`has no "${key}"`);
    return value;
  };

  const pair = { name: required('name').trim(), value: required('value').trim() };
  const own = { domain: text('domain') ?? text('host'), url: text('url') };
  const scope = own.domain || own.url ? own : fallback?.();
  const url = URL.parse(scope?.url ?? '');
  if (!scope?.domain && !url?.hostname)
    throw fault(
      'names no site',
      fallback ? 'Name one with --url or --domain, or open it first.' : 'Give it a "domain".',
    );
  const domain = normalDomain(scope?.domain || url?.hostname || '');
  if (!domain) throw fault('has a "domain" that is not a host name, such as example.com or .example.com');
  const hostOnly = flag('hostOnly');

  const expires = flag('session') ? -1 : expiryOf(field('expires') ?? field('expirationDate') ?? field('expiry') ?? -1);
  if (expires === undefined)
    throw fault('has an expiry that is not a time', 'Give seconds since 1970, or a date such as 2031-03-09T17:45:00Z.');
  const sameSiteText = text('sameSite')?.trim().toLowerCase() ?? '';
  if (!SAME_SITE.has(sameSiteText)) throw fault('has a "sameSite" other than Strict, Lax or None');
  const sameSite = SAME_SITE.get(sameSiteText);
  const path = text('path')?.trim() || '/';
  if (!path.startsWith('/')) throw fault('has a "path" that does not start with /');

  const partition = field('partitionKey');
  const { topLevelSite, sourceOrigin, hasCrossSiteAncestor } = isRecord(partition)
    ? partition
    : { topLevelSite: partition, sourceOrigin: undefined, hasCrossSiteAncestor: flag('crHasCrossSiteAncestor') };
  const partitionKey = topLevelSite ?? sourceOrigin;
  if (partitionKey && (typeof partitionKey !== 'string' || !URL.parse(partitionKey)?.hostname))
    throw fault('has a "partitionKey" that is not a site, such as https://example.com');

  const needsSecure = /^__(Secure|Host|Http)-/i.test(pair.name) || sameSite === 'None' || Boolean(partitionKey);
  return {
    ...pair,
    domain: hostOnly === undefined ? domain : domain.replace(/^\.?/, hostOnly ? '' : '.'),
    path,
    expires,
    httpOnly: flag('httpOnly') ?? false,
    secure: flag('secure') ?? (needsSecure || url?.protocol === 'https:'),
    ...(sameSite && { sameSite }),
    ...(typeof partitionKey === 'string' &&
      partitionKey && {
        partitionKey: new URL(partitionKey).origin,
        _crHasCrossSiteAncestor: hasCrossSiteAncestor !== false,
      }),
  };
}
