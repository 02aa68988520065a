// Who may ask the dashboard for what.

import type { IncomingHttpHeaders } from 'node:http';
import { ReinsError } from '../base/errors.ts';
import type { Caller } from '../pipeline/command.ts';
import type { Handoff, Runtime } from '../pipeline/runtime.ts';
import type { Session } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import type { TabLocation } from './protocol.ts';

/** Acts with the folder, variables and options of `dashboard start`. */
export interface Owner {
  role: 'owner';
  caller: Caller;
  options: Record<string, unknown>;
}

export type Grant = Owner | { role: 'guest'; handoff: Handoff };

const LOOPBACK = /^(127\.0\.0\.1|\[::1\]|([a-z\d-]+\.)*localhost)(:\d+)?$/;

/** The Host check stops DNS rebinding, and the Origin check stops other pages, on loopback too. */
export function refusalOf({ host = '', origin }: IncomingHttpHeaders, proxy: URL | undefined): string | undefined {
  const name = host.toLowerCase();
  const advice = 'Behind a proxy, start the dashboard with --dashboard-url ADDRESS.';
  if (!LOOPBACK.test(name) && name !== proxy?.host) return `The dashboard does not answer to this host name. ${advice}`;
  if (origin === undefined || [`http://${name}`, `https://${name}`, proxy?.origin].includes(origin)) return undefined;
  return `The dashboard does not answer pages of another origin. ${advice}`;
}

/** The person may open a popup to log in, so a guest also has the tabs that theirs opened. */
export function maySee(grant: Grant, session: Session, tab: Tab): boolean {
  if (grant.role === 'owner') return true;
  return session === grant.handoff.session && tab.claim.descendsFrom(grant.handoff.tab.claim);
}

/** The hand-off that takes in this tab. */
export const handoffOf = ({ handoffs }: Runtime, { claim }: Tab) =>
  [...handoffs].find(({ tab }) => claim.descendsFrom(tab.claim));

export function findTab(
  runtime: Runtime,
  grant: Grant,
  place: TabLocation,
): { session: Session; tab: Tab } | undefined {
  const session = runtime.sessions.peek(place.session);
  const tab = place.tab ? session?.tabs.get(place.tab) : session?.active;
  return session?.browser && tab && maySee(grant, session, tab) ? { session, tab } : undefined;
}

export function needTab(runtime: Runtime, grant: Grant, place: TabLocation): { session: Session; tab: Tab } {
  const found = findTab(runtime, grant, place);
  if (found) return found;
  throw new ReinsError('tab_gone', 'The tab has closed.');
}

export function asOwner(grant: Grant): Owner {
  if (grant.role === 'owner') return grant;
  throw new ReinsError('denied', "A hand-off's link does not allow that.");
}
