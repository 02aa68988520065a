// Puts cookies and storage into a session's browser.

import { except, ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import type { Cookie } from '../../engines/capabilities.ts';
import { hasExpired, identityOf, type LoginState, type OriginState } from '../../store/login-state.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';
import { allCookies, setCookies } from './cookies.ts';
import { writeDatabase } from './databases.ts';
import type { Logins } from './logins.ts';
import { type ItemsByOrigin, seedTab, TAB_LIMIT_MS, webOriginOf } from './tab-storage.ts';
import { visitEach } from './visit.ts';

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

/** A tab that is at the origin gets its sessionStorage now, and any other when it arrives. */
async function applySessionStorage(op: Operation, session: Session, origins: OriginState[]): Promise<void> {
  const { logins } = session;
  const later: ItemsByOrigin = new Map();
  const tab = session.active;
  for (const { origin, sessionStorage } of origins.filter((entry) => entry.sessionStorage.length)) {
    logins.note(origin, { sessionStorage });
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

interface ApplyOptions {
  sessionStorage?: boolean;
  /** Whether cookies and items replace those of the same name. */
  overwrites?: boolean;
  /** Whether records go into a database that is already there. */
  addsRecords?: boolean;
}

/** Gives the origins that the browser did not take whole. */
async function applyStorage(op: Operation, session: Session, origins: OriginState[], options: ApplyOptions) {
  const { logins } = session;
  const { overwrites = true, addsRecords = overwrites } = options;
  const wanted = new Map(
    origins
      .filter((entry) => entry.localStorage.length || entry.indexedDB?.length)
      .map((entry) => [entry.origin, entry]),
  );
  // Noted first, so that an origin that cannot be written is not dropped by the next save.
  for (const [origin, entry] of wanted) logins.unwritten.set(origin, entry);
  return visitEach(op, session, [...wanted.keys()], async (origin, area, script) => {
    const { localStorage: items = [], indexedDB: databases = [] } = wanted.get(origin) ?? {};
    const held = new Set(overwrites ? [] : (await area.items()).map(({ name }) => name));
    await Promise.all(items.filter(({ name }) => !held.has(name)).map(area.set));
    for (const database of databases) await writeDatabase(script, database, addsRecords);
    const localStorage = await area.items();
    // Past the quota, the browser drops an item without a word.
    const names = new Set(localStorage.map(({ name }) => name));
    if (items.some(({ name }) => !names.has(name))) throw new Error('The storage is full.');
    logins.note(origin, { localStorage, indexedDB: await logins.databases.read(script, origin, databases) });
    logins.unwritten.delete(origin);
  });
}

/** Like `applyState`, for a caller that has the logins' turn. */
export async function applyInTurn(
  op: Operation,
  session: Session,
  { cookies, origins, credentials }: LoginState,
  options: ApplyOptions = {},
): Promise<Applied> {
  const { sessionStorage = true, overwrites = true } = options;
  const spared = new Set(overwrites ? [] : (await allCookies(op, session)).map(identityOf));
  const skippedCookies = await setCookies(
    op,
    session,
    cookies.filter((cookie) => !hasExpired(cookie) && !spared.has(identityOf(cookie))),
  );
  // Passkeys outlive a browser in the session itself, where they are newer than in a checkpoint.
  if (credentials && (options.addsRecords !== false || !session.logins.passkeys))
    await (await import('./passkeys.ts')).passkeysOf(session).load(op, credentials);
  const onWeb = origins.filter(({ origin }) => webOriginOf(origin));
  const failed = await applyStorage(op, session, onWeb, options);
  if (sessionStorage) await applySessionStorage(op, session, onWeb);
  const offWeb = origins.flatMap(({ origin }) => (webOriginOf(origin) ? [] : origin));
  return { skippedOrigins: [...offWeb, ...failed], skippedCookies };
}

/** Adds to what the session has. No request is sent, and no tab is needed or moved. */
export async function applyState(op: Operation, session: Session, state: LoginState, options?: ApplyOptions) {
  using _turn = await session.logins.takeTurn(op);
  return await applyInTurn(op, session, state, options);
}
