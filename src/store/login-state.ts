// A session's logins, in the shape of Playwright's storage state with agent-browser's sessionStorage.
import type { Cookie, StorageItem } from '../engines/capabilities.ts';

export interface OriginState {
  origin: string;
  localStorage: StorageItem[];
  sessionStorage: StorageItem[];
}

export interface LoginState {
  cookies: Cookie[];
  origins: OriginState[];
}

export function hasExpired({ expires }: Cookie): boolean {
  return expires >= 0 && expires * 1000 <= Date.now();
}

/** agent-browser's files and JSON have these two fields, which follow from the others. */
export function withDerivedFields(cookie: Cookie) {
  return { ...cookie, size: cookie.name.length + cookie.value.length, session: cookie.expires < 0 };
}

/** Two cookies with the same identity replace each other. */
export function identityOf({ name, domain, path, partitionKey, _crHasCrossSiteAncestor }: Cookie): string {
  // An IP address has no subdomains, so the browser drops its dot.
  return JSON.stringify([name, domain.replace(/^\.(?=[\d.]+$)/, ''), path, partitionKey, _crHasCrossSiteAncestor]);
}

/** Keeps only the last of the cookies that replace each other. */
export function distinct(cookies: Cookie[]): Cookie[] {
  return [...new Map(cookies.map((cookie) => [identityOf(cookie), cookie])).values()];
}

export const NO_LOGINS: LoginState = { cookies: [], origins: [] };

function mergeBy<T>(
  keyOf: (item: T) => string,
  contentOf: (item: T) => string,
  base: T[],
  mine: T[],
  theirs: T[],
): T[] {
  const before = new Map(base.map((item) => [keyOf(item), contentOf(item)]));
  const merged = new Map(theirs.map((item) => [keyOf(item), item]));
  for (const item of mine) {
    if (before.get(keyOf(item)) !== contentOf(item)) merged.set(keyOf(item), item);
    before.delete(keyOf(item));
  }
  // An item that `mine` removed is dropped, unless `theirs` has changed it since.
  for (const [key, content] of before) {
    const item = merged.get(key);
    if (item && contentOf(item) === content) merged.delete(key);
  }
  return [...merged.values()];
}

const cookieContent = ({ value, expires, httpOnly, secure, sameSite }: Cookie) =>
  JSON.stringify([value, Math.round(expires), httpOnly, secure, sameSite]);
const originContent = ({ localStorage, sessionStorage }: OriginState) =>
  JSON.stringify([localStorage, sessionStorage].map((items) => items.map(({ name, value }) => [name, value]).sort()));

/** `theirs` with the changes from `base` to `mine`, so that sessions that share a file don't undo each other's logins. */
export function mergeChanges(base: LoginState, mine: LoginState, theirs: LoginState): LoginState {
  return {
    cookies: mergeBy(identityOf, cookieContent, base.cookies, mine.cookies, theirs.cookies),
    origins: mergeBy(({ origin }) => origin, originContent, base.origins, mine.origins, theirs.origins),
  };
}
