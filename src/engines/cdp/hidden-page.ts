import { ReinsError } from '../../base/errors.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';

/** Opens a page of the context that is not listed as a tab. */
export async function openHiddenPage(root: CdpSession, browserContextId: string | undefined) {
  const cleanUps: (() => Promise<unknown>)[] = [];
  const close = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(logUnlessGone('closing a hidden page'));
  };
  const create = () =>
    root.send('Target.createTarget', { url: 'about:blank', hidden: true, background: true, browserContextId });
  try {
    const { targetId } = await create().catch(async () => {
      // Chromium makes a hidden page only while it has an ordinary one. A spare context keeps that one out of sight.
      const spare = await root.send('Target.createBrowserContext', { disposeOnDetach: true });
      cleanUps.push(() => root.send('Target.disposeBrowserContext', spare));
      await root.send('Target.createTarget', { url: 'about:blank', background: true, ...spare });
      return create();
    });
    cleanUps.push(() => root.send('Target.closeTarget', { targetId }));
    const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
    const session = root.connection.adopt(sessionId, root);
    session.on('Inspector.targetCrashed', () => session.failPending(new ReinsError('crashed', 'The page crashed.')));
    return { session, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
