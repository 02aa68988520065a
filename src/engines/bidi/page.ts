import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowsingContext } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type {
  FrameInfo,
  KeyInput,
  MouseInput,
  NavigationState,
  PageDriver,
  PageEvents,
  ScreenshotRequest,
} from '../driver.ts';
import { pageEnded } from '../errors.ts';
import { followConsole, pdf, screenshot } from './captures.ts';
import { BidiError, type BidiEvent, type BidiEvents, isBidiError, logUnlessGone, type Send } from './connection.ts';
import type { BidiContext, Undo } from './context.ts';
import { discovery } from './discovery.ts';
import { evaluate } from './evaluate.ts';
import { fileChooser } from './file-chooser.ts';
import { Frames } from './frames.ts';
import { BidiInput } from './input.ts';
import { followNavigation } from './navigation.ts';
import { followNetwork } from './network.ts';
import { declineLoginPrompts, setupOfPage } from './page-setup.ts';
import { callInSandbox, Sandboxes, translateDocumentLoss } from './sandbox.ts';
import { webStorage } from './storage.ts';
import { plainOf } from './values.ts';

/** A blocked page cannot give its title, so after this long the last one seen is used. */
const TITLE_LIMIT_MS = 300;
/** An action begins with one of these agent functions, so the tab is focused before them. */
const NEEDS_FOCUS = /^(watch|focus|enterField)$/;

/** What a page's capabilities are built from. */
export interface PageParts {
  id: string;
  send: Send;
  /** The protocol's events for the tab and its frames. */
  incoming: Emitter<BidiEvents>;
  events: Emitter<PageEvents>;
  frames: Frames;
  /** Registers what takes a change back, for when the tab is let go of or closes. */
  onDetach(undo: Undo): void;
}

type TabInfo = Pick<BrowsingContext.Info, 'context' | 'url' | 'children' | 'originalOpener'>;

export class BidiPage implements PageDriver {
  readonly id: string;
  readonly opener: BidiPage | undefined;
  readonly events = new Emitter<PageEvents>();
  readonly capabilities: Partial<PageCapabilities>;
  readonly navigation: NavigationState;
  /** Resolves once the page is set up. */
  readonly ready: Promise<unknown>;
  readonly #context: BidiContext;
  readonly #parts: PageParts;
  readonly #sandboxes: Sandboxes;
  readonly #input: BidiInput;
  readonly #undos: Undo[] = [];
  readonly #assumedCommits: Emitter<{ commit: undefined }>;
  /** Rejects the commands under way, which a crashed tab would never answer. */
  readonly #rejections = new Set<(error: unknown) => void>();
  #title = '';
  #dialogFrameId: string | undefined;

