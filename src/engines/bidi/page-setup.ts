// What a command can change about one tab. Each change can be taken back, since the tab may be a person's.
import type { Network } from 'webdriver-bidi-protocol';
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Emulation, Interceptor, PageCapabilities } from '../capabilities.ts';
import { logUnlessGone, type Send } from './connection.ts';
import { bytesOf, headerListOf, headerMapOf, resourceTypeOf } from './network.ts';
import type { PageParts } from './page.ts';

const CHALLENGES_KEPT = 100;

function emulation({ id, send, onDetach: onLeave }: PageParts): PageCapabilities['emulation'] {
  const contexts: [string] = [id];
  const changed = new Set<string>();
  /** Called without a value, each setter restores the browser's default. */
  const setters: {
    [Name in Exclude<keyof Emulation, 'media' | 'throttle'>]-?: (value?: Emulation[Name]) => Promise<unknown>;
  } = {
    viewport: (size) =>
      send('browsingContext.setViewport', {
        context: id,
        viewport: size ? { width: size.width, height: size.height } : null,
        devicePixelRatio: size?.deviceScaleFactor ?? null,
      }),
    userAgent: (userAgent) => send('emulation.setUserAgentOverride', { userAgent: userAgent || null, contexts }),
    position: (position) => send('emulation.setGeolocationOverride', { coordinates: position ?? null, contexts }),
    offline: (isOffline) =>
      send('emulation.setNetworkConditions', { networkConditions: isOffline ? { type: 'offline' } : null, contexts }),
    timezone: (timezone) => send('emulation.setTimezoneOverride', { timezone: timezone || null, contexts }),
    locale: (locale) => send('emulation.setLocaleOverride', { locale: locale || null, contexts }),
    headers: (headers = {}) => send('network.setExtraHeaders', { headers: headerListOf(headers), contexts }),
  };
  const set = (name: string, value?: unknown) => setters[name as keyof typeof setters](value as never);
  onLeave(() => Promise.allSettled([...changed].map((name) => set(name))));
  return async ({ media, ...change }) => {
    if (media || change.viewport?.mobile) {
      const message = `Firefox cannot emulate ${media ? 'media features' : 'a touch screen'}.`;
      throw new ReinsError('unsupported', message, { hint: 'Use a session with --engine chrome.' });
    }
    for (const name of Object.keys(change)) changed.add(name);
    await Promise.all(Object.entries(change).map(([name, value]) => set(name, value)));
  };
}

async function answer(send: Send, event: Network.BaseParameters, interceptor: Interceptor | undefined) {
  const { request, url, method, bodySize } = event.request;
  const headers = headerMapOf(event.request.headers);
  const readBody = async () =>
    bodySize === 0
      ? { bytes: Buffer.alloc(0), isWhole: true }
      : send('network.getData', { request, dataType: 'request' }).then(
          ({ bytes }) => ({ bytes: bytesOf(bytes), isWhole: true }),
          ignore,
        );
  const frameId = event.context ?? undefined;
  const decision = await interceptor?.decide({
    url,
    method,
    headers,
    resourceType: resourceTypeOf(event),
    frameId,
    engineId: request,
    readBody,
  });
  if (decision?.action === 'abort' || decision?.action === 'cancel') return send('network.failRequest', { request });
  if (decision?.action === 'respond') {
    return send('network.provideResponse', {
      request,
      statusCode: decision.status,
      headers: headerListOf(decision.headers),
      body: { type: 'base64', value: Buffer.from(decision.body).toString('base64') },
    });
  }
  // The list replaces the request's own.
  const changed = decision?.addHeaders && headerListOf({ ...headers, ...decision.addHeaders });
  return send('network.continueRequest', { request, headers: changed });
}

function interception({ id, send, incoming, onDetach: onLeave }: PageParts): PageCapabilities['interception'] {
  const contexts: [string] = [id];
  const challenged: string[] = [];
  let current: Interceptor | undefined;
  let added: Promise<Network.AddInterceptResult> | undefined;

  incoming.on(
    'network.beforeRequestSent',
    (event) => event.isBlocked && answer(send, event, current).catch(logUnlessGone('answering an intercepted request')),
  );
  incoming.on('network.authRequired', ({ isBlocked, request: { request, url }, response }) => {
    if (!isBlocked) return;
    // A second challenge means that the password was wrong.
    const isOurs = response.status === 401 && !challenged.includes(request);
    const login = isOurs ? current?.loginFor(new URL(url).origin) : undefined;
    if (challenged.push(request) > CHALLENGES_KEPT) challenged.shift();
    send(
      'network.continueWithAuth',
      login
        ? { request, action: 'provideCredentials', credentials: { type: 'password', ...login } }
        : { request, action: 'cancel' },
    ).catch(logUnlessGone('answering a login challenge'));
  });

  async function intercept(interceptor: Interceptor | undefined): Promise<void> {
    const before = added;
    current = interceptor;
    if (Boolean(before) === Boolean(interceptor)) return;
    added = interceptor && send('network.addIntercept', { phases: ['beforeRequestSent', 'authRequired'], contexts });
    await Promise.all([
      added ?? before?.then((result) => send('network.removeIntercept', result)),
      send('network.setCacheBehavior', { cacheBehavior: interceptor ? 'bypass' : 'default', contexts }),
    ]);
  }
  onLeave(() => intercept(undefined));
  return intercept;
}

/** Sends each challenge for a password to `interception`, which cancels it unless it has one. The page is then the 401. */
export async function declineLoginPrompts({ id, send, onDetach: onLeave }: PageParts): Promise<void> {
  const added = await send('network.addIntercept', { phases: ['authRequired'], contexts: [id] });
  onLeave(() => send('network.removeIntercept', added));
}

/** Runs a function's body at the start of each of the tab's documents, until disposed of. */
export async function preload(
  { id, send, onDetach: onLeave }: PageParts,
  body: string,
  sandbox?: string,
): Promise<AsyncDisposable> {
  const added = await send('script.addPreloadScript', {
    functionDeclaration: `() => { ${body}\n}`,
    contexts: [id],
    sandbox,
  });
  const remove = () => send('script.removePreloadScript', added).then(ignore, logUnlessGone('removing an init script'));
  onLeave(remove);
  return { [Symbol.asyncDispose]: remove };
}

export function setupOfPage(parts: PageParts): Pick<PageCapabilities, 'emulation' | 'interception' | 'initScripts'> {
  return {
    emulation: emulation(parts),
    interception: interception(parts),
    initScripts: (source) => preload(parts, source),
  };
}
