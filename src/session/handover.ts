// What a session takes along from one daemon to the next, in an upgrade. An older daemon writes it and a newer one reads
// it, so fields may be added, and none may change its meaning.
import { logFailure } from '../base/log.ts';
import type { Operation } from '../base/operation.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import { SETTING_ENTRIES } from '../settings/table.ts';
import type { LoginState } from '../store/login-state.ts';
import { captureState } from './logins/capture.ts';
import { putBack } from './logins/put-back.ts';
import { type ItemsByOrigin, sessionStorageOf } from './logins/tab-storage.ts';
import { reloadAt } from './recovery/restore-tabs.ts';
import type { Session } from './session.ts';

export interface Handover {
  request: LaunchRequest;
  fields: Pick<
    Session,
    'limits' | 'settingsWithoutOptions' | 'dialogPolicy' | 'maxTabs' | 'isPinned' | 'lastTabNumber'
  >;
  state: LoginState | undefined;
  /** The origins that could not be read for `state`. */
  unread: string[];
  secrets: string[];
  lastRef: number;
  tabs: { id: string; label: string | undefined; url: string; isActive: boolean; sessionStorage: ItemsByOrigin }[];
}

/** What the session has that could not be taken along, if anything. */
export function obstacleIn(session: Session): string | undefined {
  if (session.host.kind !== 'launched') return 'uses a browser that Reins did not launch';
  if (!session.context.capabilities.scratchPage) return 'uses a browser whose logins cannot be copied';
  if (session.isRecording) return 'is being recorded';
  if (session.logins.passkeys) return 'has a virtual authenticator';
  return session.pageSetup.isUntouched ? undefined : 'has emulation, routes, headers or init scripts';
}

export async function packSession(op: Operation, session: Session, request: LaunchRequest): Promise<Handover> {
  await captureState(op, session).catch(logFailure('reading the logins to hand them over'));
  const { limits, settingsWithoutOptions, dialogPolicy, maxTabs, isPinned, lastTabNumber, logins } = session;
  return {
    request,
    fields: { limits, settingsWithoutOptions, dialogPolicy, maxTabs, isPinned, lastTabNumber },
    state: logins.checkpoint,
    unread: logins.unread,
    secrets: session.secrets.stored.values,
    lastRef: session.refs.last,
    tabs: [...session.tabs.values()].map((tab) => ({
      id: tab.id,
      label: tab.label,
      url: tab.destination ?? tab.page.url,
      isActive: tab === session.active,
      sessionStorage: sessionStorageOf(tab),
    })),
  };
}

/** The older daemon knew none of the settings that have come since. */
export function requestOf({ request }: Handover): LaunchRequest {
  const defaults = Object.fromEntries(SETTING_ENTRIES.map(([key, { value }]) => [key, value.traits.fallback]));
  return { ...request, settings: { ...defaults, ...request.settings } };
}

/** A command may come while the browser is still starting, and is checked against these. */
export function unpackFields(session: Session, { fields }: Handover): void {
  Object.assign(session, fields, { limits: { ...session.limits, ...fields.limits } });
}

/** For a session that has a browser and no tab yet. */
export async function unpackSession(op: Operation, session: Session, handover: Handover): Promise<void> {
  const { state, unread, secrets, lastRef, tabs } = handover;
  for (const secret of secrets) session.secrets.stored.add(secret);
  session.refs.last = lastRef;
  Object.assign(session.logins, { checkpoint: state, unread });
  const hasLogins = await putBack(op, session);
  for (const { id, label, url, isActive, sessionStorage } of tabs) {
    const tab = await session.openTab(op, { id, label });
    if (isActive) session.active = tab;
    reloadAt(tab, url, sessionStorage);
  }
  session.notify({ type: 'sessionHandedOver', version: REINS_VERSION, tabs: tabs.length, hasLogins });
}
