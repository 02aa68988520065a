export interface Cookie {
  name: string;
  value: string;
  /** With a leading dot, the cookie also goes to subdomains. */
  domain: string;
  path: string;
  /** Epoch seconds, or -1 for a cookie that ends with the session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
  /** The top-level site under which a partitioned cookie is kept. */
  partitionKey?: string;
  /** Chromium's second half of the partition, under the name that Playwright's files give it. */
  _crHasCrossSiteAncestor?: boolean;
}

export interface StorageItem {
  name: string;
  value: string;
}

export type StorageAreaName = 'local' | 'session';

export interface StorageArea {
  /** A frame inside another site has storage apart from that of its origin's own pages. */
  isPartitioned: boolean;
  items(): Promise<StorageItem[]>;
  set(item: StorageItem): Promise<void>;
  remove(name: string): Promise<void>;
  clear(): Promise<void>;
}

/** A page that is no tab and sends no request. */
export interface ScratchPage extends AsyncDisposable {
  /** The origin's localStorage, until the next call. */
  visit(origin: string): Promise<StorageArea>;
}
