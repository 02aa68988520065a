// What a session knows of its own logins.

import { Queue } from '../../base/queue.ts';
import type { Settings } from '../../settings/table.ts';
import type { LoginState, OriginState } from '../../store/login-state.ts';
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
  /** How `--restore` has fared. */
  readonly status: LoginStatus = { restoreStatus: 'not_configured', saveStatus: 'not_configured' };
  /** Set under `--restore`. */
  restorer: Restorer | undefined;
  /** The last capture of the cookies and storage, which a recovery puts back. */
  checkpoint: LoginState | undefined;
  /** What each origin held when it was last read or written. */
  readonly known = new Map<string, OriginState>();
  /** Origins that a page has been at since they were last read. */
  readonly stale = new Set<string>();
  /** Restored sessionStorage whose origin no tab has reached yet. */
  readonly waiting: ItemsByOrigin = new Map();
  /** One capture or load runs at a time. */
  readonly queue = new Queue();
}

/** The name under which these settings keep logins between runs, if they do. */
export function restoreNameOf({ restore, sessionName, session }: Settings): string | undefined {
  if (restore === false) return undefined;
  return restore === true ? (sessionName ?? session) : (restore ?? sessionName);
}
