import { join } from 'node:path';
import { disposable, Emitter } from '../base/emitter.ts';
import { ignore, ReinsError } from '../base/errors.ts';
import { reinsHome } from '../base/home.ts';
import { logFailure } from '../base/log.ts';
import type { Operation } from '../base/operation.ts';
import { Queue } from '../base/queue.ts';
import { count, quote } from '../base/text.ts';
import { need } from '../engines/capabilities.ts';
import type { BrowserDriver, ContextDriver, Dialog, Download, PageDriver } from '../engines/driver.ts';
import type { Host, LaunchRequest } from '../hosts/host.ts';
import type { Notice } from '../page/notices.ts';
import { Page } from '../page/page.ts';
import { RefTable } from '../page/refs.ts';
import type { Limits } from '../security/limits.ts';
import { limitsIn } from '../security/limits.ts';
import { Secrets } from '../security/secrets.ts';
import type { Settings } from '../settings/table.ts';
import { Downloads } from './downloads.ts';
import { Journal } from './journal.ts';
import { Logins } from './logins/logins.ts';
import { RequestLog } from './network/log.ts';
import { SessionSetup } from './network/page-setup.ts';
import { SendGate } from './network/send-gate.ts';
import { announcePopup } from './popups.ts';
import { Tab, type TabTraits } from './tab.ts';
import type { Trail } from './trail.ts';

const NEWS_KEPT = 30;
const MOST_BLOCKED_HOSTS = 1000;

export type DialogPolicy = 'manual' | 'accept' | 'dismiss';

/** Runs for each tab before anything in it does. It must not wait for the page's scripts. */
type TabPreparation = (tab: Tab) => unknown;

/** A set of tabs with their cookies, storage and refs. It outlasts a browser that dies. */
export class Session {
  readonly name: string;
  /** As they were when the session started. */
  readonly settings: Settings;
  /** What variables and files said then, though an option may have overruled them. */
  settingsWithoutOptions: Partial<Settings> | undefined;
  /** Those that it started with, and the policies that later commands brought. */
  limits: Limits;
  readonly secrets = new Secrets();
  readonly refs = new RefTable();
  readonly requests = new RequestLog();
  /** Emulation, routes, headers and init scripts. */
  readonly pageSetup = new SessionSetup(this);
  readonly sendGate = new SendGate();
  readonly logins = new Logins();
  readonly journal = new Journal();
  /** By the id of the tab that each began in. A popup's steps are its opener's. */
  readonly trails = new Map<string, Trail>();
  /** Held while a command looks for the tab that a person has in front. */
  readonly frontTabQueue = new Queue();
  readonly events = new Emitter<{ commandEnded: { effect: 'read' | 'write' }; tabsChanged: undefined }>();
  /** Awaited after each command, so that what they tell is in its reply. They must be brief. */
  readonly beforeReply = new Set<() => Promise<void>>();
  readonly downloads: Downloads;
  readonly tabs = new Map<string, Tab>();
  active: Tab | undefined;
  dialogPolicy: DialogPolicy = 'manual';
  /** These three are replaced in a recovery. */
  host!: Host;
  browser!: BrowserDriver;
  context!: ContextDriver;
  recoveries = 0;
  maxTabs: number;
  /** The active tab changes only when a command says so. */
  isPinned = false;
  /** A video of one of its tabs is being made, which viewers are told. */
  isRecording = false;
  lastTabNumber = 0;
  readonly #opening = new Queue();
  readonly #firstTab = new Queue();
  readonly #setups = new Set<TabPreparation>();
  readonly #cleanUps = new Set<() => unknown>();
  /** For the page that is being opened, or by id for those that are being joined. */
  readonly #traits = new Map<string, TabTraits>();
  readonly #blockedHosts = new Set<string>();
  #news: Notice[] = [];
  #lostPinnedTab: Tab | undefined;

  constructor({ settings, env }: LaunchRequest) {
    this.name = settings.session;
    this.settings = settings;
    this.limits = limitsIn(settings);
    this.maxTabs = settings.maxTabs;
    this.downloads = new Downloads(settings.downloadPath ?? join(reinsHome(env), 'downloads'));
  }

  /** Its cookies and storage are a person's, in a browser that Reins did not launch. */
  get isShared(): boolean {
    return this.context.capabilities.openPages !== undefined;
  }

