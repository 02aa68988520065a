// A session's logins, in the shape of Playwright's storage state with agent-browser's sessionStorage.
import type { Cookie, Passkey, StorageItem } from '../engines/capabilities.ts';
import type { Database } from '../inpage/tools/protocol.ts';

export interface OriginState {
  origin: string;
  localStorage: StorageItem[];
  sessionStorage: StorageItem[];
  indexedDB?: Database[];
}

export interface LoginState {
  cookies: Cookie[];
  origins: OriginState[];
  /** Those of a virtual authenticator. */
  credentials?: Passkey[];
}

/** To spread into a state, which has no such field where there are none. */
export const withPasskeys = (credentials: Passkey[] = []) => (credentials.length ? { credentials } : {});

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

/** Leaves out the origins that hold nothing, and the field for databases where there is none. */
export function withoutEmpty(origins: OriginState[]): OriginState[] {
  return origins.flatMap(({ indexedDB, ...entry }) => {
    if (indexedDB?.length) return { ...entry, indexedDB };
    return entry.localStorage.length || entry.sessionStorage.length ? entry : [];
  });
}

/** Keeps only the last of each name. */
export function lastOfEach<T extends { name: string }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.name, item])).values()];
}
