// Actions that wait for a yes. An id is random, good for one use, and expires.
import { randomBytes } from 'node:crypto';
import { ReinsError } from '../base/errors.ts';
import { quote, shorten } from '../base/text.ts';

export const CONFIRMATION_MS = 60_000;
const MOST_PENDING = 100;

interface Entry<Action> {
  action: Action;
  expiresAt: number;
  timer: NodeJS.Timeout;
  hold: Disposable;
}

export class Confirmations<Action> {
  readonly #entries = new Map<string, Entry<Action>>();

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
      timer: setTimeout(() => this.#drop(id), CONFIRMATION_MS).unref(),
    });
    return id;
  }

  list(): { id: string; action: Action; expiresAt: number }[] {
    return [...this.#entries].map(([id, { action, expiresAt }]) => ({ id, action, expiresAt }));
  }

  take(id: string): Action {
    const entry = this.#entries.get(id);
    if (!entry)
      throw new ReinsError('not_found', `No pending confirmation has the id ${quote(shorten(id, 40))}.`, {
        hint: `An id works once, and for ${CONFIRMATION_MS / 1000} s. Run the command again for a new one.`,
      });
    this.#drop(id);
    return entry.action;
  }

  dropWhere(isDone: (action: Action) => boolean): void {
    for (const [id, { action }] of this.#entries) if (isDone(action)) this.#drop(id);
  }

  #drop(id: string): void {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    clearTimeout(entry?.timer);
    entry?.hold[Symbol.dispose]();
  }
}
