// Reaches the web through a proxy that wants a user name and password: HTTP's Basic scheme, or SOCKS5's (RFC 1929).
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import { connect as connectSecurely } from 'node:tls';
import { ignore, messageOf } from '../../base/errors.ts';
import { bareHost, type Connector } from './forward.ts';

const PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };
const HANDSHAKE_LIMIT_MS = 30_000;
const REFUSED = 'it refused the user name and password';

const addressOf = (proxy: URL) => ({ host: bareHost(proxy), port: Number(proxy.port || PORTS[proxy.protocol]) });

/** Connects to the proxy and runs `handshake`. */
async function dial(proxy: URL, handshake?: (socket: Socket) => Promise<void>): Promise<Socket> {
  const address = addressOf(proxy);
  const isSecure = proxy.protocol === 'https:';
  const servername = isIP(address.host) ? undefined : address.host;
  const socket = (isSecure ? connectSecurely({ ...address, servername }) : connect(address)).on('error', ignore);
  const timer = setTimeout(() => socket.destroy(new Error('it did not answer')), HANDSHAKE_LIMIT_MS);
  try {
    await once(socket, isSecure ? 'secureConnect' : 'connect');
    await handshake?.(socket);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** The library's errors have no codes, so they are told apart by their text. */
function explainSocksFailure(error: unknown, host: string): string {
  const text = messageOf(error);
  if (/authentication failed/i.test(text)) return REFUSED;
  if (/authentication type/i.test(text)) return 'it does not take a user name and password';
  if (/rejected connection/i.test(text)) return `it could not reach ${host}`;
  if (/socket closed/i.test(text)) return 'it closed the connection';
  if (/invalid socks version/i.test(text)) return 'it does not speak SOCKS5';
  return text;
}

async function askSocks(socket: Socket, proxy: URL, host: string, port: number): Promise<void> {
  const { SocksClient } = await import('socks');
  if (socket.destroyed) throw new Error('it closed the connection');
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { ...addressOf(proxy), type: 5, userId: decode(proxy.username), password: decode(proxy.password) },
    destination: { host, port },
  }).catch((error: unknown) => {
    // The library's error holds the password, so it is not kept as the cause.
    throw new Error(explainSocksFailure(error, host));
  });
}

/** Node's HTTP client speaks CONNECT itself, and hands over the bare socket that a tunnel needs. */
async function askHttp(socket: Socket, headers: Record<string, string>, host: string, port: number): Promise<void> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const asking = request({
    method: 'CONNECT',
    path,
    headers: { ...headers, host: path },
    createConnection: () => socket,
  });
  const [{ statusCode }, , head] = (await once(asking.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) throw new Error(statusCode === 407 ? REFUSED : `it answered HTTP ${statusCode} for ${host}`);
  socket.unshift(head);
}

export function throughProxy(proxy: URL): Connector {
  if (proxy.protocol === 'socks5:') {
    const tunnel = (host: string, port: number) => dial(proxy, (socket) => askSocks(socket, proxy, host, port));
    return {
      tunnel,
      plain: async (url) => ({
        socket: await tunnel(bareHost(url), Number(url.port || 80)),
        path: url.pathname + url.search,
        headers: {},
      }),
    };
  }
  const login = Buffer.from(`${decode(proxy.username)}:${decode(proxy.password)}`).toString('base64');
  const headers: Record<string, string> = proxy.username ? { 'proxy-authorization': `Basic ${login}` } : {};
  return {
    tunnel: (host, port) => dial(proxy, (socket) => askHttp(socket, headers, host, port)),
    plain: async (url) => ({ socket: await dial(proxy), path: url.href, headers }),
  };
}
