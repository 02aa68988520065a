// A session's logins, in the shape of Playwright's storage state with agent-browser's sessionStorage.
import type { Cookie, StorageItem } from '../engines/capabilities/storage.ts';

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

/** Two cookies with the same identity replace each other. */
export function identityOf({ name, domain, path, partitionKey }: Cookie): string {
  // An address has no subdomains, so the browser drops its dot.
  return JSON.stringify([name, domain.replace(/^\.(?=[\d.]+$)/, ''), path, partitionKey]);
}
