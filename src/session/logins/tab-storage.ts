// The storage that an open tab can reach: its own sessionStorage, and the localStorage of its frames.
import { createRequire } from 'node:module';
import { ignore } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { stateOf } from '../../base/state.ts';
import { originOf } from '../../base/urls.ts';
import type { StorageItem } from '../../engines/capabilities.ts';
import type { FrameInfo } from '../../engines/driver.ts';
import type { Tab } from '../tab.ts';
import type { Script } from './databases.ts';

const require = createRequire(import.meta.url);

/** A page that takes longer to answer is taken to be busy. */
export const TAB_LIMIT_MS = 1000;

export type ItemsByOrigin = Map<string, StorageItem[]>;

/** A tab's sessionStorage, as it was when last read. */
export const sessionStorageOf = stateOf<Tab, ItemsByOrigin>(() => new Map());

export function webOriginOf(url: string): string | undefined {
  return /^https?:/.test(url) ? originOf(url) : undefined;
}

/** The registrable domain, as a browser finds it. An address or a name such as `localhost` is its own site. */
export function siteOf(origin: string): string | undefined {
  const host = URL.parse(origin)?.hostname;
  // The list of public suffixes is large, so it is loaded at its first use.
  const { getDomain } = require('tldts') as typeof import('tldts');
  return host && (getDomain(host, { allowPrivateDomains: true, validateHostname: false }) ?? host);
}

/** One frame for each origin of the tab's own site. The others' storage is partitioned, and not kept. */
function ownFrames({ page: { driver, url } }: Tab): Map<string, FrameInfo> {
  const top = webOriginOf(url);
  const frames = new Map<string, FrameInfo>();
  if (!top || driver.navigation.error) return frames;
  for (const frame of [driver.mainFrame, ...driver.frames()]) {
    const origin = webOriginOf(frame.url);
    if (!origin || frames.has(origin)) continue;
    if (origin === top || siteOf(origin) === siteOf(top)) frames.set(origin, frame);
  }
  return frames;
}

interface TabReading {
  tab: Tab;
  origin: string;
  localStorage: StorageItem[];
  sessionStorage: StorageItem[];
  /** Runs in the document that was read. */
  script: Script;
}

/** Reads each origin apart. A reading gives nothing for a frame that has moved on, and waits as long as the page is busy. */
export function readTab(tab: Tab): Promise<TabReading | undefined>[] {
  const { driver, dialog, ended } = tab.page;
  const { webStorage, agentScript } = driver.capabilities;
  if (!webStorage || !agentScript || dialog || ended) return [];
  const read = async (origin: string, frame: FrameInfo) => {
    const [local, session] = await Promise.all([webStorage.area(frame, 'local'), webStorage.area(frame, 'session')]);
    if (local.isPartitioned) return undefined;
    const [localStorage, sessionStorage] = await Promise.all([local.items(), session.items()]);
    if (!driver.frames().some(({ documentId }) => documentId === frame.documentId)) return undefined;
    return { tab, origin, localStorage, sessionStorage, script: (body: string) => agentScript(frame, body) };
  };
  return [...ownFrames(tab)].map(([origin, frame]) =>
    read(origin, frame).catch(logFailure(`Reading the storage of ${origin}`)),
  );
}

/** Gives the tab this sessionStorage when it next arrives at each origin, and then calls `onArrival`. */
export async function seedTab(
  { page }: Tab,
  storage: ItemsByOrigin,
  onArrival: (origin: string) => void = ignore,
): Promise<void> {
  const { capabilities, events, navigation } = page.driver;
  const seed = async ([origin, items]: [string, StorageItem[]]) => {
    if (!items.length) return;
    const seeding = await capabilities.webStorage?.seedSession(origin, items);
    const watching = events.on('navigated', ({ sameDocument }) => {
      if (sameDocument || navigation.error || webOriginOf(page.url) !== origin) return;
      watching[Symbol.dispose]();
      void seeding?.[Symbol.asyncDispose]();
      onArrival(origin);
    });
  };
  await Promise.all([...storage].map(seed));
}
