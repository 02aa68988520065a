import type { Emitter } from '../../base/emitter.ts';
import type { NavigationState, PageEvents } from '../driver.ts';
import type { NetworkRequest } from '../request.ts';
import type { PageTargets } from './targets.ts';

/** A navigation may come to nothing with no event to say so: a `mailto:` link, or one that the page prevents. */
const START_LIMIT_MS = 500;

/** Follows the main frame from a request to navigate through to its load event. */
export function followNavigation({ main: session, tree }: PageTargets, events: Emitter<PageEvents>): NavigationState {
  const state: NavigationState = { pendingUrl: undefined, loadState: 'load', status: undefined, error: undefined };
  let documentRequest: NetworkRequest | undefined;
  /** The browser is fetching another document, and will say how that ends. */
  let started = false;
  let startTimer: NodeJS.Timeout | undefined;

  const update = (change: Partial<NavigationState>) => {
    if ('pendingUrl' in change) clearTimeout(startTimer);
    Object.assign(state, change);
    events.emit('progress', undefined);
  };
  const giveUp = () => {
    started = false;
    update({ pendingUrl: undefined });
  };
  const giveUpSoon = () => {
    clearTimeout(startTimer);
    startTimer = setTimeout(giveUp, START_LIMIT_MS);
  };
  const ofMainFrame =
    <Event extends { frameId?: string }>(handle: (event: Event) => void) =>
    (event: Event) => {
      if (event.frameId === tree.main.id) handle(event);
    };

  events.on(
    'request',
    ofMainFrame((request) => {
      if (request.resourceType === 'document') documentRequest = request;
    }),
  );
  // A download or a 204 ends a navigation without a commit, even while the old document is still loading.
  events.on('requestEnded', (request) => {
    if (request === documentRequest && request.cancelled && request.url === state.pendingUrl?.replace(/#.*/, ''))
      giveUp();
  });
  session.on(
    'Page.frameRequestedNavigation',
    ofMainFrame(({ url, disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') events.emit('popupRequested', undefined);
      if (disposition !== 'currentTab' || started) return;
      update({ pendingUrl: url });
      giveUpSoon();
    }),
  );
  session.on(
    'Page.frameStartedNavigating',
    ofMainFrame(({ url, navigationType }) => {
      started = !/samedocument/i.test(navigationType);
      documentRequest = undefined;
      update({ pendingUrl: url });
    }),
  );
  session.on('Page.frameNavigated', ({ frame, type }) => {
    if (frame.parentId) return;
    started = false;
    const status = documentRequest?.status;
    update({
      pendingUrl: undefined,
      loadState: type === 'BackForwardCacheRestore' ? 'load' : 'commit',
      status,
      error:
        frame.unreachableUrl && !(status && status >= 400)
          ? (documentRequest?.failure ?? 'the page could not be loaded')
          : undefined,
    });
    events.emit('navigated', { sameDocument: false });
  });
  session.on(
    'Page.navigatedWithinDocument',
    ofMainFrame(() => {
      if (!started) update({ pendingUrl: undefined });
      events.emit('navigated', { sameDocument: true });
    }),
  );
  session.on(
    'Page.domContentEventFired',
    () => state.loadState === 'commit' && update({ loadState: 'domcontentloaded' }),
  );
  session.on('Page.loadEventFired', () => update({ loadState: 'load' }));
  session.on(
    'Page.frameStoppedLoading',
    ofMainFrame(() => {
      state.loadState = 'load';
      if (started || !state.pendingUrl) return giveUp();
      // Either the old document has finished just after asking for the next, or the page has prevented a move within it.
      update({});
      giveUpSoon();
    }),
  );
  return state;
}
