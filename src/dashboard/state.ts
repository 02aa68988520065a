// Keeps an open page up to date with the daemon. Nothing here waits for a browser.

import type { WebSocket } from 'ws';
import * as z from 'zod';
import { ignore } from '../base/errors.ts';
import { stateOf } from '../base/state.ts';
import { shorten } from '../base/text.ts';
import { BUILT_IN_PROVIDERS } from '../hosts/providers/index.ts';
import { fileRequestOf } from '../live/file-request.ts';
import type { Page } from '../page/page.ts';
import { maskForViewers } from '../pipeline/redact.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { SETTINGS } from '../settings/table.ts';
import { findTab, type Grant, handoffOf, maySee } from './access.ts';
import type { ActivityLog } from './activity-log.ts';
import {
  type ConsoleView,
  HEARTBEAT_MS,
  type RequestView,
  type SessionView,
  type State,
  type TabView,
  type ViewSelection,
} from './protocol.ts';

/** Where a new session's browser can come from. The form only suggests the providers, since a plugin may add another. */
const CHOICES: State['choices'] = {
  engines: [...(SETTINGS.engine.value.traits.choices ?? [])],
  providers: [...BUILT_IN_PROVIDERS.keys()].filter((name) => name !== 'browseruse').concat('ios'),
};

const LOOK_EVERY_MS = 250;
const TITLE_EVERY_MS = 1000;
const MOST_ROWS = 200;
const LONGEST_TEXT = 2000;
const INTEREST = z.object({ session: z.string(), tab: z.string().optional(), panel: z.string() });

type Mask = (text: string) => string;

const titleStateOf = stateOf((_: Page) => ({ title: '', askAt: 0 }));

/** The last that the browser told. */
function titleOf(page: Page): string {
  const state = titleStateOf(page);
  if (Date.now() >= state.askAt && !page.ended) {
    state.askAt = Number.POSITIVE_INFINITY;
    void page.driver
      .title()
      .catch(() => state.title)
      .then((title) => Object.assign(state, { title, askAt: Date.now() + TITLE_EVERY_MS }));
  }
  return state.title;
}

function viewTab(runtime: Runtime, session: Session, tab: Tab, mask: Mask): TabView {
  const { id, label, page, claim } = tab;
  const chooser = fileRequestOf(page)?.chooser;
  return {
    id,
    label: label ?? null,
    url: mask(page.url),
    title: mask(titleOf(page)),
    active: id === session.active?.id,
    who: (claim.isHeld && claim.owner?.who) || null,
    purpose: claim.purpose ?? null,
    running: [...claim.running][0]?.command ?? null,
    dialog: page.dialog ? { ...page.dialog, message: mask(page.dialog.message) } : null,
    handoff: handoffOf(runtime, tab)?.id ?? null,
    asksForFiles: chooser ? { isMultiple: chooser.isMultiple } : null,
    asksForLogin: tab.asksForLogin ?? null,
  };
}

function viewConsole({ logs: { messages, errors } }: Tab, mask: Mask): ConsoleView[] {
  return [...messages.entries(), ...errors.entries().map((error) => ({ ...error, type: 'error' }))]
    .sort((a, b) => a.timestamp - b.timestamp)
    .slice(-MOST_ROWS)
    .map(({ type, text, timestamp }) => ({ level: type, text: mask(text), at: timestamp }));
}

function viewRequests(session: Session, tab: Tab, mask: Mask): RequestView[] {
  const entries = session.requests.entries.filter(({ lineage }) => lineage.includes(tab.id));
  return entries
    .slice(-MOST_ROWS)
    .map(({ id, request: { method, url, resourceType, status, failure, durationMs } }) => ({
      id,
      method,
      url: mask(url),
      type: resourceType,
      status: status ?? null,
      failure: failure ?? null,
      ms: durationMs === undefined ? null : Math.round(durationMs),
    }));
}

function stateFor(
  runtime: Runtime,
  feed: ActivityLog,
  grant: Grant,
  interest: ViewSelection | undefined,
): Omit<State, 'choices'> {
  const maskOf = (session: Session) => (text: string) => shorten(maskForViewers(runtime, session, text), LONGEST_TEXT);
  const isOwner = grant.role === 'owner';
  const sessions = runtime.sessions.summarize().flatMap(({ session, state, startedAt }): SessionView[] => {
    if (!isOwner && session !== grant.handoff.session) return [];
    const { provider, engine } = session.settings;
    const tabs = [...session.tabs.values()].filter((tab) => maySee(grant, session, tab));
    const browser = provider ?? (session.host?.kind === 'attached' ? 'attached' : engine);
    return [
      {
        name: session.name,
        startedAt,
        state,
        browser,
        tabs: tabs.map((tab) => viewTab(runtime, session, tab, maskOf(session))),
      },
    ];
  });
  const handoffs = [...runtime.handoffs].filter((handoff) => isOwner || handoff === grant.handoff);
  const panel = isOwner ? interest?.panel : undefined;
  const shown = interest && findTab(runtime, grant, interest);
  return {
    role: grant.role,
    sessions,
    handoffs: handoffs.map(({ id, session, tab, message, mark, expiresAt }) => ({
      id,
      message,
      isPick: mark !== undefined,
      expiresAt,
      session: session.name,
      tab: tab.id,
    })),
    confirmations: (isOwner ? runtime.confirmations.list() : []).map(({ id, expiresAt, action }) => ({
      id,
      expiresAt,
      session: action.session,
      action: action.action,
      description: action.description,
    })),
    activity: interest && panel === 'Activity' ? feed.of(interest.session) : [],
    console: shown && panel === 'Console' ? viewConsole(shown.tab, maskOf(shown.session)) : [],
    requests: shown && panel === 'Network' ? viewRequests(shown.session, shown.tab, maskOf(shown.session)) : [],
  };
}

export function serveState(socket: WebSocket, runtime: Runtime, feed: ActivityLog, grant: Grant): void {
  const told = new Map<string, string>();
  let interest: ViewSelection | undefined;
  let toldAt = 0;
  const tell = () => {
    if (socket.bufferedAmount) return;
    const state: State = { ...stateFor(runtime, feed, grant, interest), choices: CHOICES };
    const changed = Object.entries(state).filter(([key, value]) => {
      const json = JSON.stringify(value);
      return told.get(key) !== json && told.set(key, json);
    });
    if (!changed.length && Date.now() - toldAt < HEARTBEAT_MS) return;
    toldAt = Date.now();
    socket.send(JSON.stringify(Object.fromEntries(changed)), ignore);
  };
  const timer = setInterval(tell, LOOK_EVERY_MS);
  socket.on('close', () => clearInterval(timer));
  socket.on('message', (data) => {
    try {
      interest = INTEREST.parse(JSON.parse(String(data)));
    } catch {
      return socket.close(1007, 'Invalid message');
    }
    tell();
  });
  tell();
}
