import { ignore } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import type { NetworkRequest } from '../../engines/request.ts';
import type { Notice } from '../notices.ts';
import { describeRequest } from '../notices.ts';
import type { Page } from '../page.ts';

const MOST_TOLD = 3;
const LONGEST_BODY = 4000;
const MOST_KEPT = 5000;
const SCRIPTED = /^(xhr|fetch)$/;
/** The page is not drawn, or not working, until these have come. */
const BLOCKING = /^(document|script|stylesheet)$/;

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
      events.on('requestEnded', () => {
        this.lastRequestAt = performance.now();
      }),
      events.on(
        'error',
        ({ text }) => this.#errors.size < MOST_KEPT && this.#errors.add(text.split('\n    at ', 1)[0] ?? ''),
      ),
      events.on('navigated', ({ sameDocument }) => {
        this.hasNewDocument ||= !sameDocument;
      }),
    ];
  }

  #caused(): NetworkRequest[] {
    return this.#requests.filter(({ url }) => !this.backgroundUrls.has(url) && !/\/favicon\.ico$/.test(url));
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

  async notices(op: Operation): Promise<Notice[]> {
    const mainFrameId = this.#page.driver.mainFrame.id;
    const failed = this.#caused().filter(({ resourceType, frameId, status = 0, failure, cancelled }) => {
      const matters =
        SCRIPTED.test(resourceType) ||
        (BLOCKING.test(resourceType) && !(resourceType === 'document' && frameId === mainFrameId));
      return matters && (status >= 400 || (failure && !cancelled));
    });
    const pageUrl = this.#page.url;
    const requests = failed.slice(0, MOST_TOLD).map(async (request): Promise<Notice> => {
      const { method, url, status, failure, resourceType, mimeType = '' } = request;
      const hasReason = SCRIPTED.test(resourceType) && /json|text\/plain/.test(mimeType);
      const body = hasReason ? await op.within(200, request.body().catch(ignore)) : undefined;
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
    for (const message of [...this.#errors].slice(0, MOST_TOLD)) notices.push({ type: 'uncaught', message });
    if (this.#errors.size > MOST_TOLD) notices.push({ type: 'moreUncaught', amount: this.#errors.size - MOST_TOLD });
    return notices;
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}
