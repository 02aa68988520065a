import type { Protocol } from 'devtools-protocol';
import { ignore, ReinsError } from '../../base/errors.ts';
import type {
  ContextCapabilities,
  Cookie,
  PageCapabilities,
  ScratchPage,
  StorageArea,
  StorageAreaName,
} from '../capabilities.ts';
import { runAsJson, seedScript } from '../storage-scripts.ts';
import { type CdpSession, logUnlessGone, ProtocolError } from './connection.ts';
import { describeException } from './evaluate.ts';
import { openHiddenPage } from './hidden-page.ts';
import type { PageTargets } from './targets.ts';

function areaAt(session: CdpSession, storageKey: string, name: StorageAreaName): StorageArea {
  const storageId = { storageKey, isLocalStorage: name === 'local' };
  return {
    isPartitioned: storageKey.includes('^'),
    async items() {
      const { entries } = await session.send('DOMStorage.getDOMStorageItems', { storageId });
      return entries.map(([key = '', value = '']) => ({ name: key, value }));
    },
    set: ({ name: key, value }) => session.send('DOMStorage.setDOMStorageItem', { storageId, key, value }),
    remove: (key) => session.send('DOMStorage.removeDOMStorageItem', { storageId, key }),
    clear: () => session.send('DOMStorage.clear', { storageId }),
  };
}

export function webStorage(targets: PageTargets): PageCapabilities['webStorage'] {
  const session = targets.main;
  return {
    async area({ id: frameId }, name) {
      const owner = targets.tree.ownerOf(frameId);
      if (!owner) throw new ReinsError('document_gone', 'The frame has gone.');
      const { storageKey } = await owner
        .send('Storage.getStorageKey', { frameId })
        // Before Chromium 142 the command had this name.
        .catch(() => owner.send('Storage.getStorageKeyForFrame', { frameId }));
      return areaAt(owner, storageKey, name);
    },
    async seedSession(origin, items) {
      const { identifier } = await session.send('Page.addScriptToEvaluateOnNewDocument', {
        source: seedScript(origin, items),
        worldName: 'reins-storage',
      });
      const remove = () => session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
      return { [Symbol.asyncDispose]: () => remove().catch(logUnlessGone('removing the sessionStorage script')) };
    },
  };
}

function fromProtocol(cookie: Protocol.Network.Cookie): Cookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite, partitionKey } = cookie;
  return {
    name,
    value,
    domain,
    path,
    expires,
    httpOnly,
    secure,
    ...(sameSite && { sameSite }),
    ...(partitionKey && {
      partitionKey: partitionKey.topLevelSite,
      _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
    }),
  };
}

function toProtocol(cookie: Cookie): Protocol.Network.CookieParam {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite, partitionKey } = cookie;
  return {
    name,
    value,
    domain,
    path,
    httpOnly,
    secure,
    sameSite,
    expires: expires < 0 ? undefined : expires,
    partitionKey: partitionKey
      ? { topLevelSite: partitionKey, hasCrossSiteAncestor: cookie._crHasCrossSiteAncestor ?? true }
      : undefined,
  };
}

export async function openScratchPage(root: CdpSession, browserContextId: string | undefined): Promise<ScratchPage> {
  const { session, [Symbol.asyncDispose]: close } = await openHiddenPage(root, browserContextId);
  try {
    session.on('Fetch.requestPaused', ({ requestId }) => {
      const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
      session.send('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' }).catch(ignore);
    });
    await Promise.all([
      session.send('Fetch.enable', {}),
      session.send('Network.enable', {}),
      // A site's service worker would answer with the site's own page, and its scripts would run.
      session.send('Network.setBypassServiceWorker', { bypass: true }),
    ]);
    return {
      async visit(origin) {
        const { errorText } = await session.send('Page.navigate', { url: `${origin}/` });
        if (errorText) throw new ReinsError('navigation_failed', `Navigation failed: ${errorText}`);
        return areaAt(session, `${origin}/`, 'local');
      },
      script: (body) =>
        runAsJson(body, async (expression) => {
          const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
            expression,
            awaitPromise: true,
          });
          if (exceptionDetails) throw new ReinsError('failed', describeException(exceptionDetails));
          return result.value;
        }),
      [Symbol.asyncDispose]: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export function cookies(root: CdpSession, browserContextId: string | undefined): ContextCapabilities['cookies'] {
  /** The browser refuses a whole batch for one bad cookie, so a refused batch is halved until that one stands alone. */
  async function set(cookies: Cookie[]): Promise<void> {
    if (!cookies.length) return;
    try {
      await root.send('Storage.setCookies', { cookies: cookies.map(toProtocol), browserContextId });
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      if (cookies.length === 1) return;
      await set(cookies.slice(0, cookies.length / 2));
      await set(cookies.slice(cookies.length / 2));
    }
  }

  return {
    async all() {
      const { cookies } = await root.send('Storage.getCookies', { browserContextId });
      // An opaque partition ends with its frame, and can be neither named nor set.
      return cookies.filter(({ partitionKeyOpaque }) => !partitionKeyOpaque).map(fromProtocol);
    },
    set,
  };
}
