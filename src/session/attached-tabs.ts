// A session in a person's own browser: which of their tabs it may use, and which tabs are its own.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { except, ReinsError } from '../base/errors.ts';
import { daemonAddress, type Environment } from '../base/home.ts';
import { logFailure } from '../base/log.ts';
import type { Operation } from '../base/operation.ts';
import { isLocalUrl } from '../base/urls.ts';
import type { OpenPage } from '../engines/capabilities.ts';
import { need } from '../engines/capabilities.ts';
import type { Settings } from '../settings/table.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

/** The viewer of a PDF keeps an extension out only while it loads. */
const REJOIN_LIMIT_MS = 1000;

/** It holds no address or title, only the browser's random ids. */
const RECORD = z.object({
  version: z.literal(1),
  lastTabNumber: z.number(),
  activeId: z.string().optional(),
  /** Such as `extension:3fa9c2`, for a session that went through the extension. */
  through: z.string().optional(),
  tabs: z.array(
    z.object({
      id: z.string(),
      pageId: z.string(),
      label: z.string().optional(),
      standing: z.enum(['own', 'attached']),
    }),
  ),
});
type TabRecord = z.infer<typeof RECORD>;

const recordPath = ({ namespace, session }: Settings, env: Environment) =>
  join(`${daemonAddress(env, namespace).stem}.tabs`, `${session}.json`);

function readRecord(path: string): TabRecord | undefined {
  try {
    return RECORD.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // Without it every tab counts as the person's, which is the safe mistake.
  }
}

function keepRecord(session: Session, path: string): void {
  let saved = '';
  const save = () => {
    const tabs = [...session.tabs.values()].flatMap(({ id, label, standing, page }) =>
      standing === 'watched' ? [] : { id, label, standing, pageId: page.driver.id },
    );
    const { lastTabNumber, active, host } = session;
    const record: TabRecord = { version: 1, lastTabNumber, activeId: active?.id, through: host.pinned?.cdp, tabs };
    const text = JSON.stringify(record);
    if (text !== saved) writeFileSync(path, text, { mode: 0o600 });
    saved = text;
  };
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const subscriptions = [session.events.on('tabsChanged', save), session.events.on('commandEnded', save)];
  session.onClose(() => {
    for (const subscription of subscriptions) subscription[Symbol.dispose]();
    // Tabs that could not be closed are still to be found by the next connection.
    if (session.browser.connected) rmSync(path, { force: true });
  });
}

/** Takes back the tabs that the session had when its daemon died, and keeps the record for next time. */
export async function rejoinTabs(op: Operation, session: Session, env: Environment): Promise<void> {
  const { solePageId, list } = need(session.context, 'openPages');
  if (solePageId) {
    // Naming the page's own address is handing it over.
    session.active = await session.joinTab(op, solePageId, { standing: 'attached' });
    return;
  }
  const path = recordPath(session.settings, env);
  const record = readRecord(path);
  const open = record ? await op.race(list()) : [];
  const kept = record?.tabs.filter(({ pageId }) => open.some(({ id, isTaken }) => id === pageId && !isTaken)) ?? [];
  if (record && kept.length) {
    session.lastTabNumber = record.lastTabNumber;
    // One that does not answer is the session's all the same.
    const limit = op.remainingMs / 4;
    await Promise.all(
      kept.map((tab) =>
        op.within(limit, session.joinTab(op, tab.pageId, tab).catch(logFailure(`taking back tab ${tab.id}`))),
      ),
    );
    session.active = session.tabs.get(record.activeId ?? '');
    session.notify({ type: 'tabsRejoined', tabs: session.tabs.size });
  }
  keepRecord(session, path);
}

/** What to tell a caller whose session went through the extension and was cut off. `isLast` ends the telling. */
export function adviceOnLostSession(settings: Settings, env: Environment, isLast: boolean): string | undefined {
  const path = recordPath(settings, env);
  const { through, ...rest } = readRecord(path) ?? {};
  if (!through) return undefined;
  if (isLast) writeFileSync(path, JSON.stringify(rest));
  return `This session was cut off from the person's browser. \`reins connect ${through}\` finds its tabs again`;
}

/** Takes again a tab that was cut off. One that is no longer listed leaves the session. */
export async function rejoinTab(op: Operation, session: Session, tab: Tab): Promise<Tab> {
  const pageId = tab.page.driver.id;
  if (!(await op.race(need(session.context, 'openPages').list())).some(({ id }) => id === pageId)) {
    await session.closeTab(op, tab);
    const message = `Tab ${tab.id} has closed, has been taken back, or shows one of the browser's own pages.`;
    throw new ReinsError('tab_gone', message, { hint: '`reins attach` lists the tabs within reach.' });
  }
  const joined = await op.poll(() => session.joinTab(op, pageId, tab).catch(except('tab_gone')), REJOIN_LIMIT_MS);
  if (joined) return joined;
  throw new ReinsError(
    'tab_gone',
    `The browser keeps Reins out of tab ${tab.id}, which holds another extension's frame.`,
    {
      hint: 'A password manager adds one to a login form. Ask the person to finish there, or go on with `reins tab new URL`.',
    },
  );
}

export const isOffLimits = ({ settings }: Session, { url }: OpenPage) =>
  !settings.allowFileAccess && URL.canParse(url) && isLocalUrl(url);

/** A session that has no tab yet looks at the one that the person has in front. */
export async function watchFrontTab(op: Operation, session: Session): Promise<void> {
  const { openPages } = session.context.capabilities;
  if (!openPages || session.isPinned) return;
  using _turn = await session.frontTabQueue.enter(op);
  if (session.active) return;
  const front = await op.race(openPages.list().then(openPages.front));
  if (!front || isOffLimits(session, front)) return;
  const tab =
    session.lookUpTab(front.id) ??
    (await session.joinTab(op, front.id, { standing: 'watched' }).catch(except('tab_gone')));
  session.active ??= tab;
}
