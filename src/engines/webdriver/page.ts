import { Emitter } from '../../base/emitter.ts';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type {
  Evaluated,
  FrameInfo,
  KeyInput,
  MouseInput,
  PageDriver,
  PageEvents,
  PageScripts,
  ScreenshotRequest,
} from '../driver.ts';
import { agentFailure } from '../errors.ts';
import { capabilitiesOfPage, sendMouse, viewportCaptureOf } from './capabilities.ts';
import { idOfElement } from './client.ts';
import type { WebDriverContext } from './context.ts';
import { Documents } from './documents.ts';
import { evaluationOf } from './evaluate.ts';
import { Input, requestFor, SHIFT_PRESS } from './input.ts';
import { Navigation } from './navigation.ts';
import { navigate, reload, stopLoading, traverse } from './navigation-commands.ts';
import { screenshot } from './screenshot.ts';
import type { WebDriverSession } from './session.ts';
import { StatusEvents } from './status-events.ts';
import { WindowCommands } from './window-commands.ts';

let lastCallId = 0;

export class WebDriverPage implements PageDriver {
  readonly id: string;
  readonly opener: WebDriverPage | undefined;
  readonly events = new Emitter<PageEvents>();
  readonly capabilities: Partial<PageCapabilities>;
  readonly navigation: Navigation;
  readonly context: WebDriverContext;
  readonly input: Input;
  readonly commands: WindowCommands;
  readonly #session: WebDriverSession;
  readonly #documents: Documents;
  readonly #statusEvents = new StatusEvents(this.events);
  #title = '';

