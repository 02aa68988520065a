// Gives a browser the checkpoint, after it or one of its helper processes has died.
import { isDeepStrictEqual } from 'node:util';
import type { Operation } from '../../base/operation.ts';
import type { LoginState } from '../../store/login-state.ts';
import type { Session } from '../session.ts';
import { applyInTurn } from './apply.ts';
import { allCookies } from './cookies.ts';
import { describeLeftOut } from './databases.ts';
import { seedTab, sessionStorageOf, webOriginOf } from './tab-storage.ts';

const STORAGE_TRIES = 3;

/** Tells the session what did not arrive, and gives true if there was no such thing. The caller has the logins' turn. */
async function write(op: Operation, session: Session, state: LoginState, overwrites: boolean): Promise<boolean> {
  // A database that is there has outlived the crash on disk, and is newer than any copy.
  const options = { sessionStorage: false, overwrites, addsRecords: false };
  let { skippedCookies, skippedOrigins } = await applyInTurn(op, session, state, options);
  // The page that writes storage may itself crash or stall.
  for (let tries = 1; skippedOrigins.length && tries < STORAGE_TRIES; tries++) {
    const origins = state.origins.filter(({ origin }) => skippedOrigins.includes(origin));
    ({ skippedOrigins } = await applyInTurn(op, session, { cookies: [], origins }, options));
  }
  const domains = [...new Set(skippedCookies.map(({ domain }) => domain))];
  if (domains.length) session.notify({ type: 'cookiesLost', domains });
  if (skippedOrigins.length) session.notify({ type: 'storageLost', origins: skippedOrigins });
  return !domains.length && !skippedOrigins.length;
}

/** For a new browser. Gives true only if all the cookies and storage are known to be back. */
export async function putBack(op: Operation, session: Session): Promise<boolean> {
  const { logins } = session;
  using _turn = await logins.takeTurn(op);
  const { checkpoint, unread } = logins;
  if (!checkpoint) return false;
  const leftOut = session.host.context.usesProfile ? [] : logins.databases.leftOut;
  const isWhole = await write(op, session, checkpoint, true);
  await mendInTurn(op, session);
  if (unread.length) session.notify({ type: 'storageOutdated', origins: unread });
  for (const database of leftOut) session.notify({ type: 'warning', message: describeLeftOut(database) });
  // Without a hidden page no checkpoints are taken, so this one is as old as the last `state save`.
  const isRecent = session.context.capabilities.scratchPage !== undefined;
  return isWhole && isRecent && !unread.length && !leftOut.length;
}

/** A page that is open has its own copy of its sessionStorage, which the browser takes over. */
async function seedOtherOrigins(op: Operation, session: Session): Promise<void> {
  for (const tab of session.tabs.values()) {
    const others = [...sessionStorageOf(tab)].filter(([origin]) => origin !== webOriginOf(tab.page.url));
    if (!tab.page.ended) await op.within(op.remainingMs / 4, seedTab(tab, new Map(others)));
  }
}

/** Gives true if a helper had crashed, and its part of the checkpoint has been put back. The caller has the turn. */
export async function mendInTurn(op: Operation, session: Session): Promise<boolean> {
  const { logins, browser } = session;
  const { helpers } = browser;
  const before = logins.helperCrashes;
  if (!helpers || !before || isDeepStrictEqual(await op.race(helpers.count()), before)) return false;
  // Asking starts the cookies' helper anew, so that the count knows it, and notices if it crashes in its turn.
  await allCookies(op, session);
  const now = await op.race(helpers.count());
  const { cookies = [], origins = [] } = logins.checkpoint ?? {};
  const lost = (['cookies', 'storage'] as const).filter((kind) => now[kind] !== before[kind]);
  let isRestored = logins.checkpoint !== undefined;
  if (lost.includes('cookies'))
    isRestored = (await write(op, session, { cookies, origins: [] }, !session.isShared)) && isRestored;
  if (lost.includes('storage')) {
    isRestored = (await write(op, session, { cookies: [], origins }, false)) && isRestored;
    await seedOtherOrigins(op, session);
  }
  logins.helperCrashes = now;
  // A person's browser looks after itself.
  if (logins.checkpoint || !session.isShared) session.notify({ type: 'helperCrashed', lost, isRestored });
  return true;
}

/** For the start of a command. It asks the browser nothing unless a helper seems to have crashed. */
export async function mendIfHelperCrashed(op: Operation, session: Session): Promise<void> {
  const { logins, browser } = session;
  if (!browser.helpers || isDeepStrictEqual(browser.helpers.peek(), logins.helperCrashes)) return;
  using _turn = await logins.takeTurn(op);
  await mendInTurn(op, session);
}
