import { ignore } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import { isProfileFolder } from '../hosts/profiles.ts';
import type { LoginState } from '../store/login-state.ts';
import { applyState, captureState } from './logins/state.ts';
import { loginStatus } from './logins/status.ts';
import type { Session } from './session.ts';

/** The shortest time between two captures, so that a run of actions pays for few. */
const PAUSE_MS = 500;
/** For what pages do by themselves, such as renewing a token. */
const INTERVAL_MS = 20_000;
const CAPTURE_LIMIT_MS = 10_000;

/** A session's cookies and storage as they were a moment ago. It is kept in memory only. */
export class Checkpoint {
  readonly #session: Session;
  readonly #isUp: () => boolean;
  #state: LoginState | undefined;
  #isDue = false;
  #isBusy = false;

  constructor(session: Session, isUp: () => boolean) {
    this.#session = session;
    this.#isUp = isUp;
    session.events.on('commandEnded', ({ effect }) => effect === 'write' && void this.#refresh());
    const timer = setInterval(() => void this.#refresh(), INTERVAL_MS).unref();
    session.onClose(() => clearInterval(timer));
  }

  /** Whether it holds logins that are meant to outlast the session. */
  get isOwed(): boolean {
    const { profile } = this.#session.settings;
    const isKept = loginStatus(this.#session).saveStatus !== 'not_configured' || isProfileFolder(profile ?? '');
    return isKept && this.#state !== undefined;
  }

  /** False if there was nothing to put back. */
  async apply(op: Operation): Promise<boolean> {
    if (this.#state) await applyState(op, this.#session, this.#state, { sessionStorage: false });
    return this.#state !== undefined;
  }

  async #refresh(): Promise<void> {
    const session = this.#session;
    this.#isDue = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    // A person's logins are in their own browser's care.
    while (this.#isDue && this.#isUp() && !session.isShared) {
      this.#isDue = false;
      using op = new Operation(CAPTURE_LIMIT_MS);
      const { context } = session;
      const state = await captureState(op, session, this.#state).catch(ignore);
      if (state && context === session.context) this.#state = state;
      await op.sleep(PAUSE_MS).catch(ignore);
    }
    this.#isBusy = false;
  }
}
