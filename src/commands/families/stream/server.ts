// A session's WebSocket server.
import { createServer, type IncomingMessage } from 'node:http';
import { WebSocketServer } from 'ws';
import { listen, MOST_MESSAGE_BYTES, refuseUpgrade, webAddress } from '../../../base/http-server.ts';
import { isToken, newToken } from '../../../base/tokens.ts';
import { commandFeedOf } from '../../../live/command-feed.ts';
import { Viewer } from '../../../live/viewer.ts';
import { viewerOptionsOf } from '../../../live/viewer-options.ts';
import type { Runtime } from '../../../pipeline/runtime.ts';
import type { Session } from '../../../session/session.ts';
import type { Settings } from '../../../settings/table.ts';

const MOST_CLIENTS = 64;

export interface Stream {
  port: number;
  url: string;
  viewers: Set<Viewer>;
  close(): void;
}

export async function openStream(
  runtime: Runtime,
  session: Session,
  wanted: number,
  settings: Settings,
): Promise<Stream> {
  const origins = (settings.streamAllowedOrigins ?? []).map(
    (text) => webAddress(text, '--stream-allowed-origins').origin,
  );
  const token = wanted && wanted === settings.streamPort ? undefined : newToken();
  const viewers = new Set<Viewer>();
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MOST_MESSAGE_BYTES });
  const server = createServer((_, response) => response.writeHead(426, { upgrade: 'websocket' }).end());

  const refusalOf = ({ headers: { origin } }: IncomingMessage, query: URLSearchParams) => {
    // A browser always names the page that connects, and other programs name none.
    if (origin !== undefined && !origins.includes(origin)) return 403;
    if (token && !isToken(query.get('token') ?? '', token)) return 401;
    return viewers.size >= MOST_CLIENTS ? 503 : undefined;
  };
  server.on('upgrade', (request, socket, head) => {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const refusal = refusalOf(request, query);
    if (refusal) return refuseUpgrade(socket, refusal);
    sockets.handleUpgrade(request, socket, head, (client) => {
      const viewer = new Viewer(client, { ...viewerOptionsOf(runtime, session), query, choose: () => session.active });
      viewers.add(viewer);
      client.on('close', () => viewers.delete(viewer));
    });
  });
  const port = await listen(server, wanted);

  const broadcast = (name: string, type: string, fields: object) => {
    if (name === session.name) for (const viewer of viewers) viewer.send(type, fields);
  };
  const activity = commandFeedOf(runtime);
  const subscriptions = [
    activity.on('started', ({ session: name, id, action, params }) =>
      broadcast(name, 'command', { id, action, params }),
    ),
    activity.on('ended', ({ session: name, id, action, success, data, ms }) =>
      broadcast(name, 'result', { id, action, success, data, duration_ms: ms }),
    ),
  ];
  return {
    port,
    viewers,
    url: `ws://127.0.0.1:${port}/${token ? `?token=${token}` : ''}`,
    close() {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
      for (const client of sockets.clients) client.close(1001, 'The stream has ended.');
      server.close().closeAllConnections();
    },
  };
}
