import { stateOf } from '../../base/state.ts';
import type { Settings } from '../../settings/table.ts';
import type { Session } from '../session.ts';

export interface LoginStatus {
  restoreStatus: 'not_configured' | 'missing' | 'loaded' | 'loaded_but_invalid';
  saveStatus: 'not_configured' | 'not_attempted' | 'saved' | 'disabled' | 'skipped_restore_failed' | 'error';
  /** The file that `--restore` has saved to. */
  statePath?: string;
  /** Why the last save failed. */
  saveError?: string;
}

/** How `--restore` has fared in this session. */
export const loginStatus = stateOf<Session, LoginStatus>(() => ({
  restoreStatus: 'not_configured',
  saveStatus: 'not_configured',
}));

/** The name under which these settings keep logins between runs, if they do. */
export function restoreNameOf({ restore, sessionName, session }: Settings): string | undefined {
  if (restore === false) return undefined;
  return restore === true ? (sessionName ?? session) : (restore ?? sessionName);
}
