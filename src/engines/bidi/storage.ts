import type { Network } from 'webdriver-bidi-protocol';
import { ignore, ReinsError } from '../../base/errors.ts';
import type {
  ContextCapabilities,
  Cookie,
  PageCapabilities,
  ScratchPage,
  StorageArea,
  StorageAreaName,
  StorageItem,
} from '../capabilities.ts';
import { runAsJson, seedScript } from '../storage-scripts.ts';
import { BidiError, type Send } from './connection.ts';
import type { BidiContext } from './context.ts';
import { bytesOf, headerListOf } from './network.ts';
import type { PageParts } from './page.ts';
import { preload } from './page-setup.ts';
import { callInSandbox, SANDBOX, text } from './sandbox.ts';
import { plainOf } from './values.ts';

const SAME_SITE = { Strict: 'strict', Lax: 'lax', None: 'none' } as const;

function areaAt(
  send: Send,
  frameId: string,
  origin: string,
  name: StorageAreaName,
  isPartitioned = false,
): StorageArea {
  const use = async (expression: string, ...args: string[]) => {
    // The frame may have moved on, and another site must not be given these items.
    const source = `(origin, ...args) => {
      if (location.origin !== origin && location.protocol.startsWith('http')) throw new Error('The page has left ' + origin);
      const area = window.${name}Storage;
      return ${expression};
    }`;
    return plainOf(await callInSandbox(send, frameId, source, [origin, ...args].map(text)));
  };
  const list =
    'Array.from({ length: area.length }, (_, at) => ({ name: area.key(at), value: area.getItem(area.key(at)) }))';
  return {
    isPartitioned,
    items: async () => (await use(list)) as StorageItem[],
    set: (item) => use('area.setItem(...args)', item.name, item.value).then(ignore),
    remove: (key) => use('area.removeItem(...args)', key).then(ignore),
    clear: () => use('area.clear()').then(ignore),
  };
}

export function webStorage(parts: PageParts): PageCapabilities['webStorage'] {
  return {
    async area({ id, url }, name) {
      const [own, top] = [url, parts.frames.main.url].map((address) => URL.parse(address));
      // The protocol does not report partitions, so any frame from another host is taken to be partitioned.
      return areaAt(parts.send, id, own?.origin ?? '', name, own?.hostname !== top?.hostname);
    },
    seedSession: (origin, items) => preload(parts, seedScript(origin, items), SANDBOX),
  };
}

function fromProtocol({ name, value, domain, path, expiry = -1, httpOnly, secure, sameSite }: Network.Cookie): Cookie {
  const known = (['Strict', 'Lax', 'None'] as const).find((key) => SAME_SITE[key] === sameSite);
  return {
    name,
    value: bytesOf(value).toString(),
    domain,
    path,
    expires: expiry,
    httpOnly,
    secure,
    ...(known && { sameSite: known }),
  };
}

export function cookies(send: Send, userContext: string): ContextCapabilities['cookies'] {
  async function set({ name, value, domain, path, expires, httpOnly, secure, sameSite, partitionKey }: Cookie) {
    const partition = { type: 'storageKey', userContext, sourceOrigin: partitionKey } as const;
    if (expires >= 0 && expires * 1000 <= Date.now()) {
      await send('storage.deleteCookies', { filter: { name, domain, path }, partition });
      return;
    }
    const cookie = {
      name,
      domain,
      path,
      httpOnly,
      secure,
      value: { type: 'string', value } as const,
      sameSite: sameSite && SAME_SITE[sameSite],
      expiry: expires < 0 ? undefined : Math.ceil(expires),
    };
    await send('storage.setCookie', { cookie, partition });
  }
  const unlessRefused = (error: unknown) => {
    if (!(error instanceof BidiError)) throw error;
  };
  return {
    all: async () =>
      (await send('storage.getCookies', { partition: { type: 'storageKey', userContext } })).cookies.map(fromProtocol),
    set: (list) => Promise.all(list.map((cookie) => set(cookie).catch(unlessRefused))).then(ignore),
  };
}

/** A tab in the background, whose every request is answered here with an empty page. */
export async function openScratchPage(owner: BidiContext): Promise<ScratchPage> {
  const { browser } = owner;
  const { send } = browser;
  const context = await owner.newHiddenTab();
  const contexts: [string] = [context];
  browser.listen(context, ({ method, params }) => {
    if (method !== 'network.beforeRequestSent' || !params.isBlocked) return;
    const headers = headerListOf({ 'content-type': 'text/html', 'cache-control': 'no-store' });
    const body = { type: 'string', value: '<link rel=icon href="data:,">' } as const;
    send('network.provideResponse', { request: params.request.request, statusCode: 200, headers, body }).catch(ignore);
  });
  const subscribed = send('session.subscribe', { events: ['network.beforeRequestSent'], contexts });
  const intercepted = send('network.addIntercept', { phases: ['beforeRequestSent'], contexts });
  const close = async () => {
    await Promise.allSettled([
      subscribed.then(({ subscription }) => send('session.unsubscribe', { subscriptions: [subscription] })),
      intercepted.then((result) => send('network.removeIntercept', result)),
      send('browsingContext.close', { context }),
    ]);
    browser.listeners.delete(context);
  };
  const uncached = send('network.setCacheBehavior', { cacheBehavior: 'bypass', contexts });
  await Promise.all([subscribed, intercepted, uncached]).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    async visit(origin) {
      await send('browsingContext.navigate', { context, url: `${origin}/`, wait: 'interactive' });
      return areaAt(send, context, origin, 'local');
    },
    // Not in the sandbox, since the page's own scripts could not use what was stored from there.
    script: (body) =>
      runAsJson(body, async (expression) => {
        const outcome = await send('script.evaluate', { expression, target: { context }, awaitPromise: true });
        if (outcome.type !== 'success') throw new ReinsError('failed', outcome.exceptionDetails.text);
        return plainOf(outcome.result);
      }),
    [Symbol.asyncDispose]: close,
  };
}
