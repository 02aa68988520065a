// Gives a tab whose page has died a new page at the same address. It keeps its id, label and owner.
import { except, ignore } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import { stateOf } from '../../base/state.ts';
import { oneLine, shorten } from '../../base/text.ts';
import { navigate, reach } from '../../page/navigation.ts';
import { seedTab, sessionStorageOf } from '../logins/tab-storage.ts';
import type { Session } from '../session.ts';
import type { Tab } from '../tab.ts';

const LOAD_LIMIT_MS = 10_000;
/** A page that dies this often in a row while loading is left blank, or it would trap its tab. */
const MOST_STRIKES = 2;

interface History {
  strikes: number;
  /** No command has seen the new page yet. */
  isUnseen?: boolean;
  heir?: Promise<Tab | undefined>;
}

const historyOf = stateOf<Tab, History>(() => ({ strikes: 0 }));

/** It has the tab's turn meanwhile, so a command for this tab waits and one for another does not. */
async function reload(tab: Tab, url: string): Promise<void> {
  const { page } = tab;
  using op = new Operation(LOAD_LIMIT_MS);
  using _turn = await tab.takeTurn(op);
  try {
    await seedTab(tab, sessionStorageOf(tab));
    await navigate(op, page, url);
    await reach(op, page, 'domcontentloaded');
    page.takeNotices();
  } catch {
    page.tell('navigation', `Tab ${tab.id} could not load ${oneLine(shorten(url, 200))} again`);
  }
  if (page.ended) return;
  tab.destination = undefined;
  historyOf(tab).strikes = 0;
}

async function replace(op: Operation, session: Session, dead: Tab, strikes: number): Promise<Tab | undefined> {
  if (dead.isBorrowed) return session.closeTab(op, dead).then(ignore);
  const url = dead.destination ?? dead.page.url;
  const tab = await session.openTab(op, dead);
  dead.page.driver.close().catch(ignore);
  Object.assign(historyOf(tab), { strikes, isUnseen: true });
  for (const [origin, items] of sessionStorageOf(dead)) sessionStorageOf(tab).set(origin, items);
  if (strikes >= MOST_STRIKES)
    session.tell('session', `${oneLine(shorten(url, 200))} crashes as it loads, so tab ${tab.id} is blank.`);
  else if (url !== 'about:blank') {
    tab.destination = url;
    reload(tab, url).catch(ignore);
  }
  return tab;
}

/** After a renderer has died. Undefined for a person's tab, which is theirs to reload. */
export function restoreTab(op: Operation, session: Session, dead: Tab): Promise<Tab | undefined> {
  const history = historyOf(dead);
  const restore = async () => {
    using own = new Operation(LOAD_LIMIT_MS);
    const tab = await replace(own, session, dead, dead.destination ? history.strikes + 1 : 0);
    const outcome = tab ? 'has been restored. Its earlier refs no longer work' : 'has been let go of';
    session.tell('session', `The page in tab ${dead.id} crashed, and ${outcome}.`);
    return tab;
  };
  history.heir ??= restore().catch((error: unknown) => {
    history.heir = undefined;
    throw error;
  });
  return op.race(history.heir);
}

/** After the browser has died, or the connection to it. Gives the number of tabs. */
export async function restoreTabs(op: Operation, session: Session): Promise<number> {
  const open = await op.race(Promise.resolve(session.context.capabilities.openPages?.list()));
  for (const dead of [...session.tabs.values()]) {
    const pageId = dead.page.driver.id;
    if (open?.some(({ id }) => id === pageId)) await session.joinTab(op, pageId, dead).catch(except('tab_busy'));
    else await replace(op, session, dead, 0);
  }
  return session.tabs.size;
}

/** True for the first command on a restored page, whose caller still has the old one in mind. */
export function isFirstLook(tab: Tab): boolean {
  const history = historyOf(tab);
  const { isUnseen = false } = history;
  history.isUnseen = false;
  return isUnseen;
}
