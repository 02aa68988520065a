// CDP's wire format: numbered commands and events, for many sessions over one transport.
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { Emitter } from '../../base/emitter.ts';
import { hasCode, ReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import type { Transport } from '../transport.ts';

type Commands = ProtocolMapping.Commands;
type Events = { [Name in keyof ProtocolMapping.Events]: ProtocolMapping.Events[Name][0] } & { ended: ReinsError };

interface Message {
  id?: number;
  sessionId?: string;
  method?: keyof Events;
  params?: Events[keyof Events];
  result?: unknown;
  error?: { message: string };
}

/** The browser refused a command. */
export class ProtocolError extends ReinsError {
  /** In the browser's own words. */
  readonly reason: string;

  constructor(method: string, message: string) {
    super('failed', `The browser refused ${method}: ${message}`);
    this.reason = message;
  }
}

/** CDP has no codes for a target or a request that has ended, only these words. */
const ALREADY_GONE =
  /closed|Session with given id not found|No (target|session|frame)|Not attached|Failed to find context|Invalid InterceptionId/i;

/** Like `logFailure`, but silent if the page, frame, request or browser has simply gone. */
export const logUnlessGone =
  (work: string) =>
  (error: unknown): undefined => {
    if (hasCode(error, 'tab_gone', 'document_gone', 'crashed')) return;
    if (!(error instanceof ProtocolError && ALREADY_GONE.test(error.reason))) logFailure(work)(error);
  };

/** A channel to one target, or with an empty id to the browser itself. */
export class CdpSession extends Emitter<Events> {
  readonly id: string;
  readonly connection: Connection;
  /** Receives every event, for passing on to another client. */
  onAnyEvent: ((method: string, params: unknown) => void) | undefined;
  readonly #pending = new Map<number, { method: string; resolve(result: unknown): void; reject(error: Error): void }>();
  #ended: ReinsError | undefined;

  constructor(connection: Connection, id: string) {
    super();
    this.connection = connection;
    this.id = id;
  }

  get isLive(): boolean {
    return !this.#ended;
  }

  send<Method extends keyof Commands>(method: Method, ...[params]: Commands[Method]['paramsType']) {
    return this.sendRaw(method, params) as Promise<Commands[Method]['returnType']>;
  }

  sendRaw(method: string, params: unknown): Promise<unknown> {
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise((resolve, reject) => {
      this.#pending.set(this.connection.write(this.id, method, params), { method, resolve, reject });
    });
  }

  receive({ id, method, params, result, error }: Message): void {
    if (id === undefined) {
      if (!method) return;
      this.onAnyEvent?.(method, params);
      this.emit(method, params);
      return;
    }
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) call?.reject(new ProtocolError(call.method, error.message));
    else call?.resolve(result);
  }

  /** Does nothing if the call is another session's. */
  fail(id: number, reason: ReinsError): void {
    this.#pending.get(id)?.reject(reason);
    this.#pending.delete(id);
  }

  /** Fails the calls under way, which a crashed or closed target never answers. */
  failPending(reason: ReinsError): void {
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }

  end(reason: ReinsError): void {
    if (this.#ended) return;
    this.#ended = reason;
    this.failPending(reason);
    this.emit('ended', reason);
    // A logged request keeps its session, and through the listeners it would keep the whole dead page.
    this.forgetListeners();
    this.onAnyEvent = undefined;
  }
}

export class Connection {
  readonly root = new CdpSession(this, '');
  /** True if the other end is one page, with no browser around it. */
  isPage = false;
  /** The browser runs on macOS, or says so to its pages. */
  isMac = false;
  /** The keys of every object in a message arrive sorted, as they do through an extension. */
  sortsKeys = false;
  readonly #transport: Transport;
  readonly #sessions = new Map([['', this.root]]);
  #lastId = 0;

  constructor(transport: Transport) {
    this.#transport = transport;
    // Each message gets its own task, so that code awaiting one reply runs before the next message is handled.
    transport.listen({
      onMessage: (text) => setImmediate(() => this.#dispatch(JSON.parse(text) as Message)),
      onOversized: (id, error) => {
        for (const session of this.#sessions.values()) session.fail(id, error);
      },
      onClose: () => setImmediate(() => this.close()),
    });
  }

  /** Registers a session that the browser has attached. The session ends with its parent. */
  adopt(sessionId: string, parent: CdpSession): CdpSession {
    const session = new CdpSession(this, sessionId);
    this.#sessions.set(sessionId, session);
    const subscriptions = [
      parent.on('ended', (reason) => session.end(reason)),
      parent.on('Target.detachedFromTarget', (event) => {
        if (event.sessionId !== sessionId) return;
        const isTab = parent === this.root && !this.isPage;
        session.end(
          isTab
            ? new ReinsError('tab_gone', 'The tab has closed.')
            : new ReinsError('document_gone', 'The frame has gone.'),
        );
      }),
    ];
    session.on('ended', () => {
      this.#sessions.delete(sessionId);
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
    });
    return session;
  }

  write(sessionId: string, method: string, params: unknown): number {
    const id = ++this.#lastId;
    this.#transport.send(JSON.stringify({ id, method, params, sessionId: sessionId || undefined }));
    return id;
  }

  close(): void {
    this.root.end(new ReinsError('crashed', 'The connection to the browser was lost.'));
    this.#transport.close();
  }

  #dispatch(message: Message): void {
    this.#sessions.get(message.sessionId ?? '')?.receive(message);
  }
}
