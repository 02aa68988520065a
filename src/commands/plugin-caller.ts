import type { PluginCaller } from '../hosts/plugins/call.ts';
import type { BaseContext } from './command.ts';

/** On whose behalf a command calls a plugin. */
export function pluginCallerOf({ settings, caller: { cwd, env } }: BaseContext): PluginCaller {
  return { settings, cwd, env };
}
