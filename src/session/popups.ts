import { ignore } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import { originOf } from '../base/urls.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';

const POPUP_LIMIT_MS = 2500;

/** A popup on its opener's origin is followed; any other stays in the background. */
export async function announcePopup(session: Session, tab: Tab, opener: Tab): Promise<void> {
  const { page } = tab;
  opener.page.expected.set(tab, 'a new tab').delete('popup');
  // Whoever has a tab has those that it opens.
  tab.claim.owner = opener.claim.owner && { ...opener.claim.owner };
  try {
    using op = new Operation(2 * POPUP_LIMIT_MS);
    if (session.maxTabs && session.tabs.size > session.maxTabs) {
      opener.page.notify({ type: 'tabRefused', maxTabs: session.maxTabs });
      // It is still paused, and cannot be closed until it runs.
      await op.sleep(0);
      await session.closeTab(op, tab);
      return;
    }
    await op.within(POPUP_LIMIT_MS, page.until(op, () => page.url !== 'about:blank').catch(ignore));
    // The hand-off tells of the popups that are left when it ends.
    if (page.ended || opener.claim.handedOver) return;
    const url = page.driver.navigation.pendingUrl ?? page.url;
    const isFollowed =
      tab.opener?.page.isActing === true &&
      session.active === opener &&
      !session.isPinned &&
      originOf(url) !== undefined &&
      originOf(url) === originOf(opener.page.url);
    page.takeNotices();
    opener.page.notify({ type: 'tabOpened', tabId: tab.id, url, isFollowed });
    if (!isFollowed) return;
    session.active = tab;
    opener.page.followedPopup = page;
  } finally {
    opener.page.expected.delete(tab);
  }
}
