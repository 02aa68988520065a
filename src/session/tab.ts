import { except, hasCode, ignore, ReinsError } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { Page } from '../page/page.ts';
import { Claim } from './claim.ts';
import { Queue } from './queue.ts';

const PROBE_MS = 1000;

/** Reins opened an `own` tab. The others are a person's: `attached` was handed over, and `watched` was merely in front. */
export type Standing = 'own' | 'attached' | 'watched';

/** What a tab keeps when its page is replaced after a crash. */
export interface TabTraits {
  id?: string;
  label?: string | undefined;
  standing?: Standing;
  claim?: Claim;
}

export class Tab {
  /** `t1`, `t2` and so on; never given to another tab of the session. */
  readonly id: string;
  readonly page: Page;
  readonly opener: Tab | undefined;
  readonly claim: Claim;
  label: string | undefined;
  standing: Standing;
  readonly #queue = new Queue();

  constructor(page: Page, opener: Tab | undefined, traits: TabTraits & { id: string }) {
    this.id = traits.id;
    this.page = page;
    this.opener = opener;
    this.claim = traits.claim ?? new Claim();
    this.label = traits.label;
    this.standing = traits.standing ?? 'own';
  }

  get name(): string {
    return this.label ?? this.id;
  }

  /** It is a person's, so Reins never closes it. */
  get isBorrowed(): boolean {
    return this.standing !== 'own';
  }

  get hasCrashed(): boolean {
    return this.page.ended?.code === 'crashed';
  }

  async takeTurn(op: Operation): Promise<Disposable> {
    try {
      return await this.#queue.enter(op);
    } catch (error) {
      if (!hasCode(error, 'timeout')) throw error;
      const hint = 'Wait for it, or work in another tab with `reins tab new`.';
      throw new ReinsError(
        'tab_busy',
        `Tab ${this.id} is still busy with an earlier command. This one was not started.`,
        { hint },
      );
    }
  }

  /** After a timeout: ends a script that blocks the page, so that it costs no second one. True if there was one. */
  async unblock(): Promise<boolean> {
    const { page } = this;
    const { interrupt } = page.driver.capabilities;
    if (!interrupt || page.dialog || page.ended || page.driver.navigation.pendingUrl) return false;
    using op = new Operation(3 * PROBE_MS);
    const answer = await op.within(
      PROBE_MS,
      page.call(op, page.top, 'about').catch(() => 'failed'),
    );
    if (answer) return false;
    await op.within(PROBE_MS, interrupt().catch(ignore)).catch(except('timeout'));
    return true;
  }
}
