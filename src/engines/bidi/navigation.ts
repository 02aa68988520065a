import type { BrowsingContext } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import type { NavigationState } from '../driver.ts';
import type { NetworkRequest } from '../request.ts';
import type { PageParts } from './page.ts';
import { SANDBOX } from './sandbox.ts';
import { plainOf } from './values.ts';

const ERROR_PAGE = /^about:(neterror|certerror|blocked|httpsonlyerror)/;
/**
 * Firefox reports a commit only once it draws the document, which a slow head delays.
 * After this long one is assumed.
 */
const ASSUME_COMMIT_MS = 250;

/** Sends a message as each top-level document starts. */
export const DOCUMENT_SCRIPT = {
  functionDeclaration: '(notify) => { if (window === top) notify(location.href) }',
  arguments: [{ type: 'channel' as const, value: { channel: 'documents' } }],
  sandbox: SANDBOX,
};

/** Follows each frame's documents, and the main frame from the start of a navigation through to its load event. */
export function followNavigation({ id, incoming, events, frames }: PageParts) {
  const state: NavigationState = { pendingUrl: undefined, loadState: 'load', status: undefined, error: undefined };
  let pendingId: string | null | undefined;
  const assumedCommits = new Emitter<{ commit: undefined }>();
  /** The navigation that was taken to have committed before the browser said so. */
  let assumedId: string | null | undefined;
  let documentRequest: NetworkRequest | undefined;

  const update = (change: Partial<NavigationState>) => {
    Object.assign(state, change);
    events.emit('progress', undefined);
  };
  const abandon = ({ context, navigation }: BrowsingContext.BaseNavigationInfo) => {
    // What the old document was still loading was stopped when this navigation began.
    if (context === id && navigation === pendingId && state.pendingUrl)
      update({ pendingUrl: undefined, loadState: 'load' });
  };
  const commit = (context: string, url: string, error?: string) => {
    frames.commit(context, url);
    if (context !== id) return update({});
    update({ pendingUrl: undefined, loadState: 'commit', status: documentRequest?.status, error });
    events.emit('navigated', { sameDocument: false });
  };
  const moveWithin = ({ context, url }: { context: string; url: string }) => {
    frames.change(context, { url });
    if (context !== id) return;
    update(state.pendingUrl === url ? { pendingUrl: undefined } : {});
    events.emit('navigated', { sameDocument: true });
  };

  events.on('request', (request) => {
    if (request.resourceType === 'document' && request.frameId === id) documentRequest = request;
  });
  events.on('requestEnded', (request) => {
    // Firefox says nothing more of a navigation whose request an interceptor has ended.
    const endsHere = request.status === 204 || request.status === 205 || request.failure === 'NS_ERROR_ABORT';
    if (request === documentRequest && endsHere) update({ pendingUrl: undefined, loadState: 'load' });
  });
  incoming.on('browsingContext.navigationStarted', ({ context, navigation, url }) => {
    if (context !== id) return;
    pendingId = navigation;
    if (!/^https?:/.test(url)) documentRequest = undefined;
    update({ pendingUrl: url });
  });
  incoming.on('browsingContext.navigationCommitted', ({ context, navigation, url }) => {
    if (context === id && navigation === assumedId) assumedId = undefined;
    else if (!ERROR_PAGE.test(url)) commit(context, url);
  });
  incoming.on('script.message', ({ channel, data }) => {
    const [navigation, url] = [pendingId, String(plainOf(data))];
    if (channel !== 'documents' || !state.pendingUrl || url.replace(/#.*/s, '') !== documentRequest?.url) return;
    setTimeout(() => {
      if (!state.pendingUrl || pendingId !== navigation) return;
      assumedId = navigation;
      commit(id, url);
      assumedCommits.emit('commit', undefined);
    }, ASSUME_COMMIT_MS).unref();
  });
  incoming.on('browsingContext.navigationFailed', abandon);
  incoming.on('browsingContext.downloadWillBegin', abandon);
  incoming.on('browsingContext.fragmentNavigated', moveWithin);
  incoming.on('browsingContext.historyUpdated', moveWithin);
  incoming.on('browsingContext.domContentLoaded', ({ context, url }) => {
    if (ERROR_PAGE.test(url)) {
      const details = new URLSearchParams(url.slice(url.indexOf('?')));
      const isAnswer = (documentRequest?.status ?? 0) >= 400;
      const error = documentRequest?.failure ?? details.get('e') ?? 'the page could not be loaded';
      commit(context, details.get('u') ?? url, isAnswer ? undefined : error);
      // An error page has no load event.
      if (context === id) update({ loadState: 'load' });
    } else if (context === id && state.loadState === 'commit') update({ loadState: 'domcontentloaded' });
  });
  incoming.on('browsingContext.load', ({ context }) => context === id && update({ loadState: 'load' }));
  return { state, assumedCommits };
}
