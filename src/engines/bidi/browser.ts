// One Firefox over WebDriver BiDi. All tabs share one stream of events, which this file routes to each tab and frame.
import type { BrowsingContext, Session } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { BrowserDriver, BrowserOwnership, ContextOptions, ProxyRoute } from '../driver.ts';
import type { Transport } from '../transport.ts';
import type { BrowserVersion } from '../versions.ts';
import { manualProxy } from '../w3c.ts';
import { type BidiEvent, Connection, logUnlessGone, type Plain, type Send } from './connection.ts';
import { BidiContext, PROFILE } from './context.ts';

/** A new tab or frame may send events before it is announced, so this many are kept for it. */
const EARLY_EVENTS_KEPT = 200;

export interface SessionOptions {
  /** The socket belongs to a session that someone else made, such as a grid. */
  hasSession?: boolean;
  /** Nobody could answer a file chooser or a prompt for a password, so none is shown and Reins answers. */
  isHeadless?: boolean;
  /** `proxy` and `ignoreHttpsErrors` apply to the profile's own context. */
  proxy?: ProxyRoute;
  ignoreHttpsErrors?: boolean;
}

function proxyOf(route: ProxyRoute): Plain<Session.ProxyConfiguration> {
  const proxy = manualProxy(route);
  if (!proxy) {
    const hint = 'Give an http or socks5 proxy, or use --engine chrome.';
    throw new ReinsError('unsupported', 'Firefox cannot be given a proxy that is itself reached over https.', { hint });
  }
  return { ...proxy, noProxy: proxy.noProxy.map((host) => host.replace(/^\*\./, '.')) };
}

function frameOf({ params }: BidiEvent): string | undefined {
  const { context, source } = params as { context?: string | null; source?: { context?: string } };
  return context ?? source?.context;
}

export class BidiBrowser implements BrowserDriver {
  version: BrowserVersion | undefined;
  readonly events = new Emitter<{ disconnected: undefined }>();
  readonly send: Send;
  readonly isAttached: boolean;
  /** The listener for each tab's or frame's events, by its id. */
  readonly listeners = new Map<string, (event: BidiEvent) => void>();
  readonly contexts = new Set<BidiContext>();
  options: SessionOptions = {};
  readonly #connection: Connection;
  readonly #release: () => Promise<void>;
  #early: BidiEvent[] = [];
  #front: { id: string; activated: Promise<unknown> } | undefined;

  constructor(transport: Transport, { isAttached, release }: BrowserOwnership) {
    this.#connection = new Connection(transport);
    this.send = this.#connection.send;
    this.isAttached = isAttached;
    this.#release = release;
    this.#connection.on('event', (event) => this.#route(event));
    this.#connection.on('ended', () => {
      this.events.emit('disconnected', undefined);
      for (const context of this.contexts) for (const page of context.pages.values()) page.end('crashed');
    });
  }

  get connected(): boolean {
    return this.#connection.isLive;
  }

  /** Resolves once the browser answers. */
  async start(options: SessionOptions = {}): Promise<void> {
    const { hasSession, isHeadless, proxy, ignoreHttpsErrors } = options;
    this.options = options;
    const alwaysMatch = {
      unhandledPromptBehavior: {
        default: 'ignore',
        beforeUnload: 'ignore',
        file: isHeadless ? 'dismiss' : 'ignore',
      },
      acceptInsecureCerts: ignoreHttpsErrors,
      proxy: proxy && proxyOf(proxy),
    } as const;
    const created = hasSession ? undefined : await this.send('session.new', { capabilities: { alwaysMatch } });
    if (created?.capabilities.browserName === 'firefox')
      this.version = { kind: 'Firefox', number: created.capabilities.browserVersion };
    await this.send('session.subscribe', {
      events: ['browsingContext.contextCreated', 'browsingContext.contextDestroyed'],
    });
  }

  ping(): Promise<unknown> {
    return this.send('session.status', {});
  }

  async newContext(options: ContextOptions): Promise<BidiContext> {
    const { usesProfile, proxy, ignoreHttpsErrors } = options;
    const { userContext } = usesProfile
      ? { userContext: PROFILE }
      : await this.send('browser.createUserContext', {
          proxy: proxy && proxyOf(proxy),
          acceptInsecureCerts: ignoreHttpsErrors,
        });
    const context = new BidiContext(this, userContext, options);
    this.contexts.add(context);
    await context.start().catch(async (error: unknown) => {
      await context.close();
      throw error;
    });
    return context;
  }

  /** Passes on the events of a tab or frame, starting with those that came too early. */
  listen(id: string, listener: (event: BidiEvent) => void): void {
    this.listeners.set(id, listener);
    const isDue = (event: BidiEvent) => this.#recipientOf(event) === id;
    const due = this.#early.filter(isDue);
    this.#early = this.#early.filter((event) => !isDue(event));
    for (const event of due) listener(event);
  }

  activate(id: string): Promise<unknown> {
    this.#front = { id, activated: this.send('browsingContext.activate', { context: id }) };
    return this.#front.activated;
  }

  /** A page gets focus events only in the active window. A person's browser keeps the one that they chose. */
  async focus(id: string): Promise<void> {
    if (!this.isAttached) await (this.#front?.id === id ? this.#front.activated : this.activate(id)).catch(ignore);
  }

  async close(): Promise<void> {
    // Firefox has room for one session, and keeps it when the socket closes.
    if (this.isAttached && !this.options.hasSession)
      await this.send('session.end', {}).catch(logUnlessGone("ending Firefox's session"));
    await this.#release();
    this.#connection.close();
  }

  #recipientOf(event: BidiEvent): string | undefined {
    return event.method === 'browsingContext.contextCreated' ? (event.params.parent ?? undefined) : frameOf(event);
  }

  #route(event: BidiEvent): void {
    const id = this.#recipientOf(event);
    const listener = this.listeners.get(id ?? '');
    // A download may outlast its tab.
    if (event.method === 'browsingContext.downloadEnd')
      for (const context of this.contexts) context.downloads.end(event.params);
    else if (listener) listener(event);
    else if (id) this.#early = [...this.#early.slice(1 - EARLY_EVENTS_KEPT), event];
    else if (event.method === 'browsingContext.contextCreated') this.#onTabCreated(event.params);
  }

  #onTabCreated(tab: BrowsingContext.Info): void {
    // A new window takes the focus.
    this.#front = undefined;
    for (const context of this.contexts)
      if (context.id === tab.userContext) context.onTabCreated(tab).catch(logUnlessGone('following a new tab'));
  }
}
