// Reaching the web through a proxy that wants a user name and password: HTTP's Basic scheme, or SOCKS5's (RFC 1929).
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import { connect as connectSecurely } from 'node:tls';
import { ignore } from '../../base/errors.ts';
import { bareHost, type Onward } from './forward.ts';

const PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };
const HANDSHAKE_LIMIT_MS = 30_000;
const REFUSED = 'it refused the user name and password';

/** Connects to the proxy and runs `handshake`. */
async function dial(proxy: URL, handshake?: (socket: Socket) => Promise<void>): Promise<Socket> {
  const address = { host: bareHost(proxy), port: Number(proxy.port || PORTS[proxy.protocol]) };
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

async function take(socket: Socket, length: number): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(length) as Buffer | null;
    if (bytes?.length === length) return bytes;
    if (bytes || !socket.readable) throw new Error('it closed the connection');
    const done = new AbortController();
    await Promise.race(['readable', 'close'].map((event) => once(socket, event, done))).finally(() => done.abort());
  }
}

const counted = (text: string) => Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)]);

async function askSocks(socket: Socket, { username, password }: URL, host: string, port: number): Promise<void> {
  const exchange = (length: number, ...parts: Buffer[]) => {
    socket.write(Buffer.concat(parts));
    return take(socket, length);
  };
  const [, method] = await exchange(2, Buffer.of(5, 2, 0, 2));
  if (method === 2) {
    const [, status] = await exchange(2, Buffer.of(1), counted(decode(username)), counted(decode(password)));
    if (status) throw new Error(REFUSED);
  } else if (method) throw new Error('it does not take a user name and password');
  const [, status, , type, first = 0] = await exchange(
    5,
    Buffer.of(5, 1, 0, 3),
    counted(host),
    Buffer.of(port >> 8, port),
  );
  if (status) throw new Error(`it could not reach ${host}`);
  // The rest of the address and port that it bound.
  await take(socket, (type === 1 ? 3 : type === 4 ? 15 : first) + 2);
}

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

export function throughProxy(proxy: URL): Onward {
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
