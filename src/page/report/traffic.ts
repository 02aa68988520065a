import { ignore } from '../../base/errors.ts';
import { groupBy } from '../../base/group-by.ts';
import type { Operation } from '../../base/operation.ts';
import { isLoopback, originOf } from '../../base/urls.ts';
import type { NetworkRequest } from '../../engines/request.ts';
import type { Notice } from '../notices.ts';
import { describeRequest } from '../notices.ts';
import type { Page } from '../page.ts';
import type { Logged } from '../sources/locate.ts';

const MOST_TOLD = 3;
const LONGEST_BODY = 4000;
const BODY_END_LIMIT_MS = 1000;
/** A report waits longer for a source map where the page is being developed. */
const LOCAL_MAP_LIMIT_MS = 5000;
const MAP_LIMIT_MS = 250;
const MOST_HANDED_OVER = 20;
const MOST_TALLIED = 20;
const MOST_KEPT = 5000;
const SCRIPTED = /^(xhr|fetch)$/;
/** The page is not drawn, or not working, until these have come. */
const BLOCKING = /^(document|script|stylesheet)$/;

const messageIn = (text: string) => text.slice(0, LONGEST_BODY).split('\n    at ', 1)[0] ?? '';

const isWrite = ({ method, resourceType }: NetworkRequest) =>
  !/^(GET|HEAD|OPTIONS)$/.test(method) && (SCRIPTED.test(resourceType) || resourceType === 'document');

/** The requests, errors and navigations of a page during one action. */
export class Traffic implements Disposable {
  /** What earlier work, not the action, asked for meanwhile, as `METHOD URL`. */
  readonly backgroundRequests = new Set<string>();
  lastRequestAt = Number.NEGATIVE_INFINITY;
  hasNewDocument: boolean;
  readonly #page: Page;
  readonly #requests: NetworkRequest[];
  /** What earlier actions left unfinished. It is told when it ends, but only a `wait` waits for it. */
  readonly #inherited: NetworkRequest[];
  /** How many requests there had been when a new document arrived. */
  #arrivedAt: number | undefined;
  /** By their messages. */
  readonly #errors = new Map<string, Logged>();
  readonly #logged = new Set<string>();
  readonly #subscriptions: Disposable[];

  /** `earlier` says what counts as the action's although it has begun: the page's load, or earlier actions' requests. */
  constructor(page: Page, earlier?: 'load' | 'unfinished') {
    const { events } = page.driver;
    this.#page = page;
    this.hasNewDocument =
      earlier === 'load' || (earlier === 'unfinished' && page.driver.navigation.loadState !== 'load');
    this.#requests = earlier === 'load' ? [...page.inFlight] : earlier ? [...page.unfinished] : [];
    this.#inherited = earlier ? [] : page.unfinished;
    this.#subscriptions = [
      events.on('request', (request) => this.#requests.length < MOST_KEPT && this.#requests.push(request)),
      events.on('requestEnded', () => {
        this.lastRequestAt = performance.now();
      }),
      events.on('error', (error) => {
        const message = messageIn(error.text);
        if (this.#errors.size < MOST_KEPT && !this.#errors.has(message))
          this.#errors.set(message, { ...error, documentId: page.driver.mainFrame.documentId });
      }),
      events.on('navigated', ({ sameDocument }) => {
        this.hasNewDocument ||= !sameDocument;
        if (!sameDocument) this.#arrivedAt ??= this.#requests.length;
      }),
    ];
    const logging = page.driver.capabilities.console?.on('message', ({ type, source, text }) => {
      if (type === 'error' && source !== 'browser' && this.#logged.size < MOST_TALLIED)
        this.#logged.add(messageIn(text));
    });
    if (logging) this.#subscriptions.push(logging);
  }

  #caused(): NetworkRequest[] {
    return this.#requests.filter(
      (request) =>
        this.#page.confirmed.has(request) ||
        (!this.backgroundRequests.has(`${request.method} ${request.url}`) && !/\/favicon\.ico$/.test(request.url)),
    );
  }

