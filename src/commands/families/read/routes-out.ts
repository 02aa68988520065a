// The way out to the web for `read`: through which proxy, and trusting which certificates.
// It uses Node's own client, since loading undici would stall the daemon and add a third to its memory.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect, rootCertificates } from 'node:tls';
import { ignore, ReinsError } from '../../../base/errors.ts';
import { type Environment, resolvePath } from '../../../base/home.ts';
import { readNamedFile } from '../../../base/named-file.ts';
import { isLoopback } from '../../../base/urls.ts';
import { extraCertificates } from '../../../hosts/chromium/certificates.ts';
import { bareHost, type Connector } from '../../../hosts/proxy/forward.ts';
import { throughProxy } from '../../../hosts/proxy/upstream.ts';
import type { Caller } from '../../../pipeline/command.ts';
import { bypassRule } from '../../../security/upstream.ts';
import type { Settings } from '../../../settings/table.ts';

export interface RoutesOut extends Disposable {
  get(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<http.IncomingMessage>;
}

/** As in a browser, loopback is reached directly unless the bypass list holds this. */
const PROXY_LOOPBACK = '<-loopback>';
const LARGEST_BUNDLE_MB = 4;

function proxyFor(url: URL, settings: Settings, env: Environment): Connector | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const bypassed = (settings.proxyBypass ?? variable('no_proxy') ?? '').split(/[\s,;]+/).filter(Boolean);
  const address = settings.proxy || variable(`${url.protocol.slice(0, -1)}_proxy`) || variable('all_proxy');
  if (!address || (isLoopback(url.hostname) && !bypassed.includes(PROXY_LOOPBACK))) return undefined;
  if (bypassed.some((entry) => bypassRule(entry.replace(/^\*?\./, ''), true)(url))) return undefined;
  const proxy = URL.parse(address.includes('://') ? address.replace(/^socks5h:/, 'socks5:') : `http://${address}`);
  // The address is not repeated, since it may hold a password.
  if (!proxy || !/^(https?|socks5):$/.test(proxy.protocol))
    throw new ReinsError('usage', "The proxy's address is not an http, https or socks5 URL.");
  return throughProxy(proxy);
}

/** Node's two variables count too, as the caller has them and not as the daemon does. */
async function trustOf(settings: Settings, { cwd, env }: Caller): Promise<ConnectionOptions> {
  const rejectUnauthorized = !settings.ignoreHttpsErrors && env.NODE_TLS_REJECT_UNAUTHORIZED !== '0';
  const named = (await extraCertificates(settings, env)).map(
    (der) => `${new X509Certificate(Buffer.from(der, 'base64'))}`,
  );
  const bundle = env.NODE_EXTRA_CA_CERTS;
  if (!named.length && bundle === process.env.NODE_EXTRA_CA_CERTS) return { rejectUnauthorized };
  // Node too goes on without a bundle that it cannot read.
  const extra = bundle && (await readNamedFile(resolvePath(bundle, cwd, env), LARGEST_BUNDLE_MB).catch(ignore));
  return { rejectUnauthorized, ca: [...rootCertificates, ...named, ...(extra ? [extra] : [])] };
}

async function dial(proxy: Connector, url: URL, trust: ConnectionOptions): ReturnType<Connector['plain']> {
  if (url.protocol === 'http:') return proxy.plain(url);
  const host = bareHost(url);
  const tunnel = await proxy.tunnel(host, Number(url.port || 443));
  const socket = connect({ ...trust, socket: tunnel, host, servername: isIP(host) ? undefined : host });
  return { socket: socket.on('error', ignore), path: url.pathname + url.search, headers: {} };
}

export async function openRoutesOut(settings: Settings, caller: Caller): Promise<RoutesOut> {
  const trust = await trustOf(settings, caller);
  const [plain, secure] = [new http.Agent({ keepAlive: true }), new https.Agent({ keepAlive: true, ...trust })];
  const throughProxies: Promise<{ socket: Duplex }>[] = [];

  async function start(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<http.ClientRequest> {
    const proxy = proxyFor(url, settings, caller.env);
    if (!proxy)
      return url.protocol === 'https:'
        ? https.get(url, { headers, signal, agent: secure })
        : http.get(url, { headers, signal, agent: plain });
    const dialling = dial(proxy, url, trust);
    throughProxies.push(dialling);
    const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason));
    const { socket, path, headers: ofProxy } = await Promise.race([dialling, aborted]);
    return http.get({
      path,
      signal,
      headers: { host: url.host, ...headers, ...ofProxy },
      createConnection: () => socket,
    });
  }

  return {
    async get(url, headers, signal) {
      signal.throwIfAborted();
      const request = await start(url, headers, signal);
      const [response] = (await once(request.on('error', ignore), 'response')) as [http.IncomingMessage];
      return response;
    },
    [Symbol.dispose]() {
      plain.destroy();
      secure.destroy();
      for (const dialling of throughProxies) dialling.then(({ socket }) => socket.destroy(), ignore);
    },
  };
}
