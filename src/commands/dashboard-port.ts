// What commands need from the dashboard, whose code sits in a higher folder.

import { ReinsError } from '../base/errors.ts';
import type { BaseContext } from '../pipeline/command.ts';
import type { Handoff } from '../pipeline/runtime.ts';
import { waysIn } from './ways-in.ts';

export interface Dashboard {
  start(
    port: number | undefined,
    context: BaseContext,
  ): Promise<{ url: string; port: number; already: boolean; hasNewModel: boolean }>;
  /** False if it was not running. */
  stop(context: BaseContext): Promise<boolean>;
  /** Serves a link to this hand-off alone, until the result is disposed of. */
  invite(handoff: Handoff, context: BaseContext): Promise<Disposable & { url: string }>;
}

export function loadDashboard(): Promise<Dashboard> {
  if (waysIn.loadDashboard) return waysIn.loadDashboard();
  throw new ReinsError('unsupported', 'The dashboard runs only in the daemon.');
}
