import type { PluginCaller } from '../../hosts/plugins/call.ts';
import type { BaseContext } from '../command.ts';
import { permitPlugin } from './policy.ts';

/** On whose behalf a command calls a plugin. */
export function pluginCallerOf(context: BaseContext): PluginCaller {
  const { settings, caller } = context;
  return { settings, cwd: caller.cwd, env: caller.env, authorize: (action) => permitPlugin(action, context) };
}
