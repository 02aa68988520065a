// Plays the browser's part of CDP for one connection, in a browser that seems to have only the agent's tabs.
//
// 1. A command for a tab, or for one of its frames or workers, is confined (reach.ts) and passed to `chrome.debugger`.
// 2. `chrome.debugger` has no browser to speak to, so `#ofBrowser` answers the few such commands that Reins needs.
// 3. A target is found only among the granted tabs. Any other id gets the same answer, whether or not it exists.
import { Downloads } from './downloads.ts';
import { type Grants, ignore } from './grants.ts';
import { HAND_BACK, type TabLoss } from './protocol.ts';
import { confine, isCookieOf, isWebUrl, type Params, refusal, withoutCookies } from './reach.ts';

/** A tab that a shared one opens is the agent's only this soon after its input. Otherwise the person opened it. */
const CAUSE_LIMIT_MS = 3000;

interface Command {
  id: number;
  method: string;
  params?: Params;
  sessionId?: string;
}

interface Attachment {
  tabId: number;
  targetId: string;
  sessionId: string;
  /** The sessions of its frames and workers. */
  children: Set<string>;
  actedAt: number;
}

type Cookie = { domain: string; url?: string };

/** `chrome.debugger` gives the protocol's error as JSON in a message. */
function messageOf(error: unknown): string {
  const { message } = error as Error;
  try {
    return (JSON.parse(message) as Error).message;
  } catch {
    return message;
  }
}

const isAction = (method: string, { userGesture }: Params) => method.startsWith('Input.') || userGesture === true;

