import { Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import type { NetworkRequest, StreamMessage } from '../../engines/request.ts';
import { BoundedLog } from '../page-log.ts';

const LOG_LIMITS = { entries: 1000, bytes: 2_000_000 };
/** A page's bodies go with it, so the short answers to its scripts are read at once. */
const KEPT_BODY_BYTES = 65_536;
const MESSAGE_LIMITS = { entries: 200, bytes: 128_000, characters: 8000 };

export interface LoggedMessage extends StreamMessage {
  /** In milliseconds since 1970. */
  at: number;
  /** Of the whole message. */
  bytes: number;
  isCut: boolean;
}

export interface LoggedRequest {
  /** Never reused within a session. */
  id: number;
  /** The ids of its tab and of the tabs that opened that one. */
  lineage: string[];
  request: NetworkRequest;
  body?: Buffer;
  /** The latest of a WebSocket or an event stream. */
  messages?: BoundedLog<LoggedMessage>;
}

export function isTextual(mimeType = ''): boolean {
  return /^text\/|[/+](json|xml)\b|(java|ecma)script|ndjson|x-www-form-urlencoded|graphql|yaml/i.test(mimeType);
}

function weigh({ request, body, messages }: LoggedRequest): number {
  const held = request.heldBytes + (body?.length ?? 0) + (messages?.bytes ?? 0);
  const texts = [request.url, ...[request.headers, request.responseHeaders ?? {}].flatMap(Object.entries).flat()];
  return texts.reduce((sum: number, text: string) => sum + text.length, held);
}

/** A session's latest requests. The oldest go when there are too many, or when they weigh too much. */
export class RequestLog {
  readonly events = new Emitter<{ began: LoggedRequest; ended: LoggedRequest; closed: undefined }>();
  /** How many have been pushed out since the log was last emptied. */
  dropped = 0;
  readonly #weights = new Map<LoggedRequest, number>();
  readonly #underWay = new WeakMap<NetworkRequest, LoggedRequest>();
  readonly #limits: typeof LOG_LIMITS;
  #bytes = 0;
  #lastId = 0;

  constructor(limits = LOG_LIMITS) {
    this.#limits = limits;
  }

  get entries(): LoggedRequest[] {
    return [...this.#weights.keys()];
  }

  get lastId(): number {
    return this.#lastId;
  }

  begin(request: NetworkRequest, lineage: string[]): void {
    // Such an address is the content itself: nothing is requested.
    if (request.url.startsWith('data:')) return;
    const entry = { id: ++this.#lastId, lineage, request };
    this.#underWay.set(request, entry);
    this.#weights.set(entry, 0);
    this.#reweigh(entry);
    this.events.emit('began', entry);
  }

  end(request: NetworkRequest): void {
    const entry = this.#underWay.get(request);
    if (!entry) return;
    this.#reweigh(entry);
    const { resourceType, mimeType, size = 0 } = request;
    if (/^(xhr|fetch)$/.test(resourceType) && isTextual(mimeType) && size <= KEPT_BODY_BYTES)
      request.body().then((body) => this.#keepBody(entry, body), ignore);
    this.events.emit('ended', entry);
  }

  /** A line that is still in use comes back into the log, under its old id. */
  addMessage(request: NetworkRequest, message: StreamMessage): void {
    const entry = this.#underWay.get(request);
    const isLogged = entry && this.#weights.has(entry);
    if (!entry || (!isLogged && message.direction === 'closed')) return;
    if (!isLogged) this.#weights.set(entry, 0);
    const { data, isBinary } = message;
    entry.messages ??= new BoundedLog(MESSAGE_LIMITS.entries, MESSAGE_LIMITS.bytes);
    entry.messages.add({
      ...message,
      data: data.slice(0, MESSAGE_LIMITS.characters),
      event: message.event?.slice(0, MESSAGE_LIMITS.characters),
      at: Date.now(),
      bytes: Buffer.byteLength(data, isBinary ? 'base64' : 'utf8'),
      isCut: data.length > MESSAGE_LIMITS.characters,
    });
    this.#reweigh(entry);
  }

  /** Gives the number removed. */
  clear(isCleared: (entry: LoggedRequest) => boolean): number {
    const cleared = this.entries.filter(isCleared);
    for (const entry of cleared) {
      this.#remove(entry);
      entry.messages?.clear();
    }
    if (!this.#weights.size) this.dropped = 0;
    return cleared.length;
  }

  #keepBody(entry: LoggedRequest, body: Buffer): void {
    if (body.length <= KEPT_BODY_BYTES) this.#reweigh(Object.assign(entry, { body }));
  }

  #remove(entry: LoggedRequest): void {
    this.#bytes -= this.#weights.get(entry) ?? 0;
    this.#weights.delete(entry);
  }

  #reweigh(entry: LoggedRequest): void {
    const before = this.#weights.get(entry);
    if (before === undefined) return;
    const weight = weigh(entry);
    this.#weights.set(entry, weight);
    this.#bytes += weight - before;
    for (const oldest of this.#weights.keys()) {
      if (this.#weights.size <= this.#limits.entries && this.#bytes <= this.#limits.bytes) break;
      this.#remove(oldest);
      this.dropped++;
    }
  }
}
