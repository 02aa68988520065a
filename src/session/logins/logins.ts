// What a session knows of its own logins.

import { Emitter } from '../../base/emitter.ts';
import { ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { Queue } from '../../base/queue.ts';
import type { HelperCrashes } from '../../engines/driver.ts';
import type { Settings } from '../../settings/table.ts';
import type { LoginState, OriginState } from '../../store/login-state.ts';
import { Databases } from './databases.ts';
import type { Passkeys } from './passkeys.ts';
import type { Restorer } from './restore.ts';
import type { ItemsByOrigin } from './tab-storage.ts';

export interface LoginStatus {
  restoreStatus: 'not_configured' | 'missing' | 'loaded' | 'loaded_but_invalid';
  saveStatus: 'not_configured' | 'not_attempted' | 'saved' | 'disabled' | 'skipped_restore_failed' | 'error';
  /** The file that `--restore` has saved to. */
  statePath?: string;
  /** Why the last save failed. */
  saveError?: string;
}

export class Logins {
  readonly events = new Emitter<{ captured: LoginState }>();
  /** How `--restore` has fared. */
  readonly status: LoginStatus = { restoreStatus: 'not_configured', saveStatus: 'not_configured' };
  /** Set under `--restore`. */
  restorer: Restorer | undefined;
  /** Set once the session has had a virtual authenticator. */
  passkeys: Passkeys | undefined;
  /** The last capture of the cookies and storage, which a recovery puts back. */
  checkpoint: LoginState | undefined;
  /** The origins that the last capture could not read. The checkpoint has what they held before. */
  unread: string[] = [];
  /** True from a browser's death until its successor has been given the checkpoint. What that holds means nothing yet. */
  awaitsPutBack = false;
  /** The crashes of the browser's helpers that have been made good. */
  helperCrashes: HelperCrashes | undefined;
  /** What each origin held when it was last read or written. */
  readonly known = new Map<string, OriginState>();
  /** Storage that the browser did not take. Its absence there is no logout, so captures keep it. */
  readonly unwritten = new Map<string, OriginState>();
  /** Origins that a page has been at since they were last read. */
  readonly stale = new Set<string>();
  /** When the hidden page last read each origin. */
  readonly visitedAt = new Map<string, number>();
  readonly databases = new Databases();
  /** Restored sessionStorage whose origin no tab has reached yet. */
  readonly waiting: ItemsByOrigin = new Map();
  readonly #queue = new Queue();
  #routine: Operation | undefined;

  /** One capture or load runs at a time. A routine one, which may be waiting for a busy page, gives way to any other. */
  takeTurn(op: Operation, isRoutine = false): Promise<Disposable> {
    this.#routine?.abort(new ReinsError('cancelled', 'Another capture or load came.'));
    this.#routine = isRoutine ? op : undefined;
    return this.#queue.enter(op);
  }

  note(origin: string, update: Partial<OriginState>): void {
    this.known.set(origin, { origin, localStorage: [], sessionStorage: [], ...this.known.get(origin), ...update });
  }
}

/** The name under which these settings keep logins between runs, if they do. */
export function restoreNameOf({ restore, sessionName, session }: Settings): string | undefined {
  if (restore === false) return undefined;
  return restore === true ? (sessionName ?? session) : (restore ?? sessionName);
}
