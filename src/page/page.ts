import { Emitter } from '../base/emitter.ts';
import { except, ignore, ReinsError } from '../base/errors.ts';
import { logFailure } from '../base/log.ts';
import type { Operation } from '../base/operation.ts';
import type { Dialog, FrameInfo, Modifier, MouseButton, PageDriver, PageEvents } from '../engines/driver.ts';
import { tabLost } from '../engines/errors.ts';
import type { NetworkRequest } from '../engines/request.ts';
import type { Agent, ElementId, Point } from '../inpage/protocol.ts';
import { DocumentTracker } from './identity/tracker.ts';
import type { Notice } from './notices.ts';
import { DIALOG_HINT, describeDialog, kindOf } from './notices.ts';
import type { Referent, RefTable } from './refs.ts';
import { Shown } from './report/shown.ts';
import type { Capture } from './snapshot/capture.ts';

/** One document, and the way to it from the top of the page. */
export interface Doc {
  frame: FrameInfo;
  /** The frame element that holds it. */
  host?: Handle;
}

export interface Handle {
  doc: Doc;
  id: ElementId;
}

export interface PageOwner {
  refs: RefTable;
  /** True or false answers the dialog at once; undefined leaves it to the caller. */
  autoAnswer(dialog: Dialog): boolean | undefined;
}

/** The agent's functions that change the page as a person's input would. */
const INPUT_METHODS = new Set<keyof Agent>(['setValue', 'offerPaste', 'selectNative', 'selectWords', 'scroll']);
const NOTICES_KEPT = 30;
const MOST_READERS = 20;
const POPUP_LIMIT_MS = 1000;

let lastTracker = 0;

/** A page and what we know of it. Calls made through it never hang behind a dialog. */
export class Page {
  readonly driver: PageDriver;
  readonly refs: RefTable;
  readonly inFlight = new Set<NetworkRequest>();
  /** The frames whose document is the answer to a form, and so must not be asked for again. */
  readonly postedFrames = new Set<string>();
  /** Work outside the page that an action's report waits for, such as a popup or a download, in words. */
  readonly expected = new Map<unknown, string>();
  /** The requests of earlier actions whose end no report has told. */
  unfinished: NetworkRequest[] = [];
  /** Requests that were held for a yes. They are an action's, even if a poll has the same address. */
  readonly confirmed = new WeakSet<NetworkRequest>();
  /** When the timer fires that the last report named as still under way. */
  timerDueAt = 0;
  readonly held = {
    pointer: { x: 0, y: 0 } as Point,
    buttons: new Set<MouseButton>(),
    modifiers: new Set<Modifier>(),
    /** The codes of the keys that are down. */
    keys: new Set<string>(),
    /** The document with a field that has been typed in, and has not been left since. */
    typedIn: undefined as Doc | undefined,
  };
  /** The dialog that is blocking the page. */
  dialog: Dialog | undefined;
  /** Why the page can no longer be used. */
  ended: ReinsError | undefined;
  isActing = false;
  /** A request for a passkey is then answered by itself, and is worth waiting for. */
  hasAuthenticator = false;
  /** A popup that the session has moved on to during the current action. */
  followedPopup: Page | undefined;
  /** Set while a page whose first view was a skim is being read whole (report/first-view.ts). It never rejects. */
  readingRest: Promise<Capture | undefined> | undefined;
  readonly #changes = new Emitter<{ change: undefined }>();
  readonly #trackers = new Map<string, DocumentTracker>();
  readonly #shown = new Map<string, Shown>();
  #notices: Notice[] = [];
  #inputs = 0;
  #chosenFrame: Doc | undefined;

