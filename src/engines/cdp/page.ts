import { disposable, Emitter } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { TabLoss } from '../../extension/protocol.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type {
  ContextOptions,
  FrameInfo,
  KeyInput,
  MouseInput,
  NavigationState,
  PageDriver,
  PageEvents,
  ScreenshotRequest,
} from '../driver.ts';
import { capabilitiesOfPage } from './capabilities.ts';
import { type CdpSession, logUnlessGone, ProtocolError } from './connection.ts';
import { describeException, evaluate } from './evaluate.ts';
import { CdpInput } from './input.ts';
import { callsOf } from './inspection/sources.ts';
import { followNavigation } from './navigation.ts';
import { followNetwork } from './network.ts';
import { followServiceWorkers } from './service-workers.ts';
import { PageTargets } from './targets.ts';
import { Worlds } from './worlds.ts';

function applyOptions(target: CdpSession, { scripts, initScripts, colorScheme, userAgent }: ContextOptions) {
  return Promise.all([
    target.send('Page.addScriptToEvaluateOnNewDocument', { source: scripts.hook, runImmediately: true }),
    ...initScripts.map((source) => target.send('Page.addScriptToEvaluateOnNewDocument', { source })),
    colorScheme &&
      target.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: colorScheme }] }),
    userAgent && target.send('Emulation.setUserAgentOverride', { userAgent }),
  ]);
}

/** How long a screenshot waits before it brings its tab to the front. */
const NO_FRAME_MS = 1000;

export class CdpPage implements PageDriver {
  readonly id: string;
  readonly opener: CdpPage | undefined;
  readonly events = new Emitter<PageEvents>();
  readonly capabilities: Partial<PageCapabilities>;
  readonly navigation: NavigationState;
  /** Resolves once the page is set up and running. */
  readonly ready: Promise<unknown>;
  readonly session: CdpSession;
  loss?: TabLoss;
  readonly #targets: PageTargets;
  readonly #worlds: Worlds;
  readonly #input: CdpInput;
  #lastEvaluation = { hasBegun: false, hasEnded: false };