  constructor(context: BidiContext, tab: TabInfo) {
    const { browser, options } = context;
    const id = tab.context;
    this.id = id;
    this.opener = context.pages.get(tab.originalOpener ?? '');
    this.#context = context;
    context.pages.set(id, this);
    const frames = new Frames(id, tab.url, (frameId) => browser.listeners.delete(frameId));
    const onLeave = (undo: Undo) => void this.#undos.push(undo);
    const parts: PageParts = {
      id,
      send: this.#send,
      incoming: new Emitter(),
      events: this.events,
      frames,
      onDetach: onLeave,
    };
    this.#parts = parts;
    this.#sandboxes = new Sandboxes(this.#send, frames, options.scripts.agent);
    this.#input = new BidiInput(parts);
    this.capabilities = {
      ...setupOfPage(parts),
      agentScript: (frame, body) => this.#sandboxes.json(frame, body),
      console: followConsole(parts),
      discovery: discovery(this.#sandboxes),
      pdf: pdf(parts),
      webStorage: webStorage(parts),
      ...(browser.options.isHeadless && { fileChooser: fileChooser(parts) }),
    };
    followNetwork(parts);
    ({ state: this.navigation, assumedCommits: this.#assumedCommits } = followNavigation(parts));
    this.#relayEvents();
    this.ready = Promise.all([
      context.isShared && this.#setUpThisTab(),
      browser.options.isHeadless && declineLoginPrompts(parts),
      options.preparePage(this),
    ]);
    // Nobody awaits a popup's set-up, so its failure would otherwise go unnoticed.
    this.ready.catch(logUnlessGone('setting up a page'));
    this.#listen(tab);
  }

  readonly #send: Send = (method, params) =>
    new Promise((resolve, reject) => {
      this.#rejections.add(reject);
      this.#context.browser
        .send(method, params)
        .then(resolve, (error: unknown) =>
          reject(error instanceof BidiError && !this.#isOpen ? pageEnded('closed') : error),
        )
        .finally(() => this.#rejections.delete(reject));
    });

  get #isOpen(): boolean {
    return this.#context.pages.get(this.id) === this;
  }

  async #setUpThisTab(): Promise<void> {
    this.#undos.push(await this.#context.setUp({ contexts: [this.id] }));
  }

  #listen({ context: frameId, children }: TabInfo): void {
    const { incoming } = this.#parts;
    this.#context.browser.listen(frameId, ({ method, params }: BidiEvent) => {
      const hasCrashed = method === 'browsingContext.navigationCommitted' && params.url.startsWith('about:tabcrashed');
      if (hasCrashed) void this.end('crashed');
      else incoming.emit(method, params);
    });
    for (const child of children ?? []) this.#addFrame(child, frameId);
  }

