import { ignore } from '../../../base/errors.ts';
import type { NetworkRequest } from '../../../engines/request.ts';
import { isTextual, type LoggedRequest, type RequestLog } from '../../../session/network/log.ts';
import type { Tab } from '../../../session/tab.ts';
import { isInScope } from '../../../session/tab.ts';

const RECORDING_LIMITS = { requests: 10_000, bodyBytes: 50_000_000 };

export interface Recorded {
  request: NetworkRequest;
  sent?: Buffer;
  received?: Buffer;
  /** Why a body that was asked for is not here. */
  missing?: string;
}

/** The requests that begin from now on. Their bodies are read as they end, since a navigation discards them. */
export class Recording implements Disposable {
  /** The requests past the limit. */
  leftOut = 0;
  readonly #recorded = new Map<NetworkRequest, Recorded>();
  readonly #reading = new Set<Promise<unknown>>();
  readonly #subscriptions: Disposable[];
  readonly #content: 'text' | 'all' | 'none';
  #bodyBytes = 0;

  constructor(log: RequestLog, scope: Tab | undefined, content: 'text' | 'all' | 'none') {
    this.#content = content;
    this.#subscriptions = [
      log.events.on('began', (entry) => isInScope(entry.lineage, scope) && this.#begin(entry)),
      log.events.on('ended', (entry) => this.#end(entry)),
    ];
  }

  get requests(): Recorded[] {
    return [...this.#recorded.values()];
  }

  bodiesRead(): Promise<unknown> {
    return Promise.all(this.#reading);
  }

  #begin({ request }: LoggedRequest): void {
    if (!/^(http|ws)s?:/.test(request.url)) return;
    if (this.#recorded.size >= RECORDING_LIMITS.requests) {
      this.leftOut++;
      return;
    }
    const recorded = { request };
    this.#recorded.set(request, recorded);
    if (request.sentBody && this.#content !== 'none') this.#read(recorded, 'sent', request.sentBody());
  }

  #end({ request }: LoggedRequest): void {
    const recorded = this.#recorded.get(request);
    const { status, mimeType, method } = request;
    const hasBody = status !== undefined && status !== 204 && method !== 'HEAD' && request.resourceType !== 'preflight';
    const isWanted = this.#content === 'all' || (this.#content === 'text' && (!mimeType || isTextual(mimeType)));
    if (recorded && hasBody && isWanted) this.#read(recorded, 'received', request.body());
  }

  #read(recorded: Recorded, part: 'sent' | 'received', asking: Promise<Buffer>): void {
    const reading = asking.catch(ignore).then((body) => {
      this.#reading.delete(reading);
      if (!body) recorded.missing = 'The browser did not keep the body.';
      else if (this.#bodyBytes + body.length > RECORDING_LIMITS.bodyBytes) recorded.missing = 'The recording was full.';
      else {
        this.#bodyBytes += body.length;
        recorded[part] = body;
      }
    });
    this.#reading.add(reading);
  }

  [Symbol.dispose](): void {
    for (const subscription of this.#subscriptions) subscription[Symbol.dispose]();
  }
}
