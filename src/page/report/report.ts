// What an action changed, as data and as text.

import { oneLine, shorten } from '../../base/text.ts';
import type { Notice, WordedNotice } from '../notices.ts';
import { kindOf } from '../notices.ts';
import type { Page } from '../page.ts';
import type { Capture } from '../snapshot/capture.ts';
import { view } from '../snapshot/view.ts';
import { describeChanges } from './changes.ts';
import type { Settled } from './settle.ts';

/** Its notices are data until the reply is made. */
export interface Report<Told = Notice> {
  readonly notices: readonly Told[];
  /** Snapshot lines, each with its mark: `+` appeared, `~` changed or moved, `>` came into view. */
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
  | 'view';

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
  maxTokens: number;
}

/** A navigation command tells where it led by itself, but not that the server refused. */
export function noticesOfNavigation({ driver }: Page, notices: Notice[]): Notice[] {
  const { status = 0 } = driver.navigation;
  const others = notices.filter((notice) => kindOf(notice) !== 'navigation');
  return status >= 400 ? [{ type: 'httpError', status }, ...others] : others;
}

export function buildReport(observed: Observations): Report {
  const { kind, page, before, after, settled, lastNotices, maxTokens } = observed;
  const notices = isNavigation(kind) ? noticesOfNavigation(page, observed.notices) : [...observed.notices];
  if (settled.pending.length) notices.push({ type: 'pending', work: settled.pending });
  if (page.dialog) notices.push({ type: 'dialogOpened', dialog: page.dialog });

  if (after && after.documentId !== before?.documentId) {
    const { url, title } = after;
    const shown = kind === 'quietNavigation' ? undefined : view(after, page.refs, { maxTokens }).lines.join('\n');
    return {
      notices: [...notices, ...lastNotices],
      changes: [],
      changed: true,
      page: shown === undefined ? undefined : { url, title, view: shown },
    };
  }
  const isJump = before?.url !== after?.url && after?.url.includes('#');
  const movement = kind === 'scroll' ? 'scroll' : isJump ? 'jump' : undefined;
  const { changes = [], removed } =
    before && after ? describeChanges(before, after, page.refs, { maxTokens, movement }) : {};
  if (before && after && before.title !== after.title) notices.push({ type: 'titleChanged', title: after.title });
  const hasNews = [...observed.notices, ...notices, ...lastNotices].some(({ type }) => type !== 'refRedrawn');
  const isSeenToChange = hasNews || changes.length > 0 || removed !== undefined;
  if (!isSeenToChange && settled.longTimerMs)
    notices.push({ type: 'pending', work: [`a timer of ${settled.longTimerMs} ms`] });
  return { notices: [...notices, ...lastNotices], changes, removed, changed: isSeenToChange || observed.isChange };
}

export function formatPageHeader({ url, title }: { url: string; title: string }): string {
  return `${oneLine(shorten(title, 200)) || '(untitled)'}\n  ${oneLine(shorten(url, 300))}`;
}

export function formatReport({ notices, changes, removed, page, changed }: Report<WordedNotice>): string {
  const lines = [...notices.map(({ text }) => `! ${text}`), ...changes];
  if (removed) lines.push(`Gone: ${removed}`);
  if (page?.view) lines.push(page.view);
  if (!changed) lines.push('Nothing changed on the page.');
  return lines.join('\n');
}
