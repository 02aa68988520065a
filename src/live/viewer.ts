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
import { RemoteInput } from './remote-input.ts';
import { watchFrames } from './screencast.ts';

/** Nothing announces that the active tab or a title has changed. */
const LOOK_EVERY_MS = 250;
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
  /** Leaves out the tabs and the console. */
  framesOnly?: boolean;
}

let lastSeq = 0;

export class Viewer {
  readonly #socket: WebSocket;
  readonly #options: ViewerOptions;
  readonly #pacer: Pacer<{ seq: number; frame: ScreencastFrame }>;
  /** The last message of each type that tells a state. */
  readonly #told = new Map<string, string>();
  #aimed: { page: Page; hands: RemoteInput; subscriptions: (Disposable | undefined)[] } | undefined;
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
    const timer = setInterval(() => this.#look(), LOOK_EVERY_MS);
    socket.on('error', ignore);
    // One that has been told to close has lost its say, though it may go on sending.
    socket.on('message', (data) => socket.readyState === socket.OPEN && this.#receive(readMessage(String(data))));
    socket.on('close', () => {
      clearInterval(timer);
      this.#aim(undefined);
      this.#pacer[Symbol.dispose]();
    });
    this.#look();
  }

  get isCapturing(): boolean {
    return this.#aimed !== undefined;
  }

  send(type: string, fields: object): void {
    if (this.#socket.bufferedAmount > MOST_BUFFERED_BYTES) return;
    const masked = (_: string, value: unknown) => (typeof value === 'string' ? this.#options.mask(value) : value);
    const body: object = JSON.parse(JSON.stringify(fields, masked));
    this.#socket.send(JSON.stringify({ type, ...body, timestamp: Date.now() }), ignore);
  }

  #sendIfChanged(type: string, fields: object): void {
    const json = JSON.stringify(fields);
    if (this.#told.get(type) === json || this.#socket.bufferedAmount > MOST_BUFFERED_BYTES) return;
    this.#told.set(type, json);
    this.send(type, fields);
  }

  readonly #fail = (error: unknown) => this.send('error', { message: messageOf(error) });

  #receive(message: ReturnType<typeof readMessage>): void {
    if (message.type === 'invalid') this.#fail(message.reason);
    else if (message.type === 'config') this.#pacer.configure(message);
    else if (message.type === 'ack') this.#pacer.acknowledge(message.seq);
    else if (!this.#aimed) this.#fail('No tab is open.');
    else {
      this.#options.onInput();
      this.#aimed.hands.send(message).catch(this.#fail);
    }
  }

  #look(): void {
    const { choose, framesOnly } = this.#options;
    const page = choose()?.page;
    this.#aim(page?.ended ? undefined : page);
    this.#tellStatus();
    if (framesOnly) return;
    if (page) this.#sendIfChanged('url', { url: page.url });
    void this.#tellTabs();
  }

  #tellStatus(): void {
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

  async #tellTabs(): Promise<void> {
    if (this.#isListing) return;
    this.#isListing = true;
    const { session } = this.#options;
    const describe = async ({ id, label, page }: Tab) => ({
      ...{ tabId: id, label: label ?? null, targetId: page.driver.id, type: 'page', url: page.url },
      active: id === session.active?.id,
      title: (await page.driver.title().catch(ignore)) ?? '',
    });
    this.#sendIfChanged('tabs', { tabs: await Promise.all([...session.tabs.values()].map(describe)) });
    this.#isListing = false;
  }

  #aim(page: Page | undefined): void {
    if (page === this.#aimed?.page) return;
    for (const subscription of this.#aimed?.subscriptions ?? []) subscription?.[Symbol.dispose]();
    this.#aimed = undefined;
    if (!page) return;
    const hands = new RemoteInput(page.driver);
    const aimed = { page, hands, subscriptions: [hands, ...(this.#options.framesOnly ? [] : this.#relayLogs(page))] };
    this.#aimed = aimed;
    const onFrame = (frame: ScreencastFrame) => {
      if (this.#aimed !== aimed) return;
      this.#frame = frame;
      this.#tellStatus();
      this.#pacer.offer({ seq: ++lastSeq, frame });
    };
    watchFrames(page, this.#options.session.settings, onFrame).then(
      (filming) => (this.#aimed === aimed ? aimed.subscriptions.push(filming) : filming[Symbol.dispose]()),
      (error: unknown) => {
        this.#fail(error);
        // A page that is between two documents refuses, so the next look tries again.
        if (this.#aimed === aimed) this.#aim(undefined);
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
