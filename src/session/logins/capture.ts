// Takes a session's cookies and storage out of the browser. No doubtful read is believed:
//
// 1. The cookies are read, then the origins that tabs show, then in a hidden page those that tabs have left.
// 2. Nothing is kept until the browser is known to be the same, with the same helper processes. A browser or a helper
//    that has been replaced answers readily, and has nothing.
// 3. What could not be read keeps what it held before, and is named in `unread`, so that it is read again.

import { hasCode, ReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import { type LoginState, lastOfEach, type OriginState, withoutEmpty, withPasskeys } from '../../store/login-state.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';
import { allCookies } from './cookies.ts';
import type { Script } from './databases.ts';
import type { Logins } from './logins.ts';
import { mendInTurn } from './put-back.ts';
import { readTab, sessionStorageOf, TAB_LIMIT_MS, webOriginOf } from './tab-storage.ts';
import { visitEach } from './visit.ts';

const DATABASES_LIMIT_MS = 4000;
/** How often routine captures open the hidden page for an origin whose tab does not answer. */
const REVISIT_MS = 5000;

export interface CapturedState {
  state: LoginState;
  /** Origins that could not be read just now. The state has what they held before. */
  unread: string[];
}

type Updates = Map<string, Partial<OriginState>>;

const isShown = (session: Session, origin: string) =>
  [...session.tabs.values()].some(({ page }) => webOriginOf(page.url) === origin);

/** The active tab comes last, so that its items win. */
const tabsOf = ({ tabs, active }: Session): Tab[] =>
  [...tabs.values()].sort((a, b) => Number(a === active) - Number(b === active));

async function readOrigins(op: Operation, session: Session, isRoutine: boolean) {
  const { stale, known, visitedAt, databases } = session.logins;
  const updates: Updates = new Map();
  const readDatabases = (script: Script, origin: string) =>
    databases.read(script, origin, known.get(origin)?.indexedDB, isRoutine);
  const due = new Set(stale);
  const limit = Math.min(TAB_LIMIT_MS, op.remainingMs / 2);
  const asked = tabsOf(session).flatMap(readTab);
  const readings = (await Promise.all(asked.map((each) => op.within(limit, each)))).filter(
    (each) => each !== undefined,
  );
  const unread = await Promise.all(
    [...new Map(readings.map((reading) => [reading.origin, reading]))].map(
      async ([origin, { localStorage, script }]) => {
        const reading = readDatabases(script, origin).catch(logUnlessMovedOn(`reading the IndexedDB of ${origin}`));
        const indexedDB = await op.within(Math.min(DATABASES_LIMIT_MS, op.remainingMs / 2), reading);
        updates.set(origin, { localStorage, ...(indexedDB && { indexedDB }) });
        // A page that is open may write again at any time.
        stale.add(origin);
        due.delete(origin);
        return indexedDB ? [] : [origin];
      },
    ),
  );
  const putOff = [...due].filter(
    (origin) => isRoutine && isShown(session, origin) && performance.now() < (visitedAt.get(origin) ?? 0) + REVISIT_MS,
  );
  const toVisit = [...due].filter((origin) => !putOff.includes(origin));
  const left: string[] = [];
  const failed = await visitEach(op, session, toVisit, async (origin, area, script) => {
    const wasShown = isShown(session, origin);
    const localStorage = await area.items();
    updates.set(origin, { localStorage });
    updates.set(origin, { localStorage, indexedDB: await readDatabases(script, origin) });
    if (!wasShown) left.push(origin);
  });
  for (const origin of toVisit) visitedAt.set(origin, performance.now());
  const stillUnread = putOff.filter((origin) => session.logins.unread.includes(origin));
  return {
    updates: new Map(updates),
    readings,
    left: [...left],
    unread: [...unread.flat(), ...failed, ...stillUnread],
  };
}

const logUnlessMovedOn = (work: string) => (error: unknown) =>
  hasCode(error, 'document_gone', 'tab_gone', 'crashed') ? undefined : logFailure(work)(error);

/** Adds what the browser did not take, less what a page has written since under the same name. */
function withUnwritten({ known, unwritten }: Logins): OriginState[] {
  const origins = new Map(known);
  for (const [origin, owed] of unwritten) {
    const held = known.get(origin);
    origins.set(origin, {
      origin,
      localStorage: lastOfEach([...owed.localStorage, ...(held?.localStorage ?? [])]),
      sessionStorage: held?.sessionStorage ?? [],
      indexedDB: lastOfEach([...(owed.indexedDB ?? []), ...(held?.indexedDB ?? [])]),
    });
  }
  return [...origins.values()];
}

/** A dialog or a busy page does not hold it up. A routine capture skips large databases that were read a short while ago. */
export async function captureState(
  op: Operation,
  session: Session,
  { isRoutine = false } = {},
): Promise<CapturedState> {
  const { logins } = session;
  using _turn = await logins.takeTurn(op, isRoutine);
  const { context } = session;
  const checkBrowser = () => {
    if (logins.awaitsPutBack || session.context !== context || !session.browser.connected)
      throw new ReinsError('crashed', 'The browser died as its storage was read.');
  };
  for (;;) {
    checkBrowser();
    const cookies = await allCookies(op, session);
    const { updates, readings, left, unread } = await readOrigins(op, session, isRoutine);
    checkBrowser();
    if (await mendInTurn(op, session)) continue;

    for (const [origin, update] of updates) logins.note(origin, update);
    for (const { tab, origin, sessionStorage } of readings) sessionStorageOf(tab).set(origin, sessionStorage);
    for (const { origin } of readings) {
      const ofTabs = tabsOf(session).flatMap((tab) => sessionStorageOf(tab).get(origin) ?? []);
      logins.note(origin, { sessionStorage: lastOfEach([...(logins.waiting.get(origin) ?? []), ...ofTabs]) });
    }
    for (const origin of left) if (!isShown(session, origin)) logins.stale.delete(origin);
    const state = { cookies, origins: withoutEmpty(withUnwritten(logins)), ...withPasskeys(logins.passkeys?.all) };
    Object.assign(logins, { checkpoint: state, unread });
    logins.events.emit('captured', state);
    return { state, unread };
  }
}
