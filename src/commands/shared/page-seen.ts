import { stateOf } from '../../base/state.ts';
import type { Page } from '../../page/page.ts';
import type { Session } from '../../session/session.ts';

const lastSeen = stateOf((_: Session): { place?: string } => ({}));

/** True if the session's last snapshot or screenshot was of another tab or URL. */
export function notePageSeen(session: Session, page: Page): boolean {
  const seen = lastSeen(session);
  const { place } = seen;
  seen.place = `${page.driver.id} ${page.url}`;
  return place !== undefined && place !== seen.place;
}
