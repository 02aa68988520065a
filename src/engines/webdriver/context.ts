// A WebDriver session's windows. The protocol has no events, so Reins polls:
//
// 1. A bridge script in each document records errors, requests, popups and unloading (inpage/tools/bridge.ts).
// 2. A timer polls the front page, and any that is loading: often while commands are running, seldom when idle.
// 3. A page's poll reads its bridge and its address, and emits what changed (status-events.ts, navigation.ts).
// 4. The same round lists the windows, to find popups and closed tabs, and checks the download folder.
// 5. Every action polls once more before it returns, so that its effects are known by then.
import { Emitter } from '../../base/emitter.ts';
import { except, hasCode, ignore, toReinsError } from '../../base/errors.ts';
import { log, logFailure } from '../../base/log.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { ContextCapabilities } from '../capabilities.ts';
import type { ContextDriver, ContextOptions, Download } from '../driver.ts';
import { resize } from './capabilities.ts';
import { WebDriverError } from './client.ts';
import { DownloadWatcher } from './downloads.ts';
import { WebDriverPage } from './page.ts';
import type { WebDriverSession } from './session.ts';
import { cookies } from './storage.ts';

const POLL_MS = { loading: 10, inUse: 100, idle: 1000 };
const IN_USE_MS = 3000;

export interface TouchScreen {
  /** Where the page's corner is on the screen. */
  origin: Point;
  width: number;
}

/** How one browser and its driver differ from another. */
export interface Platform {
  /** The address that the driver reports changes as soon as a navigation starts. */
  showsPendingUrl: boolean;
  /** The browser can read this machine's files. */
  sharesFiles: boolean;
  /** Where the browser saves downloads, if that can be known. */
  downloadFolder?: string;
  touchScreen?: TouchScreen;
}

export class WebDriverContext implements ContextDriver {
  readonly events = new Emitter<{ download: Download }>();
  readonly capabilities: Partial<ContextCapabilities>;
  readonly session: WebDriverSession;
  readonly platform: Platform;
  /** The page that was last acted on. A new window or a download is attributed to it. */
  lastActive: WebDriverPage | undefined;
  /** The size for new tabs. */
  viewport: ContextOptions['viewport'];
  readonly #options: ContextOptions;
  readonly #pages = new Map<string, WebDriverPage>();
  readonly #downloads: DownloadWatcher | undefined;
  /** Windows that were open before, such as a person's tabs on a phone. They are left alone. */
  readonly #otherWindows: string[];
  /** Blank windows that are not yet pages. */
  #spares: string[];
  #usedAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #lastPollFailure = '';