  constructor(driver: PageDriver, { refs, autoAnswer }: PageOwner) {
    this.driver = driver;
    this.refs = refs;
    const { events } = driver;
    /** Subscribes to an event that `until`, `ask` and `send` may be waiting for. */
    const follow = <Name extends keyof PageEvents>(name: Name, update: (payload: PageEvents[Name]) => void) =>
      events.on(name, (payload) => {
        update(payload);
        this.#changes.emit('change', undefined);
      });
    follow('progress', ignore);
    follow('dialog', (dialog) => this.#onDialog(dialog, autoAnswer(dialog)));
    follow('dialogClosed', () => {
      this.dialog = undefined;
    });
    follow('closed', () => {
      this.ended = driver.loss ? tabLost(driver.loss) : new ReinsError('tab_gone', 'The tab has closed.');
    });
    follow('crashed', () => {
      this.ended = new ReinsError('crashed', 'The page crashed.');
    });
    events.on('request', (request) => {
      this.inFlight.add(request);
      const { resourceType, frameId = '', method } = request;
      if (resourceType === 'document') this.postedFrames[method === 'GET' ? 'delete' : 'add'](frameId);
    });
    events.on('requestEnded', (request) => this.inFlight.delete(request));
    events.on('navigated', ({ sameDocument }) => this.#onNavigated(sameDocument));
    events.on('popupRequested', () => {
      this.expected.set('popup', 'a new tab');
      setTimeout(() => this.expected.delete('popup'), POPUP_LIMIT_MS).unref();
    });
  }

  #onDialog(dialog: Dialog, answer: boolean | undefined): void {
    if (answer === undefined) {
      this.dialog = dialog;
      return;
    }
    this.notify({ type: 'dialogAnswered', dialog, accepted: answer });
    this.driver
      .answerDialog(answer, dialog.defaultPrompt)
      .catch(except('tab_gone'))
      .catch(logFailure('answering a dialog'));
  }

  #onNavigated(sameDocument: boolean): void {
    if (!sameDocument) {
      this.#chosenFrame = undefined;
      this.held.typedIn = undefined;
    }
    const { status, error } = this.driver.navigation;
    // A new document that tidies its address has still been loaded.
    const isNewDocument =
      !sameDocument || this.#notices.some((each) => each.type === 'navigated' && each.isNewDocument);
    this.#notices = this.#notices.filter((each) => kindOf(each) !== 'navigation');
    this.notify({ type: 'navigated', url: this.url, isNewDocument, status, error });
  }

  /** Counts the input that has been sent. A command may be run again only while this stays the same. */
  get inputs(): number {
    return this.#inputs;
  }

  /** Those that no reply has told yet. */
  get notices(): readonly Notice[] {
    return this.#notices;
  }

  get url(): string {
    return this.driver.mainFrame.url;
  }

  get top(): Doc {
    return { frame: this.driver.mainFrame };
  }

  /** The document in which selectors and scripts run: the top one, unless `frame` chose another. */
  get scope(): Doc {
    const chosen = this.#chosenFrame;
    if (!chosen) return this.top;
    const frame = this.driver.frames().find(({ id }) => id === chosen.frame.id);
    if (frame) return { ...chosen, frame };
    throw new ReinsError('not_found', 'The chosen frame has left the page.', {
      hint: 'Go back to the page with `reins frame main`.',
    });
  }

  chooseFrame(doc: Doc | undefined): void {
    this.#chosenFrame = doc;
  }

