import { Emitter } from '../../base/emitter.ts';
import { ignore } from '../../base/errors.ts';
import type { NetworkRequest } from '../../engines/request.ts';

const LOG_LIMITS = { entries: 1000, bytes: 2_000_000 };
/** A page's bodies go with it, so the short answers to its scripts are read at once. */
const KEPT_BODY_BYTES = 65_536;

export interface LoggedRequest {
  /** Never reused within a session. */
  id: number;
  /** The ids of its tab and of the tabs that opened that one. */
  lineage: string[];
  request: NetworkRequest;
  body?: Buffer;
}

export function isTextual(mimeType = ''): boolean {
  return /^text\/|[/+](json|xml)\b|(java|ecma)script|ndjson|x-www-form-urlencoded|graphql|yaml/i.test(mimeType);
}

function weigh({ request, body }: LoggedRequest): number {
  const texts = [request.url, ...[request.headers, request.responseHeaders ?? {}].flatMap(Object.entries).flat()];
  return texts.reduce((sum: number, text: string) => sum + text.length, request.heldBytes + (body?.length ?? 0));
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

  /** Gives the number removed. */
  clear(isCleared: (entry: LoggedRequest) => boolean): number {
    const cleared = this.entries.filter(isCleared);
    for (const entry of cleared) this.#remove(entry);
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
