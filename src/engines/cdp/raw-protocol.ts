// The protocol for other programs and for `cdp`. Sessions share a browser, so each sees only its own context.
import type { Protocol } from 'devtools-protocol';
import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { ContextCapabilities, ProtocolChannel, ProtocolClient } from '../capabilities.ts';
import { type CdpSession, ProtocolError } from './connection.ts';
import type { CdpContext } from './context.ts';

type Params = Record<string, unknown>;
type TargetInfo = Protocol.Target.TargetInfo;

const methods = (domain: string, names: string) => names.split(' ').map((name) => `${domain}.${name}`);

/** These methods take a context id, which is always replaced with the session's. */
const CONTEXT_METHODS = new Set([
  ...methods('Storage', 'getCookies setCookies clearCookies'),
  ...methods('Browser', 'setPermission grantPermissions resetPermissions cancelDownload'),
  'Target.createTarget',
]);
/** These methods change what a client is attached to, so they are refused on Reins's own connection. */
const ATTACH_METHODS = new Set(
  methods('Target', 'attachToTarget detachFromTarget setAutoAttach autoAttachRelated setDiscoverTargets'),
);
/** With the two sets above, all that may be asked of the browser as a whole. */
const BROWSER_METHODS = new Set([
  ...methods('Target', 'getTargets getTargetInfo activateTarget closeTarget'),
  ...methods('Browser', 'getVersion getWindowForTarget getWindowBounds setWindowBounds setContentsSize'),
  'SystemInfo.getInfo',
]);
/** Clients send these as they connect. They are answered here, and change nothing. */
const FIXED_ANSWERS = new Map<string, object>([
  ['Target.getBrowserContexts', { browserContextIds: [] }],
  ['Browser.setDownloadBehavior', {}],
]);

const isBrowserWide = (method: string) => /^(Target|Browser|SystemInfo|Tethering|Extensions|PWA)\./.test(method);

function owns(context: CdpContext, { targetId, browserContextId }: TargetInfo): boolean {
  if (context.id) return browserContextId === context.id;
  return !context.isShared || context.pages.has(targetId);
}

/** Sends a command to `session`, or to `browser` if it concerns the context, unless it would reach beyond that. */
async function sendConfined(
  context: CdpContext,
  { session, browser }: { session: CdpSession; browser: CdpSession },
  method: string,
  params: Params,
): Promise<unknown> {
  if (context.browser.solePageId) return session.sendRaw(method, params);
  if (FIXED_ANSWERS.has(method)) return FIXED_ANSWERS.get(method);
  if (CONTEXT_METHODS.has(method)) return browser.sendRaw(method, { ...params, browserContextId: context.id });
  const { targetId, browserContextId } = params;
  const isAllowed =
    (session !== browser && !isBrowserWide(method)) || BROWSER_METHODS.has(method) || ATTACH_METHODS.has(method);
  if (!isAllowed || (browserContextId !== undefined && browserContextId !== context.id))
    throw new ReinsError('denied', `${method} would reach beyond this session, so it was not sent.`);
  if (targetId !== undefined) {
    const found = await browser.send('Target.getTargetInfo', { targetId: String(targetId) }).catch(ignore);
    if (!found || !owns(context, found.targetInfo))
      throw new ReinsError('denied', 'This session has no target with that id.');
  }
  const result = await session.sendRaw(method, params);
  if (method !== 'Target.getTargets') return result;
  return { targetInfos: (result as { targetInfos: TargetInfo[] }).targetInfos.filter((info) => owns(context, info)) };
}

/** The client gets a browser session of its own, so what it enables or attaches to ends when it leaves. */
async function connect(context: CdpContext, client: ProtocolClient, pageId?: string): Promise<ProtocolChannel> {
  const { root } = context.browser;
  const browser = root.connection.adopt((await root.send('Target.attachToBrowserTarget')).sessionId, root);
  const close = () => void root.send('Target.detachFromTarget', { sessionId: browser.id }).catch(ignore);
  const sessions = new Map<string | undefined, CdpSession>();
  /** The targets and sessions that the client has been told of. */
  const announced = new Set<unknown>();
  const sendToClient = (message: object) => client.onMessage(JSON.stringify(message));

  function isVisibleToClient(from: CdpSession, method: string, params: Params): boolean {
    if (!method.startsWith('Target.')) return true;
    const { targetInfo, sessionId } = params as Partial<Protocol.Target.AttachedToTargetEvent>;
    if (!targetInfo) return announced.has(sessionId ?? params.targetId);
    const isOurs = owns(context, targetInfo) || (sessionId !== undefined && from !== browser);
    if (isOurs) announced.add(targetInfo.targetId).add(sessionId);
    if (!sessionId) return isOurs;
    const child = root.connection.adopt(sessionId, from);
    if (isOurs) follow(child, sessionId);
    else {
      child
        .send('Runtime.runIfWaitingForDebugger')
        .then(() => from.send('Target.detachFromTarget', { sessionId }))
        .catch(ignore);
    }
    return isOurs;
  }

  function follow(session: CdpSession, sessionId: string | undefined): void {
    sessions.set(sessionId, session);
    session.on('ended', () => (sessionId ? sessions.delete(sessionId) : client.onClose()));
    session.onAnyEvent = (method, params) => {
      if (isVisibleToClient(session, method, params as Params)) sendToClient({ method, params, sessionId });
    };
  }

  async function answer(text: string): Promise<void> {
    const { id, sessionId, method, params = {} } = JSON.parse(text) as Params & { sessionId?: string; params?: Params };
    try {
      const session = sessions.get(sessionId);
      if (!session) throw new Error('Session with given id not found.');
      sendToClient({
        id,
        sessionId,
        result: await sendConfined(context, { session, browser }, String(method), params),
      });
    } catch (error) {
      const message = error instanceof ProtocolError ? error.reason : messageOf(error);
      sendToClient({ id, sessionId, error: { code: -32_000, message } });
    }
  }

  try {
    const attach = { targetId: pageId, flatten: true };
    const page =
      pageId && (await sendConfined(context, { session: browser, browser }, 'Target.attachToTarget', attach));
    follow(page ? root.connection.adopt((page as { sessionId: string }).sessionId, browser) : browser, undefined);
  } catch (error) {
    close();
    throw error;
  }
  return { close, send: (text) => void answer(text).catch(client.onClose) };
}

export function rawProtocol(context: CdpContext): ContextCapabilities['rawProtocol'] {
  const { root } = context.browser;
  return {
    async send({ id }, method, params) {
      const session = context.pages.get(id)?.session;
      if (!session) throw new ReinsError('tab_gone', 'The tab has closed.');
      if (ATTACH_METHODS.has(method) || method === 'Browser.setDownloadBehavior') {
        const hint = 'Connect a client of your own to the address that `reins get cdp-url` prints.';
        throw new ReinsError('denied', `${method} would disturb Reins's own connection, so it was not sent.`, { hint });
      }
      const route = { session: method.startsWith('SystemInfo.') ? root : session, browser: root };
      return sendConfined(context, route, method, params);
    },
    connect: (client, pageId) => connect(context, client, pageId),
    openDevTools: async ({ id }) => void (await root.send('Target.openDevTools', { targetId: id })),
  };
}
