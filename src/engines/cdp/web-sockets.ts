import type { Protocol } from 'devtools-protocol';
import type { Emitter } from '../../base/emitter.ts';
import { lowerCased } from '../../base/headers.ts';
import type { PageEvents } from '../driver.ts';
import type { NetworkRequest, StreamMessage } from '../request.ts';
import type { CdpSession } from './connection.ts';

const TEXT_OPCODE = 1;

/** Reports each socket's handshake once it is over, so that nothing ever waits for a socket. */
export function followWebSockets(session: CdpSession, events: Emitter<PageEvents>): void {
  const opening = new Map<string, { url: string; startedAt: number }>();
  const open = new Map<string, NetworkRequest>();

  function report(requestId: string, response: Protocol.Network.WebSocketResponse | undefined, failure?: string): void {
    const socket = opening.get(requestId);
    if (!socket) return;
    opening.delete(requestId);
    const request: NetworkRequest = {
      ...socket,
      method: 'GET',
      resourceType: 'websocket',
      frameId: undefined,
      headers: lowerCased(response?.requestHeaders ?? {}),
      responseHeaders: response && lowerCased(response.headers),
      status: response?.status,
      statusText: response?.statusText,
      durationMs: Date.now() - socket.startedAt,
      failure,
      heldBytes: 0,
      body: async () => Buffer.alloc(0),
    };
    if (response) open.set(requestId, request);
    events.emit('request', request);
    events.emit('requestEnded', request);
  }

  function relay(requestId: string, message: StreamMessage): void {
    const request = open.get(requestId);
    if (request) events.emit('streamMessage', { request, message });
  }

  for (const [name, direction] of [
    ['Network.webSocketFrameSent', 'sent'],
    ['Network.webSocketFrameReceived', 'received'],
  ] as const) {
    session.on(name, ({ requestId, response: { opcode, payloadData } }) =>
      relay(requestId, { direction, data: payloadData, isBinary: opcode !== TEXT_OPCODE }),
    );
  }
  session.on('Network.webSocketCreated', ({ requestId, url }) =>
    opening.set(requestId, { url, startedAt: Date.now() }),
  );
  session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => report(requestId, response));
  session.on('Network.webSocketFrameError', ({ requestId, errorMessage }) =>
    report(requestId, undefined, errorMessage),
  );
  session.on('Network.webSocketClosed', ({ requestId }) => {
    report(requestId, undefined, 'closed before it opened');
    relay(requestId, { direction: 'closed', data: 'closed' });
    open.delete(requestId);
  });
}
