// What `snapshot` and `screenshot` last showed, for the commands that tell what differs from it.

import { stateOf } from '../../base/state.ts';
import type { Box } from '../../inpage/protocol.ts';
import type { Page } from '../../page/page.ts';
import type { Session } from '../../session/session.ts';

export type RefsData = Record<string, { role: string; name: string; box?: Box }>;

export interface Taken {
  lines: string[];
  refs: RefsData;
  documentId: string;
  options: {
    selector?: string;
    interactive?: boolean;
    compact?: boolean;
    depth?: number;
    urls?: boolean;
    boxes?: boolean;
    maxTokens?: number;
  };
}

const historyOf = stateOf((_: Page): { revision: number; last?: Taken } => ({ revision: 0 }));

/** What `snapshot` last printed for this page. */
export function lastSnapshot(page: Page): Taken | undefined {
  return historyOf(page).last;
}

/** Gives the snapshot's number among the page's. */
export function recordSnapshot(page: Page, taken: Taken): number {
  const history = historyOf(page);
  history.last = taken;
  return ++history.revision;
}

const lastSeen = stateOf((_: Session): { place?: string } => ({}));

/** True if the session's last snapshot or screenshot was of another tab or URL. */
export function notePageSeen(session: Session, page: Page): boolean {
  const seen = lastSeen(session);
  const { place } = seen;
  seen.place = `${page.driver.id} ${page.url}`;
  return place !== undefined && place !== seen.place;
}
