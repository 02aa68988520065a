import { WebSocket } from 'ws';
import { ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { LARGEST_SOCKET_PAYLOAD } from '../../engines/transport.ts';
import type { VendorApi } from './api.ts';
import type { Rental } from './provider.ts';
import { type Failure, pauseBeforeRetry } from './retry.ts';

/** Load balancers drop a connection that is silent for a minute. */
const PING_EVERY_MS = 25_000;

type HandshakeFailure = Failure & { text: string };

function handshake(socket: WebSocket): Promise<HandshakeFailure | undefined> {
  return new Promise((resolve) => {
    socket.on('open', () => resolve(undefined));
    socket.on('error', (error) => resolve({ text: messageOf(error) }));
    socket.on('unexpected-response', (_, { statusCode: status, headers: { 'retry-after': after } }) =>
      resolve({
        status,
        headers: new Headers(after ? { 'retry-after': after } : {}),
        text: 'the connection was refused',
      }),
    );
  });
}

/** Opens the browser's socket and keeps it, and the browser behind it, alive. */
export async function openSocket(op: Operation, api: VendorApi, rental: Rental): Promise<WebSocket> {
  const { url, headers } = await op.race(rental.socket());
  // The error of `ws` would quote the address, token and all.
  if (!/^(ws|http)s?:$/.test(URL.parse(url)?.protocol ?? ''))
    throw new ReinsError('launch_failed', `${api.title} gave no WebSocket address for the browser.`);
  for (let tries = 1; ; tries++) {
    op.waitingFor = `${api.title}'s browser to accept the connection`;
    const socket = new WebSocket(url, { headers, maxPayload: LARGEST_SOCKET_PAYLOAD, perMessageDeflate: false });
    const failure = await op.race(handshake(socket)).catch((error: unknown) => {
      socket.terminate();
      throw error;
    });
    if (!failure) {
      const pinging = setInterval(() => socket.ping(undefined, undefined, ignore), PING_EVERY_MS).unref();
      return socket.on('close', () => clearInterval(pinging));
    }
    socket.terminate();
    // A browser that is made by connecting ends with that connection, so no try leaves one behind.
    const pause = pauseBeforeRetry(api.retry, failure, tries, true);
    if (pause === undefined || pause >= op.remainingMs) throw api.errorFor(failure);
    await op.sleep(pause);
  }
}
