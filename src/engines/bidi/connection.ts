// WebDriver BiDi's wire format: numbered commands and events over one transport.
import type { Commands, Event } from 'webdriver-bidi-protocol';
import { Emitter } from '../../base/emitter.ts';
import { hasCode, ReinsError } from '../../base/errors.ts';
import { log, logFailure } from '../../base/log.ts';
import type { Transport } from '../transport.ts';

export type BidiEvents = { [Each in Event as `${Each['method']}`]: Each['params'] };
export type BidiEvent = { [Name in keyof BidiEvents]: { method: Name; params: BidiEvents[Name] } }[keyof BidiEvents];
export type ParamsOf<Method extends keyof Commands> = Commands[Method]['params'];

/** The protocol's types have enums, which exist only as types, so their values are given as plain strings. */
export type Plain<T> = T extends string ? `${T}` : T extends object ? { [Key in keyof T]: Plain<T[Key]> } : T;

export type Send = <Method extends keyof Commands>(
  method: Method,
  params: Plain<ParamsOf<Method>>,
) => Promise<Commands[Method]['returnType']>;

/** What a command applies to: some tabs, or every tab of some sessions. */
export type Scope = { contexts: [string] } | { userContexts: [string] };

type Message =
  | ({ type: 'event' } & BidiEvent)
  | { type: 'success'; id: number; result: unknown }
  | { type: 'error'; id: number; error: string; message: string };

/** The browser refused a command. */
export class BidiError extends ReinsError {
  /** The protocol's code, such as `no such frame`. */
  readonly kind: string;
  /** In the browser's own words. */
  readonly reason: string;

  constructor(method: string, kind: string, reason: string) {
    super(kind === 'unknown command' ? 'unsupported' : 'failed', `The browser refused ${method}: ${reason || kind}`);
    this.kind = kind;
    this.reason = reason;
  }
}

export const isBidiError = (error: unknown, kind: string): error is BidiError =>
  error instanceof BidiError && error.kind === kind;

/**
 * Like `logFailure`, but silent if the page, request or browser has simply gone.
 * Only the protocol's code is logged, since Firefox's own words may quote a header or a password.
 */
export const logUnlessGone =
  (work: string) =>
  (error: unknown): undefined => {
    if (hasCode(error, 'tab_gone', 'document_gone', 'crashed')) return;
    if (!(error instanceof BidiError)) logFailure(work)(error);
    else if (!error.kind.startsWith('no such ')) log(`${work} failed: ${error.kind}`);
  };

export class Connection extends Emitter<{ event: BidiEvent; ended: undefined }> {
  readonly #transport: Transport;
  readonly #pending = new Map<number, { method: string; resolve(result: never): void; reject(error: Error): void }>();
  #lastId = 0;
  #ended: ReinsError | undefined;

  constructor(transport: Transport) {
    super();
    this.#transport = transport;
    // Each message gets its own task, so that code awaiting one reply runs before the next message is handled.
    transport.listen({
      onMessage: (text) => setImmediate(() => this.#receive(JSON.parse(text) as Message)),
      onOversized: (id, error) => {
        this.#pending.get(id)?.reject(error);
        this.#pending.delete(id);
      },
      onClose: () => setImmediate(() => this.close()),
    });
  }

  get isLive(): boolean {
    return !this.#ended;
  }

  readonly send: Send = (method, params) => {
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise<never>((resolve, reject) => {
      const id = ++this.#lastId;
      this.#pending.set(id, { method, resolve, reject });
      this.#transport.send(JSON.stringify({ id, method, params }));
    });
  };

  close(): void {
    if (this.#ended) return;
    this.#ended = new ReinsError('crashed', 'The connection to the browser was lost.');
    for (const { reject } of this.#pending.values()) reject(this.#ended);
    this.#pending.clear();
    this.#transport.close();
    this.emit('ended', undefined);
  }

  #receive(message: Message): void {
    if (message.type === 'event') {
      this.emit('event', message);
      return;
    }
    const call = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.type === 'error') call?.reject(new BidiError(call.method, message.error, message.message));
    else call?.resolve(message.result as never);
  }
}
