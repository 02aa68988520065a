import type { Readable, Writable } from 'node:stream';
import type { WebSocket } from 'ws';

/** Carries the messages of CDP or BiDi as text. */
export interface Transport {
  send(message: string): void;
  close(): void;
  listen(onMessage: (message: string) => void, onClose: () => void): void;
}

/** The pipe of `--remote-debugging-pipe`, on which a NUL ends each message. */
export function pipeTransport(toBrowser: Writable, fromBrowser: Readable): Transport {
  return {
    send: (message) => void toBrowser.write(`${message}\0`),
    close() {
      toBrowser.destroy();
      fromBrowser.destroy();
    },
    listen(onMessage, onClose) {
      let partial: Buffer[] = [];
      fromBrowser.on('data', (chunk: Buffer) => {
        let start = 0;
        for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
          onMessage(Buffer.concat([...partial, chunk.subarray(start, end)]).toString());
          partial = [];
          start = end + 1;
        }
        if (start < chunk.length) partial.push(chunk.subarray(start));
      });
      fromBrowser.on('close', onClose).on('error', onClose);
      toBrowser.on('error', onClose);
    },
  };
}

/** A WebSocket that is already open. */
export function socketTransport(socket: WebSocket): Transport {
  return {
    send: (message) => socket.send(message),
    close: () => socket.terminate(),
    listen(onMessage, onClose) {
      socket.on('message', (data) => onMessage(String(data)));
      socket.on('close', onClose).on('error', onClose);
    },
  };
}
