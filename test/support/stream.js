import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'vitest';
import { WebSocket } from 'ws';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The HTTP status of an attempt to connect, or the system's error code. */
export function handshake(url, options = {}, protocols = []) {
  return new Promise((resolve) => {
    const socket = new WebSocket(url, protocols, options);
    socket.on('open', () => {
      socket.close();
      resolve(101);
    });
    socket.on('error', (error) => resolve(error.code ?? Number(/\d+$/.exec(error.message))));
  });
}

export async function watch(url, protocols = []) {
  const socket = new WebSocket(url, protocols);
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(data)));
  await once(socket, 'open');
  const all = (type) => messages.filter((message) => message.type === type);
  return {
    socket,
    messages,
    all,
    send: (...each) => each.map((message) => socket.send(JSON.stringify(message))),
    /** Waits for a message of this type that passes `check`. */
    async sees(type, check = () => true) {
      await expect.poll(() => all(type).some(check)).toBe(true);
      return all(type).find(check);
    },
  };
}
