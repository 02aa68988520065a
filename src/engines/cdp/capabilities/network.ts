import { ignore } from '../../../base/errors.ts';
import type { ContextCapabilities, PageCapabilities } from '../../capabilities.ts';
import type { CdpSession } from '../connection.ts';
import { emulation } from '../emulation.ts';
import { interception } from '../interception.ts';
import type { PageTargets } from '../targets.ts';
import type { ContextParts, PageParts } from './index.ts';

async function addInitScript(targets: PageTargets, source: string): Promise<AsyncDisposable> {
  const added = new Map<CdpSession, string>();
  const following = await targets.setUpEach(async (session, kind) => {
    if (kind === 'worker') return;
    added.set(session, (await session.send('Page.addScriptToEvaluateOnNewDocument', { source })).identifier);
    session.on('ended', () => added.delete(session));
  });
  return {
    async [Symbol.asyncDispose]() {
      following[Symbol.dispose]();
      await Promise.all(
        [...added].map(([session, identifier]) =>
          session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier }).catch(ignore),
        ),
      );
    },
  };
}

export function networkOfPage({
  targets,
}: PageParts): Pick<PageCapabilities, 'emulation' | 'interception' | 'initScripts'> {
  return {
    emulation: emulation(targets),
    interception: interception(targets),
    initScripts: (source) => addInitScript(targets, source),
  };
}

export function networkOfContext({ root, browserContextId }: ContextParts): Pick<ContextCapabilities, 'geolocation'> {
  return {
    geolocation: () =>
      root.send('Browser.setPermission', { permission: { name: 'geolocation' }, setting: 'granted', browserContextId }),
  };
}