  trackerOf({ frame }: Doc): DocumentTracker {
    const keyOf = ({ id, documentId }: FrameInfo) => `${documentId} ${id}`;
    const known = this.#trackers.get(keyOf(frame));
    if (known) return known;
    const live = new Set(this.driver.frames().map(keyOf));
    for (const key of this.#trackers.keys()) if (!live.has(key)) this.#trackers.delete(key);
    // A document that returns from the browser's cache gets a new tracker, whose keys must not be the old one's.
    const tracker = new DocumentTracker(`d${++lastTracker}`);
    this.#trackers.set(keyOf(frame), tracker);
    return tracker;
  }

  /** The ref of any element, whether or not a capture lists it as a control. */
  refFor(element: Omit<Referent, 'key'>): string {
    return this.refs.refFor({ ...element, key: this.trackerOf(element.doc).keyOfElement(element) });
  }

  /** What this reader has been shown of the page. Callers with no name share one record. */
  shownTo(reader = ''): Shown {
    const shown = this.#shown.get(reader) ?? new Shown();
    this.#shown.delete(reader);
    this.#shown.set(reader, shown);
    for (const oldest of this.#shown.keys()) if (this.#shown.size > MOST_READERS) this.#shown.delete(oldest);
    return shown;
  }

  notify(notice: Notice): void {
    if (this.#notices.length < NOTICES_KEPT) this.#notices.push(notice);
    else this.#notices[NOTICES_KEPT] = { type: 'tooMany' };
  }

  takeNotices(): Notice[] {
    return this.#notices.splice(0);
  }

  /** Settles as `work` does, or gives `interrupted` once `stop` holds. */
  async #raceUntil<T>(op: Operation, work: Promise<T>, stop: () => unknown): Promise<{ value: T } | 'interrupted'> {
    let check = () => {};
    const stopped = new Promise<'interrupted'>((resolve) => {
      check = () => stop() && resolve('interrupted');
    });
    using _subscription = this.#changes.on('change', check);
    check();
    return await op.race(Promise.race([work.then((value) => ({ value })), stopped]));
  }

  /** Waits until `condition` holds, a dialog opens or the page ends. */
  async until(op: Operation, condition: () => unknown): Promise<void> {
    await this.#raceUntil(op, new Promise(ignore), () => condition() || this.dialog || this.ended);
  }

  /** Gives up on `work` once a navigation starts, since the page then answers nothing until that commits. */
  async unlessNavigating<T>(op: Operation, work: Promise<T>): Promise<T | undefined> {
    const outcome = await this.#raceUntil(op, work, () => this.driver.navigation.pendingUrl);
    return outcome === 'interrupted' ? undefined : outcome.value;
  }

  /** Runs something that needs the page's scripts to be running. */
  async ask<T>(op: Operation, start: () => Promise<T>): Promise<T> {
    op.signal.throwIfAborted();
    const blocked = () => this.dialog ?? this.ended;
    const outcome = blocked() ? 'interrupted' : await this.#raceUntil(op, start(), blocked);
    if (outcome !== 'interrupted') return outcome.value;
    throw (
      this.ended ??
      new ReinsError(
        'dialog_open',
        `The page is blocked by ${this.dialog ? describeDialog(this.dialog) : 'a dialog'}.`,
        { hint: DIALOG_HINT },
      )
    );
  }

  /**
   * Runs work that may change the page. All input goes through here, because whatever has passed through here is never
   * repeated, and its failure gets a report.
   */
  mutate<T>(op: Operation, work: () => Promise<T>): Promise<T> {
    op.signal.throwIfAborted();
    this.#inputs++;
    return op.race(work());
  }

  /** Sends a mouse, key or navigation event. It has been delivered, too, if it opens a dialog or closes the tab. */
  async send(op: Operation, start: () => Promise<unknown>): Promise<void> {
    await this.ask(op, async () => {});
    await this.mutate(op, () => this.#raceUntil(op, start(), () => this.dialog ?? this.ended)).catch(
      except('tab_gone'),
    );
  }

  /** Calls a function of the document's agent. */
  call<Method extends keyof Agent>(op: Operation, doc: Doc, method: Method, ...args: Parameters<Agent[Method]>) {
    const start = () => this.driver.callAgent(doc.frame, method, args);
    const answer = this.ask(op, INPUT_METHODS.has(method) ? () => this.mutate(op, start) : start);
    return answer as Promise<Awaited<ReturnType<Agent[Method]>>>;
  }

  /** The document inside a frame element. */
  async contentOf(op: Operation, host: Handle): Promise<Doc | undefined> {
    const frame = await this.ask(op, () => this.driver.contentFrame(host.doc.frame, host.id));
    return frame && { frame, host };
  }

  async title(op: Operation): Promise<string> {
    return this.dialog ? op.race(this.driver.title()) : (await this.call(op, this.top, 'about')).title;
  }
}
