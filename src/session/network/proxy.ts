// How a session reaches the web: through its proxy, behind the allowlist's filter if it has one.
import type { ProxyRoute } from '../../engines/driver.ts';
import type { Host, LaunchRequest } from '../../hosts/host.ts';
import { openProxyRoute } from '../../hosts/proxy/route.ts';
import { isAllowedHost } from '../../security/allowlist.ts';
import type { Session } from '../session.ts';

/** The browser calls on these by itself, and the proxy cannot tell that from a page's request. */
const BROWSERS_OWN = /(^|\.)(google|googleapis|gstatic|gvt\d|microsoft|bing|msn|brave)\.com$/;

interface SessionProxy {
  proxy: (ProxyRoute & Disposable) | undefined;
  /** With the browser arguments that leave no other way. */
  request: LaunchRequest;
  initScripts: string[];
}

export async function openSessionProxy(session: Session, request: LaunchRequest): Promise<SessionProxy> {
  const { settings } = request;
  const onFailure = (reason: string) => session.notify({ type: 'proxyFailed', reason });
  const { allowedDomains: patterns } = settings;
  if (!patterns) return { proxy: await openProxyRoute(settings, onFailure), request, initScripts: [] };
  const { startAllowlistProxy } = await import('../../security/allowlist-proxy.ts');
  const onBlocked = (hostname: string) => BROWSERS_OWN.test(hostname) || session.noteBlocked(hostname);
  await session.setUpEachTab(({ page }) =>
    page.driver.events.on('requestEnded', ({ url, failure }) => {
      const hostname = (failure && URL.parse(url)?.hostname) || '';
      if (BROWSERS_OWN.test(hostname) && !isAllowedHost(patterns, hostname)) session.noteBlocked(hostname);
    }),
  );
  const allowlistProxy = await startAllowlistProxy(patterns, request, { onBlocked, onFailure });
  const args = [...(settings.args ?? []), ...allowlistProxy.flags];
  return {
    proxy: allowlistProxy,
    request: { ...request, settings: { ...settings, args } },
    initScripts: [allowlistProxy.initScript],
  };
}

/** A session with limits does not share a browser, where a session without them could reach its pages. */
export function unsharedIfLimited(host: Host, { settings }: Session): Host {
  const hasLimits = settings.allowedDomains || settings.actionPolicy || settings.confirmActions;
  return hasLimits && host.kind === 'launched' && !host.exclusive
    ? { ...host, key: `${host.key} ${settings.session}` }
    : host;
}
