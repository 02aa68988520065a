import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Emitter } from '../base/emitter.ts';
import { ignore, ReinsError } from '../base/errors.ts';
import { reinsHome } from '../base/home.ts';
import { Operation } from '../base/operation.ts';
import { oneLine, quote, shorten } from '../base/text.ts';
import { originOf } from '../base/urls.ts';
import type { BrowserDriver, ContextDriver, Dialog, PageDriver } from '../engines/driver.ts';
import type { LaunchRequest } from '../hosts/launch.ts';
import { type Notice, Page } from '../page/page.ts';
import { RefTable } from '../page/refs.ts';
import { PAGE_SCRIPTS } from '../page/scripts.ts';
import type { Settings } from '../settings/table.ts';
import { makeTemporaryFolder } from '../store/files.ts';
import { Downloads } from './downloads.ts';
import { EXTENSIONS } from './extensions/index.ts';
import { Queue } from './queue.ts';
import { Tab } from './tab.ts';

const VIEWPORT = { width: 1280, height: 720 };
const POPUP_LIMIT_MS = 2500;
const NEWS_KEPT = 30;

export type DialogPolicy = 'manual' | 'accept' | 'dismiss';

/** Runs for each tab before anything in it does. It must not wait for the page's scripts. */
export type TabSetup = (tab: Tab) => unknown;

/** One browser context, with its tabs and refs. */
export class Session {
  readonly name: string;
  /** As they were when the session started. */
  readonly settings: Settings;
  readonly browser: BrowserDriver;
  readonly refs = new RefTable();
  readonly events = new Emitter<{ commandEnded: { effect: 'read' | 'write' } }>();
  readonly downloads: Downloads;
  readonly tabs = new Map<string, Tab>();
  active: Tab | undefined;
  dialogPolicy: DialogPolicy = 'manual';
  context!: ContextDriver;
  readonly #setups = new Set<TabSetup>();
  readonly #firstTab = new Queue();
  readonly #cleanUps: (() => unknown)[] = [];
  #news: Notice[] = [];
  #lastTabNumber = 0;

  private constructor(browser: BrowserDriver, { settings, env }: LaunchRequest) {
    this.name = settings.session;
    this.settings = settings;
    this.browser = browser;
    this.downloads = new Downloads(settings.downloadPath ?? join(reinsHome(env), 'downloads'));
  }

