import { lowerCased } from '../../base/headers.ts';
import type { HeaderMap } from '../request.ts';

interface Hop {
  sent: HeaderMap;
  received?: { status: number; headers: HeaderMap };
  /** False for a hop that a cache, a route or a service worker answered. */
  reachedNetwork?: boolean;
}

/**
 * The headers of one request and its redirects. What really went over the network, cookies included, comes in
 * separate events. Those name no hop, and arrive before or after the hop's own event, so they are matched by order.
 */
export class RedirectChain {
  readonly hops: Hop[] = [];
  readonly sentOnWire: HeaderMap[] = [];
  readonly receivedOnWire: NonNullable<Hop['received']>[] = [];

  sentBy(hop: Hop): HeaderMap {
    return lowerCased(this.#entryOf(hop, this.sentOnWire) ?? hop.sent);
  }

  receivedBy(hop: Hop): HeaderMap | undefined {
    const { received } = hop;
    const onWire = this.#entryOf(hop, this.receivedOnWire);
    // The page got the cached response where the wire had a 304, and nothing where CORS forbade it.
    const effective = onWire && (!received || onWire.status === received.status) ? onWire : received;
    return effective && lowerCased(effective.headers);
  }

  #entryOf<Entry>(hop: Hop, entries: Entry[]): Entry | undefined {
    const onWire = this.hops.filter(({ reachedNetwork }) => reachedNetwork !== false);
    const index = onWire.indexOf(hop);
    if (index < 0) return undefined;
    // The last hop may have been sent again, as after a challenge for a password.
    return hop === this.hops.at(-1) ? entries.slice(index).at(-1) : entries[index];
  }
}
