// Turns what a document's bridge has recorded into the page's events.
import type { Emitter } from '../../base/emitter.ts';
import { ReinsError } from '../../base/errors.ts';
import type { FrameInfo, PageEvents } from '../driver.ts';
import type { NetworkRequest } from '../request.ts';
import type { Status } from './bridge.ts';

interface DocumentState {
  popups: number;
  inFlight: Map<number, NetworkRequest>;
}

const noBody = () => Promise.reject(new ReinsError('unsupported', "WebDriver does not give a response's body."));

export class StatusEvents {
  readonly #events: Emitter<PageEvents>;
  readonly #byDocument = new Map<string, DocumentState>();

  constructor(events: Emitter<PageEvents>) {
    this.#events = events;
  }

  #end(request: NetworkRequest, outcome: Partial<NetworkRequest>): void {
    Object.assign(request, outcome, { durationMs: Date.now() - request.startedAt });
    this.#events.emit('requestEnded', request);
  }

  emitFrom(frame: FrameInfo, { documentId, popups, errors, requests }: Status): void {
    const known = this.#byDocument.get(documentId) ?? { popups, inFlight: new Map() };
    this.#byDocument.set(documentId, known);
    if (popups > known.popups) this.#events.emit('popupRequested', undefined);
    known.popups = popups;
    for (const error of errors) this.#events.emit('error', error);
    for (const { id, kind, method, url, ended } of requests) {
      const started = known.inFlight.get(id);
      if (ended) {
        known.inFlight.delete(id);
        if (started) this.#end(started, ended);
        continue;
      }
      const request: NetworkRequest = {
        url,
        method,
        resourceType: kind,
        frameId: frame.id,
        startedAt: Date.now(),
        headers: {},
        responseHeaders: undefined,
        heldBytes: 0,
        body: noBody,
      };
      known.inFlight.set(id, request);
      this.#events.emit('request', request);
    }
  }

  /** Ends the requests of documents that have gone. */
  keepOnly(frames: FrameInfo[]): void {
    for (const [documentId, { inFlight }] of this.#byDocument) {
      if (frames.some((frame) => frame.documentId === documentId)) continue;
      this.#byDocument.delete(documentId);
      for (const request of inFlight.values()) this.#end(request, { failure: 'cancelled', cancelled: true });
    }
  }
}
