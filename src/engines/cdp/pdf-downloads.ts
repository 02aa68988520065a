// Makes the browser save a PDF that it would show. The request is the page's own, sent once, so this also holds for the
// answer to a form and for an address that works only once.
import type { Protocol } from 'devtools-protocol';
import type { PageCapabilities } from '../capabilities.ts';
import { type CdpSession, logUnlessGone } from './connection.ts';

/** Whether a frame is one that a command is waiting on. */
type Claim = (frameId: string) => Promise<boolean>;

/** The browser's own session sees a popup's first request too. It has one interception, which all claims share. */
const claimsOf = new WeakMap<CdpSession, Set<Claim>>();

async function answer(root: CdpSession, claims: Set<Claim>, event: Protocol.Fetch.RequestPausedEvent) {
  const { requestId, frameId, responseStatusCode, responseHeaders = [] } = event;
  const headerOf = (wanted: string) => responseHeaders.find(({ name }) => name.toLowerCase() === wanted);
  const isPdf = responseStatusCode === 200 && /^\s*application\/pdf/i.test(headerOf('content-type')?.value ?? '');
  if (!isPdf || !(await Promise.all([...claims].map((claim) => claim(frameId)))).includes(true))
    return root.send('Fetch.continueRequest', { requestId });
  const given = headerOf('content-disposition');
  const value = `attachment;${given?.value.replace(/^\s*(inline|attachment)\s*;?/i, '') ?? ''}`;
  return root.send('Fetch.continueResponse', {
    requestId,
    responseCode: 200,
    responseHeaders: [...responseHeaders.filter((header) => header !== given), { name: 'Content-Disposition', value }],
  });
}

export function pdfDownloads({ connection: { root } }: CdpSession): PageCapabilities['pdfDownloads'] {
  return async (frameIds) => {
    const claim: Claim = async (frameId) => {
      if (frameIds().includes(frameId)) return true;
      const popup = await root.send('Target.getTargetInfo', { targetId: frameId }).catch(() => undefined);
      return frameIds().includes(popup?.targetInfo.openerId ?? '');
    };
    const claims = claimsOf.get(root) ?? new Set<Claim>();
    if (!claimsOf.has(root))
      root.on('Fetch.requestPaused', (event) =>
        answer(root, claims, event).catch(logUnlessGone('letting a page load')),
      );
    claimsOf.set(root, claims.add(claim));
    // An endpoint that is one page has a single interception, which its routes need.
    const isOwn = !root.connection.isPage;
    const patterns = [{ resourceType: 'Document' as const, requestStage: 'Response' as const }];
    if (isOwn) await root.send('Fetch.enable', { patterns }).catch(logUnlessGone('watching for a PDF'));
    return {
      async [Symbol.asyncDispose]() {
        claims.delete(claim);
        if (isOwn && !claims.size) await root.send('Fetch.disable').catch(logUnlessGone('ending the watch for a PDF'));
      },
    };
  };
}
