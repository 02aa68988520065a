import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../../base/emitter.ts';
import { hasCode, ignore, ReinsError } from '../../base/errors.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import type { PageCapabilities } from '../capabilities.ts';
import type {
  Dialog,
  Evaluated,
  FrameInfo,
  KeyInput,
  MouseInput,
  PageDriver,
  PageEvents,
  PageScripts,
  ScreenshotRequest,
} from '../driver.ts';
import { BRIDGE } from './bridge.ts';
import { cameraOf, capabilitiesOfPage, sendMouse } from './capabilities.ts';
import { type ElementReference, idOfElement, isKind } from './client.ts';
import type { WebDriverContext } from './context.ts';
import { readDialog } from './dialogs.ts';
import { Documents, documentGone, isDocumentLoss } from './documents.ts';
import { evaluationOf } from './evaluate.ts';
import { Input, requestFor, SHIFT_PRESS } from './input.ts';
import { Navigation } from './navigation.ts';
import { News } from './news.ts';
import type { Remote } from './remote.ts';
import { screenshot } from './screenshot.ts';

const POLL_MS = 15;
/** WebDriver does not say whether history has an entry, so a move that has not begun by then found none. */
const TRAVERSE_MS = 1500;

let lastTicket = 0;

export class WebDriverPage implements PageDriver {
  readonly id: string;
  readonly opener: WebDriverPage | undefined;
  readonly events = new Emitter<PageEvents>();
  readonly capabilities: Partial<PageCapabilities>;
  readonly navigation: Navigation;
  readonly context: WebDriverContext;
  readonly input: Input;
  readonly #remote: Remote;
  readonly #documents: Documents;
  readonly #news = new News(this.events);
  #title = '';
  #dialog: Dialog | undefined;
  #ended: ReinsError | undefined;

