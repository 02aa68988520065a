import { hasCode, ignore, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import { oneLine, shorten } from '../base/text.ts';
import type { LoadState } from '../engines/driver.ts';
import type { Page } from './page.ts';

const ORDER: LoadState[] = ['commit', 'domcontentloaded', 'load'];
export const NETWORK_IDLE_MS = 500;
const ABANDONED_LIMIT_MS = 2000;

const HINTS: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED|UNKNOWN_HOST/, 'The host name is unknown. Check its spelling and the network.'],
  [/CONNECTION_REFUSED/, 'Nothing is listening at that address. Is the server running?'],
  [
    /ERR_CERT|SEC_ERROR|SSL_ERROR_BAD_CERT|PKIX_ERROR/,
    'The certificate is not trusted. See --ca-cert and --ignore-https-errors.',
  ],
  [/SSL_PROTOCOL_ERROR|SSL_ERROR_RX_RECORD_TOO_LONG/, 'The server may speak plain HTTP. Try the address with http://.'],
];

/** Stopping at once could cut short a document that is just arriving. */
function stopIfStuck({ driver }: Page): void {
  if (!driver.navigation.pendingUrl) return;
  let isReplaced = false;
  const watching = driver.events.on('request', ({ resourceType, frameId }) => {
    isReplaced ||= resourceType === 'document' && frameId === driver.mainFrame.id;
  });
  setTimeout(() => {
    watching[Symbol.dispose]();
    if (driver.navigation.pendingUrl && !isReplaced) driver.stopLoading().catch(ignore);
  }, ABANDONED_LIMIT_MS).unref();
}

/** Gives up on a document that outlasts the command, since the page answers nothing while one is awaited. */
async function stoppingOnTimeout<T>(op: Operation, page: Page, url: string, work: () => Promise<T>): Promise<T> {
  op.waitingFor = `${oneLine(shorten(url, 200))} to load`;
  try {
    const result = await work();
    op.waitingFor = '';
    return result;
  } catch (error) {
    if (hasCode(error, 'timeout')) page.driver.stopLoading().catch(ignore);
    if (hasCode(error, 'cancelled')) stopIfStuck(page);
    throw error;
  }
}

/** Waits for a navigation that is under way to commit, and for its document to reach `state`. */
export async function waitForLoadState(op: Operation, page: Page, state: LoadState): Promise<void> {
  const { navigation } = page.driver;
  const isReached = () => !navigation.pendingUrl && ORDER.indexOf(navigation.loadState) >= ORDER.indexOf(state);
  if (!isReached())
    await stoppingOnTimeout(op, page, navigation.pendingUrl ?? page.url, () => page.until(op, isReached));
}

export function isNetworkBusy(page: Page): boolean {
  return [...page.inFlight].some(({ resourceType }) => resourceType !== 'eventsource' && resourceType !== 'media');
}

export async function waitForNetworkIdle(op: Operation, page: Page): Promise<void> {
  await waitForLoadState(op, page, 'load');
  let quietSince = performance.now();
  using _subscription = page.driver.events.on('requestEnded', () => {
    quietSince = performance.now();
  });
  op.waitingFor = 'the network to be idle';
  await op.poll(async () => (!isNetworkBusy(page) && performance.now() - quietSince >= NETWORK_IDLE_MS) || undefined);
  op.waitingFor = '';
}

export async function navigate(op: Operation, page: Page, url: string): Promise<void> {
  try {
    await stoppingOnTimeout(op, page, url, () => page.send(op, () => page.driver.navigate(url)));
  } catch (error) {
    if (!hasCode(error, 'navigation_failed')) throw error;
    // The browser's error page commits a moment later, and would otherwise be told as news.
    await op.within(1000, waitForLoadState(op, page, 'commit'));
    page.takeNotices();
    const hint = HINTS.find(([symptom]) => symptom.test(error.message))?.[1];
    throw new ReinsError('navigation_failed', `${error.message} at ${oneLine(shorten(url, 200))}`, { hint });
  }
}

/** Starts a navigation that the engine does not see through, and waits until it is under way. */
async function begin(op: Operation, page: Page, start: () => Promise<unknown>): Promise<void> {
  let moved = false;
  using _subscription = page.driver.events.on('navigated', () => {
    moved = true;
  });
  await page.send(op, start);
  // A move that concerns only a frame leaves the main frame as it is.
  await op.poll(async () => moved || page.driver.navigation.pendingUrl || page.dialog, 500);
}

export function traverse(op: Operation, page: Page, delta: 1 | -1): Promise<void> {
  return begin(op, page, async () => {
    if (!(await page.driver.traverse(delta)))
      throw new ReinsError('failed', `There is no ${delta < 0 ? 'earlier' : 'later'} page in this tab's history.`);
  });
}

export function reload(op: Operation, page: Page): Promise<void> {
  return begin(op, page, () => page.driver.reload());
}
