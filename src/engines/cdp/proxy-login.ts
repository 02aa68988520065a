import { ignore } from '../../base/errors.ts';
import type { ProxyLogin } from '../driver.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';
import { openHiddenPage } from './hidden-page.ts';

/**
 * Answers one challenge of the context's proxy. From then on the browser sends the login by itself, for workers and
 * sockets too, so no later request has to be paused.
 */
export async function logInToProxy(
  root: CdpSession,
  browserContextId: string | undefined,
  { url, username, password }: ProxyLogin,
): Promise<void> {
  await using page = await openHiddenPage(root, browserContextId);
  const { session } = page;
  session.on('Fetch.requestPaused', ({ requestId }) =>
    session.send('Fetch.continueRequest', { requestId }).catch(ignore),
  );
  session.on('Fetch.authRequired', ({ requestId }) => {
    const authChallengeResponse = { response: 'ProvideCredentials', username, password } as const;
    session
      .send('Fetch.continueWithAuth', { requestId, authChallengeResponse })
      .catch(logUnlessGone('logging in to the proxy'));
  });
  await session.send('Fetch.enable', { handleAuthRequests: true });
  await session.send('Page.navigate', { url });
}
