import { ignore } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { count, oneLine, shorten } from '../../base/text.ts';
import { briefUrl } from '../../base/urls.ts';
import type { NetworkRequest } from '../../engines/request.ts';
import type { Notice, Page } from '../page.ts';

const MOST_TOLD = 3;
const MOST_KEPT = 5000;
const SCRIPTED = /^(xhr|fetch)$/;
/** The page is not drawn, or not working, until these have come. */
const BLOCKING = /^(document|script|stylesheet)$/;

function atMost<T>(items: T[], noun: string, tell: (item: T) => Promise<string> | string): Promise<string[]> {
  const more = items.length > MOST_TOLD ? [`and ${count(items.length - MOST_TOLD, `more ${noun}`)}`] : [];
  return Promise.all([...items.slice(0, MOST_TOLD).map(tell), ...more]);
}

/** The requests, errors and navigations of a page during one action. */
export class Traffic implements Disposable {
  /** What earlier work, not the action, asked for meanwhile. */
  readonly backgroundUrls = new Set<string>();
  lastRequestAt = Number.NEGATIVE_INFINITY;
  hasNewDocument: boolean;
  readonly #page: Page;
  readonly #requests: NetworkRequest[];
  readonly #errors = new Set<string>();
  readonly #subscriptions: Disposable[];

  /** `isLoading` says that the page's current load is itself the action. */
  constructor(page: Page, isLoading = false) {
    const { events } = page.driver;
    this.#page = page;
    this.hasNewDocument = isLoading;
    this.#requests = isLoading ? [...page.inFlight] : [];
    this.#subscriptions = [
      events.on('request', (request) => this.#requests.length < MOST_KEPT && this.#requests.push(request)),
      events.on('requestEnded', () => Object.assign(this, { lastRequestAt: performance.now() })),
      events.on(
        'error',
        ({ text }) => this.#errors.size < MOST_KEPT && this.#errors.add(text.split('\n    at ', 1)[0] ?? ''),
      ),
      events.on('navigated', ({ sameDocument }) =>
        Object.assign(this, { hasNewDocument: this.hasNewDocument || !sameDocument }),
      ),
    ];
  }

  #caused(): NetworkRequest[] {
    return this.#requests.filter(({ url }) => !this.backgroundUrls.has(url) && !/\/favicon\.ico$/.test(url));
  }

  describe({ method, url }: Pick<NetworkRequest, 'method' | 'url'>): string {
    if (/^chrome(-extension)?:/.test(url)) return "a part of the browser's own page";
    return `${oneLine(method)} ${briefUrl(url, this.#page.url)}`;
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

  async notices(op: Operation): Promise<Notice[]> {
    const mainFrameId = this.#page.driver.mainFrame.id;
    const failed = this.#caused().filter(({ resourceType, frameId, status = 0, failure, cancelled }) => {
      const matters =
        SCRIPTED.test(resourceType) ||
        (BLOCKING.test(resourceType) && !(resourceType === 'document' && frameId === mainFrameId));
      return matters && (status >= 400 || (failure && !cancelled));
    });
    const requests = await atMost(failed, 'failed request', async (request) => {
      const hasReason = SCRIPTED.test(request.resourceType) && /json|text\/plain/.test(request.mimeType ?? '');
      const body = hasReason ? await op.within(200, request.body().catch(ignore)) : undefined;
      const reason = body ? ` ${oneLine(shorten(body.subarray(0, 1000).toString().replace(/\s+/g, ' '), 160))}` : '';
      return `${this.describe(request)} → ${request.status ?? request.failure}${reason}`.trimEnd();
    });
    const errors = await atMost([...this.#errors], 'error', (text) => `Uncaught ${oneLine(shorten(text, 200))}`);
    return [
      ...requests.map((text) => ({ kind: 'request' as const, text })),
      ...errors.map((text) => ({ kind: 'error' as const, text })),
    ];
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}