  /** A write that has had no answer yet. Whoever gives up on it too soon will send it again. */
  get isWriting(): boolean {
    return this.#caused().some(
      (request) => isWrite(request) && request.status === undefined && this.#page.inFlight.has(request),
    );
  }

  /** The page has opened a line over which its content may yet come. */
  get hasOpenedStream(): boolean {
    return this.#requests.some(({ resourceType }) => resourceType === 'websocket' || resourceType === 'eventsource');
  }

  /** Leaves the requests that have had no answer to the next report. */
  handOver(): void {
    const isOpen = (request: NetworkRequest) =>
      this.#page.inFlight.has(request) &&
      request.status === undefined &&
      (SCRIPTED.test(request.resourceType) || BLOCKING.test(request.resourceType));
    this.#page.unfinished = [...this.#inherited, ...this.#caused()].filter(isOpen).slice(-MOST_HANDED_OVER);
  }

  describe(request: Pick<NetworkRequest, 'method' | 'url'>): string {
    return describeRequest(request, this.#page.url);
  }

  /** The action's requests that the page is still waiting for. The hook, where there is one, follows response bodies. */
  underWay(hooked: boolean): string[] {
    const isLoading = this.hasNewDocument && this.#page.driver.navigation.loadState !== 'load';
    const matters = ({ resourceType, status }: NetworkRequest) =>
      SCRIPTED.test(resourceType)
        ? !hooked || status === undefined
        : BLOCKING.test(resourceType) || (isLoading && resourceType !== 'eventsource');
    const requests = this.#caused().filter((request) => this.#page.inFlight.has(request) && matters(request));
    return requests.length || !isLoading
      ? requests.map((request) => this.describe(request))
      : ["the page's load event"];
  }

  /** The browser has a body once it is whole. One that the page does not read is whole only after the page has settled. */
  async #bodyOf(op: Operation, request: NetworkRequest): Promise<Buffer | undefined> {
    await op.poll(async () => !this.#page.inFlight.has(request) || undefined, BODY_END_LIMIT_MS);
    return op.within(200, request.body().catch(ignore));
  }

  /** Each with its place in the source, where the page's own site has a map for it. */
  async #uncaught(op: Operation): Promise<Notice[]> {
    const errors = [...this.#errors].slice(0, MOST_TOLD);
    if (!errors.length) return [];
    const hostOf = (url: string) => URL.parse(url)?.hostname ?? '';
    const host = hostOf(this.#page.url);
    const { locate } = await import('../sources/locate.ts');
    const logged = errors.map(([, error]) => error);
    const located = await locate(op, this.#page, logged, {
      limitMs: isLoopback(host) ? LOCAL_MAP_LIMIT_MS : MAP_LIMIT_MS,
      mayFetch: (url) => !/^https?:/.test(url) || hostOf(url) === host || (isLoopback(host) && isLoopback(hostOf(url))),
    });
    return errors.map(([message], at) => {
      const position = located[at]?.position;
      return { type: 'uncaught', message, place: position && `${position.file}:${position.line}` };
    });
  }

  async notices(op: Operation): Promise<Notice[]> {
    const mainFrameId = this.#page.driver.mainFrame.id;
    const told = [...this.#inherited, ...this.#caused()];
    const failed = told.filter(({ resourceType, frameId, status = 0, failure, cancelled }) => {
      const matters =
        SCRIPTED.test(resourceType) ||
        (BLOCKING.test(resourceType) && !(resourceType === 'document' && frameId === mainFrameId));
      return matters && (status >= 400 || (failure && !cancelled));
    });
    const pageUrl = this.#page.url;
    const requests = failed.slice(0, MOST_TOLD).map(async (request): Promise<Notice> => {
      const { method, url, status, failure, resourceType, mimeType = '' } = request;
      const hasReason = SCRIPTED.test(resourceType) && /json|text\/plain/.test(mimeType);
      const body = hasReason ? await this.#bodyOf(op, request) : undefined;
      return {
        type: 'requestFailed',
        method,
        url,
        pageUrl,
        status,
        failure,
        body: body?.subarray(0, LONGEST_BODY).toString(),
      };
    });
    const notices = await Promise.all(requests);
    if (failed.length > MOST_TOLD) notices.push({ type: 'moreRequestsFailed', amount: failed.length - MOST_TOLD });
    // What a page posts as it loads is its own business.
    const ofLoad = new Set(this.#requests.slice(this.#arrivedAt ?? this.#requests.length));
    const succeeded = told
      .filter((request) => !ofLoad.has(request))
      .filter((request) => isWrite(request) && request.status && request.status < 400 && !failed.includes(request));
    const writes = [...groupBy(succeeded, (request) => `${this.describe(request)} ${request.status}`).values()];
    for (const [{ method, url, status = 0 }, ...repeats] of writes.slice(0, MOST_TOLD) as [NetworkRequest][])
      notices.push({ type: 'written', method, url, pageUrl, status, times: repeats.length + 1 });
    if (writes.length > MOST_TOLD) notices.push({ type: 'moreWritten', amount: writes.length - MOST_TOLD });
    notices.push(...(await this.#uncaught(op)));
    if (this.#errors.size > MOST_TOLD) notices.push({ type: 'moreUncaught', amount: this.#errors.size - MOST_TOLD });
    return notices;
  }

  /** More than a report tells, for comparing one run with another. `told` has the places of errors. */
  tally(told: readonly Notice[]): { faults: Notice[]; written: string[] } {
    const pageUrl = this.#page.url;
    const requests = this.#caused();
    const failed = requests.filter(({ status = 0, failure, cancelled }) => status >= 400 || (failure && !cancelled));
    const uncaught = (message: string): Notice =>
      told.find((notice) => notice.type === 'uncaught' && notice.message === message) ?? { type: 'uncaught', message };
    const faults = [
      ...told.filter(({ type }) => type === 'buildFailed'),
      ...[...this.#errors.keys()].slice(0, MOST_TALLIED).map(uncaught),
      ...[...this.#logged].map((message): Notice => ({ type: 'errorLogged', message })),
      ...failed.slice(0, MOST_TALLIED).map(
        ({ method, url, status, failure }): Notice => ({
          type: 'requestFailed',
          method,
          url,
          pageUrl,
          status,
          failure: status ? undefined : failure,
        }),
      ),
    ];
    const ofAction = requests.filter(
      (request) => isWrite(request) && this.#requests.indexOf(request) < (this.#arrivedAt ?? MOST_KEPT),
    );
    return { faults, written: [...new Set(ofAction.map(({ url }) => originOf(url) ?? ''))] };
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}
