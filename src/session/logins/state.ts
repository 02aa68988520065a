// Takes a session's cookies and storage out of the browser, and puts them back.

import { except, ignore, ReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import type { Cookie, StorageArea } from '../../engines/capabilities.ts';
import { hasExpired, identityOf, type LoginState, type OriginState } from '../../store/login-state.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';
import { allCookies, setCookies } from './cookies.ts';
import type { Logins } from './logins.ts';
import { type ItemsByOrigin, readTab, seedTab, type TabReading, webOriginOf } from './tab-storage.ts';

/** A page that takes longer to answer is taken to be busy. */
const TAB_LIMIT_MS = 1000;
const ORIGIN_LIMIT_MS = 5000;
/** Kept back from the deadline, so that a capture gives what it has. */
const RESERVE_MS = 150;

function note({ known }: Logins, origin: string, update: Partial<OriginState>): void {
  known.set(origin, { origin, localStorage: [], sessionStorage: [], ...known.get(origin), ...update });
}

const seedWaiting = (tab: Tab, { waiting }: Logins, storage = waiting) =>
  seedTab(tab, storage, (origin) => waiting.delete(origin));

/** Notes the origins that the session's tabs go to, since a browser cannot list those that have storage. */
export async function followOrigins(session: Session): Promise<void> {
  const { logins } = session;
  await session.setUpEachTab((tab) => {
    const { driver } = tab.page;
    driver.events.on('navigated', () => {
      const origin = webOriginOf(tab.page.url);
      if (origin && !driver.navigation.error) logins.stale.add(origin);
    });
    return seedWaiting(tab, logins).catch(except('tab_gone')).catch(logFailure('restoring sessionStorage'));
  });
}

/** Runs `work` on the localStorage of each origin, in a hidden page. Gives the origins where that failed. */
async function visitEach(
  op: Operation,
  session: Session,
  origins: string[],
  work: (origin: string, area: StorageArea) => Promise<unknown>,
): Promise<string[]> {
  const left = [...origins];
  const failed: string[] = [];
  const { scratchPage } = session.context.capabilities;
  // After a failure the page may be stuck, so the remaining origins get a new one.
  while (scratchPage && left.length && op.remainingMs > RESERVE_MS) {
    const opening = scratchPage();
    try {
      // On a busy machine a new page takes long to start, which is no origin's fault.
      await op.within(op.remainingMs / 2, opening.catch(ignore));
      for (let origin = left.shift(); origin; origin = left.shift()) {
        const visited = opening
          .then(async (page) => work(origin, await page.visit(origin)))
          .then(() => true, logFailure(`reaching the storage of ${origin}`));
        if (await op.within(Math.min(ORIGIN_LIMIT_MS, op.remainingMs - RESERVE_MS), visited)) continue;
        failed.push(origin);
        break;
      }
    } finally {
      opening.then((page) => page[Symbol.asyncDispose]()).catch(ignore);
    }
  }
  return [...failed, ...left];
}

async function readTabs(op: Operation, session: Session): Promise<TabReading[]> {
  // The active tab comes last, so that its sessionStorage is the one that is kept.
  const tabs = [...session.tabs.values()].sort((a, b) => Number(a === session.active) - Number(b === session.active));
  const limit = Math.min(TAB_LIMIT_MS, op.remainingMs / 2);
  const readings = await Promise.all(tabs.flatMap(readTab).map((reading) => op.within(limit, reading)));
  return readings.filter((reading) => reading !== undefined);
}

export interface CapturedState {
  state: LoginState;
  /** Origins that could not be read just now. The state has what they held before. */
  unread: string[];
}

/** A dialog or a busy page does not hold it up. */
export async function captureState(op: Operation, session: Session): Promise<CapturedState> {
  const { logins } = session;
  const { known, stale, waiting } = logins;
  using _turn = await logins.queue.enter(op);
  const { context } = session;
  const cookies = await allCookies(op, session);
  const due = new Set(stale);
  for (const { origin, localStorage, sessionStorage } of await readTabs(op, session)) {
    note(logins, origin, { localStorage, sessionStorage: waiting.get(origin) ?? sessionStorage });
    // A page that is open may write again at any time.
    stale.add(origin);
    due.delete(origin);
  }
  // The browser that replaces a dead one is still empty.
  if (session.context !== context) throw new ReinsError('crashed', 'The browser died as its storage was read.');
  const unread = await visitEach(op, session, [...due], async (origin, area) => {
    note(logins, origin, { localStorage: await area.items() });
    if (![...session.tabs.values()].some(({ page }) => webOriginOf(page.url) === origin)) stale.delete(origin);
  });
  const origins = [...known.values()].filter((entry) => entry.localStorage.length || entry.sessionStorage.length);
  logins.checkpoint = { cookies, origins };
  return { state: logins.checkpoint, unread };
}

/** A tab that is at the origin gets its sessionStorage now, and any other when it arrives. */
async function applySessionStorage(op: Operation, session: Session, origins: OriginState[]): Promise<void> {
  const { logins } = session;
  const later: ItemsByOrigin = new Map();
  const tab = session.active;
  for (const { origin, sessionStorage } of origins.filter((entry) => entry.sessionStorage.length)) {
    note(logins, origin, { sessionStorage });
    if (tab && webOriginOf(tab.page.url) === origin && !tab.page.dialog) {
      const { capabilities, mainFrame } = tab.page.driver;
      const written = capabilities.webStorage
        ?.area(mainFrame, 'session')
        .then((area) => Promise.all(sessionStorage.map(area.set)), ignore);
      if (written && (await op.within(TAB_LIMIT_MS, written.catch(ignore)))) continue;
    }
    later.set(origin, sessionStorage);
    logins.waiting.set(origin, sessionStorage);
  }
  if (tab) await op.within(TAB_LIMIT_MS, seedWaiting(tab, logins, later).catch(logFailure('restoring sessionStorage')));
}

export interface Applied {
  skippedOrigins: string[];
  /** Those that the browser refused. */
  skippedCookies: Cookie[];
}

/** Adds to what the session has. No request is sent, and no tab is needed or moved. */
export async function applyState(
  op: Operation,
  session: Session,
  { cookies, origins }: LoginState,
  { sessionStorage = true, overwrites = true } = {},
): Promise<Applied> {
  const { logins } = session;
  using _turn = await logins.queue.enter(op);
  const spared = new Set(overwrites ? [] : (await allCookies(op, session)).map(identityOf));
  const skippedCookies = await setCookies(
    op,
    session,
    cookies.filter((cookie) => !hasExpired(cookie) && !spared.has(identityOf(cookie))),
  );
  const onWeb = origins.filter(({ origin }) => webOriginOf(origin));
  const wanted = new Map(
    onWeb.flatMap(({ origin, localStorage }) => (localStorage.length ? [[origin, localStorage]] : [])),
  );
  // Noted first, so that an origin that cannot be written is not dropped by the next save.
  for (const [origin, localStorage] of wanted) note(logins, origin, { localStorage });
  const failed = await visitEach(op, session, [...wanted.keys()], async (origin, area) => {
    const items = wanted.get(origin) ?? [];
    const held = new Set(overwrites ? [] : (await area.items()).map(({ name }) => name));
    await Promise.all(items.filter(({ name }) => !held.has(name)).map(area.set));
    const localStorage = await area.items();
    // Past the quota, the browser drops an item without a word.
    const names = new Set(localStorage.map(({ name }) => name));
    if (items.some(({ name }) => !names.has(name))) throw new Error('The storage is full.');
    note(logins, origin, { localStorage });
  });
  if (sessionStorage) await applySessionStorage(op, session, onWeb);
  const offWeb = origins.flatMap(({ origin }) => (webOriginOf(origin) ? [] : origin));
  return { skippedOrigins: [...offWeb, ...failed], skippedCookies };
}
