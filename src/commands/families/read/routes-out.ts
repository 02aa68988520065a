// The way out to the web for `read`: through which proxy, and trusting which certificates.
import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { ReinsError } from '../../../base/errors.ts';
import type { Environment } from '../../../base/home.ts';
import { isLoopback } from '../../../base/urls.ts';
import { extraCertificates } from '../../../hosts/chromium/certificates.ts';
import type { Settings } from '../../../settings/table.ts';

export interface RoutesOut extends AsyncDisposable {
  to(url: URL): Dispatcher;
}

/** As in a browser, loopback is reached directly unless the bypass list holds this. */
const PROXY_LOOPBACK = '<-loopback>';

function proxyUrl(address: string | undefined): string {
  if (!address) return '';
  const url = URL.parse(address.includes('://') ? address.replace(/^socks5h:/, 'socks5:') : `http://${address}`);
  // The address is not repeated, since it may hold a password.
  if (!url || !/^(https?|socks5):$/.test(url.protocol))
    throw new ReinsError('usage', "The proxy's address is not an http, https or socks5 URL.");
  return url.href;
}

/** `env` is the caller's, which may differ from the daemon's own. */
export async function openRoutesOut(settings: Settings, env: Environment): Promise<RoutesOut> {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const trusted = (await extraCertificates(settings, env)).map(
    (der) => `${new X509Certificate(Buffer.from(der, 'base64'))}`,
  );
  const tls = {
    ...(settings.ignoreHttpsErrors && { rejectUnauthorized: false }),
    ...(trusted.length > 0 && { ca: [...rootCertificates, ...trusted] }),
  };
  const noProxy = (settings.proxyBypass ?? variable('no_proxy') ?? '').replaceAll(';', ',');
  const agents = new Map<string, Dispatcher>();
  return {
    to({ protocol, hostname }) {
      const isDirect = isLoopback(hostname) && !noProxy.includes(PROXY_LOOPBACK);
      const named = settings.proxy || variable(`${protocol.slice(0, -1)}_proxy`) || variable('all_proxy');
      const proxy = isDirect ? '' : proxyUrl(named);
      const through = { httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false, requestTls: tls };
      const agent =
        agents.get(proxy) ??
        (proxy ? new EnvHttpProxyAgent({ ...through, connect: tls }) : new Agent({ connect: tls }));
      agents.set(proxy, agent);
      return agent;
    },
    async [Symbol.asyncDispose]() {
      await Promise.allSettled([...agents.values()].map((agent) => agent.destroy()));
    },
  };
}
