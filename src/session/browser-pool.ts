import { ignore, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import type { BrowserDriver } from '../engines/driver.ts';
import type { Host } from '../hosts/host.ts';

interface Shared {
  browser: Promise<BrowserDriver>;
  users: number;
}

export interface Lease {
  browser: BrowserDriver;
  /** The last one to be released closes the browser. */
  release(): Promise<void>;
}

/** Sessions whose hosts agree share a browser. */
export class BrowserPool {
  readonly #shared = new Map<string, Shared>();

  async lease(op: Operation, host: Host): Promise<Lease> {
    if (host.exclusive && this.#shared.has(host.key)) {
      const hint = 'Work in that session, or close it. `reins status` lists the sessions.';
      throw new ReinsError('settings_mismatch', host.exclusive, { hint });
    }
    const shared = this.#shared.get(host.key) ?? this.#open(op, host);
    shared.users++;
    const release = async () => {
      if (--shared.users) return;
      this.#forget(host, shared);
      await (await shared.browser.catch(ignore))?.close();
    };
    try {
      return { browser: await op.race(shared.browser), release };
    } catch (error) {
      // The host's own account of a timeout says more than the deadline's.
      await release();
      throw await shared.browser.then(
        () => error,
        (reason: unknown) => reason,
      );
    }
  }

  #open(op: Operation, host: Host): Shared {
    const shared = { browser: host.open(op), users: 0 };
    const forget = () => this.#forget(host, shared);
    shared.browser.then((browser) => browser.events.on('disconnected', forget), forget);
    this.#shared.set(host.key, shared);
    return shared;
  }

  #forget({ key }: Host, shared: Shared): void {
    if (this.#shared.get(key) === shared) this.#shared.delete(key);
  }
}