  constructor(context: WebDriverContext, id: string, opener: WebDriverPage | undefined, scripts: PageScripts) {
    const { remote, platform } = context;
    this.id = id;
    this.opener = opener;
    this.context = context;
    this.#remote = remote;
    this.navigation = new Navigation(platform.showsPendingUrl);
    this.#documents = new Documents(remote, id, scripts, (frame, status) => {
      this.#news.tell(frame, status);
      this.#news.keepOnly(this.frames());
    });
    this.input = new Input((source, actions) => {
      const perform = () => remote.send('POST', '/actions', requestFor(source, actions));
      return this.#act(() => (source === 'keys' ? this.#atFocus(perform) : this.atTop(perform)));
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

  get isBlocked(): boolean {
    return this.#dialog !== undefined;
  }

  get isLoading(): boolean {
    return !this.#dialog && (this.navigation.pendingUrl !== undefined || this.navigation.loadState !== 'load');
  }

  get hasRequests(): boolean {
    return this.#news.hasRequests;
  }

  end(how: 'closed' | 'crashed'): void {
    if (this.#ended) return;
    this.#ended =
      how === 'closed'
        ? new ReinsError('tab_gone', 'The tab has closed.')
        : new ReinsError('crashed', 'The page crashed.');
    this.events.emit(how, undefined);
  }

  /** Within a turn: reads whether a dialog is open, and tells of a change. */
  async #checkDialog(): Promise<void> {
    await this.#documents.enter(this.id).catch(ignore);
    const text = await this.#remote.send<string | null>('GET', '/alert/text').catch((error: unknown) => {
      if (!isKind(error, 'no such alert')) throw error;
    });
    if (text === undefined) this.#closeDialog();
    else if (!this.#dialog) {
      this.#dialog = readDialog(text ?? '');
      this.events.emit('dialog', this.#dialog);
    }
  }

  #closeDialog(): void {
    if (!this.#dialog) return;
    this.#dialog = undefined;
    this.events.emit('dialogClosed', undefined);
  }

  /** Takes one turn. Fails with `dialog_open` if the page is behind a dialog. */
  #attempt<T>(work: () => Promise<T>): Promise<T> {
    return this.#remote.turn(async () => {
      try {
        if (this.#ended) throw this.#ended;
        return await work();
      } catch (error) {
        if (isKind(error, 'no such window')) await this.context.checkWindows();
        if (this.#ended) throw this.#ended;
        if (isDocumentLoss(error) || isKind(error, 'no such window')) throw documentGone(error);
        if (!isKind(error, 'unexpected alert open')) throw error;
        await this.#checkDialog();
        throw new ReinsError('dialog_open', 'The page is blocked by a dialog.');
      }
    });
  }

  /** Like a page's own scripts, `work` waits for a dialog to close. */
  async #turn<T>(work: () => Promise<T>): Promise<T> {
    this.context.noteUse();
    for (;;) {
      while (this.#dialog && !this.#ended) await sleep(POLL_MS);
      try {
        return await this.#attempt(work);
      } catch (error) {
        if (!hasCode(error, 'dialog_open')) throw error;
      }
    }
  }

  /** Sends commands to the top document. */
  atTop<T>(work: () => Promise<T>): Promise<T> {
    return this.#turn(() => this.#documents.enter(this.id).then(work));
  }

  #atFocus<T>(work: () => Promise<T>): Promise<T> {
    return this.#turn(() => this.#documents.enterFocused().then(work));
  }

  /** Reads where the page stands, and tells of what has changed. */
  async poll(): Promise<void> {
    await this.#attempt(async () => {
      if (this.#dialog) return this.#checkDialog();
      const status = await this.#documents.status();
      if (!status) return;
      const moved = this.navigation.update(status, await this.#remote.send<string>('GET', '/url'));
      this.#title = status.title;
      if (moved) this.events.emit('navigated', moved);
      this.events.emit('progress', undefined);
      if (!this.navigation.pendingUrl) await this.#documents.discover(this.id, status.frames);
    }).catch(ignore);
  }

  /** What may open a window, a dialog or another document is done only once those have been looked for. */
  async #act(work: () => Promise<unknown>): Promise<void> {
    this.context.lastActive = this;
    await work();
    await this.context.poll(this);
  }

  /** Calls the function whose text is `work`, with the frame's agent as `this`. */
  async run<T>(frame: FrameInfo, work: string, fail = agentFailure): Promise<T> {
    const call = { ticket: ++lastTicket, documentId: frame.documentId, work };
    try {
      for (;;) {
        const outcome = await this.#turn(() => this.#documents.call(frame.id, call));
        if (outcome && 'thrown' in outcome) throw fail(outcome.thrown);
        if (outcome) return (JSON.parse(outcome.json) as { value: T }).value;
      }
    } catch (error) {
      if (hasCode(error, 'document_gone')) await this.poll();
      throw error;
    }
  }

  async #load(url: string, path: string, body?: object): Promise<void> {
    await this.#act(() =>
      this.atTop(async () => {
        await this.#remote.send('POST', path, body);
        this.navigation.expect(url);
      }),
    );
  }

  async navigate(url: string): Promise<void> {
    const { navigation } = this;
    const { changes } = navigation;
    await this.#load(url, '/url', { url });
    const deadline = performance.now() + TRAVERSE_MS;
    const isUnseenJump = () => navigation.changes === changes && url.includes('#') && this.mainFrame.url !== url;
    while (
      !this.#ended &&
      (navigation.pendingUrl ? navigation.changes === changes : isUnseenJump() && performance.now() < deadline)
    )
      await sleep(POLL_MS);
    // An error page is told by its text, which comes a moment after the document.
    while (!this.#ended && this.mainFrame.url === 'about:blank' && navigation.loadState !== 'load')
      await sleep(POLL_MS);
    if (navigation.error && navigation.changes !== changes)
      throw new ReinsError('navigation_failed', `Navigation failed: ${navigation.error}`);
  }

  async traverse(delta: 1 | -1): Promise<boolean> {
    const { changes } = this.navigation;
    const hasMoved = () => this.navigation.changes !== changes || this.navigation.pendingUrl !== undefined;
    await this.atTop(() => this.#remote.send('POST', delta < 0 ? '/back' : '/forward'));
    for (const end = performance.now() + TRAVERSE_MS; !hasMoved() && performance.now() < end; await sleep(POLL_MS))
      await this.poll();
    return hasMoved();
  }

  reload(): Promise<void> {
    return this.#load(this.mainFrame.url.replace(/#.*/s, ''), '/refresh');
  }

  async stopLoading(): Promise<void> {
    await this.atTop(() => this.#remote.execute('window.stop()'));
    this.navigation.abandon();
    await this.poll();
  }

  async title(): Promise<string> {
    // Asking a window in the background would bring it to the front.
    if (this.#remote.window === this.id) await this.poll();
    return this.#title;
  }

  async callAgent(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown> {
    const given = `JSON.parse(${JSON.stringify(JSON.stringify({ ...args, length: args.length }))})`;
    const work = `function () { return this.${method}(...[].map.call(${given}, (value) => value ?? undefined)) }`;
    if (method === 'focus' || method === 'enterField') return this.#focusing(frame, work);
    const result = await this.run(frame, work);
    // Whoever asks what is under way goes on to look at navigations, dialogs and new tabs.
    if (method === 'activity' && !frame.parentId) await this.context.poll(this);
    return result;
  }

  /** WebKit lets a script move the focus in another site's frame only once a key or a click has reached that. */
  async #focusing(frame: FrameInfo, work: string): Promise<unknown> {
    let result = await this.run<{ outcome: string }>(frame, work);
    if (result.outcome === 'unfocusable' && frame.parentId) {
      await this.#turn(async () => {
        await this.#documents.enter(frame.id);
        await this.#remote.send('POST', '/actions', requestFor('keys', SHIFT_PRESS));
      });
      result = await this.run(frame, work);
    }
    if (result.outcome === 'ready') this.#documents.focused = frame.id;
    return result;
  }

  async evaluate(frame: FrameInfo, source: string): Promise<Evaluated> {
    const work = evaluationOf(source);
    this.context.lastActive = this;
    await this.#turn(() => this.#documents.status(frame.id));
    const current = this.frames().find(({ id }) => id === frame.id) ?? frame;
    const fail = (thrown: string) => new ReinsError('evaluation_failed', `Evaluation error: ${thrown}`);
    const result = await this.run<Evaluated>(current, work, fail);
    await this.context.poll(this);
    return result;
  }

  /** Within a turn. `script` is a function's body, which has the element as `node`. */
  async #element(frame: FrameInfo, id: ElementId, script: string): Promise<ElementReference | null> {
    await this.#documents.enter(frame.id);
    const found = await this.#remote.execute<ElementReference | null | 'gone' | 'moved'>(`
      if (${BRIDGE}?.documentId !== "${frame.documentId}") return "moved";
      let node;
      try { node = ${BRIDGE}.agent.node(${id}) } catch { return "gone" }
      ${script}`);
    if (found === 'moved') throw documentGone();
    if (found === 'gone') throw agentFailure('ElementGone');
    return found;
  }

  contentFrame(frame: FrameInfo, element: ElementId): Promise<FrameInfo | undefined> {
    return this.#turn(async () => {
      const host = await this.#element(frame, element, 'return node.contentWindow ? node : null');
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
    return this.#act(() => this.#atFocus(() => this.#remote.execute(script, text)));
  }

  async setFiles(frame: FrameInfo, input: ElementId, paths: string[]): Promise<void> {
    if (!this.context.platform.sharesFiles)
      throw new ReinsError('unsupported', "The device cannot read this machine's files. Nothing was uploaded.");
    await this.#act(() =>
      this.#turn(async () => {
        // WebDriver would add to the files that were chosen before.
        const element = await this.#element(frame, input, 'node.value = ""; return node');
        if (element)
          await this.#remote.send('POST', `/element/${idOfElement(element)}/value`, { text: paths.join('\n') });
      }),
    );
  }

  answerDialog(accept: boolean, text?: string): Promise<void> {
    return this.#attempt(async () => {
      await this.#documents.enter(this.id).catch(ignore);
      // A dialog without a mark may be a prompt too.
      if (accept && text !== undefined && (text || this.#dialog?.type === 'prompt'))
        await this.#remote.send('POST', '/alert/text', { text }).catch(ignore);
      await this.#remote.send('POST', accept ? '/alert/accept' : '/alert/dismiss');
      this.#closeDialog();
    });
  }

  screenshot(request: ScreenshotRequest): Promise<Buffer> {
    return screenshot(cameraOf(this), request);
  }

  async bringToFront(): Promise<void> {
    await this.poll();
  }

  async close(): Promise<void> {
    if (this.#dialog) await this.answerDialog(false).catch(ignore);
    if (!this.#ended) await this.context.closeWindow(this);
  }
}

function agentFailure(thrown: string): ReinsError {
  return thrown.includes('ElementGone')
    ? new ReinsError('stale_ref', 'The element has left the page.')
    : new ReinsError('failed', thrown);
}
