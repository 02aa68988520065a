import type { BrowsingContext } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities } from '../capabilities.ts';
import type { ContextDriver, ContextOptions, Download } from '../driver.ts';
import type { BidiBrowser } from './browser.ts';
import { logUnlessGone, type Scope } from './connection.ts';
import { LISTENER_SCRIPT } from './discovery.ts';
import { Downloads } from './downloads.ts';
import { DOCUMENT_SCRIPT } from './navigation.ts';
import { openPages } from './open-pages.ts';
import { BidiPage } from './page.ts';
import { cookies, openScratchPage } from './storage.ts';

/** The id of the profile's own context. */
export const PROFILE = 'default';

const LARGEST_BODY = 10_000_000;
const PAGE_EVENTS = [
  'navigationStarted',
  'navigationCommitted',
  'navigationFailed',
  'fragmentNavigated',
  'historyUpdated',
  'domContentLoaded',
  'load',
  'userPromptOpened',
  'userPromptClosed',
  'downloadWillBegin',
  'downloadEnd',
].map((name) => `browsingContext.${name}`);

export type Undo = () => Promise<unknown>;

export class BidiContext implements ContextDriver {
  readonly events = new Emitter<{ download: Download }>();
  readonly capabilities: Partial<ContextCapabilities>;
  readonly browser: BidiBrowser;
  readonly id: string;
  readonly options: ContextOptions;
  readonly pages = new Map<string, BidiPage>();
  readonly downloads: Downloads;
  #refusesDownloads: boolean | undefined;
  /** True if the context holds a person's own tabs. Only those in use are then set up. */
  readonly isShared: boolean;
  /** Once set, each site that a page comes to may read the position. */
  sharesPosition = false;
  readonly #hidden = new Set<string>();
  #hiding: Promise<unknown> = Promise.resolve();
  #undo: Undo | undefined;

  constructor(browser: BidiBrowser, id: string, options: ContextOptions) {
    this.browser = browser;
    this.id = id;
    this.options = options;
    this.isShared = browser.isAttached && id === PROFILE;
    this.downloads = new Downloads(this);
    this.capabilities = {
      cookies: cookies(browser.send, id),
      scratchPage: () => openScratchPage(this),
      geolocation: async () => {
        this.sharesPosition = true;
        const frames = [...this.pages.values()].flatMap((page) => page.frames());
        await Promise.all(frames.map(({ url }) => this.allowPosition(url)));
      },
      ...(this.isShared && { openPages: openPages(this) }),
    };
  }

  async start(): Promise<void> {
    if (this.isShared) return;
    const userContexts: [string] = [this.id];
    const { viewport } = this.options;
    const { send } = this.browser;
    [this.#undo] = await Promise.all([
      this.setUp({ userContexts }),
      this.refuseDownloads(false),
      viewport && send('browsingContext.setViewport', { viewport, devicePixelRatio: 1, userContexts }),
    ]);
  }

  async refuseDownloads(isRefusing: boolean): Promise<void> {
    if (this.isShared || isRefusing === this.#refusesDownloads) return;
    this.#refusesDownloads = isRefusing;
    const allowed = { type: 'allowed', destinationFolder: this.options.downloadFolder } as const;
    const downloadBehavior = isRefusing ? ({ type: 'denied' } as const) : allowed;
    await this.browser.send('browser.setDownloadBehavior', { downloadBehavior, userContexts: [this.id] });
  }

  /** Subscribes to the events of `scope`, and has Reins's scripts run there. */
  async setUp(scope: Scope): Promise<Undo> {
    const { send } = this.browser;
    const { scripts, initScripts, userAgent } = this.options;
    const preload = (source: string) =>
      send('script.addPreloadScript', { functionDeclaration: `() => { ${source}\n}`, ...scope });
    const [{ subscription }, { collector }, added] = await Promise.all([
      send('session.subscribe', {
        events: ['network', 'log.entryAdded', 'script.message', 'input.fileDialogOpened', ...PAGE_EVENTS],
        ...scope,
      }),
      send('network.addDataCollector', {
        dataTypes: ['request', 'response'],
        maxEncodedDataSize: LARGEST_BODY,
        ...scope,
      }),
      Promise.all([
        preload(scripts.hook),
        send('script.addPreloadScript', { ...LISTENER_SCRIPT, ...scope }),
        send('script.addPreloadScript', { ...DOCUMENT_SCRIPT, ...scope }),
        ...initScripts.map(preload),
      ]),
      userAgent && send('emulation.setUserAgentOverride', { userAgent, ...scope }),
    ]);
    return () =>
      Promise.allSettled([
        send('session.unsubscribe', { subscriptions: [subscription] }),
        send('network.removeDataCollector', { collector }),
        ...added.map(({ script }) => send('script.removePreloadScript', { script })),
        userAgent && send('emulation.setUserAgentOverride', { userAgent: null, ...scope }),
      ]);
  }

  /** The protocol grants a permission only to one origin at a time. */
  async allowPosition(url: string): Promise<void> {
    if (!this.sharesPosition || !/^https?:/.test(url)) return;
    await this.browser.send('permissions.setPermission', {
      descriptor: { name: 'geolocation' },
      state: 'granted',
      origin: new URL(url).origin,
      userContext: this.id,
    });
  }

  /** Among a person's tabs, only the popups of our own pages are followed. */
  async onTabCreated(tab: BrowsingContext.Info): Promise<void> {
    await this.#hiding;
    if (this.#hidden.delete(tab.context)) return;
    if (!this.isShared || this.pages.has(tab.originalOpener ?? '')) this.adopt(tab);
  }

  adopt(tab: Pick<BrowsingContext.Info, 'context' | 'url' | 'children' | 'originalOpener'>): BidiPage {
    return this.pages.get(tab.context) ?? new BidiPage(this, tab);
  }

  /** Firefox all but stops a tab that is behind another, so each of our own gets a window. */
  async newPage(place = 'tab'): Promise<BidiPage> {
    const { context } = await this.#create(this.isShared && place === 'tab' ? 'tab' : 'window', this.isShared);
    const page = this.adopt({ context, url: 'about:blank', children: [], originalOpener: null });
    await page.ready;
    if (!this.pages.has(context)) throw new ReinsError('tab_gone', 'The new tab closed at once.');
    return page;
  }

  /** Opens a tab that the session is not told of, and gives its id. */
  async newHiddenTab(): Promise<string> {
    const created = this.#create('tab', true).then(({ context }) => {
      this.#hidden.add(context);
      return context;
    });
    this.#hiding = Promise.allSettled([this.#hiding, created]).then(ignore);
    return await created;
  }

  #create(type: 'tab' | 'window', background: boolean) {
    return this.browser.send('browsingContext.create', { type, background, userContext: this.id });
  }

  async close(): Promise<void> {
    const { browser } = this;
    browser.contexts.delete(this);
    await Promise.all([this.#undo?.(), ...[...this.pages.values()].map((page) => page.detach())]);
    if (this.id !== PROFILE)
      await browser
        .send('browser.removeUserContext', { userContext: this.id })
        .catch(logUnlessGone('closing a browser context'));
  }
}
