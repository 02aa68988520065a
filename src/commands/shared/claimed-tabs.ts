// Moving to a tab and giving one up, without taking either from another agent.

import { visitorOf } from '../../pipeline/caller-identity.ts';
import type { SessionContext } from '../../pipeline/command.ts';
import type { Tab } from '../../session/tab.ts';

/** The active tab is where everyone's commands go by default, so it is not moved from under another agent. */
export function switchIfFree(context: SessionContext, tab: Tab): void {
  const { session, warn } = context;
  const { active } = session;
  if (!active || active.claim.admits(visitorOf({ words: 'tab', effect: 'write' }, context, active)))
    session.active = tab;
  else warn(`Another agent has the active tab. Put \`-t ${tab.name}\` before each command for this one.`);
}

/** The tab that is named, or else the command's own. It is refused if another agent has it. */
export async function tabToGiveUp(words: string, context: SessionContext, name = context.settings.tab): Promise<Tab> {
  const tab = await context.session.tabFor(context.op, name, false);
  tab.claim.check(
    visitorOf({ words, effect: 'write' }, { ...context, settings: { ...context.settings, tab: name } }, tab),
  );
  return tab;
}
