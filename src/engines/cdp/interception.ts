import type { Protocol } from 'devtools-protocol';

import { lowerCased } from '../../base/headers.ts';
import type { Interceptor, PageCapabilities } from '../capabilities.ts';
import type { HeaderMap } from '../request.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import type { PageTargets, TargetKind } from './targets.ts';

const CHALLENGES_KEPT = 100;

const entriesOf = (headers: HeaderMap) => Object.entries(headers).map(([name, value]) => ({ name, value }));

async function bodyOf({ hasPostData, postDataEntries = [] }: Protocol.Network.Request) {
  if (hasPostData && !postDataEntries.length) return undefined;
  const bytes = Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
  return { bytes, isWhole: postDataEntries.every(({ bytes }) => bytes !== undefined) };
}

/** Decides from the paused event alone, since the request's other events may come before it, after it or never. */
async function answer(
  session: CdpSession,
  event: Protocol.Fetch.RequestPausedEvent,
  interceptor: Interceptor | undefined,
) {
  const { requestId, request, frameId, networkId: engineId } = event;
  const { url, method } = request;
  const headers = lowerCased(request.headers);
  const resourceType = event.resourceType.toLowerCase();
  const decision = await interceptor?.decide({
    url,
    method,
    resourceType,
    headers,
    frameId,
    engineId,
    readBody: () => bodyOf(request),
  });
  if (decision?.action === 'cancel') return session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  if (decision?.action === 'abort')
    return session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
  if (decision?.action === 'respond') {
    return session.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: decision.status,
      responseHeaders: entriesOf(decision.headers),
      body: Buffer.from(decision.body).toString('base64'),
    });
  }
  // The browser adds the cookies itself. Passed on here, they would stick to the request through redirects.
  const { cookie: _, ...kept } = headers;
  const changed = decision?.addHeaders && entriesOf({ ...kept, ...decision.addHeaders });
  return session.send('Fetch.continueRequest', { requestId, headers: changed });
}

export function interception(targets: PageTargets): PageCapabilities['interception'] {
  let current: Interceptor | undefined;
  let isFollowing = false;
  const challenged: string[] = [];

  function answerChallenge(session: CdpSession, { requestId, authChallenge }: Protocol.Fetch.AuthRequiredEvent) {
    // A second challenge means that the password was wrong.
    const isFromServer = authChallenge.source !== 'Proxy';
    const login = isFromServer && !challenged.includes(requestId) ? current?.loginFor(authChallenge.origin) : undefined;
    if (challenged.push(requestId) > CHALLENGES_KEPT) challenged.shift();
    return session.send('Fetch.continueWithAuth', {
      requestId,
      authChallengeResponse: login
        ? { response: 'ProvideCredentials', ...login }
        : { response: isFromServer ? 'CancelAuth' : 'Default' },
    });
  }

  function applyInterception(session: CdpSession, kind: TargetKind): Promise<unknown> {
    const isOn = current !== undefined;
    return Promise.all([
      session.send('Network.setCacheDisabled', { cacheDisabled: isOn }),
      session.send('Network.setBypassServiceWorker', { bypass: isOn }),
      // A worker's requests pause in the frame that owns it.
      kind !== 'worker' &&
        (isOn ? session.send('Fetch.enable', { handleAuthRequests: true }) : session.send('Fetch.disable')),
    ]);
  }

  return async (interceptor) => {
    const wasOn = current !== undefined;
    current = interceptor;
    if (wasOn === (current !== undefined)) return;
    if (isFollowing) {
      using _once = await targets.setUpEach(applyInterception);
      return;
    }
    isFollowing = true;
    await targets.setUpEach((session, kind) => {
      session.on('Fetch.requestPaused', (event) =>
        answer(session, event, current).catch(logUnlessGone('answering an intercepted request')),
      );
      session.on('Fetch.authRequired', (event) =>
        answerChallenge(session, event).catch(logUnlessGone('answering a login challenge')),
      );
      return current && applyInterception(session, kind);
    });
  };
}
