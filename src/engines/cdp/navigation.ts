import type { Emitter } from '../../base/emitter.ts';
import type { NavigationState, PageEvents } from '../driver.ts';
import type { NetworkRequest } from '../request.ts';
import type { PageTargets } from './targets.ts';

/** A navigation that the page asked for may never start, as with a `mailto:` link. */
const START_LIMIT_MS = 500;

/** Follows the main frame from a request to navigate through to its load event. */
export function followNavigation({ main: session, tree }: PageTargets, events: Emitter<PageEvents>): NavigationState {
  const state: NavigationState = { pendingUrl: undefined, loadState: 'load', status: undefined, error: undefined };
  let documentRequest: NetworkRequest | undefined;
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
      startTimer = setTimeout(giveUp, START_LIMIT_MS);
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
      // The old document may finish just after asking for the next one.
      if (started || !state.pendingUrl) giveUp();
      else update({});
    }),
  );
  return state;
}
