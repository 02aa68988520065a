// Stops the requests that would send something, where a policy denies `send` or wants it confirmed.
import { ignore } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import { stateOf } from '../../base/state.ts';
import type { OutgoingRequest } from '../../engines/capabilities.ts';
import type { Page } from '../../page/page.ts';
import type { Tab } from '../tab.ts';

const ONLY_READS = /^(GET|HEAD|OPTIONS)$/;
/** The browser sends these by itself, and no page can read their answer. */
const BEACONS = /^(ping|cspviolationreport)$/;
const ANSWER_LIMIT_MS = 1000;
const LONGEST_NAVIGATION_MS = 600_000;
const BODY_COMPARED = 4000;
const MOST_POLLS = 50;

/**
 * Whose doing a request is. The hook does not see an `unknown` one, such as a worker's. A `silent` page could not be
 * asked, as under a dialog or in a synchronous request.
 */
type Origin = 'action' | 'page' | 'unknown' | 'silent';

export interface SendRule {
  outcome: 'confirm' | 'deny';
  /** Whether a command that may have set the request off is running on the tab. */
  isActing(tab: Tab): boolean;
  /** Resolves to whether the request may go. `documentId` is that of the tab's page when it was made. */
  ask(tab: Tab, request: OutgoingRequest, documentId: string): Promise<boolean>;
}

/** The latest requests that a page has made by itself, for the moments at which it cannot be asked. */
const pollsOf = stateOf((_: Page) => new Set<string>());

async function listSends(page: Page, frameId: string | undefined): Promise<string | undefined> {
  using op = new Operation(LONGEST_NAVIGATION_MS);
  const frame = page.driver.frames().find(({ id }) => id === frameId) ?? page.driver.mainFrame;
  const asked = page.call(op, { frame }, 'askHook', 'sends').then((text) => ({ text }));
  const settled = asked.catch(() => ({ text: undefined }));
  // A page answers nothing while it waits for its next document, which may be a form that is being held.
  for (;;) {
    const answer = await op.within(ANSWER_LIMIT_MS, settled);
    if (answer || !page.driver.navigation.pendingUrl) return answer?.text;
  }
}

/** Where two like requests are under way, and one is the action's, both count as the action's. */
async function originOf(page: Page, request: OutgoingRequest): Promise<Origin> {
  if (request.resourceType === 'document') return 'action';
  if (BEACONS.test(request.resourceType)) return 'page';
  const body = (await request.readBody())?.bytes.toString('utf8', 0, 4 * BODY_COMPARED);
  const address = `${request.method} ${request.url}`;
  const key = `${address} ${body}`;
  const polls = pollsOf(page);
  const list = await listSends(page, request.frameId).catch(ignore);
  if (list === undefined) return polls.has(key) ? 'page' : 'silent';
  const origins = [...list.matchAll(/^(\w+) (\S+ [^\s#]+)\S* (".*")$/gm)].flatMap(([, origin, own, start = '""']) =>
    own === address && (body?.startsWith(JSON.parse(start.replace(/\\ud[89ab]..(?="$)/, ''))) ?? true) ? origin : [],
  );
  if (origins.includes('action')) return 'action';
  if (!origins.length) return 'unknown';
  polls.add(key);
  for (const oldest of polls) if (polls.size > MOST_POLLS) polls.delete(oldest);
  return 'page';
}

export class SendGate {
  /** Undefined while everything may be sent. */
  rule: SendRule | undefined;
  readonly #judging = new Set<Promise<unknown>>();

  /** Resolves once each request that has been stopped so far has been let go, or has become a question. */
  judged(): Promise<unknown> {
    return Promise.all(this.#judging);
  }

  async admits(tab: Tab, request: OutgoingRequest): Promise<boolean> {
    const { rule } = this;
    const { page, claim } = tab;
    if (!rule || claim.handedOver || ONLY_READS.test(request.method)) return true;
    const wasActing = rule.isActing(tab);
    const { method, url } = request;
    if (rule.outcome === 'deny') {
      if (tab.belongsToPerson && !wasActing) return true;
      const notice = {
        type: 'notSent',
        method,
        url,
        pageUrl: page.url,
        reason: 'the action policy denies it',
      } as const;
      const isTold = page.notices.some((each) => each.type === 'notSent' && each.url === url);
      if (wasActing && !isTold && !BEACONS.test(request.resourceType)) page.notify(notice);
      return false;
    }
    const { documentId } = page.driver.mainFrame;
    const judging = originOf(page, request);
    this.#judging.add(judging);
    const origin = await judging.finally(() => this.#judging.delete(judging));
    const isOurs = wasActing || (origin !== 'unknown' && !tab.belongsToPerson);
    return origin === 'page' || !isOurs || rule.ask(tab, request, documentId);
  }
}
