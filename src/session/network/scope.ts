import type { Tab } from '../tab.ts';

/** The id of a tab, followed by those of the tabs that opened it. */
export function lineageOf(tab: Tab): string[] {
  return [tab.id, ...(tab.opener ? lineageOf(tab.opener) : [])];
}

/** A scope is one tab with the popups that it opened, or without a tab the whole session. */
export function isInScope(lineage: string[], scope: Tab | undefined): boolean {
  return !scope || lineage.includes(scope.id);
}
