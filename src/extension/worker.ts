// The extension's service worker. It keeps looking for Reins, and passes the browser's events to the relay.
//
// The browser may stop it at any moment. The connection then ends, the grants stay, and an alarm starts it again.
import { type Look, showBadge } from './badge.ts';
import { Grants, ignore } from './grants.ts';
import { findReins } from './link.ts';
import { LOOK_EVERY_MS, type TabLoss, WAKE_EVERY_MS } from './protocol.ts';
import { isWebUrl } from './reach.ts';
import { Relay } from './relay.ts';

const REFUSAL_SHOWN_MS = 2000;

const grants = new Grants(updateBadge);
let relay: Relay | undefined;
let profile = '';

const ready = Promise.all([grants.loaded, nameProfile()]);

async function nameProfile(): Promise<void> {
  ({ profile } = await chrome.storage.local.get({ profile: crypto.randomUUID().slice(0, 6) }));
  await chrome.storage.local.set({ profile });
}

function updateBadge(tabId?: number): void {
  const atWork = relay?.tabIds ?? [];
  showBadge(profile, 'own', { atWork: atWork.length });
  if (tabId === undefined) return;
  const look: Look = atWork.includes(tabId) ? 'atWork' : grants.of(tabId) ? 'shared' : 'own';
  showBadge(profile, look, { tabId });
}

function takeBack(tabId: number, loss?: TabLoss): void {
  grants.remove(tabId);
  void relay?.detach(tabId, loss);
}

function onButton({ id: tabId, url }: ChromeTab): void {
  if (grants.of(tabId)) takeBack(tabId, 'takenBack');
  else if (isWebUrl(url)) grants.add(tabId, 'shared');
  else {
    showBadge(profile, 'offLimits', { tabId });
    setTimeout(updateBadge, REFUSAL_SHOWN_MS, tabId);
  }
}

function onCommitted(tabId: number, url: string): void {
  relay?.onCommitted(tabId, url);
  if (!isWebUrl(url)) takeBack(tabId, 'offLimits');
}

async function onDetach(tabId: number, isCancelled: boolean): Promise<void> {
  // The bar is one for all tabs, so its Cancel also ends the grants that are not in use.
  if (isCancelled) for (const granted of grants.tabIds) takeBack(granted, 'cancelled');
  else await relay?.detach(tabId, (await chrome.tabs.get(tabId).catch(ignore)) && 'offLimits');
}

/** A worker that was stopped has left its debuggers attached. */
async function letGoOfAll(): Promise<void> {
  await Promise.all(grants.tabIds.map((tabId) => chrome.debugger.detach({ tabId }).catch(ignore)));
  for (const tabId of [undefined, ...grants.tabIds]) updateBadge(tabId);
}

async function serve(): Promise<never> {
  await ready;
  await letGoOfAll();
  for (;;) {
    const socket = await findReins(profile);
    if (socket) {
      relay = new Relay(socket, grants, updateBadge);
      await new Promise((resolve) => socket.addEventListener('close', resolve));
      relay = undefined;
      await letGoOfAll();
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
}

// Listeners are added at once, since the event that has woken the worker goes only to those.
chrome.action.onClicked.addListener((tab) => ready.then(() => onButton(tab)));
chrome.debugger.onEvent.addListener((source, method, params) => relay?.onEvent(source, method, params));
chrome.debugger.onDetach.addListener(({ tabId }, reason) =>
  ready.then(() => onDetach(tabId, reason === 'canceled_by_user')),
);
chrome.tabs.onRemoved.addListener((tabId) => ready.then(() => takeBack(tabId)));
// A navigation clears a tab's badge.
chrome.tabs.onUpdated.addListener((tabId, { status }) =>
  ready.then(() => status && grants.of(tabId) && updateBadge(tabId)),
);
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) =>
  relay?.onPopup(sourceTabId, tabId, url),
);
chrome.webNavigation.onCommitted.addListener(
  ({ tabId, frameId, url }) => frameId || ready.then(() => onCommitted(tabId, url)),
);
chrome.downloads.onCreated.addListener((file) => relay?.downloads.onCreated(file));
chrome.downloads.onChanged.addListener(({ id }) => relay?.downloads.onChanged(id));
chrome.runtime.onStartup.addListener(ignore);
chrome.alarms.onAlarm.addListener(ignore);
void chrome.alarms.create({ periodInMinutes: WAKE_EVERY_MS / 60_000 });
void serve();
