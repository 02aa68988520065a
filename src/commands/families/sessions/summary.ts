import { count, oneLine } from '../../../base/text.ts';
import { timeSpan } from '../../../session/claim.ts';
import type { SessionSummary } from '../../../session/sessions.ts';
import { tabStatusOf } from '../../shared/tab-claims.ts';

export function describeSession({ session, state, commands, idleTimeoutMs, startedAt, usedAt }: SessionSummary) {
  const { name, host, settings, recoveries } = session;
  return {
    name,
    state,
    commands,
    idleTimeoutMs,
    startedAt,
    usedAt,
    recoveries,
    browser: state === 'starting' ? null : { kind: host.kind, name: host.name },
    engine: settings.engine,
    headed: settings.headed,
    isolated: state === 'starting' ? null : !session.isShared,
    profile: settings.profile ?? null,
    tabs: tabStatusOf(session),
  };
}

export function formatSession(session: ReturnType<typeof describeSession>): string {
  const { name, state, browser, headed, isolated, profile, tabs, commands, usedAt, recoveries } = session;
  const facts = [
    state === 'lost' ? 'its browser is lost, and the next command restores it' : state,
    browser?.kind === 'rented' && `on ${browser.name}${isolated ? ', isolated' : ''}`,
    browser?.kind === 'attached' && `attached to ${browser.name}${isolated ? ', isolated' : ''}`,
    browser?.kind === 'launched' && `${headed ? 'headed' : 'headless'} ${oneLine(browser.name)}`,
    profile && `profile ${oneLine(profile)}`,
    count(tabs.length, 'tab'),
    commands ? `${count(commands, 'command')} under way` : `idle for ${timeSpan(Date.now() - usedAt)}`,
    recoveries > 0 && count(recoveries, 'recovery', 'recoveries'),
  ];
  return `Session ${name}: ${facts.filter(Boolean).join(' · ')}`;
}
