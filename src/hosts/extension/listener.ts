// Reins's end of the link: a port on loopback that lets in only the paired extension. extension/protocol.ts has the steps.
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { disposable } from '../../base/emitter.ts';
import { ignore, ReinsError } from '../../base/errors.ts';
import { listen, refuseUpgrade } from '../../base/http-server.ts';
import { LARGEST_SOCKET_PAYLOAD } from '../../engines/transport.ts';
import { type Answer, type Claim, type Hello, isProven, prove } from '../../extension/protocol.ts';
import { originOfExtension, type StoredPairing } from './folder.ts';

const HANDSHAKE_LIMIT_MS = 5000;
const HANDSHAKE_LIMIT_BYTES = 4096;
/** The port stays open for a moment, between the choice of a profile and the start of its use. */
const LINGER_MS = 1000;

const shortText = z.string().max(100);
const CHALLENGE = z.object({ nonce: shortText });
export const PROFILE = z.object({ version: shortText, profile: shortText, browser: shortText });
const HELLO = PROFILE.extend({ proof: shortText });

/** A browser profile whose extension has proved itself. */
export type Profile = Omit<Hello, 'proof'>;

/** With this, another process of Reins may ask which profiles are connected, and nothing else. */
export const statusToken = ({ secret }: StoredPairing) => createHmac('sha256', secret).update('status').digest('hex');

const listeners = new Map<string, Listener>();

export class Listener {
  /** When the port was opened, by `performance.now()`. */
  readonly openedAt = performance.now();
  /** Something with the extension's id has left without proving itself. */
  hasRefused = false;
  readonly #pairing: StoredPairing;
  readonly #server = createServer((request, response) =>
    this.#mayAsk(request) ? response.end(JSON.stringify(this.profiles)) : response.writeHead(403).end(),
  );
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: LARGEST_SOCKET_PAYLOAD });
  readonly #arrivals = new Map<WebSocket, Profile & { isTaken?: boolean }>();
  readonly #listening: Promise<unknown>;
  #holds = 0;
  #closing: NodeJS.Timeout | undefined;

  private constructor(pairing: StoredPairing) {
    this.#pairing = pairing;
    this.#server.on('upgrade', (request, socket, head) => this.#onUpgrade(request, socket, head));
    this.#listening = listen(this.#server, pairing.port);
  }

  /** The process's one listener for this pairing. The port is open until every hold has been disposed of. */
  static async hold(pairing: StoredPairing): Promise<{ listener: Listener } & Disposable> {
    const key = JSON.stringify(pairing);
    const listener = listeners.get(key) ?? new Listener(pairing);
    listeners.set(key, listener);
    clearTimeout(listener.#closing);
    listener.#holds++;
    const close = () => {
      listeners.delete(key);
      listener.#server.close().closeAllConnections();
      for (const socket of listener.#sockets.clients) socket.terminate();
    };
    await listener.#listening.catch((cause: unknown) => {
      close();
      throw new ReinsError(
        'launch_failed',
        `Cannot listen on port ${pairing.port}, where the extension looks for Reins.`,
        {
          hint: 'Another namespace or program of Reins may be using the extension. If not, move it with `reins setup extension --port PORT`.',
          cause,
        },
      );
    });
    const release = () => {
      if (!--listener.#holds) listener.#closing = setTimeout(close, LINGER_MS);
    };
    return { listener, ...disposable(release) };
  }

  get profiles(): Profile[] {
    return this.#open().map(([, { version, profile, browser }]) => ({ version, profile, browser }));
  }

  /** The profile's socket, if it is connected and nobody has it yet. */
  take(name: string): WebSocket | undefined {
    const [socket, arrival] = this.#open().find(([, { profile, isTaken }]) => profile === name && !isTaken) ?? [];
    if (arrival) arrival.isTaken = true;
    return socket;
  }

  #open() {
    return [...this.#arrivals].filter(([socket]) => socket.readyState === WebSocket.OPEN);
  }

  #mayAsk({ headers }: IncomingMessage): boolean {
    const [given, wanted] = [Buffer.from(headers.authorization ?? ''), Buffer.from(statusToken(this.#pairing))];
    return given.length === wanted.length && timingSafeEqual(given, wanted);
  }

  #onUpgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    // A browser lets no page or other extension choose its origin. The proof is for programs, which can.
    if (request.headers.origin !== originOfExtension(this.#pairing)) {
      refuseUpgrade(stream, 403);
      return;
    }
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      let bytes = 0;
      const limit = ({ length }: Buffer) => {
        bytes += length;
        if (bytes > HANDSHAKE_LIMIT_BYTES) socket.terminate();
      };
      stream.on('data', limit);
      socket.on('error', ignore).on('close', () => this.#arrivals.delete(socket));
      this.#shakeHands(socket).then(
        (profile) => {
          stream.off('data', limit);
          if (socket.readyState === WebSocket.OPEN) this.#arrivals.set(socket, profile);
        },
        () => {
          this.hasRefused = true;
          socket.terminate();
        },
      );
    });
  }

  async #shakeHands(socket: WebSocket): Promise<Profile> {
    const left = new AbortController();
    socket.on('close', () => left.abort());
    const timer = setTimeout(() => left.abort(), HANDSHAKE_LIMIT_MS);
    using _timer = disposable(() => clearTimeout(timer));
    const next = async (): Promise<unknown> => JSON.parse(String((await once(socket, 'message', left))[0]));
    const pairing = this.#pairing;
    const nonces: Claim['nonces'] = [CHALLENGE.parse(await next()).nonce, randomUUID()];
    const answer: Answer = { nonce: nonces[1], proof: await prove({ role: 'reins', pairing, nonces }) };
    socket.send(JSON.stringify(answer));
    const { proof, ...profile } = HELLO.parse(await next());
    if (!(await isProven({ role: 'extension', pairing, nonces }, proof))) throw new Error('The proof is wrong.');
    return profile;
  }
}
