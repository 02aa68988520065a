// Actions that wait for a yes. An id is random, good for one use, and expires.
import { randomBytes } from 'node:crypto';
import { ReinsError } from '../base/errors.ts';
import { quote, shorten } from '../base/text.ts';

export const CONFIRMATION_MS = 60_000;
const MOST_PENDING = 100;
const MOST_REMEMBERED = 1000;

/** What became of a question. A `withdrawn` one lost its session, or its request. */
export type Fate = 'confirmed' | 'denied' | 'expired' | 'withdrawn';

const AGAIN = 'Run the command again for a new one.';
const ENDINGS: Record<Fate, [reason: string, hint: string]> = {
  confirmed: ['it has been confirmed already', 'Do not run the command again: it has run once.'],
  denied: ['it has been denied', 'Nothing was done.'],
  expired: [`it expired after ${CONFIRMATION_MS / 1000} s`, `Nothing was done. ${AGAIN}`],
  withdrawn: ['its page or session gave it up', `Nothing was done. ${AGAIN}`],
};

interface Lapsing {
  /** Called if it ends with no answer. */
  lapse?(fate: Fate): void;
}

interface Entry<Action> {
  action: Action;
  expiresAt: number;
  timer: NodeJS.Timeout;
  hold: Disposable;
}

export class Confirmations<Action extends Lapsing> {
  readonly #entries = new Map<string, Entry<Action>>();
  readonly #fates = new Map<string, Fate>();

  /** What `hold` gives is disposed of once the action is no longer pending. */
  add(action: Action, hold: () => Disposable): string {
    if (this.#entries.size >= MOST_PENDING)
      throw new ReinsError('limit_reached', `${MOST_PENDING} actions are already waiting. Nothing was done.`, {
        hint: 'Confirm or deny them, or let them expire.',
      });
    const id = `c_${randomBytes(12).toString('hex')}`;
    this.#entries.set(id, {
      action,
      expiresAt: Date.now() + CONFIRMATION_MS,
      hold: hold(),
      timer: setTimeout(() => this.#end(id, 'expired')?.lapse?.('expired'), CONFIRMATION_MS).unref(),
    });
    return id;
  }

  list(): { id: string; action: Action; expiresAt: number }[] {
    return [...this.#entries].map(([id, { action, expiresAt }]) => ({ id, action, expiresAt }));
  }

  /** Undefined while it waits. */
  fateOf(id: string): Fate | undefined {
    return this.#fates.get(id);
  }

  take(id: string, answer: 'confirmed' | 'denied' = 'confirmed'): Action {
    const action = this.#end(id, answer);
    if (action) return action;
    const fate = this.#fates.get(id);
    const [reason, hint] = fate
      ? ENDINGS[fate]
      : ['', `An id works once, and for ${CONFIRMATION_MS / 1000} s. ${AGAIN}`];
    const message = `No pending confirmation has the id ${quote(shorten(id, 40))}${reason && `: ${reason}`}.`;
    throw new ReinsError('not_found', message, { hint });
  }

  dropWhere(isDone: (action: Action) => boolean): void {
    for (const [id, { action }] of this.#entries) if (isDone(action)) this.#end(id, 'withdrawn')?.lapse?.('withdrawn');
  }

  #end(id: string, fate: Fate): Action | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    this.#entries.delete(id);
    this.#fates.set(id, fate);
    for (const oldest of this.#fates.keys()) if (this.#fates.size > MOST_REMEMBERED) this.#fates.delete(oldest);
    clearTimeout(entry.timer);
    entry.hold[Symbol.dispose]();
    return entry.action;
  }
}