  /** Runs `setup` for every tab, now and until the result is disposed of. */
  async setUpEachTab(setup: TabPreparation): Promise<Disposable> {
    this.#setups.add(setup);
    await Promise.all([...this.tabs.values()].filter(({ page }) => !page.ended).map(setup));
    return disposable(() => this.#setups.delete(setup));
  }

  /** Clean-ups run last first, while the tabs are still open. */
  onClose(cleanUp: () => unknown): void {
    this.#cleanUps.add(() => cleanUp());
  }

  /** Runs `work`, and hands `keep` a way to take back the set-ups and run the clean-ups that it added. */
  async undoably(work: () => Promise<void>, keep: (undo: () => Promise<void>) => void): Promise<void> {
    const before = new Set<unknown>([...this.#setups, ...this.#cleanUps]);
    await work().finally(() => {
      const setups = [...this.#setups].filter((setup) => !before.has(setup));
      const cleanUps = [...this.#cleanUps].filter((cleanUp) => !before.has(cleanUp));
      keep(() => {
        for (const setup of setups) this.#setups.delete(setup);
        return this.#cleanUp(cleanUps);
      });
    });
  }

  /** Keeps something that concerns no one tab for the next reply. */
  notify(notice: Notice): void {
    this.#news = [...this.#news.slice(1 - NEWS_KEPT), notice];
  }

  /** The allowlist has turned this host away. */
  noteBlocked(hostname: string): void {
    if (this.#blockedHosts.size < MOST_BLOCKED_HOSTS) this.#blockedHosts.add(hostname);
  }

  /** One notice for all the hosts that have been blocked since the last. */
  takeBlocked(): Notice[] {
    const hosts = [...this.#blockedHosts];
    this.#blockedHosts.clear();
    return hosts.length ? [{ type: 'hostsBlocked', hosts }] : [];
  }

  takeNews(): Notice[] {
    return [...this.#news.splice(0), ...this.takeBlocked()];
  }

  /** Opens a tab, and makes it the active one. */
  async newTab(op: Operation, traits: TabTraits = {}, place?: 'tab' | 'window'): Promise<Tab> {
    this.active = await this.openTab(op, traits, place);
    return this.active;
  }

  /** With the id of a tab that has crashed, the new tab takes that one's place. */
  async openTab(op: Operation, traits: TabTraits = {}, place?: 'tab' | 'window'): Promise<Tab> {
    using _turn = await this.#opening.enter(op);
    this.#checkRoom(traits);
    this.#traits.set('', traits);
    using _traits = disposable(() => this.#traits.delete(''));
    return this.#opened(await op.race(this.context.newPage(place)));
  }

  /** Takes in a page that is already open in an attached browser. */
  async joinTab(
    op: Operation,
    pageId: string,
    traits: TabTraits & Required<Pick<TabTraits, 'standing'>>,
  ): Promise<Tab> {
    this.#checkRoom(traits);
    this.#traits.set(pageId, traits);
    op.waitingFor = 'the tab to answer (is a dialog open in it?)';
    const driver = await op.race(need(this.context, 'openPages').join(pageId));
    op.waitingFor = '';
    return this.#opened(driver);
  }

  #checkRoom({ id, label }: TabTraits): void {
    if (id) return;
    if (label && (/^t?\d+$/.test(label) || this.lookUpTab(label)))
      throw new ReinsError('usage', `The label ${quote(label)} is taken, or looks like a tab id.`);
    if (this.maxTabs && this.tabs.size >= this.maxTabs) {
      throw new ReinsError(
        'limit_reached',
        `The session already has ${count(this.tabs.size, 'tab')}, which is its limit.`,
        {
          hint: 'Close one with `reins tab close TAB`, or raise --max-tabs.',
        },
      );
    }
  }

  #opened(driver: PageDriver): Tab {
    const tab = this.#tabOf(driver);
    if (!tab) throw new ReinsError('tab_gone', 'The new tab closed at once.');
    return tab;
  }

  /** By id, label or the engine's own id. */
  lookUpTab(name: string): Tab | undefined {
    return (
      this.tabs.get(name) ??
      [...this.tabs.values()].find(({ label, page }) => label === name || page.driver.id === name)
    );
  }

  findTab(name: string): Tab {
    const tab = this.lookUpTab(name);
    if (tab) return tab;
    const hint = /^\d+$/.test(name)
      ? `Tab ids start with a t, as in t${name}.`
      : '`reins tab` lists the tabs, and `reins tab open NAME` makes one.';
    throw new ReinsError('unknown_tab', `There is no tab ${quote(name)}.`, { hint });
  }

  /** The tab that a command is for. With `mayOpen`, a session that has none that it may steer gets one. */
  async tabFor(op: Operation, name: string | undefined, mayOpen: boolean): Promise<Tab> {
    if (name !== undefined) return this.findTab(name);
    using _turn = await this.#firstTab.enter(op);
    if (this.active && !(mayOpen && this.active.standing === 'watched')) return this.active;
    if (this.#lostPinnedTab && this.isPinned) {
      const { id, page } = this.#lostPinnedTab;
      throw new ReinsError('tab_gone', `The pinned tab ${id} has closed.`, {
        hint: 'Choose another with `reins tab TAB`, or open one with `reins tab new`.',
        data: { targetId: page.driver.id, lastUrl: page.url },
      });
    }
    if (mayOpen) return await this.newTab(op);
    throw new ReinsError('no_browser', 'No tab is open.', { hint: 'Open one with `reins open URL`.' });
  }

  /** A person's tab is only let go of. */
  async closeTab(op: Operation, tab: Tab): Promise<void> {
    this.#remove(tab);
    await op.race(this.#release(tab));
  }

  async close(): Promise<void> {
    await this.#cleanUp([...this.#cleanUps]);
    const tabs = [...this.tabs.values()];
    this.tabs.clear();
    if (this.context && this.isShared) await Promise.all(tabs.map((tab) => this.#release(tab)));
    await this.context?.close();
  }

  async #cleanUp(cleanUps: (() => unknown)[]): Promise<void> {
    for (const cleanUp of cleanUps.toReversed())
      if (this.#cleanUps.delete(cleanUp))
        await Promise.resolve().then(cleanUp).catch(logFailure('a clean-up of the session'));
  }

  async #release({ belongsToPerson, page: { driver } }: Tab): Promise<void> {
    await (belongsToPerson ? this.context.capabilities.openPages?.leave(driver) : driver.close());
  }

  #tabOf(driver: PageDriver | undefined): Tab | undefined {
    return [...this.tabs.values()].find(({ page }) => page.driver === driver);
  }

  #autoAnswer(tab: Tab, { type }: Dialog): boolean | undefined {
    if (!isOurDoing(tab)) return undefined;
    if (this.dialogPolicy !== 'manual') return this.dialogPolicy === 'accept';
    return (type === 'alert' || type === 'beforeunload') && !this.settings.noAutoDialog ? true : undefined;
  }

  /** For the engine to call with each download. */
  receive(download: Download): void {
    const tab = this.#tabOf(download.page) ?? this.active;
    if (tab && isOurDoing(tab)) this.downloads.add(download, tab.page);
    else download.finished.catch(ignore);
  }

  /** For the engine to call with each new page. */
  async adopt(driver: PageDriver): Promise<void> {
    const parent = this.#tabOf(driver.opener);
    const key = this.#traits.has(driver.id) || driver.opener ? driver.id : '';
    const given = this.#traits.get(key);
    this.#traits.delete(key);
    const traits = given ?? { standing: driver.opener && !(parent && isOurDoing(parent)) ? 'watched' : 'own' };
    const page = new Page(driver, { refs: this.refs, autoAnswer: (dialog) => this.#autoAnswer(tab, dialog) });
    const tab: Tab = new Tab(page, parent, { ...traits, id: traits.id ?? `t${++this.lastTabNumber}` });
    if (this.active?.id === tab.id) this.active = tab;
    this.tabs.set(tab.id, tab);
    this.events.emit('tabsChanged', undefined);
    driver.events.on('closed', () => this.#onClosedByPage(tab));
    // A middle click opens a tab that has no opener.
    const opener = parent ?? [...this.tabs.values()].find((other) => other.page.expected.has('popup'));
    if (!given) tab.claim.opener = opener?.claim;
    if (opener && !given) announcePopup(this, tab, opener).catch(logFailure('announcing a popup'));
    await Promise.all([...this.#setups].map((setup) => setup(tab)));
  }

  #onClosedByPage(tab: Tab): void {
    if (this.tabs.get(tab.id) !== tab) return;
    if (tab.isCutOff) {
      (tab.page.isActing ? tab.page : this).notify({ type: 'tabCutOff', tabId: tab.id, url: tab.page.url });
      return;
    }
    const wasActive = this.active === tab;
    this.#remove(tab);
    // Nobody has been told of a popup that a person opened in a hand-off.
    if (!wasActive && (tab.page.url === 'about:blank' || tab.claim.opener?.handedOver)) return;
    const newActiveId = wasActive ? this.active?.id : undefined;
    const notice: Notice = { type: 'tabClosed', tabId: tab.id, newActiveId, loss: tab.page.driver.loss };
    (tab.page.isActing ? tab.page : this).notify(notice);
  }

  #remove(tab: Tab): void {
    this.tabs.delete(tab.id);
    this.trails.delete(tab.id);
    if (this.active === tab) {
      this.#lostPinnedTab = this.isPinned ? tab : undefined;
      const next = this.tabs.get(tab.opener?.id ?? '') ?? [...this.tabs.values()].at(-1);
      this.active = this.isPinned ? undefined : next;
    }
    this.events.emit('tabsChanged', undefined);
  }
}

/** What happens in a person's tab while no command is under way is the person's doing, and is left to them. */
const isOurDoing = (tab: Tab) => !tab.belongsToPerson || tab.claim.running.size > 0;
