/** Names are in lower case. The values of a repeated header are joined by line breaks. */
export type HeaderMap = Record<string, string>;

/** Milliseconds spent in each phase before the response began. A phase that was not needed is left out. */
export interface RequestTiming {
  dns?: number;
  connect?: number;
  ssl?: number;
  send: number;
  wait: number;
}

/** One message of a WebSocket or an event stream, or a socket's end. */
export interface StreamMessage {
  direction: 'sent' | 'received' | 'closed';
  /** In base64 if it is binary. */
  data: string;
  isBinary?: boolean;
  /** The name of a server-sent event. */
  event?: string;
}

/** One request. It is filled in as the response comes; a redirect starts another. */
export interface NetworkRequest {
  /** The engine's own, where it can also pause a request. The hops of a redirect share one. */
  engineId?: string;
  url: string;
  method: string;
  /** In lower case, such as `document`, `script`, `xhr` or `fetch`. */
  resourceType: string;
  frameId: string | undefined;
  /** In milliseconds since the epoch. */
  startedAt: number;
  /** As sent, with cookies, once the browser has reported them; until then as the page gave them. */
  readonly headers: HeaderMap;
  readonly responseHeaders: HeaderMap | undefined;
  status?: number;
  statusText?: string;
  mimeType?: string;
  /** Such as `http/1.1` or `h2`. */
  protocol?: string;
  /** What answered in place of the server. */
  servedBy?: 'cache' | 'service worker';
  timing?: RequestTiming;
  /** Set once the request has ended. */
  durationMs?: number;
  /** The bytes that came over the network, headers included. */
  transferSize?: number;
  /** The bytes of the response's body so far, uncompressed. */
  size?: number;
  failure?: string;
  /** The page or the browser aborted the request. */
  cancelled?: boolean;
  /** The bytes of the request's body that this object holds on to. */
  heldBytes: number;
  /** Only on a request that has a body. Fails if the browser no longer has it. */
  sentBody?(): Promise<Buffer>;
  /** Fails if the browser no longer has it. It is never fetched again, which could repeat a side effect. */
  body(): Promise<Buffer>;
}
