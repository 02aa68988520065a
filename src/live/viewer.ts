// One client of the stream: what it is sent of a tab, and what its input does there.
import type { WebSocket } from 'ws';
import { ignore, messageOf } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { ScreencastFrame } from '../engines/capabilities.ts';
import type { Page } from '../page/page.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { checkMessage, readMessage } from './messages.ts';
import { Pacer } from './pacer.ts';
import { PersonInput } from './person-input.ts';
import { watchFrames } from './screencast.ts';

/** No event announces that the active tab or a title has changed, so the viewer polls. */
const REFRESH_MS = 250;
/** A client that is this far behind misses events, which would otherwise pile up in memory. */
const MOST_BUFFERED_BYTES = 4 << 20;
const LONGEST_TEXT = 10_000;

export interface ViewerOptions {
  session: Session;
  query: URLSearchParams;
  /** The tab to show now. */
  choose(): Tab | undefined;
  mask(text: string): string;
  /** Called at each input, so that the session does not count as idle. */
  onInput(): void;
  isRecording(): boolean;
  /** The dashboard is not sent the tabs and the console, and is sent native lists and copied text. */
  isDashboard?: boolean;
}

let lastSeq = 0;

export class Viewer {
  readonly #socket: WebSocket;
  readonly #options: ViewerOptions;
  readonly #pacer: Pacer<{ seq: number; frame: ScreencastFrame }>;
  /** The last message of each type that describes a state. */
  readonly #lastSent = new Map<string, string>();
  #shown: { page: Page; input: PersonInput; subscriptions: (Disposable | undefined)[] } | undefined;
  #frame: ScreencastFrame | undefined;
  #isListing = false;

  constructor(socket: WebSocket, options: ViewerOptions) {
    this.#socket = socket;
    this.#options = options;
    this.#pacer = new Pacer(({ seq, frame: { jpeg, ...metadata } }, written) =>
      socket.send(JSON.stringify({ type: 'frame', seq, data: jpeg.toString('base64'), metadata }), written),
    );
    const { query } = options;
    const maxFps = query.has('maxFps') ? Number(query.get('maxFps')) : undefined;
    this.#receive(checkMessage({ type: 'config', maxFps, pacing: query.get('pacing') ?? undefined }));
    const timer = setInterval(() => this.#refresh(), REFRESH_MS);
    socket.on('error', ignore);
    // A client whose socket is closing has lost its access, so whatever it still sends is dropped.
    socket.on('message', (data) => socket.readyState === socket.OPEN && this.#receive(readMessage(String(data))));
    socket.on('close', () => {
      clearInterval(timer);
      this.#show(undefined);
      this.#pacer[Symbol.dispose]();
    });
    this.#refresh();
  }

  get isCapturing(): boolean {
    return this.#shown !== undefined;
  }

  send(type: string, fields: object): void {
    if (this.#socket.bufferedAmount > MOST_BUFFERED_BYTES) return;
    const masked = (_: string, value: unknown) => (typeof value === 'string' ? this.#options.mask(value) : value);
    const body: object = JSON.parse(JSON.stringify(fields, masked));
    this.#socket.send(JSON.stringify({ type, ...body, timestamp: Date.now() }), ignore);
  }

  #sendIfChanged(type: string, fields: object): void {
    const json = JSON.stringify(fields);
    if (this.#lastSent.get(type) === json || this.#socket.bufferedAmount > MOST_BUFFERED_BYTES) return;
    this.#lastSent.set(type, json);
    this.send(type, fields);
  }

  readonly #fail = (error: unknown) => this.send('error', { message: messageOf(error) });

  #receive(message: ReturnType<typeof readMessage>): void {
    if (message.type === 'invalid') this.#fail(message.reason);
    else if (message.type === 'config') this.#pacer.configure(message);
    else if (message.type === 'ack') this.#pacer.acknowledge(message.seq);
    else if (!this.#shown) this.#fail('No tab is open.');
    else {
      this.#options.onInput();
      this.#shown.input.send(message);
    }
  }

  #refresh(): void {
    const { choose, isDashboard } = this.#options;
    const page = choose()?.page;
    this.#show(page?.ended ? undefined : page);
    this.#sendStatus();
    if (isDashboard) return;
    if (page) this.#sendIfChanged('url', { url: page.url });
    void this.#sendTabs();
  }

  #sendStatus(): void {
    const { session, isRecording } = this.#options;
    const viewport = session.host.context.viewport;
    this.#sendIfChanged('status', {
      connected: session.browser.connected,
      screencasting: this.isCapturing,
      recording: isRecording(),
      engine: session.settings.engine,
      viewportWidth: this.#frame?.deviceWidth ?? viewport?.width ?? 0,
      viewportHeight: this.#frame?.deviceHeight ?? viewport?.height ?? 0,
    });
  }

  async #sendTabs(): Promise<void> {
    if (this.#isListing) return;
    this.#isListing = true;
    const { session } = this.#options;
    const describe = async ({ id, label, page }: Tab) => ({
      tabId: id,
      label: label ?? null,
      targetId: page.driver.id,
      type: 'page',
      url: page.url,
      active: id === session.active?.id,
      title: (await page.driver.title().catch(ignore)) ?? '',
    });
    this.#sendIfChanged('tabs', { tabs: await Promise.all([...session.tabs.values()].map(describe)) });
    this.#isListing = false;
  }

  #show(page: Page | undefined): void {
    if (page === this.#shown?.page) return;
    for (const subscription of this.#shown?.subscriptions ?? []) subscription?.[Symbol.dispose]();
    this.#shown = undefined;
    if (!page) return;
    const { session, isDashboard } = this.#options;
    const tell = isDashboard ? this.send.bind(this) : undefined;
    const input = new PersonInput(page, { secrets: session.secrets, tell, fail: this.#fail });
    const shown = { page, input, subscriptions: [input, ...(isDashboard ? [] : this.#relayLogs(page))] };
    this.#shown = shown;
    const onFrame = (frame: ScreencastFrame) => {
      if (this.#shown !== shown) return;
      this.#frame = frame;
      this.#sendStatus();
      this.#pacer.offer({ seq: ++lastSeq, frame });
    };
    watchFrames(page, session.settings, onFrame).then(
      (watching) => (this.#shown === shown ? shown.subscriptions.push(watching) : watching[Symbol.dispose]()),
      (error: unknown) => {
        this.#fail(error);
        // A page that is between two documents refuses, so the next refresh tries again.
        if (this.#shown === shown) this.#show(undefined);
      },
    );
  }

  #relayLogs({ driver }: Page): (Disposable | undefined)[] {
    const brief = (text: string) => shorten(this.#options.mask(text), LONGEST_TEXT);
    return [
      driver.events.on('error', ({ text, line, column }) =>
        this.send('page_error', { text: brief(text), line, column }),
      ),
      driver.capabilities.console?.on('message', ({ type, text, args }) =>
        this.send('console', { level: type, text: brief(text), args: text.length > LONGEST_TEXT ? [] : args }),
      ),
    ];
  }
}
