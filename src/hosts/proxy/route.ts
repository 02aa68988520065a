import { ReinsError } from '../../base/errors.ts';
import type { ProxyRoute } from '../../engines/driver.ts';
import type { Settings } from '../../settings/table.ts';

export function parseProxy(given: string): URL {
  const text = given.trim().replace(/^socks5h:/, 'socks5:');
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  const isPlain = url?.hostname && /^\/?$/.test(url.pathname + url.search + url.hash);
  if (isPlain && /^(https?|socks5):$/.test(url.protocol)) return url;
  if (isPlain && url.protocol === 'socks4:' && !url.username) return url;
  throw new ReinsError('usage', "--proxy is not a proxy's address.", {
    hint: 'Give http://, https:// or socks5://, then user:password@ if needed, then host:port. In a password, write # as %23, / as %2F and ? as %3F.',
  });
}

/** The route for a session's requests. A browser takes no credentials for a proxy, so those go through one of our own. */
export async function openProxyRoute(
  { proxy, proxyBypass: bypass, engine }: Settings,
  onFailure: (text: string) => void,
): Promise<(ProxyRoute & Disposable) | undefined> {
  if (!proxy) return undefined;
  const upstream = parseProxy(proxy);
  if (!upstream.username) return { server: `${upstream.protocol}//${upstream.host}`, bypass, [Symbol.dispose]() {} };
  const [{ startForwardProxy }, { throughProxy }] = await Promise.all([
    import('./forward.ts'),
    import('./upstream.ts'),
  ]);
  const asksForLogin = engine.startsWith('chrome');
  return { ...(await startForwardProxy(throughProxy(upstream), onFailure, { asksForLogin })), bypass };
}
