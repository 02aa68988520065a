// Who has each of a session's tabs, and moving between them without taking one from another agent.

import { oneLine, quote, shorten } from '../../base/text.ts';
import { identifyCaller } from '../../pipeline/caller-identity.ts';
import type { SessionContext } from '../../pipeline/command.ts';
import { timeSpan } from '../../session/claim.ts';
import type { Session } from '../../session/session.ts';
import type { Tab } from '../../session/tab.ts';

/** It asks the browser nothing, so it answers whatever state that is in. */
export function tabStatusOf({ tabs, active }: Session) {
  return [...tabs.values()].map(({ id, label, standing, page, claim }) => ({
    tabId: id,
    label: label ?? null,
    url: page.url,
    active: id === active?.id,
    standing,
    who: claim.owner?.who ?? null,
    purpose: claim.purpose ?? null,
    held: claim.isHeld,
    until: claim.owner?.until ?? null,
    last: claim.last ?? null,
    running: [...claim.running],
  }));
}

type TabStatus = ReturnType<typeof tabStatusOf>;

function formatTab({
  tabId,
  label,
  url,
  active,
  standing,
  who,
  purpose,
  held,
  until,
  last,
  running,
}: TabStatus[number]) {
  const now = Date.now();
  const by = (name: string | undefined) => (name && name !== who ? ` by ${oneLine(name)}` : '');
  const facts = [
    standing !== 'own' && `the person's, ${standing}`,
    who && (held ? `${oneLine(who)} has it` : `free, last had by ${oneLine(who)}`),
    purpose && `for ${quote(shorten(purpose, 100))}`,
    held && until && until > now && `free in ${timeSpan(until - now)}`,
    ...running.map((use) => `running: ${use.command}${by(use.who)}, ${timeSpan(now - use.at)} so far`),
    last && !running.length && `last: ${last.command}${by(last.who)}, ${timeSpan(now - last.at)} ago`,
  ].filter(Boolean);
  const head = `${active ? '→' : ' '} [${tabId}]${label ? ` (${label})` : ''} ${oneLine(shorten(url, 200))}`;
  return facts.length ? `${head}\n    ${facts.join(' · ')}` : head;
}

export const formatTabStatus = (tabs: TabStatus) => tabs.map(formatTab).join('\n') || 'No tab is open.';

/** The active tab is where everyone's commands go by default, so it is not moved from under another agent. */
export function switchIfFree(context: SessionContext, tab: Tab): void {
  const { session, warn } = context;
  const { active } = session;
  if (!active || active.claim.admits(identifyCaller({ words: 'tab', effect: 'write' }, context, active)))
    session.active = tab;
  else warn(`Another agent has the active tab. Put \`-t ${tab.name}\` before each command for this one.`);
}

/** The tab that is named, or else the command's own. It is refused if another agent has it. */
export async function tabToGiveUp(words: string, context: SessionContext, name = context.settings.tab): Promise<Tab> {
  const tab = await context.session.tabFor(context.op, name, false);
  tab.claim.check(
    identifyCaller({ words, effect: 'write' }, { ...context, settings: { ...context.settings, tab: name } }, tab),
  );
  return tab;
}
