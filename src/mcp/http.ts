// Streamable HTTP. Each client has a transport, a server and browser sessions of its own.
import { randomUUID } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { messageOf, ReinsError } from '../base/errors.ts';
import { GROUPS } from '../commands/registry.ts';
import { createAccessCheck, inBrackets, type Refusal } from './http-access.ts';
import { OwnSessions } from './own-sessions.ts';
import { createServer, type Service, send } from './server.ts';

const MOST_CLIENTS = 100;
/** Many clients leave without closing their session, so a silent one is ended after this long. */
const ABANDONED_AFTER_MS = 30 * 60_000;

class Client {
  readonly transport: NodeStreamableHTTPServerTransport;
  readonly #sessions = new OwnSessions();
  readonly #service: Service;
  readonly #clients: Map<string, Client>;
  readonly #id = randomUUID();
  #openRequests = 0;
  #abandoned: NodeJS.Timeout | undefined;

  constructor(service: Service, clients: Map<string, Client>) {
    this.#service = service;
    this.#clients = clients;
    this.transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: () => this.#id,
      onsessioninitialized: () => void clients.set(this.#id, this),
      onsessionclosed: () => this.#closeSessions(),
    });
  }

  async start(): Promise<this> {
    await createServer(this.#service, this.#sessions).connect(this.transport);
    return this;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    clearTimeout(this.#abandoned);
    this.#openRequests++;
    response.on('close', () => {
      if (--this.#openRequests || !this.#clients.has(this.#id)) return;
      this.#abandoned = setTimeout(() => void this.end(), ABANDONED_AFTER_MS);
    });
    await this.transport.handleRequest(request, response);
  }

  async end(): Promise<void> {
    await this.transport.close();
    await this.#closeSessions();
  }

  async #closeSessions(): Promise<void> {
    this.#clients.delete(this.#id);
    const command = GROUPS.Sessions.close;
    await Promise.all(
      this.#sessions.names.map((session) => send(this.#service, { command, input: {}, options: { session } })),
    );
  }
}

function refuse(response: ServerResponse, [status, message]: Refusal): void {
  if (response.headersSent) return void response.destroy();
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }));
}

function allowCrossOrigin({ headers }: IncomingMessage, response: ServerResponse): void {
  if (!headers.origin) return;
  response.setHeader('access-control-allow-origin', headers.origin).setHeader('vary', 'origin');
  response.setHeader('access-control-allow-methods', 'GET, POST, DELETE');
  response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '');
  response.setHeader('access-control-expose-headers', 'mcp-session-id');
}

export async function listen(service: Service, host: string, port: number) {
  const cannotListen = (error: unknown): never => {
    throw new ReinsError('failed', `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`, {
      hint: 'Choose another with --host and --port.',
    });
  };
  const { address } = await lookup(host.replace(/^\[(.*)\]$/, '$1') || 'localhost').catch(cannotListen);
  const checkAccess = createAccessCheck(host, address, service.started.settings);
  const clients = new Map<string, Client>();

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = checkAccess(request);
    if (refusal) return refuse(response, refusal);
    allowCrossOrigin(request, response);
    if (request.url?.split('?', 1)[0] !== '/mcp') return refuse(response, [404, 'The endpoint is /mcp.']);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    const id = request.headers['mcp-session-id'];
    if (id === undefined && clients.size >= MOST_CLIENTS)
      return refuse(response, [503, `The server has its limit of ${MOST_CLIENTS} clients.`]);
    const client = id === undefined ? await new Client(service, clients).start() : clients.get(String(id));
    return client ? client.handle(request, response) : refuse(response, [404, 'Unknown session. Initialize again.']);
  }

  const server = createHttpServer((request, response) => {
    handle(request, response).catch((error: unknown) => refuse(response, [500, messageOf(error)]));
  });
  await once(server.listen(port, address), 'listening').catch(cannotListen);
  return {
    url: `http://${inBrackets(address)}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.close();
      await Promise.all([...clients.values()].map((client) => client.end()));
    },
  };
}
