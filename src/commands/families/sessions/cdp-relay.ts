// Lets another program speak the protocol to one session. A launched browser has no port, so this stands in for one.
import { createServer } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { ignore } from '../../../base/errors.ts';
import { listen, refuseUpgrade } from '../../../base/http-server.ts';
import { stateOf } from '../../../base/state.ts';
import { isToken, newToken } from '../../../base/tokens.ts';
import { need } from '../../../engines/capabilities.ts';
import type { Session } from '../../../session/session.ts';

/** A client that reads nothing is dropped, before what it has not read fills the daemon's memory. */
const MOST_UNREAD_BYTES = 256 * 2 ** 20;

function serve(session: Session, socket: WebSocket, pageId: string | undefined): void {
  const onClose = () => socket.terminate();
  const onMessage = (text: string) => (socket.bufferedAmount > MOST_UNREAD_BYTES ? onClose() : socket.send(text));
  const channel = need(session.context, 'rawProtocol').connect({ onMessage, onClose }, pageId).catch(onClose);
  socket.on('message', (data) => channel.then((open) => open?.send(String(data))));
  socket.on('error', ignore).on('close', () => channel.then((open) => open?.close()));
}

async function startRelay(session: Session): Promise<string> {
  need(session.context, 'rawProtocol');
  const token = newToken();
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer((_, response) => response.writeHead(404).end());
  server.on('upgrade', (request, stream, head) => {
    const [, given, pageId] = /^\/devtools\/browser\/([\w-]+)(?:\/(\w+))?$/.exec(request.url ?? '') ?? [];
    if (given && isToken(given, token))
      sockets.handleUpgrade(request, stream, head, (socket) => serve(session, socket, pageId));
    else refuseUpgrade(stream, 403);
  });
  const port = await listen(server, 0);
  session.onClose(() => {
    server.close();
    for (const socket of sockets.clients) socket.terminate();
  });
  return `127.0.0.1:${port}/devtools/browser/${token}`;
}

/** The relay's address, without a scheme. With `/` and a page's id after it, it reaches that page. */
export const relayOf = stateOf(startRelay);
