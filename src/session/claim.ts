// Who has a tab. Every check and change here is synchronous, so two agents that race get one winner.
import { disposable } from '../base/emitter.ts';
import { ReinsError } from '../base/errors.ts';
import { oneLine, shorten } from '../base/text.ts';

/** A claim lasts at least this long after its owner's last command. */
export const CLAIM_MS = 120_000;

export interface CallerIdentity {
  /** Undefined for a caller with no name, who claims nothing. */
  who: string | undefined;
  /** Who the same caller is without `--who`. An agent that has both names may leave the option out. */
  usually: string | undefined;
  /** Only the command's name, since its arguments may be secret. */
  command: string;
  /** What the tab is called, for a refusal. */
  tabName: string;
  /** A caller with no name is let in to look, or where it has named the tab. */
  isDeliberate: boolean;
}

interface Use {
  who: string | undefined;
  command: string;
  at: number;
}

interface Owner {
  who: string;
  usually: string | undefined;
  purpose?: string;
  until: number;
}

export function timeSpan(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds}s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}m` : `${Math.round(seconds / 3600)}h`;
}

export class Claim {
  readonly running = new Set<Use>();
  last: Use | undefined;
  /** The latest owner, whose claim may have run out. */
  owner: Owner | undefined;
  /** The claim on the tab that opened this one. */
  opener: Claim | undefined;
  #handedOver: ReinsError | undefined;
  /** What a tab is for, where its opener has no name. */
  #purpose: string | undefined;
  readonly #now: () => number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** While a person has been handed the tab, or one that opened it, every command is refused with this. */
  get handedOver(): ReinsError | undefined {
    return this.#handedOver ?? this.opener?.handedOver;
  }

  set handedOver(refusal: ReinsError | undefined) {
    this.#handedOver = refusal;
  }

  /** Whether this is the claim on that tab, or on a popup that goes back to it. */
  descendsFrom(other: Claim): boolean {
    return this === other || (this.opener?.descendsFrom(other) ?? false);
  }

  get purpose(): string | undefined {
    return this.owner ? this.owner.purpose : this.#purpose;
  }

  get isHeld(): boolean {
    const isAtWork = [...this.running].some(({ who }) => this.#isOwner(who));
    return this.owner !== undefined && (isAtWork || this.#now() < this.owner.until);
  }

  #isOwner(who: string | undefined): boolean {
    return who !== undefined && this.owner !== undefined && (who === this.owner.who || who === this.owner.usually);
  }

  admits({ who, isDeliberate }: CallerIdentity): boolean {
    return !this.isHeld || this.#isOwner(who) || (who === undefined && isDeliberate);
  }

  check(caller: CallerIdentity): void {
    if (this.handedOver) throw this.handedOver;
    const { owner, last } = this;
    if (!owner || this.admits(caller)) return;
    const purpose = owner.purpose ? ` for ${oneLine(shorten(owner.purpose, 100))}` : '';
    const latest = last ? ` (last: ${last.command}, ${timeSpan(this.#now() - last.at)} ago)` : '';
    const message = `Tab ${caller.tabName} is in use by ${oneLine(owner.who)}${purpose}${latest}. Nothing was done.`;
    const hint = [
      'Work in a tab of your own:',
      '  1. reins tab open NAME --who YOU --for "what you are doing"',
      '  2. reins -t NAME COMMAND      (with -t NAME on every command)',
      '  3. reins tab close NAME',
      '`reins tab ls` shows who has what, and for how long.',
    ].join('\n');
    throw new ReinsError('tab_busy', message, { hint, data: { who: owner.who, until: owner.until } });
  }

  /** Refuses the caller, or makes the tab theirs. */
  take(caller: CallerIdentity, { purpose, needsMs = 0 }: { purpose?: string; needsMs?: number } = {}): void {
    this.check(caller);
    const { who, usually } = caller;
    if (who !== undefined && !this.#isOwner(who)) this.owner = { who, usually, purpose: this.#purpose, until: 0 };
    this.#purpose = this.owner ? undefined : (purpose ?? this.#purpose);
    if (!this.owner || !this.#isOwner(who)) return;
    this.owner.purpose = purpose ?? this.owner.purpose;
    this.owner.until = Math.max(this.owner.until, this.#now() + Math.max(needsMs, CLAIM_MS));
  }

  /** Takes the tab for a command, which is on the board until the result is disposed of. */
  use(caller: CallerIdentity): Disposable {
    this.take(caller);
    const use = { who: caller.who, command: caller.command, at: this.#now() };
    this.running.add(use);
    this.last = use;
    return disposable(() => {
      this.running.delete(use);
      this.last = { ...use, at: this.#now() };
      if (this.#isOwner(use.who) && !this.handedOver) this.take(caller);
    });
  }
}