  static async start(op: Operation, browser: BrowserDriver, request: LaunchRequest): Promise<Session> {
    const session = new Session(browser, request);
    const downloadFolder = await makeTemporaryFolder('downloads');
    session.onClose(() => rm(downloadFolder, { recursive: true, force: true }));
    try {
      const preparePage = (page: PageDriver) => session.#adopt(page);
      session.context = await op.race(
        browser.newContext({ scripts: PAGE_SCRIPTS, viewport: VIEWPORT, downloadFolder, preparePage }),
      );
      session.context.events.on('download', (download) => {
        const tab = session.#tabOf(download.page) ?? session.active;
        if (tab) session.downloads.add(download, tab.page);
      });
      for (const extend of EXTENSIONS) await extend(op, session, request);
      await session.newTab(op);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Runs `setup` for every tab, now and until the result is disposed of. */
  async setUpEachTab(setup: TabSetup): Promise<Disposable> {
    this.#setups.add(setup);
    await Promise.all([...this.tabs.values()].map(setup));
    return { [Symbol.dispose]: () => void this.#setups.delete(setup) };
  }

  onClose(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Keeps something that concerns no one tab for the next reply. */
  tell(kind: Notice['kind'], text: string): void {
    this.#news = [...this.#news.slice(1 - NEWS_KEPT), { kind, text }];
  }

  takeNews(): Notice[] {
    return this.#news.splice(0);
  }

  async newTab(op: Operation): Promise<Tab> {
    const tab = this.#tabOf(await op.race(this.context.newPage()));
    if (!tab) throw new ReinsError('tab_gone', 'The new tab closed at once.');
    this.active = tab;
    return tab;
  }

  /** By id, label or the engine's own id. */
  findTab(name: string): Tab {
    const tab =
      this.tabs.get(name) ??
      [...this.tabs.values()].find(({ label, page }) => label === name || page.driver.id === name);
    if (tab) return tab;
    const hint = /^\d+$/.test(name) ? `Tab ids start with a t, as in t${name}.` : '`reins tab` lists the tabs.';
    throw new ReinsError('unknown_tab', `There is no tab ${quote(name)}.`, { hint });
  }

  /** The tab that a command is for. With `mayOpen`, a session that has none gets one. */
  async tabFor(op: Operation, name: string | undefined, mayOpen: boolean): Promise<Tab> {
    if (name !== undefined) return this.findTab(name);
    using _turn = await this.#firstTab.enter(op);
    if (this.active?.page.ended && mayOpen) await this.closeTab(op, this.active);
    const tab = this.active ?? (mayOpen ? await this.newTab(op) : undefined);
    if (!tab) throw new ReinsError('no_browser', 'No tab is open.', { hint: 'Open one with `reins open URL`.' });
    return tab;
  }

  async closeTab(op: Operation, tab: Tab): Promise<void> {
    this.#remove(tab);
    await op.race(tab.page.driver.close());
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await Promise.resolve().then(cleanUp).catch(ignore);
    this.tabs.clear();
    await this.context?.close();
  }

  #tabOf(driver: PageDriver | undefined): Tab | undefined {
    return [...this.tabs.values()].find(({ page }) => page.driver === driver);
  }

  #autoAnswer({ type }: Dialog): boolean | undefined {
    if (this.dialogPolicy !== 'manual') return this.dialogPolicy === 'accept';
    return (type === 'alert' || type === 'beforeunload') && !this.settings.noAutoDialog ? true : undefined;
  }

  async #adopt(driver: PageDriver): Promise<void> {
    const page = new Page(driver, { refs: this.refs, autoAnswer: (dialog) => this.#autoAnswer(dialog) });
    const tab = new Tab(`t${++this.#lastTabNumber}`, page, this.#tabOf(driver.opener));
    this.tabs.set(tab.id, tab);
    driver.events.on('closed', () => this.#onClosedByPage(tab));
    // A middle click opens a tab that has no opener.
    const opener = tab.opener ?? [...this.tabs.values()].find((other) => other.page.expected.has('popup'));
    if (opener) this.#announcePopup(tab, opener).catch(ignore);
    await Promise.all([...this.#setups].map((setup) => setup(tab)));
  }

  /** A popup on its opener's origin is followed; any other stays in the background. */
  async #announcePopup(tab: Tab, opener: Tab): Promise<void> {
    const { page } = tab;
    opener.page.expected.set(tab, 'a new tab').delete('popup');
    try {
      using op = new Operation(2 * POPUP_LIMIT_MS);
      await op.within(POPUP_LIMIT_MS, page.until(op, () => page.url !== 'about:blank').catch(ignore));
      if (page.ended) return;
      const url = page.driver.navigation.pendingUrl ?? page.url;
      const isFollowed =
        tab.opener?.page.isActing &&
        this.active === opener &&
        originOf(url) !== undefined &&
        originOf(url) === originOf(opener.page.url);
      const place = isFollowed
        ? 'and it is now the active tab'
        : `in the background (\`reins tab ${tab.id}\` switches to it)`;
      page.takeNotices();
      opener.page.tell('tab', `New tab ${tab.id} opened at ${oneLine(shorten(url, 300))}, ${place}`);
      if (!isFollowed) return;
      this.active = tab;
      opener.page.successor = page;
    } finally {
      opener.page.expected.delete(tab);
    }
  }

  #onClosedByPage(tab: Tab): void {
    if (!this.tabs.has(tab.id)) return;
    const wasActive = this.active === tab;
    this.#remove(tab);
    if (!wasActive && tab.page.url === 'about:blank') return;
    const text = `Tab ${tab.id} closed${wasActive && this.active ? `; the active tab is now ${this.active.id}` : ''}`;
    if (tab.page.isActing) tab.page.tell('tab', text);
    else this.tell('tab', text);
  }

  #remove(tab: Tab): void {
    this.tabs.delete(tab.id);
    if (this.active === tab) this.active = this.tabs.get(tab.opener?.id ?? '') ?? [...this.tabs.values()].at(-1);
  }
}
