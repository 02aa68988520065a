import { hasCode, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import { Queue } from '../base/queue.ts';
import { originOf } from '../base/urls.ts';
import type { NetworkRequest } from '../engines/request.ts';
import type { Page } from '../page/page.ts';
import { Claim } from './claim.ts';
import { TabSetup } from './network/page-setup.ts';
import { PageLogs } from './page-log.ts';

/** Reins opened an `own` tab. The others are a person's: `attached` was handed over, and `watched` was merely in front. */
export type Standing = 'own' | 'attached' | 'watched';

/** What a tab keeps when its page is replaced after a crash. */
export interface TabTraits {
  id?: string;
  label?: string | undefined;
  standing?: Standing;
  claim?: Claim;
}

interface TabRecovery {
  /** How often in a row its page has died while loading. */
  crashes: number;
  /** No command has seen the new page yet. */
  isUnseen?: boolean;
  /** The tab that takes this one's place. */
  replacement?: Promise<Tab | undefined>;
}

export class Tab {
  /** `t1`, `t2` and so on; never given to another tab of the session. */
  readonly id: string;
  readonly page: Page;
  readonly opener: Tab | undefined;
  readonly claim: Claim;
  label: string | undefined;
  standing: Standing;
  /** Where its next page goes, if not to this one's address. */
  destination: string | undefined;
  /** What the page has logged and thrown. */
  readonly logs: PageLogs;
  readonly setup = new TabSetup(this);
  /** How it has fared since its page last crashed. */
  readonly recovery: TabRecovery = { crashes: 0 };
  /** The main frame's latest request for a document. */
  #document: NetworkRequest | undefined;
  /** The last one before it that the server answered. */
  #answered: NetworkRequest | undefined;
  readonly #queue = new Queue();

  constructor(page: Page, opener: Tab | undefined, traits: TabTraits & { id: string }) {
    this.id = traits.id;
    this.page = page;
    this.opener = opener;
    this.logs = new PageLogs(page);
    this.claim = traits.claim ?? new Claim();
    this.label = traits.label;
    this.standing = traits.standing ?? 'own';
    page.driver.events.on('request', (request) => {
      if (request.resourceType !== 'document' || request.frameId !== page.driver.mainFrame.id) return;
      if (this.#document?.status) this.#answered = this.#document;
      this.#document = request;
    });
  }

  get name(): string {
    return this.label ?? this.id;
  }

  /** Its id, followed by those of the tabs that opened it. */
  get lineage(): string[] {
    return [this.id, ...(this.opener?.lineage ?? [])];
  }

  /** It is a person's, so Reins never closes it. */
  get belongsToPerson(): boolean {
    return this.standing !== 'own';
  }

  get hasCrashed(): boolean {
    return this.page.ended?.code === 'crashed';
  }

  /** The browser has detached the extension from it, which may pass. */
  get isCutOff(): boolean {
    return this.page.driver.loss === 'offLimits';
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

  /** The origin that has refused the page for want of an HTTP sign-in. */
  get asksForLogin(): string | undefined {
    // The person's form must not go, with their name in it, while a password is being tried.
    const { url = '', status, responseHeaders } = (this.#document?.status ? this.#document : this.#answered) ?? {};
    const isChallenge = status === 401 && /^(basic|digest)\b/im.test(responseHeaders?.['www-authenticate'] ?? '');
    return isChallenge && originOf(url) === originOf(this.page.url) ? originOf(url) : undefined;
  }

  /** Whether the server has yet to answer for a new document. The old one answers nothing meanwhile. */
  get awaitsServer(): boolean {
    return Boolean(this.page.driver.navigation.pendingUrl) && this.#document?.status === undefined;
  }
}

/** A scope is one tab with the popups that it opened, or without a tab the whole session. */
export function isInScope(lineage: string[], scope: Tab | undefined): boolean {
  return !scope || lineage.includes(scope.id);
}
