import type { Readable, Writable } from 'node:stream';
import type { WebSocket } from 'ws';
import { ReinsError } from '../base/errors.ts';

/** Parsing a larger message would hold up every session, and one of 512 MB does not fit in a string. */
const LARGEST_MESSAGE_MB = 128;
/** A WebSocket closes on a larger message, which ends every session of its browser. */
export const LARGEST_SOCKET_PAYLOAD = 2 ** 30;
/** A reply's number is among its first fields. */
const HEAD_BYTES = 64;

export interface Receiver {
  onMessage(message: string): void;
  /** In place of a reply that is too large. An event that is too large is dropped. */
  onOversized(id: number, error: ReinsError): void;
  onClose(): void;
}

/** Carries the messages of CDP or BiDi as text. */
export interface Transport {
  send(message: string): void;
  close(): void;
  listen(receiver: Receiver): void;
}

const isOversized = (bytes: number) => bytes > LARGEST_MESSAGE_MB * 2 ** 20;

/** Of an oversized message, `pieces` need hold only the start. */
function deliver(receiver: Receiver, pieces: Buffer[], bytes: number): void {
  if (!isOversized(bytes)) {
    receiver.onMessage(String(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces)));
    return;
  }
  const [, id] = /^\{(?:"type":"\w+",)?"id":(\d+)/.exec(String(Buffer.concat(pieces, HEAD_BYTES))) ?? [];
  const message = `The browser's answer is larger than the limit of ${LARGEST_MESSAGE_MB} MB.`;
  if (id) receiver.onOversized(Number(id), new ReinsError('limit_reached', message, { hint: 'Ask for a part of it.' }));
}

/** The pipe of `--remote-debugging-pipe`, on which a NUL ends each message. */
export function pipeTransport(toBrowser: Writable, fromBrowser: Readable): Transport {
  return {
    send: (message) => void toBrowser.write(`${message}\0`),
    close() {
      toBrowser.destroy();
      fromBrowser.destroy();
    },
    listen(receiver) {
      let pieces: Buffer[] = [];
      let bytes = 0;
      const keep = (piece: Buffer) => {
        pieces.push(piece);
        bytes += piece.length;
        if (isOversized(bytes)) pieces = [Buffer.concat(pieces, HEAD_BYTES)];
      };
      fromBrowser.on('data', (chunk: Buffer) => {
        let start = 0;
        for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
          keep(chunk.subarray(start, end));
          deliver(receiver, pieces, bytes);
          [pieces, bytes, start] = [[], 0, end + 1];
        }
        if (start < chunk.length) keep(chunk.subarray(start));
      });
      fromBrowser.on('close', receiver.onClose).on('error', receiver.onClose);
      toBrowser.on('error', receiver.onClose);
    },
  };
}

/** A WebSocket that is already open. */
export function socketTransport(socket: WebSocket): Transport {
  return {
    send: (message) => socket.send(message),
    close: () => socket.terminate(),
    listen(receiver) {
      socket.on('message', (data: Buffer) => deliver(receiver, [data], data.length));
      socket.on('close', receiver.onClose).on('error', receiver.onClose);
    },
  };
}