export class Relay {
  readonly downloads = new Downloads((method, params) => this.#send({ method, params }));
  readonly #socket: WebSocket;
  readonly #grants: Grants;
  readonly #onChange: (tabId: number) => void;
  readonly #attached = new Map<number, Attachment>();
  /** By tab: the target that opened it, and how to withdraw the download that it might have turned into. */
  readonly #popups = new Map<number, { openerId: string; withdraw(): void }>();

  constructor(socket: WebSocket, grants: Grants, onChange: (tabId: number) => void) {
    this.#socket = socket;
    this.#grants = grants;
    this.#onChange = onChange;
    socket.onmessage = ({ data }: MessageEvent<string>) => void this.#answer(JSON.parse(data) as Command);
  }

  /** The tabs in which an agent is at work. */
  get tabIds(): number[] {
    return [...this.#attached.keys()];
  }

  /** Ends the agent's work in a tab. Without `loss`, Reins takes it that the tab has closed. */
  async detach(tabId: number, loss?: TabLoss): Promise<void> {
    const attachment = this.#attached.get(tabId);
    if (!attachment) return;
    const { sessionId, targetId } = attachment;
    this.#attached.delete(tabId);
    this.#send({ method: 'Target.detachedFromTarget', params: { sessionId, targetId, loss } });
    this.#onChange(tabId);
    await chrome.debugger.detach({ tabId }).catch(ignore);
  }

  onEvent({ tabId, sessionId }: ChromeDebuggee, method: string, params: Params): void {
    const attachment = this.#attached.get(tabId);
    if (!attachment) return;
    if (method === 'Target.attachedToTarget') attachment.children.add(String(params.sessionId));
    if (method === 'Target.detachedFromTarget') attachment.children.delete(String(params.sessionId));
    if (method === 'Page.downloadWillBegin')
      this.downloads.announce(params as { url: string; frameId: string; suggestedFilename: string });
    this.#send({ method, params: withoutCookies(method, params), sessionId: sessionId ?? attachment.sessionId });
  }

  async onPopup(sourceTabId: number, tabId: number, url: string): Promise<void> {
    const opener = this.#attached.get(sourceTabId);
    if (!opener || !isWebUrl(url || 'about:blank')) return;
    if (this.#grants.of(sourceTabId) === 'shared' && Date.now() - opener.actedAt > CAUSE_LIMIT_MS) return;
    const openerId = opener.targetId;
    this.#popups.set(tabId, { openerId, withdraw: this.downloads.announce({ url, frameId: openerId }) });
    this.#grants.add(tabId, 'opened');
    const target = (await this.#targets()).find((each) => each.tabId === tabId);
    if (target) this.#send({ method: 'Target.targetCreated', params: { targetInfo: target.info } });
  }

  /** A popup that shows a page has not turned into a download. */
  onCommitted(tabId: number, url: string): void {
    if (url !== 'about:blank') this.#popups.get(tabId)?.withdraw();
  }

  #send(message: object): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  async #answer({ id, method, params = {}, sessionId }: Command): Promise<void> {
    try {
      this.#send({ id, sessionId, result: (await this.#run(method, params, sessionId)) ?? {} });
    } catch (error) {
      const message = messageOf(error);
      // The event that follows says why the tab has gone, and fails its commands with that reason.
      if (!(sessionId && /^(Detached while|Debugger is not attached)/.test(message)))
        this.#send({ id, sessionId, error: { message } });
    }
  }

  /** It awaits nothing before it passes a command on, so that commands keep their order. */
  #run(method: string, params: Params, sessionId: string | undefined): unknown {
    const isOfBrowser = Object.hasOwn(this.#ofBrowser, method) && !(sessionId && method === 'Target.detachFromTarget');
    if (isOfBrowser) return this.#ofBrowser[method]?.(params);
    if (!sessionId) throw refusal('that method');
    const attachment = [...this.#attached.values()].find(
      (each) => each.sessionId === sessionId || each.children.has(sessionId),
    );
    if (!attachment) throw new Error('Session with given id not found.');
    const { tabId } = attachment;
    if (isAction(method, params)) attachment.actedAt = Date.now();
    const debuggee = attachment.sessionId === sessionId ? { tabId } : { tabId, sessionId };
    return chrome.debugger.sendCommand(debuggee, method, confine(method, params));
  }

  readonly #ofBrowser: Record<string, (params: Params) => unknown> = {
    'Browser.getVersion': () => ({
      product: /Chrome\/[\d.]+/.exec(navigator.userAgent)?.[0],
      userAgent: navigator.userAgent,
    }),
    'Browser.cancelDownload': ({ guid }) => this.downloads.cancel(guid),
    // Popups and downloads are always told of.
    'Browser.setDownloadBehavior': ignore,
    'Target.setDiscoverTargets': ignore,
    'Target.getTargets': async () => ({ targetInfos: (await this.#targets()).map(({ info }) => info) }),
    'Target.getTargetInfo': async ({ targetId }) => ({ targetInfo: (await this.#target(targetId)).info }),
    'Target.createTarget': ({ newWindow }) => this.#open(newWindow === true),
    'Target.attachToTarget': ({ targetId }) => this.#attach(targetId),
    'Target.detachFromTarget': ({ sessionId }) =>
      Promise.all([...this.#attached.values()].map((each) => each.sessionId === sessionId && this.detach(each.tabId))),
    'Target.activateTarget': async ({ targetId }) =>
      void (await chrome.tabs.update((await this.#target(targetId)).tabId, { active: true })),
    'Target.closeTarget': async ({ targetId }) => {
      const { tabId } = await this.#target(targetId);
      if (this.#grants.of(tabId) !== 'opened') throw refusal("closing the person's tab");
      // The protocol's way closes a tab without a leave-page prompt, but needs the debugger to be attached.
      await chrome.debugger
        .sendCommand({ tabId }, 'Target.closeTarget', { targetId })
        .catch(() => chrome.tabs.remove(tabId));
    },
    [HAND_BACK]: async ({ targetId }) => {
      const { tabId } = await this.#target(targetId);
      this.#grants.remove(tabId);
      await this.detach(tabId);
    },
    'Storage.getCookies': async () => {
      const { hosts, send } = await this.#cookieStore();
      const { cookies = [] } = ((await send?.('Network.getAllCookies')) ?? {}) as { cookies?: Cookie[] };
      return { cookies: cookies.filter((cookie) => isCookieOf(hosts, cookie)) };
    },
    'Storage.setCookies': async (params) => {
      const { hosts, send } = await this.#cookieStore();
      const cookies = params.cookies as Cookie[];
      if (!send || !cookies.every((cookie) => !cookie.url && isCookieOf(hosts, cookie)))
        throw refusal("another site's cookies");
      await send('Network.setCookies', { cookies });
    },
  };

  /** The granted tabs that show the web. */
  async #targets() {
    const all = await chrome.debugger.getTargets();
    const targets = this.#grants.tabIds.map((tabId) =>
      this.#describe(tabId, all.find((each) => each.tabId === tabId && each.type === 'page')?.id),
    );
    return (await Promise.all(targets)).filter((target) => target !== undefined);
  }

  async #describe(tabId: number, targetId: string | undefined) {
    const tab = await chrome.tabs.get(tabId).catch(ignore);
    const url = tab?.url || 'about:blank';
    if (!tab || !targetId || !isWebUrl(url) || !this.#grants.of(tabId)) return undefined;
    return {
      tabId,
      info: { targetId, type: 'page', url, title: tab.title, openerId: this.#popups.get(tabId)?.openerId },
    };
  }

  async #target(targetId: unknown) {
    // A tab that is in use needs no search, whose cost grows with the person's tabs.
    const known = [...this.#attached.values()].find((each) => each.targetId === targetId);
    const target = known
      ? await this.#describe(known.tabId, known.targetId)
      : (await this.#targets()).find(({ info }) => info.targetId === targetId);
    if (!target) throw new Error('No target with given id found');
    return target;
  }

  async #open(isWindow: boolean): Promise<{ targetId: string | undefined }> {
    const url = 'about:blank';
    const inWindow = async () => (await chrome.windows.create({ url, focused: false })).tabs[0];
    // A browser may be running with no window.
    const { id } = await (isWindow ? inWindow() : chrome.tabs.create({ url, active: false }).catch(inWindow));
    this.#grants.add(id, 'opened');
    return { targetId: (await this.#targets()).find(({ tabId }) => tabId === id)?.info.targetId };
  }

  async #attach(wanted: unknown): Promise<{ sessionId: string }> {
    const { tabId, info } = await this.#target(wanted);
    await chrome.debugger.attach({ tabId }, '1.3');
    if (!this.#grants.of(tabId) || this.#socket.readyState !== WebSocket.OPEN) {
      await chrome.debugger.detach({ tabId });
      throw new Error('No target with given id found');
    }
    const sessionId = crypto.randomUUID();
    this.#attached.set(tabId, { tabId, targetId: info.targetId, sessionId, children: new Set(), actedAt: 0 });
    this.#onChange(tabId);
    this.#send({ method: 'Target.attachedToTarget', params: { sessionId, targetInfo: info } });
    return { sessionId };
  }

  /** The hosts that the agent's tabs show, and a way to the cookies through one of those tabs. */
  async #cookieStore() {
    const open = (await this.#targets()).filter(({ tabId }) => this.#attached.has(tabId));
    const [{ tabId } = {}] = open;
    return {
      hosts: open.map(({ info }) => new URL(info.url).hostname).filter(Boolean),
      send: tabId
        ? (method: string, params?: Params) => chrome.debugger.sendCommand({ tabId }, method, params)
        : undefined,
    };
  }
}
