// How Reins attaches to a browser's pages:
//
// 1. In a browser of its own, Reins turns on auto-attach. Every new page then starts paused.
// 2. In someone else's browser, Reins only watches for new pages, and `join` attaches to those that a session needs.
// 3. Either way the browser sends `Target.attachedToTarget`, and `#onAttached` gives the page to its context.
// 4. The page sends its set-up and resumes the target (page.ts). Its frames and workers follow (targets.ts).
// 5. A page that belongs to no context, such as DevTools, is resumed and detached from.
import type { Protocol } from 'devtools-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { BrowserDriver, BrowserOwnership, ContextOptions, Helpers } from '../driver.ts';
import type { Transport } from '../transport.ts';
import type { BrowserVersion } from '../versions.ts';
import { type CdpSession, Connection, logUnlessGone, ProtocolError } from './connection.ts';
import { CdpContext } from './context.ts';
import { followHelpers } from './helpers.ts';
import { followSharedWorker } from './shared-workers.ts';

const PAGES = [{ type: 'page' }];

export class CdpBrowser implements BrowserDriver {
  readonly events = new Emitter<{ disconnected: undefined }>();
  readonly root: CdpSession;
  readonly isAttached: boolean;
  readonly helpers: Helpers;
  version: BrowserVersion | undefined;
  /** Set if the endpoint is one page, with no browser around it. */
  solePageId: string | undefined;
  readonly #contexts = new Set<CdpContext>();
  /** The pages that `join` has attached to, or is attaching to, by target id. */
  readonly #joined = new Map<string, { context: CdpContext; attached: Promise<unknown> }>();
  readonly #sharedWorkers = new Set<string>();
  readonly #release: () => Promise<void>;
  #profileContextId: string | undefined;

  constructor(transport: Transport, { isAttached, release }: BrowserOwnership) {
    this.root = new Connection(transport).root;
    this.isAttached = isAttached;
    this.helpers = followHelpers(this.root, !isAttached);
    this.#release = release;
    this.root.on('ended', () => this.events.emit('disconnected', undefined));
    this.root.on('Target.attachedToTarget', (event) => this.#onAttached(event));
    this.root.on('Target.targetCreated', ({ targetInfo }) => this.#onTargetCreated(targetInfo));
  }

  get connected(): boolean {
    return this.root.isLive;
  }

  /** Resolves once the browser answers. */
  async start(): Promise<void> {
    await Promise.all([this.#identify(), this.#followPages()]);
  }

  async #identify(): Promise<void> {
    const { product = '', userAgent = '' } = (await this.root.send('Browser.getVersion').catch(ignore)) ?? {};
    this.version = { kind: 'Chromium', number: product.split('/')[1] ?? '' };
    this.root.connection.isMac = /Macintosh/.test(userAgent) || (!this.isAttached && process.platform === 'darwin');
  }

  async #followPages(): Promise<void> {
    const { root } = this;
    if (!this.isAttached) {
      const filter = [...PAGES, { type: 'shared_worker' }];
      const autoAttach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter };
      await root.send('Target.setAutoAttach', autoAttach);
      return;
    }
    // The endpoint may be a single page. Only a page answers this command.
    const page = await root.send('Page.getFrameTree').catch(ignore);
    this.solePageId = page?.frameTree.frame.id;
    root.connection.isPage = page !== undefined;
    if (!page) await root.send('Target.setDiscoverTargets', { discover: true, filter: PAGES });
  }

  ping(): Promise<unknown> {
    return this.root.send('Browser.getVersion');
  }

  async newContext(options: ContextOptions): Promise<CdpContext> {
    const id = options.usesProfile ? undefined : await this.#createContext(options);
    if (!id && !this.isAttached)
      this.#profileContextId = (await this.root.send('Target.getBrowserContexts')).defaultBrowserContextId;
    const context = new CdpContext(this, id, options);
    this.#contexts.add(context);
    await context.start();
    return context;
  }

  async #createContext({ proxy }: ContextOptions): Promise<string> {
    if (this.solePageId)
      throw new ReinsError('unsupported', 'This endpoint is a single page, which cannot be isolated.');
    const request = { disposeOnDetach: true, proxyServer: proxy?.server, proxyBypassList: proxy?.bypass };
    return (await this.root.send('Target.createBrowserContext', request)).browserContextId;
  }

  forget(context: CdpContext): void {
    this.#contexts.delete(context);
  }

  /** The context that a page has been given to. */
  holderOf(targetId: string): CdpContext | undefined {
    return [...this.#contexts].find((context) => context.pages.has(targetId));
  }

  /** Attaches to a page for a context, once however often it is asked. */
  async join(targetId: string, context: CdpContext): Promise<void> {
    const joining = this.#joined.get(targetId) ?? {
      context,
      attached: this.root.send('Target.attachToTarget', { targetId, flatten: true }),
    };
    if (joining.context !== context) throw new ReinsError('tab_busy', 'Another session is using that tab.');
    this.#joined.set(targetId, joining);
    await joining.attached.catch((cause: unknown) => {
      this.#joined.delete(targetId);
      const isRefused = cause instanceof ProtocolError && /^Cannot (access|attach)/.test(cause.reason);
      const message = isRefused ? `The browser keeps Reins out of that tab: ${cause.reason}` : 'The tab has closed.';
      throw new ReinsError('tab_gone', message, { cause });
    });
  }

  async close(): Promise<void> {
    await this.#release();
    this.root.connection.close();
  }

  /** In someone else's browser, Reins joins the popups of its pages, and whatever opens in a context that it made. */
  #onTargetCreated({ targetId, type, openerId = '', browserContextId = '' }: Protocol.Target.TargetInfo): void {
    const context = this.holderOf(openerId) ?? [...this.#contexts].find(({ id }) => id === browserContextId);
    if (context && type === 'page') this.join(targetId, context).catch(ignore);
  }

  #contextOf({ browserContextId }: Protocol.Target.TargetInfo): CdpContext | undefined {
    const isProfile = browserContextId === (this.#profileContextId ?? browserContextId);
    const contexts = [...this.#contexts];
    return contexts.find(({ id }) => id === browserContextId) ?? contexts.find(({ id }) => !id && isProfile);
  }

  #onAttached({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const { root } = this;
    const { targetId, type, url } = targetInfo;
    const context = this.isAttached ? this.#joined.get(targetId)?.context : this.#contextOf(targetInfo);
    if (type === 'shared_worker' && waitingForDebugger && !this.isAttached && !this.#sharedWorkers.has(targetId)) {
      const worker = root.connection.adopt(sessionId, root);
      this.#sharedWorkers.add(targetId);
      worker.on('ended', () => this.#sharedWorkers.delete(targetId));
      followSharedWorker(worker, targetInfo, context);
    }
    // Other code attaches to targets for its own use, such as the hidden page for storage, and manages those itself.
    if (this.isAttached ? !context || context.pages.has(targetId) : type !== 'page') return;
    const session = root.connection.adopt(sessionId, root);
    if (context && !url.startsWith('devtools:')) {
      session.on('ended', () => this.#joined.delete(targetId));
      context.adopt(session, targetInfo);
      return;
    }
    session
      .send('Runtime.runIfWaitingForDebugger')
      .then(() => root.send('Target.detachFromTarget', { sessionId }))
      .catch(logUnlessGone('releasing a page that no session owns'));
  }
}
