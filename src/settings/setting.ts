import type { Argument } from '../base/argument.ts';

interface SettingTraits {
  /** May be set by a config file that was merely found in the working folder, and so could be a stranger's. */
  harmless?: boolean;
  /** A file in the working folder ranks below the user's own here, so it can add this setting but not replace it. */
  yieldsToUser?: boolean;
  /** Fixed when a session starts. Sessions share a browser only if their `browser` settings agree. */
  fixed?: 'browser' | 'session';
  /** The option's name, where it is not the key in kebab case. */
  option?: string;
  /** Further names of the variable, without the prefix. */
  variables?: string[];
  /** Further variables, by their whole name. They rank below the prefixed ones. */
  plainVariables?: string[];
}

export type Setting<A extends Argument = Argument> = SettingTraits & { value: A };

export const setting = <A extends Argument>(value: A, traits: SettingTraits = {}): Setting<A> => ({ value, ...traits });
export const harmless = { harmless: true };
export const ofBrowser = { fixed: 'browser' } as const;
export const ofSession = { fixed: 'session' } as const;