  constructor(
    session: CdpSession,
    id: string,
    opener: CdpPage | undefined,
    options: ContextOptions,
    mayBeHidden: boolean,
  ) {
    this.id = id;
    this.opener = opener;
    this.session = session;
    this.#targets = new PageTargets(session, id, () => this.events.emit('progress', undefined));
    this.#worlds = new Worlds(this.#targets, options.scripts.agent);
    this.#input = new CdpInput(session);
    this.capabilities = capabilitiesOfPage(
      this.#targets,
      this.#worlds,
      () => this.#lastEvaluation.hasBegun && !this.#lastEvaluation.hasEnded,
      mayBeHidden,
    );
    followNetwork(this.#targets, this.events);
    followServiceWorkers(this.#targets, this.events);
    this.#relayEvents();
    void this.#targets.setUpEach((target, kind) => kind !== 'worker' && applyOptions(target, options));
    const { viewport } = options;
    // A paused target may answer nothing until it resumes, so everything is sent before anything is awaited.
    const setUp = [
      // An endpoint that is one page may have no Target domain.
      session.connection.isPage ? this.#targets.start().catch(ignore) : this.#targets.start(),
      session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
      options.ignoreHttpsErrors && session.send('Security.setIgnoreCertificateErrors', { ignore: true }),
      // Activating a prerendered page would replace this session.
      session.send('Page.setPrerenderingAllowed', { isAllowed: false }).catch(ignore),
      viewport &&
        session.send('Emulation.setDeviceMetricsOverride', { ...viewport, deviceScaleFactor: 1, mobile: false }),
    ];
    this.navigation = followNavigation(this.#targets, this.events);
    this.ready = Promise.all([...setUp, options.preparePage(this), session.send('Runtime.runIfWaitingForDebugger')]);
    // Nobody awaits a popup's set-up, so its failure would otherwise go unnoticed.
    this.ready.catch(logUnlessGone('setting up a page'));
  }

  #relayEvents(): void {
    const { events } = this;
    const session = this.session;
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt = '' }) =>
      events.emit('dialog', { type, message, defaultPrompt }),
    );
    session.on('Page.javascriptDialogClosed', () => events.emit('dialogClosed', undefined));
    session.on('Inspector.targetCrashed', () => {
      session.failPending(new ReinsError('crashed', 'The page crashed.'));
      events.emit('crashed', undefined);
    });
    session.on('ended', ({ code }) => events.emit(code === 'crashed' ? 'crashed' : 'closed', undefined));
    void this.#targets.setUpEach((target) => {
      target.on('Page.windowOpen', () => events.emit('popupRequested', undefined));
      target.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
        const { url, lineNumber, columnNumber, stackTrace } = exceptionDetails;
        events.emit('error', {
          text: describeException(exceptionDetails),
          url,
          line: lineNumber + 1,
          column: columnNumber + 1,
          calls: callsOf(stackTrace),
        });
      });
    });
  }

  get mainFrame(): FrameInfo {
    return this.#targets.tree.main;
  }

  frames(): FrameInfo[] {
    return this.#targets.tree.all();
  }

  async navigate(url: string): Promise<void> {
    const { errorText, isDownload } = await this.session.send('Page.navigate', { url });
    // An error status without a body is still the server's answer.
    if (!errorText || isDownload || errorText === 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') return;
    throw new ReinsError('navigation_failed', `Navigation failed: ${errorText}`);
  }

  async traverse(delta: 1 | -1): Promise<boolean> {
    const { currentIndex, entries } = await this.#history();
    const entry = entries[currentIndex + delta];
    if (entry) await this.session.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    return entry !== undefined;
  }

  /** Retries, since the browser refuses for a moment while one document replaces another. */
  async #history(triesLeft = 20): Promise<{ currentIndex: number; entries: { id: number; title: string }[] }> {
    try {
      return await this.session.send('Page.getNavigationHistory');
    } catch (error) {
      if (!(error instanceof ProtocolError) || !triesLeft) throw error;
      await new Promise((resolve) => setTimeout(resolve, 25));
      return this.#history(triesLeft - 1);
    }
  }

  async reload(): Promise<void> {
    await this.session.send('Page.reload');
  }

  async stopLoading(): Promise<void> {
    await this.session.send('Page.stopLoading');
  }

  async title(): Promise<string> {
    const { root, isPage } = this.session.connection;
    if (!isPage) return (await root.send('Target.getTargetInfo', { targetId: this.id })).targetInfo.title;
    const { currentIndex, entries } = await this.#history();
    return entries[currentIndex]?.title ?? '';
  }

  callAgent(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    return this.#worlds.call(frame, method, args);
  }

  async evaluate(frame: FrameInfo, source: string) {
    const evaluation = { hasBegun: false, hasEnded: false };
    this.#lastEvaluation = evaluation;
    const { session, contextId } = await this.#worlds.main(frame);
    // A page takes commands in order, so once it has answered this one, it is at the script.
    session.send('Runtime.evaluate', { expression: '0', contextId }).then(() => {
      evaluation.hasBegun = true;
    }, ignore);
    return evaluate(session, contextId, source).finally(() => {
      evaluation.hasEnded = true;
    });
  }

  async contentFrame(frame: FrameInfo, element: ElementId): Promise<FrameInfo | undefined> {
    const { node } = await this.#worlds.withElement(frame, element, (session, objectId) =>
      session.send('DOM.describeNode', { objectId, depth: 0 }),
    );
    return node.frameId && node.frameId !== frame.id ? this.#targets.tree.get(node.frameId) : undefined;
  }

  mouse(input: MouseInput): Promise<void> {
    return this.#input.mouse(input);
  }

  key(input: KeyInput): Promise<void> {
    return this.#input.key(input);
  }

  async insertText(text: string): Promise<void> {
    await this.session.send('Input.insertText', { text });
  }

  async setFiles(frame: FrameInfo, input: ElementId, files: string[]): Promise<void> {
    await this.#worlds.withElement(frame, input, (session, objectId) =>
      session.send('DOM.setFileInputFiles', { objectId, files }),
    );
  }

  async answerDialog(accept: boolean, promptText?: string): Promise<void> {
    await this.session.send('Page.handleJavaScriptDialog', { accept, promptText });
  }

  async screenshot({ format, quality, clip, scale = 1, beyondViewport }: ScreenshotRequest): Promise<Buffer> {
    // A background tab that has not changed draws no frame, and would never answer.
    const nudge = setTimeout(() => this.bringToFront().catch(ignore), NO_FRAME_MS);
    using _nudge = disposable(() => clearTimeout(nudge));
    const { data } = await this.session.send('Page.captureScreenshot', {
      format,
      quality: format === 'png' ? undefined : quality,
      clip: clip && { ...clip, scale },
      captureBeyondViewport: beyondViewport,
      optimizeForSpeed: true,
    });
    return Buffer.from(data, 'base64');
  }

  async bringToFront(): Promise<void> {
    const { root, isPage } = this.session.connection;
    await (isPage ? root.send('Page.bringToFront') : root.send('Target.activateTarget', { targetId: this.id }));
  }

  async close(): Promise<void> {
    if (!this.session.isLive) return;
    const ended = new Promise((resolve) => this.session.on('ended', resolve));
    await this.session.connection.root
      .send('Target.closeTarget', { targetId: this.id })
      .catch(logUnlessGone('closing a tab'));
    await ended;
  }
}
