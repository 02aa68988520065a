// The dashboard's one origin: its page, its actions, its state and each tab's stream.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';
import { disposable } from '../base/emitter.ts';
import { ignore, ReinsError, toReinsError } from '../base/errors.ts';
import { listen, MOST_MESSAGE_BYTES, refuseUpgrade } from '../base/http-server.ts';
import { isToken, newToken } from '../base/tokens.ts';
import { Viewer } from '../live/viewer.ts';
import { viewerOptionsOf } from '../live/viewer-options.ts';
import type { Runtime } from '../pipeline/runtime.ts';
import { bearerOf } from '../security/bearer.ts';
import { asOwner, findTab, type Grant, needTab, refusalOf } from './access.ts';
import { perform } from './actions.ts';
import { ActivityLog } from './activity-log.ts';
import { ASSETS, SECURITY_HEADERS } from './assets.ts';
import { relayChat } from './chat.ts';
import { receiveFile } from './files.ts';
import { GUEST_PREFIX, LINK_ENDED, type Outcome, SUBPROTOCOL, TOKEN_PREFIX } from './protocol.ts';
import { serveState } from './state.ts';
import { outcomeOf } from './wording.ts';

const MOST_BODY_BYTES = 4 << 20;
/** Proxies drop a connection that stays silent. */
const PING_EVERY_MS = 20_000;

interface IssuedToken {
  token: string;
  grant: Grant;
  sockets: Set<WebSocket>;
}

function partsOf({ url = '' }: IncomingMessage) {
  const [path = '', query] = url.split('?');
  return { path, query: new URLSearchParams(query) };
}

const placeIn = (query: URLSearchParams) => ({
  session: query.get('session') ?? '',
  tab: query.get('tab') ?? undefined,
});

function readBody(request: IncomingMessage): Promise<string> {
  if (Number(request.headers['content-length']) <= MOST_BODY_BYTES) return text(request);
  throw new ReinsError('limit_reached', 'A request needs a Content-Length of at most 4 MB.');
}

function parse(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new ReinsError('usage', 'The request is not JSON.');
  }
}

export class DashboardServer {
  port = 0;
  /** The address at which a reverse proxy serves the dashboard. */
  proxy: URL | undefined;
  readonly #runtime: Runtime;
  readonly #activity: ActivityLog;
  readonly #tokens = new Set<IssuedToken>();
  readonly #http = createServer((request, response) => void this.#answer(request, response));
  readonly #sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MOST_MESSAGE_BYTES,
    handleProtocols: () => SUBPROTOCOL,
  });

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#activity = new ActivityLog(runtime);
    this.#http.on('upgrade', (request, socket, head) => this.#upgrade(request, socket, head));
  }

  async listen(port: number): Promise<void> {
    this.port = await listen(this.#http, port);
  }

  /** The token is in the link's fragment, which a browser sends to no server. */
  link(token: string): string {
    const base = this.proxy
      ? this.proxy.origin + this.proxy.pathname.replace(/\/?$/, '/')
      : `http://127.0.0.1:${this.port}/`;
    return `${base}#token=${token}`;
  }

  /** Gives a token that works until the result is disposed of. */
  issueToken(grant: Grant): Disposable & { token: string } {
    const issued: IssuedToken = {
      token: (grant.role === 'guest' ? GUEST_PREFIX : '') + newToken(),
      grant,
      sockets: new Set(),
    };
    this.#tokens.add(issued);
    const revoke = () => {
      this.#tokens.delete(issued);
      for (const socket of issued.sockets) socket.close(LINK_ENDED, 'The link has ended.');
    };
    return { token: issued.token, ...disposable(revoke) };
  }

  /** A reply that is under way, such as the one to Done, is still sent. */
  close(): void {
    this.#activity[Symbol.dispose]();
    this.#http.close();
    setTimeout(() => this.#http.closeAllConnections(), 1000).unref();
  }

  #findToken(token: string | undefined): IssuedToken | undefined {
    return [...this.#tokens].find((issued) => isToken(token ?? '', issued.token));
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, type: string, body: string) =>
      void response.writeHead(status, { ...SECURITY_HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
    const reply = (status: number, outcome: Outcome) => send(status, 'application/json', JSON.stringify(outcome));
    const { path, query } = partsOf(request);
    const refusal = refusalOf(request.headers, this.proxy);
    if (refusal) return reply(403, { error: refusal });
    const asset = /^(GET|HEAD)$/.test(request.method ?? '') ? ASSETS.get(path) : undefined;
    if (asset) return send(200, asset.type, asset.body);
    if (request.method !== 'POST' || !/^\/api\/(check|action|chat|file)$/.test(path))
      return reply(404, { error: 'Not found.' });
    const grant = this.#findToken(bearerOf(request))?.grant;
    if (!grant) return reply(401, { error: 'This link is no longer valid.' });
    try {
      if (path === '/api/file') {
        await receiveFile(needTab(this.#runtime, grant, placeIn(query)), query, request);
        return reply(200, {});
      }
      const body = await readBody(request);
      if (path === '/api/chat') await relayChat(this.#runtime, asOwner(grant), query, body, response);
      else reply(200, path === '/api/check' ? {} : await perform(this.#runtime, grant, parse(body)));
    } catch (thrown) {
      const error = toReinsError(thrown);
      const { code } = error;
      if (response.headersSent) response.destroy();
      else reply(code === 'denied' ? 403 : code === 'internal' ? 500 : 400, outcomeOf(error));
    }
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const runtime = this.#runtime;
    const { path, query } = partsOf(request);
    const offered = request.headers['sec-websocket-protocol']?.split(/\s*,\s*/) ?? [];
    const issued = this.#findToken(offered.find((each) => each.startsWith(TOKEN_PREFIX))?.slice(TOKEN_PREFIX.length));
    const place = placeIn(query);
    const session = issued && path === '/api/stream' ? findTab(runtime, issued.grant, place)?.session : undefined;
    if (refusalOf(request.headers, this.proxy)) refuseUpgrade(socket, 403);
    else if (!issued) refuseUpgrade(socket, 401);
    else if (!session && path !== '/api/state') refuseUpgrade(socket, 404);
    else
      this.#sockets.handleUpgrade(request, socket, head, (client) => {
        const { grant, sockets } = issued;
        const pings = setInterval(() => client.ping(), PING_EVERY_MS);
        sockets.add(client);
        client.on('error', ignore).on('close', () => {
          clearInterval(pings);
          sockets.delete(client);
        });
        const choose = () => findTab(runtime, grant, place)?.tab;
        if (session) new Viewer(client, { ...viewerOptionsOf(runtime, session), query, choose, isDashboard: true });
        else serveState(client, runtime, this.#activity, grant);
      });
  }
}
