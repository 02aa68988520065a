// What an action changed, as data and as text.

import { count, oneLine, shorten } from '../../base/text.ts';
import type { Notice, WordedNotice } from '../notices.ts';
import { kindOf } from '../notices.ts';
import type { Page } from '../page.ts';
import type { Capture } from '../snapshot/capture.ts';
import { describeChanges, describePage } from './changes.ts';
import { hasChanges, newsBetween } from './news.ts';
import type { Settled } from './settle.ts';
import { Shown } from './shown.ts';

/** Its notices are data until the reply is made. */
export interface Report<Told = Notice> {
  readonly notices: readonly Told[];
  /** Lines, each with its mark: `+` appeared, `~` changed or moved, `>` came into view, `=` stayed. */
  readonly changes: readonly string[];
  /** What went, summed up. */
  readonly removed?: string;
  /** In place of the changes, where there is a new page. */
  readonly page?: Readonly<{ url: string; title: string; view: string }>;
  /** False if nothing happened that Reins can see. */
  readonly changed: boolean;
}

export type ActionKind =
  | 'action'
  /** Answered with what came into view. */
  | 'scroll'
  /** Answered with a view of the page. The reply's first lines name it, so no notice need. */
  | 'navigation'
  /** A navigation for a command whose reply is about something else, so only its notices are told. */
  | 'quietNavigation'
  /** Answered with a view of a page that was there already. */
  | 'view'
  /** Answered with what has come since the last reply. That nothing has is no fault. */
  | 'wait';

export const isNavigation = (kind: ActionKind) => kind === 'navigation' || kind === 'quietNavigation';

export interface Observations {
  kind: ActionKind;
  page: Page;
  before: Capture | undefined;
  after: Capture | undefined;
  notices: Notice[];
  /** These follow the page's own. */
  lastNotices: Notice[];
  settled: Settled;
  /** The action had an effect that the page need not show. */
  isChange: boolean;
  /** Undefined for a report that the caller will not see, which then tells only what the action changed. */
  shown: Shown | undefined;
  bytes: number;
}

/** A navigation command tells where it led by itself, but not that the server refused. */
export function noticesOfNavigation({ driver }: Page, notices: Notice[]): Notice[] {
  const { status = 0 } = driver.navigation;
  const others = notices.filter((notice) => kindOf(notice) !== 'navigation');
  return status >= 400 ? [{ type: 'httpError', status }, ...others] : others;
}

/** An error or a failed read that comes with every action is told once, unless it may be why this one did nothing. */
function withoutRepeats(notices: Notice[], shown: Shown, hasChanged: boolean): Notice[] {
  const mayRepeat = (notice: Notice) =>
    notice.type === 'uncaught' || (notice.type === 'requestFailed' && notice.method === 'GET');
  const keyOf = (notice: Notice) => JSON.stringify({ ...notice, pageUrl: undefined, place: undefined });
  const earlier = shown.lastNotices;
  shown.lastNotices = new Set(notices.filter(mayRepeat).map(keyOf));
  const distinct = [...new Map(notices.map((notice, at) => [mayRepeat(notice) ? keyOf(notice) : at, notice])).values()];
  return hasChanged ? distinct.filter((notice) => !mayRepeat(notice) || !earlier.has(keyOf(notice))) : distinct;
}

/** Work that is too slow to wait for is named only if nothing else came of the action, since it is mostly a toast's. */
function slowWorkOf(page: Page, { longTimerMs, socket }: Settled): Notice[] {
  if (longTimerMs) page.timerDueAt = performance.now() + longTimerMs;
  const work = [
    ...(longTimerMs ? [`a timer of ${longTimerMs} ms`] : []),
    ...(socket === 'unanswered' ? ['a message on a socket, with no answer yet'] : []),
  ];
  return work.length ? [{ type: 'pending', work }] : [];
}

/** A comparison leaves out what is behind a modal, though the caller is told when a line that they know goes there. */
function hasLostCovered(before: Capture | undefined, after: Capture): boolean {
  const keys = new Set(after.entries.map(({ key }) => key));
  return before?.entries.some(({ covered, key }) => covered && !keys.has(key)) ?? false;
}

export function buildReport(observed: Observations): Report {
  const { kind, page, before, after, settled, lastNotices, bytes } = observed;
  const shown = observed.shown ?? Shown.all(before);
  const notices = isNavigation(kind) ? noticesOfNavigation(page, observed.notices) : [...observed.notices];
  if (settled.pending.length) notices.push({ type: 'pending', work: settled.pending });
  if (page.dialog) notices.push({ type: 'dialogOpened', dialog: page.dialog });
  notices.push(...lastNotices);
  const isAction = kind === 'action' || kind === 'scroll';
  if (!after || kind === 'quietNavigation')
    return { notices, changes: [], changed: !isAction || notices.length > 0 || observed.isChange };

  const { url, title } = after;
  const known = shown.capture;
  if (after.documentId !== known?.documentId) {
    const view = describePage(page, shown, after, bytes).join('\n');
    return { notices: withoutRepeats(notices, shown, true), changes: [], changed: true, page: { url, title, view } };
  }
  const isJump = known.url !== url && url.includes('#');
  const movement = kind === 'scroll' ? 'scroll' : isJump ? 'jump' : undefined;
  const { changes, removed } = describeChanges(page, shown, after, { bytes, movement, tellsTicks: kind === 'wait' });
  const hasLines = changes.length > 0 || removed !== undefined;
  if (!isAction) {
    const view = hasLines || kind === 'wait' ? '' : '= as you last saw it';
    return { notices, changes, removed, changed: true, page: kind === 'wait' ? undefined : { url, title, view } };
  }

  if (known.title !== title) notices.push({ type: 'titleChanged', title });
  const own = before && (before !== known || !hasLines) ? newsBetween(before, after) : undefined;
  const hasMoved = own && hasLines && (own.revealed.size > 0 || before?.selection !== after.selection);
  const hasChanged = own
    ? hasChanges(own) || Boolean(hasMoved) || (hasLines && hasLostCovered(before, after))
    : hasLines;
  const changed = hasChanged || notices.length > 0 || observed.isChange;
  if (!changed) notices.push(...slowWorkOf(page, settled));
  if (!changed && hasLines) notices.push({ type: 'changedMeanwhile' });
  // What went without ever having been shown is worth a word only if nothing else tells of the action.
  const unshown = !hasLines && own?.removed.length ? count(own.removed.length, 'line') : undefined;
  return { notices: withoutRepeats(notices, shown, hasChanged), changes, removed: removed ?? unshown, changed };
}

export function formatPageHeader({ url, title }: { url: string; title: string }): string {
  return `${oneLine(shorten(title, 200)) || '(untitled)'}\n  ${oneLine(shorten(url, 300))}`;
}

export function formatReport({ notices, changes, removed, page, changed }: Report<WordedNotice>): string {
  const lines = [...notices.map(({ text }) => `! ${text}`), ...changes];
  if (removed) lines.push(`Gone: ${removed}`);
  if (page?.view) lines.push(page.view);
  if (!changed && !changes.length && !removed) lines.push('Nothing changed on the page.');
  return lines.join('\n');
}