  constructor(
    session: WebDriverSession,
    platform: Platform,
    options: ContextOptions,
    blank: string,
    otherWindows: string[],
  ) {
    this.session = session;
    this.platform = platform;
    this.viewport = options.viewport;
    this.#options = options;
    this.#spares = [blank];
    this.#otherWindows = otherWindows;
    this.capabilities = { cookies: cookies(session, () => [...this.#pages.values()]) };
    this.#downloads = platform.downloadFolder
      ? new DownloadWatcher(platform.downloadFolder, options.downloadFolder, (name, done) =>
          this.#onDownload(name, done),
        )
      : undefined;
    session.events.on('disconnected', () => {
      this.#stop();
      for (const page of this.#pages.values()) page.commands.end('crashed');
    });
    this.#schedule(POLL_MS.inUse);
  }

  #onDownload(suggestedName: string, finished: Promise<string>): void {
    const page = this.lastActive;
    const url = page?.navigation.pendingUrl ?? '';
    finished.catch(ignore);
    this.events.emit('download', { url, suggestedName, page, finished });
    page?.navigation.abandon();
    page?.events.emit('progress', undefined);
  }

  /** A poll's failure comes back every round, so a repeat is not logged. The driver's own words may quote the page. */
  readonly logPollFailure = (error: unknown): void => {
    if (hasCode(error, 'tab_gone', 'document_gone', 'dialog_open', 'crashed')) return;
    const reason = error instanceof WebDriverError ? error.kind : toReinsError(error).message;
    if (reason !== this.#lastPollFailure) log(`polling the browser failed: ${reason}`);
    this.#lastPollFailure = reason;
  };

  noteUse(): void {
    const wasIdle = performance.now() - this.#usedAt > IN_USE_MS;
    this.#usedAt = performance.now();
    if (wasIdle && this.#timer) this.#schedule(POLL_MS.inUse);
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = this.#isClosed ? undefined : setTimeout(() => void this.#pollOnTimer(), ms).unref();
  }

  /** Asking a window brings it to the front, so one in the background is asked only while it loads. */
  async #pollOnTimer(): Promise<void> {
    this.#timer = undefined;
    const front = this.#pages.get(this.session.window ?? '');
    const isInUse = performance.now() - this.#usedAt < IN_USE_MS;
    for (const page of this.#pages.values())
      if (page !== front && page.isLoading && (isInUse || page.navigation.pendingUrl)) await page.poll();
    await this.poll(front);
    this.#schedule(this.#nextPollMs());
  }

  #nextPollMs(): number {
    const pages = [...this.#pages.values()];
    if (performance.now() - this.#usedAt < IN_USE_MS)
      return pages.some(({ isLoading }) => isLoading) ? POLL_MS.loading : POLL_MS.inUse;
    const isBusy = this.#downloads?.isBusy || pages.some(({ navigation }) => navigation.pendingUrl);
    return isBusy ? POLL_MS.inUse : POLL_MS.idle;
  }

  /** Brings up to date what is known of `page`, the windows and the downloads. */
  async poll(page: WebDriverPage | undefined): Promise<void> {
    await page?.poll();
    await this.session
      .exclusively(async () => {
        await this.#downloads?.check();
        await this.checkWindows();
      })
      .catch(this.logPollFailure);
    if (this.#timer && page?.isLoading) this.#schedule(POLL_MS.loading);
  }

  /** Call it only inside `session.exclusively`. */
  async checkWindows(): Promise<void> {
    const handles = await this.session.send<string[]>('GET', '/window/handles');
    this.#spares = this.#spares.filter((handle) => handles.includes(handle));
    for (const page of this.#pages.values()) if (!handles.includes(page.id)) this.#remove(page);
    const known = [...this.#pages.keys(), ...this.#spares, ...this.#otherWindows];
    for (const handle of handles.filter((each) => !known.includes(each))) {
      const popup = this.#add(handle, this.lastActive ?? this.#pages.values().next().value);
      popup.navigation.loadState = 'commit';
      this.#options
        .preparePage(popup)
        .catch(except('tab_gone', 'document_gone', 'crashed'))
        .catch(logFailure('setting up a popup'));
      void popup.poll();
    }
  }

  #add(handle: string, opener: WebDriverPage | undefined): WebDriverPage {
    const page = new WebDriverPage(this, handle, opener, this.#options.scripts);
    this.#pages.set(handle, page);
    return page;
  }

  #remove(page: WebDriverPage): void {
    this.#pages.delete(page.id);
    if (this.lastActive === page) this.lastActive = undefined;
    if (this.session.window === page.id) this.session.window = undefined;
    page.commands.end('closed');
  }

  /** Call it only inside `session.exclusively`. */
  async #openWindow(type: 'tab' | 'window'): Promise<string> {
    await this.checkWindows();
    const [other] = this.#pages.keys();
    if (!this.session.window && other) await this.session.switchTo(other);
    return (await this.session.send<{ handle: string }>('POST', '/window/new', { type })).handle;
  }

  async newPage(place: 'tab' | 'window' = 'tab'): Promise<WebDriverPage> {
    const page = await this.session.exclusively(async () =>
      this.#add(this.#spares.shift() ?? (await this.#openWindow(place)), undefined),
    );
    await page.poll();
    if (this.viewport) await resize(page, this.viewport);
    await this.#options.preparePage(page);
    return page;
  }

  /** Closing the last window would end the session, so another takes its place, or else it is emptied and kept. */
  closeWindow(page: WebDriverPage): Promise<void> {
    return this.session.exclusively(async () => {
      const isLast = this.#pages.size === 1 && !this.#spares.length;
      const spare = isLast ? ((await this.#openWindow('tab').catch(ignore)) ?? page.id) : undefined;
      if (spare) this.#spares.push(spare);
      await this.session.switchTo(page.id);
      if (spare === page.id) await this.session.send('POST', '/url', { url: 'about:blank' });
      else await this.session.send('DELETE', '/window');
      this.#remove(page);
    });
  }

  #stop(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#downloads?.abandon();
  }

  /** Its windows close with the browser, which has no other context. */
  async close(): Promise<void> {
    this.#stop();
    for (const page of this.#pages.values()) page.commands.end(this.session.connected ? 'closed' : 'crashed');
  }
}
