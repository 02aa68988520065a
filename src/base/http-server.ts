// What the servers of the stream, the dashboard and the relay share: listening on loopback, and refusing bad requests.
import { once } from 'node:events';
import { type Server, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf, ReinsError, systemCodeOf } from './errors.ts';
import { quote } from './text.ts';

export const MOST_MESSAGE_BYTES = 1 << 20;

export async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const reason = systemCodeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new ReinsError('failed', `Cannot listen on port ${port}: ${reason}.`, {
      hint: 'Choose another with --port; 0 takes a free one.',
    });
  }
  return (server.address() as AddressInfo).port;
}

export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.on('error', () => socket.destroy());
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
    socket.destroy(),
  );
}

/** `option` names where the address was given. */
export function webAddress(text: string, option: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.hostname.includes('*')) return url;
  throw new ReinsError('usage', `Invalid ${option} ${quote(text)}: expected an address such as https://example.com.`);
}
