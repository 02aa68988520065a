// Gives a tab whose page has died a new page at the same address. It keeps its id, label and owner.

import { except, hasCode, ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { wantsExtension } from '../../hosts/host.ts';
import { navigate, waitForLoadState } from '../../page/navigation.ts';
import { type ItemsByOrigin, seedTab, sessionStorageOf } from '../logins/tab-storage.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';

const LOAD_LIMIT_MS = 10_000;
/** A page that dies this often in a row while loading is left blank, or it would trap its tab. */
const MOST_CRASHES = 2;

/** It has the tab's turn meanwhile, so a command for this tab waits and one for another does not. */
async function reload(tab: Tab, url: string): Promise<void> {
  const { page } = tab;
  using op = new Operation(LOAD_LIMIT_MS);
  using _turn = await tab.takeTurn(op);
  try {
    await seedTab(tab, sessionStorageOf(tab));
    // The network's helper may be restarting too, which fails the request that is under way.
    await navigate(op, page, url).catch((error: unknown) => {
      if (!hasCode(error, 'navigation_failed')) throw error;
      return navigate(op, page, url);
    });
    await waitForLoadState(op, page, 'domcontentloaded');
    page.takeNotices();
  } catch (error) {
    logFailure(`loading tab ${tab.id} again`)(error);
    page.notify({ type: 'reloadFailed', tabId: tab.id, url });
  }
  if (page.ended) return;
  tab.destination = undefined;
  tab.recovery.crashes = 0;
}

function inherit(tab: Tab, url: string, sessionStorage: ItemsByOrigin): void {
  tab.recovery.isUnseen = true;
  for (const [origin, items] of sessionStorage) sessionStorageOf(tab).set(origin, items);
  if (url !== 'about:blank') tab.destination = url;
}

async function replace(op: Operation, session: Session, dead: Tab, crashes: number): Promise<Tab | undefined> {
  if (dead.belongsToPerson) return session.closeTab(op, dead).then(ignore);
  const url = dead.destination ?? dead.page.url;
  const tab = await session.openTab(op, dead).catch((error: unknown) => {
    // A page that died as it was set up has already taken the tab's place, so the next try starts from that one.
    const stillborn = session.tabs.get(dead.id);
    if (stillborn) inherit(stillborn, url, sessionStorageOf(dead));
    throw error;
  });
  dead.page.driver.close().catch(ignore);
  tab.recovery.crashes = crashes;
  if (crashes >= MOST_CRASHES) session.notify({ type: 'tabLeftBlank', tabId: tab.id, url });
  reloadAt(tab, crashes >= MOST_CRASHES ? 'about:blank' : url, sessionStorageOf(dead));
  return tab;
}

/** Starts to bring a new tab to where its forerunner was. */
export function reloadAt(tab: Tab, url: string, sessionStorage: ItemsByOrigin): void {
  inherit(tab, url, sessionStorage);
  if (tab.destination) reload(tab, url).catch(logFailure(`restoring tab ${tab.id}`));
}

/** After a renderer has died. Undefined for a person's tab, which is theirs to reload. */
export function restoreTab(op: Operation, session: Session, dead: Tab): Promise<Tab | undefined> {
  const { recovery } = dead;
  const restore = async () => {
    using own = new Operation(LOAD_LIMIT_MS);
    const tab = await replace(own, session, dead, dead.destination ? recovery.crashes + 1 : 0);
    session.notify({ type: 'tabCrashed', tabId: dead.id, isRestored: tab !== undefined });
    return tab;
  };
  recovery.replacement ??= restore().catch((error: unknown) => {
    recovery.replacement = undefined;
    throw error;
  });
  return op.race(recovery.replacement);
}

/** After the browser has died, or the connection to it. Gives the number of tabs. */
export async function restoreTabs(op: Operation, session: Session): Promise<number> {
  const open = await op.race(Promise.resolve(session.context.capabilities.openPages?.list()));
  for (const dead of [...session.tabs.values()]) {
    const pageId = dead.page.driver.id;
    if (open?.some(({ id }) => id === pageId)) await session.joinTab(op, pageId, dead).catch(except('tab_busy'));
    else if (wantsExtension(session.settings)) {
      // The person may have taken it back, so it is not opened again.
      await session.closeTab(op, dead);
      session.notify({ type: 'tabClosed', tabId: dead.id, loss: 'missing' });
    } else await replace(op, session, dead, 0);
  }
  return session.tabs.size;
}

/** True for the first command on a restored page, whose caller still has the old one in mind. */
export function takeIsUnseen(tab: Tab): boolean {
  const { recovery } = tab;
  const { isUnseen = false } = recovery;
  recovery.isUnseen = false;
  return isUnseen;
}
