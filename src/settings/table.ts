// Every setting. Its option (--executable-path), variables (REINS_EXECUTABLE_PATH, AGENT_BROWSER_EXECUTABLE_PATH)
// and key in a config file (executablePath) all follow from its key here.

import type { GivensOf, ValuesOf } from '../base/argument.ts';
import { kebabCase } from '../base/text.ts';
import { CAPTURES } from './groups/captures.ts';
import { CHAT } from './groups/chat.ts';
import { CORE } from './groups/core.ts';
import { INTERFACES } from './groups/interfaces.ts';
import { LAUNCH } from './groups/launch.ts';
import { LIMITS } from './groups/limits.ts';
import { LOGINS } from './groups/logins.ts';
import { PROVIDERS } from './groups/providers.ts';
import { SESSIONS } from './groups/sessions.ts';
import { WATCHING } from './groups/watching.ts';
import type { Setting } from './setting.ts';

export const SETTINGS = {
  ...CORE,
  ...SESSIONS,
  ...LAUNCH,
  ...LOGINS,
  ...CAPTURES,
  ...LIMITS,
  ...PROVIDERS,
  ...WATCHING,
  ...CHAT,
  ...INTERFACES,
};

export type SettingKey = keyof typeof SETTINGS;
type SettingArguments = { [Key in SettingKey]: (typeof SETTINGS)[Key]['value'] };
export type Settings = ValuesOf<SettingArguments>;
/** Settings as a caller gives them, on the command line or in code. */
export type Options = Partial<GivensOf<SettingArguments>>;

export const SETTING_ENTRIES = Object.entries(SETTINGS) as [SettingKey, Setting][];

export function optionOf(key: SettingKey): string {
  return `--${SETTINGS[key].option ?? kebabCase(key)}`;
}

/** From the highest rank to the lowest. */
export function variablesOf(key: SettingKey): string[] {
  const { variables = [], plainVariables = [] } = SETTINGS[key];
  const names = [kebabCase(key).replaceAll('-', '_').toUpperCase(), ...variables];
  return [...['REINS_', 'AGENT_BROWSER_'].flatMap((prefix) => names.map((name) => prefix + name)), ...plainVariables];
}