  constructor(context: WebDriverContext, id: string, opener: WebDriverPage | undefined, scripts: PageScripts) {
    const { session, platform } = context;
    this.id = id;
    this.opener = opener;
    this.context = context;
    this.#session = session;
    this.navigation = new Navigation(platform.showsPendingUrl);
    this.#documents = new Documents(session, id, scripts, (frame, status) => {
      this.#statusEvents.emitFrom(frame, status);
      this.#statusEvents.keepOnly(this.frames());
    });
    this.commands = new WindowCommands(context, this.#documents, this.events);
    this.input = new Input((source, actions) => {
      const perform = () => session.send('POST', '/actions', requestFor(source, actions));
      return this.act(() => (source === 'keys' ? this.commands.atFocus(perform) : this.commands.atTop(perform)));
    });
    this.capabilities = capabilitiesOfPage(this);
  }

  get mainFrame(): FrameInfo {
    const { main } = this.#documents;
    return this.navigation.error ? { ...main, url: this.navigation.url } : main;
  }

  frames(): FrameInfo[] {
    return this.#documents.all();
  }

  get isLoading(): boolean {
    return !this.commands.dialog && (this.navigation.pendingUrl !== undefined || this.navigation.loadState !== 'load');
  }

  /** Reads where the page stands, and emits what has changed. */
  async poll(): Promise<void> {
    await this.commands
      .tryOnce(async () => {
        if (this.commands.dialog) return this.commands.checkDialog();
        const status = await this.#documents.status();
        if (!status) return;
        const moved = this.navigation.update(status, await this.#session.send<string>('GET', '/url'));
        this.#title = status.title;
        if (moved) this.events.emit('navigated', moved);
        this.events.emit('progress', undefined);
        if (!this.navigation.pendingUrl) await this.#documents.discover(this.id, status.frames);
      })
      .catch(this.context.logPollFailure);
  }

  /** Runs `work`, and then polls for any window, dialog or document that it opened. */
  async act(work: () => Promise<unknown>): Promise<void> {
    this.context.lastActive = this;
    await work();
    await this.context.poll(this);
  }

  /** Calls the function whose text is `work`, with the frame's agent as `this`. */
  async run<T>(frame: FrameInfo, work: string, fail = agentFailure): Promise<T> {
    const call = { callId: ++lastCallId, documentId: frame.documentId, work };
    try {
      for (;;) {
        const outcome = await this.commands.run(() => this.#documents.call(frame.id, call));
        if (outcome && 'thrown' in outcome) throw fail(outcome.thrown);
        if (outcome) return (JSON.parse(outcome.json) as { value: T }).value;
      }
    } catch (error) {
      if (hasCode(error, 'document_gone')) await this.poll();
      throw error;
    }
  }

  navigate(url: string): Promise<void> {
    return navigate(this, url);
  }

  traverse(delta: 1 | -1): Promise<boolean> {
    return traverse(this, delta);
  }

  reload(): Promise<void> {
    return reload(this);
  }

  stopLoading(): Promise<void> {
    return stopLoading(this);
  }

  async title(): Promise<string> {
    // Asking a window in the background would bring it to the front.
    if (this.#session.window === this.id) await this.poll();
    return this.#title;
  }

  async callAgent(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    const given = `JSON.parse(${JSON.stringify(JSON.stringify({ ...args, length: args.length }))})`;
    const work = `function () { return this.${method}(...[].map.call(${given}, (value) => value ?? undefined)) }`;
    if (method === 'focus' || method === 'enterField') return this.#runFocusCall(frame, work);
    const result = await this.run(frame, work);
    // Settling calls `activity`, and then reads navigations, dialogs and new tabs, so those are polled now.
    if (method === 'activity' && !frame.parentId) await this.context.poll(this);
    return result;
  }

  /** WebKit lets a script move the focus in another site's frame only once a key or a click has reached that. */
  async #runFocusCall(frame: FrameInfo, work: string): Promise<unknown> {
    let result = await this.run<{ outcome: string }>(frame, work);
    if (result.outcome === 'unfocusable' && frame.parentId) {
      await this.commands.run(async () => {
        await this.#documents.enter(frame.id);
        await this.#session.send('POST', '/actions', requestFor('keys', SHIFT_PRESS));
      });
      result = await this.run(frame, work);
    }
    if (result.outcome === 'ready') this.#documents.focused = frame.id;
    return result;
  }

  async evaluate(frame: FrameInfo, source: string): Promise<Evaluated> {
    const work = evaluationOf(source);
    this.context.lastActive = this;
    await this.commands.run(() => this.#documents.status(frame.id));
    const current = this.frames().find(({ id }) => id === frame.id) ?? frame;
    const fail = (thrown: string) => new ReinsError('evaluation_failed', `Evaluation error: ${thrown}`);
    const result = await this.run<Evaluated>(current, work, fail);
    await this.context.poll(this);
    return result;
  }

  contentFrame(frame: FrameInfo, element: ElementId): Promise<FrameInfo | undefined> {
    return this.commands.run(async () => {
      const host = await this.#documents.element(frame, element, 'return node.contentWindow ? node : null');
      return host ? this.#documents.inside(frame.id, host) : undefined;
    });
  }

  mouse(input: MouseInput): Promise<void> {
    return sendMouse(this, input);
  }

  key(input: KeyInput): Promise<void> {
    return this.input.key(input);
  }

  insertText(text: string): Promise<void> {
    const script = 'document.execCommand(arguments[0] ? "insertText" : "delete", false, arguments[0])';
    return this.act(() => this.commands.atFocus(() => this.#session.execute(script, text)));
  }

  async setFiles(frame: FrameInfo, input: ElementId, paths: string[]): Promise<void> {
    if (!this.context.platform.sharesFiles)
      throw new ReinsError('unsupported', "The device cannot read this machine's files. Nothing was uploaded.");
    await this.act(() =>
      this.commands.run(async () => {
        // WebDriver would add to the files that were chosen before.
        const element = await this.#documents.element(frame, input, 'node.value = ""; return node');
        if (element)
          await this.#session.send('POST', `/element/${idOfElement(element)}/value`, { text: paths.join('\n') });
      }),
    );
  }

  answerDialog(accept: boolean, text?: string): Promise<void> {
    return this.commands.answerDialog(accept, text);
  }

  screenshot(request: ScreenshotRequest): Promise<Buffer> {
    return screenshot(viewportCaptureOf(this), request);
  }

  async bringToFront(): Promise<void> {
    await this.poll();
  }

  async close(): Promise<void> {
    if (this.commands.dialog) await this.answerDialog(false).catch(ignore);
    if (!this.commands.ended) await this.context.closeWindow(this);
  }
}
