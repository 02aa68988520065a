// A small HTTP proxy on loopback, through which all of one context's requests pass. A `Connector` decides what becomes of them.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { ignore, messageOf } from '../../base/errors.ts';
import { ProxyAuth } from './auth.ts';

export interface Connector {
  /** A stream to `host`, for TLS and WebSockets. Rejecting refuses the request. */
  tunnel(host: string, port: number): Promise<Duplex>;
  /** Where to send a plain HTTP request, and how to address it there. */
  plain(url: URL): Promise<{ socket: Duplex; path: string; headers: Record<string, string> }>;
}

/** A `Connector` throws this for a request that it has refused and reported, so the proxy reports nothing more. */
export class Refusal extends Error {}

export const bareHost = ({ hostname }: URL) => hostname.replace(/^\[|\]$/g, '');

async function forward(connector: Connector, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const { socket, path, headers } = await connector.plain(new URL(incoming.url ?? ''));
  const { 'proxy-connection': _hop, 'proxy-authorization': _ours, ...kept } = incoming.headers;
  const outgoing = request({
    method: incoming.method,
    path,
    headers: { ...kept, ...headers, connection: 'close' },
    createConnection: () => socket as Socket,
  });
  response.on('close', () => socket.destroy());
  if (response.destroyed) socket.destroy();
  incoming.pipe(outgoing.on('error', ignore));
  const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
  if (answer.statusCode === 407) throw new Error('it refused the user name and password');
  pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), ignore);
}

async function tunnel(connector: Connector, target: string, client: Duplex, head: Buffer): Promise<void> {
  const url = new URL(`tcp://${target}`);
  const socket = await connector.tunnel(bareHost(url), Number(url.port));
  client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
  socket.write(head);
  pipeline(client, socket, ignore);
  pipeline(socket, client, ignore);
}

export async function startForwardProxy(
  connector: Connector,
  onFailure: (text: string) => void,
  { asksForLogin = false } = {},
) {
  const auth = asksForLogin ? new ProxyAuth() : undefined;
  const admit = async (incoming: IncomingMessage, serve: () => Promise<void>) => {
    if (!auth || (await auth.admits(incoming))) await serve();
  };
  const clients = new Set<Socket>();
  let lastTrouble = '';
  const fail = (client: { destroy(): void; destroyed: boolean }) => (error: unknown) => {
    if (error instanceof Refusal) return client.destroy();
    const text = `The proxy failed: ${messageOf(error)}`;
    // One page makes many requests, which all fail alike.
    if (!client.destroyed && text !== lastTrouble) onFailure(text);
    lastTrouble = text;
    client.destroy();
  };
  const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    admit(incoming, () => forward(connector, incoming, response)).catch(fail(response));
  });
  server.on('connect', (incoming, client, head) =>
    admit(incoming, () => tunnel(connector, incoming.url ?? '', client, head)).catch(fail(client)),
  );
  server.on('connection', (client) =>
    clients.add(client.on('error', ignore).on('close', () => clients.delete(client))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    onLoginNeeded: auth?.onLoginNeeded,
    [Symbol.dispose]() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
