import { stateOf } from '../../base/state.ts';
import type { Session } from '../session.ts';

export interface LoginStatus {
  restoreStatus: 'not_configured' | 'missing' | 'loaded' | 'loaded_but_invalid' | 'load_failed';
  saveStatus: 'not_configured' | 'not_attempted' | 'saved' | 'disabled' | 'skipped_restore_failed' | 'error';
  /** The file that `--restore` saves to. */
  statePath?: string;
}

/** How `--restore` has fared in this session. */
export const loginStatus = stateOf<Session, LoginStatus>(() => ({
  restoreStatus: 'not_configured',
  saveStatus: 'not_configured',
}));
