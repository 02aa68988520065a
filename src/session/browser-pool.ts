import { ignore } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import type { BrowserDriver } from '../engines/driver.ts';
import { type LaunchRequest, launchBrowser } from '../hosts/launch.ts';
import { SETTING_ENTRIES } from '../settings/table.ts';

interface Shared {
  browser: Promise<BrowserDriver>;
  users: number;
}

export interface Lease {
  browser: BrowserDriver;
  /** The last one to be released closes the browser. */
  release(): Promise<void>;
}

/** Sessions whose launch settings agree share a browser. */
export class BrowserPool {
  readonly #shared = new Map<string, Shared>();

  async lease(op: Operation, request: LaunchRequest): Promise<Lease> {
    const key = JSON.stringify(
      SETTING_ENTRIES.filter(([, { fixed }]) => fixed === 'browser').map(([name]) => request.settings[name]),
    );
    const shared = this.#shared.get(key) ?? this.#launch(op, key, request);
    shared.users++;
    const release = async () => {
      if (--shared.users) return;
      this.#forget(key, shared);
      await (await shared.browser.catch(ignore))?.close();
    };
    try {
      return { browser: await op.race(shared.browser), release };
    } catch (error) {
      // The launch's own account of a timeout says more than the deadline's.
      await release();
      throw await shared.browser.then(
        () => error,
        (reason: unknown) => reason,
      );
    }
  }

  #launch(op: Operation, key: string, request: LaunchRequest): Shared {
    const shared = { browser: launchBrowser(op, request), users: 0 };
    const forget = () => this.#forget(key, shared);
    shared.browser.then((browser) => browser.events.on('disconnected', forget), forget);
    this.#shared.set(key, shared);
    return shared;
  }

  #forget(key: string, shared: Shared): void {
    if (this.#shared.get(key) === shared) this.#shared.delete(key);
  }
}
