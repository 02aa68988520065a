import type { Build } from '../../../hosts/find-browser.ts';
import type { Installer } from '../../../hosts/install/run-program.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { LOCAL } from '../../../pipeline/command.ts';

export const SET_UP = {
  ...LOCAL,
  effect: 'write' as const,
  profiles: ['debug' as const],
  deadlineMs: () => 30 * 60_000,
};

export function installerOf({ op, caller }: BaseContext): Installer {
  return { env: caller.env, signal: op.signal, say: (text) => caller.progress?.(text) };
}

/** The build that the settings would launch. */
export function buildOf({ settings }: BaseContext): Build {
  return settings.engine === 'chrome-headless-shell' ? settings.engine : 'chrome';
}
