// Works out a window's navigations from two things that can be polled: its document, and its address bar.
import type { NavigationState } from '../driver.ts';
import type { Status } from './bridge.ts';

/** The address bar may lag this far behind the start of a navigation. */
const START_MS = 400;
/** A script that leaves for an address that never shows may have reloaded, or have been answered with no page. */
const UNKNOWN_TARGET_MS = 2000;
const SAME_ADDRESS_MS = 30_000;

const LOAD_STATES = { interactive: 'domcontentloaded', complete: 'load' } as const;

/** Chromium's names, which hints and users' scripts go by. */
const ERROR_NAMES: [RegExp, string][] = [
  [/connection.refused|could not connect to the server/i, 'net::ERR_CONNECTION_REFUSED'],
  [/error resolving|can.t find the server|NAME_NOT_RESOLVED/i, 'net::ERR_NAME_NOT_RESOLVED'],
  [/certificate/i, 'net::ERR_CERT_INVALID'],
  [/TLS handshake/i, 'net::ERR_SSL_PROTOCOL_ERROR'],
];

/** The address without the parts that the address bar and `location` may disagree on. */
function bare(address: string): string {
  const url = URL.parse(address);
  return url ? Object.assign(url, { hash: '', username: '', password: '' }).href : address;
}

export class Navigation implements NavigationState {
  pendingUrl: string | undefined;
  loadState: NavigationState['loadState'] = 'load';
  /** WebDriver does not report the HTTP status. */
  readonly status = undefined;
  error: string | undefined;
  /** The document's address, or on an error page the one that failed. */
  url = 'about:blank';
  /** Counts new documents, new addresses and moves through history. */
  changes = 0;
  readonly #showsPendingUrl: boolean;
  #document: Status | undefined;
  /** The navigation that Reins last started. */
  #requested: { url: string; at: number } | undefined;
  /** The address bar has shown the pending navigation, so its going back is the end of that. */
  #wasShown = false;
  /** The document said that it was unloading, but no navigation followed. */
  #isStaying = false;

  constructor(showsPendingUrl: boolean) {
    this.#showsPendingUrl = showsPendingUrl;
  }

  expect(url: string, now = performance.now()): void {
    const staysInDocument = url.includes('#') && bare(url) === bare(this.url) && !this.error;
    if (staysInDocument) return;
    this.#requested = { url, at: now };
    this.#wasShown = false;
    this.pendingUrl = url;
  }

  /** The navigation was stopped, or became a download. */
  abandon(): void {
    this.#requested = undefined;
    this.#wasShown = false;
    this.#isStaying = true;
    this.pendingUrl = undefined;
  }

  /** `address` must have been read after `document`. Tells how the main frame has moved, if it has. */
  update(document: Status, address: string, now = performance.now()): { sameDocument: boolean } | undefined {
    const before = this.#document;
    const urlBefore = this.url;
    const isNew = document.documentId !== before?.documentId;
    this.#document = document;
    if (isNew && before) [this.#requested, this.#wasShown] = [undefined, false];
    if (isNew) this.error = undefined;
    if (isNew || (document.leaving?.ageMs ?? 0) < (before?.leaving?.ageMs ?? Number.POSITIVE_INFINITY))
      this.#isStaying = false;

    const reason = document.blankText.trim();
    if (!this.error) this.url = document.url;
    if (!this.error && reason && address !== 'about:blank' && (isNew || before?.readyState !== 'complete')) {
      this.error = ERROR_NAMES.find(([symptom]) => symptom.test(reason))?.[1] ?? reason.split('\n', 1)[0];
      this.url = address;
    }
    const isBlankAndLoading = document.url === 'about:blank' && document.readyState !== 'complete';
    this.loadState = isBlankAndLoading
      ? 'commit'
      : (LOAD_STATES[document.readyState as keyof typeof LOAD_STATES] ?? 'commit');
    this.pendingUrl = this.#pending(document, address, now);

    const hasMoved = this.url !== urlBefore || (before !== undefined && (isNew || document.moves !== before.moves));
    if (!hasMoved) return undefined;
    this.changes++;
    return { sameDocument: !isNew };
  }

  #pending({ leaving }: Status, address: string, now: number): string | undefined {
    // A window that a script has written to keeps a blank address bar.
    if (bare(address) !== bare(this.url) && (/^(https?|file):/.test(address) || this.#requested)) {
      this.#wasShown = true;
      return address;
    }
    if (this.#wasShown) this.abandon();
    const unseen = this.#requested
      ? { url: this.#requested.url, ageMs: now - this.#requested.at }
      : !this.#isStaying && leaving;
    if (!unseen) return undefined;
    const wouldShow = this.#showsPendingUrl && unseen.url !== undefined && bare(unseen.url) !== bare(this.url);
    const limitMs = unseen.url === undefined ? UNKNOWN_TARGET_MS : wouldShow ? START_MS : SAME_ADDRESS_MS;
    // A navigation that Reins started reaches the address bar later than a click does.
    if (unseen.ageMs < Math.max(limitMs, this.#requested ? UNKNOWN_TARGET_MS : 0)) return unseen.url ?? this.url;
    this.abandon();
    return undefined;
  }
}