  #addFrame(frame: TabInfo, parentId: string): void {
    this.#parts.frames.add(frame.context, parentId, frame.url);
    this.#listen(frame);
    this.events.emit('progress', undefined);
  }

  #relayEvents(): void {
    const { incoming, events, frames } = this.#parts;
    incoming.on('browsingContext.contextCreated', (frame) => this.#addFrame(frame, frame.parent ?? this.id));
    incoming.on('browsingContext.contextDestroyed', ({ context }) => {
      if (context === this.id) return void this.end('closed');
      frames.remove(context);
      events.emit('progress', undefined);
    });
    incoming.on('browsingContext.userPromptOpened', ({ context, type, message, defaultValue = '' }) => {
      this.#dialogFrameId = context;
      events.emit('dialog', { type, message, defaultPrompt: defaultValue });
    });
    incoming.on('browsingContext.userPromptClosed', () => events.emit('dialogClosed', undefined));
    incoming.on('browsingContext.downloadWillBegin', (download) => this.#context.downloads.begin(this, download));
    incoming.on('script.message', ({ channel }) => channel === 'popups' && events.emit('popupRequested', undefined));
    incoming.on('network.beforeRequestSent', ({ navigation, request }) => {
      if (navigation) this.#context.allowPosition(request.url).catch(logUnlessGone('granting geolocation'));
    });
    events.on('navigated', ({ sameDocument }) => {
      if (!sameDocument) this.#title = '';
    });
    incoming.on('browsingContext.domContentLoaded', ({ context }) => context === this.id && void this.title());
  }

  get mainFrame(): FrameInfo {
    return this.#parts.frames.main;
  }

  frames(): FrameInfo[] {
    return this.#parts.frames.all();
  }

  async navigate(url: string): Promise<void> {
    await this.#context.allowPosition(url);
    try {
      let subscription: Disposable;
      await new Promise((resolve, reject) => {
        subscription = this.#assumedCommits.on('commit', resolve);
        this.#send('browsingContext.navigate', { context: this.id, url, wait: 'none' }).then(resolve, reject);
      }).finally(() => subscription[Symbol.dispose]());
    } catch (error) {
      if (!(error instanceof BidiError)) throw error;
      if (error.kind === 'unsupported operation') {
        const hint = 'Use a session with --engine chrome.';
        throw new ReinsError(
          'unsupported',
          `Firefox does not let a program open ${URL.parse(url)?.protocol} addresses.`,
          { hint },
        );
      }
      // A download, or an answer without content, ends a navigation this way too.
      if (/NS_BINDING_ABORTED/.test(error.reason)) return;
      throw new ReinsError('navigation_failed', `Navigation failed: ${error.reason.replace(/^Error: /, '')}`);
    }
  }

  async traverse(delta: 1 | -1): Promise<boolean> {
    try {
      await this.#send('browsingContext.traverseHistory', { context: this.id, delta });
      return true;
    } catch (error) {
      if (isBidiError(error, 'no such history entry')) return false;
      throw error;
    }
  }

  async reload(): Promise<void> {
    // A load that fails is reported through the navigation's state.
    await this.#send('browsingContext.reload', { context: this.id, wait: 'none' }).catch((error: unknown) => {
      if (!isBidiError(error, 'unknown error')) throw error;
    });
  }

  async stopLoading(): Promise<void> {
    await callInSandbox(this.#send, this.id, '() => window.stop()');
  }

  async title(): Promise<string> {
    const reading = callInSandbox(this.#send, this.id, '() => document.title').then((title) => {
      this.#title = String(plainOf(title));
    }, ignore);
    await Promise.race([reading, sleep(TITLE_LIMIT_MS, undefined, { ref: false })]);
    return this.#title;
  }

  async callAgent(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    if (NEEDS_FOCUS.test(method)) await this.#context.browser.focus(this.id);
    return this.#sandboxes.call(frame, method, args);
  }

  async evaluate(frame: FrameInfo, source: string) {
    this.#sandboxes.check(frame);
    return evaluate(this.#send, frame.id, source);
  }

  async contentFrame(frame: FrameInfo, element: ElementId): Promise<FrameInfo | undefined> {
    // An `embed` does not give its window, but a window of the same origin gives its element.
    const script = `const host = this.node(${element});
      const isInHost = (inner) => { try { return inner.frameElement === host } catch { return false } };
      return host.contentWindow ?? Array.from({ length: window.length }, (_, at) => window[at]).find(isInHost)`;
    const inner = await this.#sandboxes.withAgent(frame, script);
    return inner.type === 'window' ? this.#parts.frames.get(inner.value.context) : undefined;
  }

  mouse(input: MouseInput): Promise<void> {
    return this.#input.mouse(input);
  }

  key(input: KeyInput): Promise<void> {
    return this.#input.key(input);
  }

  insertText(text: string): Promise<void> {
    return this.#input.insertText(text);
  }

  async setFiles(frame: FrameInfo, input: ElementId, files: string[]): Promise<void> {
    const node = await this.#sandboxes.withAgent(frame, `return this.node(${input})`);
    const element = { sharedId: (node.type === 'node' && node.sharedId) || '' };
    await this.#send('input.setFiles', { context: frame.id, element, files }).catch(translateDocumentLoss);
  }

  async answerDialog(accept: boolean, userText?: string): Promise<void> {
    const context = this.#parts.frames.get(this.#dialogFrameId ?? '')?.id ?? this.id;
    await this.#send('browsingContext.handleUserPrompt', { context, accept, userText });
  }

  screenshot(request: ScreenshotRequest): Promise<Buffer> {
    return screenshot(this.#parts, request);
  }

  async bringToFront(): Promise<void> {
    await this.#context.browser.activate(this.id);
  }

  async close(): Promise<void> {
    await this.#send('browsingContext.close', { context: this.id }).catch(ignore);
    await this.end('closed');
  }

  /** Lets go of the tab, which stays open. */
  detach(): Promise<void> {
    return this.end('closed');
  }

  async end(how: 'closed' | 'crashed'): Promise<void> {
    if (!this.#isOpen) return;
    if (how === 'crashed') for (const reject of this.#rejections) reject(pageEnded(how));
    this.#context.pages.delete(this.id);
    this.#parts.frames.remove(this.id);
    this.events.emit(how, undefined);
    await Promise.allSettled(this.#undos.splice(0).map((undo) => undo()));
  }
}
