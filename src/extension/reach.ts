// How far the agent reaches within a tab that it has. The extension decides this, so no command of Reins can widen it.

export type Params = Record<string, unknown>;

const methods = (domain: string, names: string) => names.split(' ').map((name) => `${domain}.${name}`);

/** Everything in these domains concerns only the tab. */
const DOMAINS = new Set('Accessibility CSS DOM DOMDebugger DOMSnapshot Emulation Log Overlay WebMCP'.split(' '));

/** The other domains also reach cookies, other origins' storage, other targets or the whole process. */
const METHODS = new Set([
  ...methods('Debugger', 'enable disable'),
  ...methods('Fetch', 'enable disable continueRequest continueWithAuth failRequest fulfillRequest'),
  ...methods('Input', 'dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent'),
  ...methods('Input', 'imeSetComposition insertText setInterceptDrags'),
  ...methods('IO', 'read close'),
  ...methods('Network', 'enable getRequestPostData getResponseBody setBypassServiceWorker setCacheDisabled'),
  ...methods('Network', 'emulateNetworkConditions emulateNetworkConditionsByRule overrideNetworkState'),
  ...methods('Network', 'setBlockedURLs setExtraHTTPHeaders setUserAgentOverride streamResourceContent'),
  ...methods('Page', 'enable getFrameTree getLayoutMetrics getNavigationHistory setLifecycleEventsEnabled'),
  ...methods('Page', 'navigate navigateToHistoryEntry reload stopLoading setPrerenderingAllowed bringToFront'),
  ...methods('Page', 'addScriptToEvaluateOnNewDocument removeScriptToEvaluateOnNewDocument createIsolatedWorld'),
  ...methods('Page', 'captureScreenshot printToPDF startScreencast stopScreencast screencastFrameAck'),
  ...methods('Page', 'handleJavaScriptDialog setInterceptFileChooserDialog'),
  ...methods('Performance', 'enable disable getMetrics'),
  ...methods('Runtime', 'enable evaluate callFunctionOn awaitPromise getProperties releaseObject releaseObjectGroup'),
  ...methods('Runtime', 'runIfWaitingForDebugger terminateExecution'),
  ...methods('Target', 'setAutoAttach detachFromTarget'),
]);

/** A shared worker or a service worker also serves tabs that the agent does not have. */
const OWN_CHILDREN = [{ type: 'iframe' }, { type: 'worker' }];

/** Files and the browser's own pages are out of reach. So are this extension's, where a script would have its powers. */
export const isWebUrl = (url: string) => /^(https?:|data:|blob:(https?:|null\/)|about:blank([?#]|$))/.test(url);

export const refusal = (what: string) => new Error(`the Reins extension does not allow ${what}`);

/** The parameters with which a command may go to a tab. Throws if it may not. */
export function confine(method: string, params: Params): Params {
  if (!METHODS.has(method) && !DOMAINS.has(method.split('.')[0] ?? '')) throw refusal('that method');
  switch (method) {
    case 'Page.navigate':
      if (!isWebUrl(String(params.url))) throw refusal('an address that is not on the web');
      // The browser would abort it, and give no reason.
      if (String(params.url).startsWith('data:'))
        throw refusal('a data: address, which the browser denies to extensions');
      return params;
    case 'Target.setAutoAttach':
      return { ...params, flatten: true, filter: OWN_CHILDREN };
    case 'Input.dispatchKeyEvent':
      // With a native code, a key that the page leaves alone goes on to the browser's own shortcuts.
      return { ...params, nativeVirtualKeyCode: undefined };
    default:
      return params;
  }
}

export function isCookieOf(hosts: string[], { domain }: { domain: string }): boolean {
  return hosts.some((host) => (domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain));
}

const COOKIE_HEADER = /^(set-)?cookie$/i;
/** The fields of network events that list cookies, or hold all headers as one text. */
const COOKIE_FIELD = /^(associated|blocked|exempted)Cookies$|eadersText$/;

function strip(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !COOKIE_HEADER.test(item?.name ?? '')).map(strip);
  if (typeof value !== 'object' || !value) return value;
  const kept = Object.entries(value).filter(([key]) => !COOKIE_HEADER.test(key) && !COOKIE_FIELD.test(key));
  return Object.fromEntries(kept.map(([key, each]) => [key, strip(each)]));
}

/** A page can send a request to any site, and the event would tell that site's cookies. */
export const withoutCookies = (method: string, params: Params) =>
  /^(Network|Fetch)\./.test(method) ? strip(params) : params;
