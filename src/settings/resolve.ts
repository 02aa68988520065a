import { dirname } from 'node:path';
import { ReinsError } from '../base/errors.ts';
import { type Environment, resolvePath } from '../base/home.ts';
import { nearest, quote } from '../base/text.ts';
import { type ConfigFile, configFiles } from './files.ts';
import type { Setting } from './setting.ts';
import { optionOf, SETTING_ENTRIES, SETTINGS, type SettingKey, type Settings, variablesOf } from './table.ts';

export interface ResolvedSettings {
  settings: Settings;
  /** Where each value that isn't a default came from: an option, a variable or a file. */
  sources: Partial<Record<SettingKey, string>>;
  warnings: string[];
}

interface Given {
  value: unknown;
  source: string;
  /** What a relative path in it is relative to. */
  folder: string;
}

const VARIABLES = new Map(SETTING_ENTRIES.map(([key]) => [key, variablesOf(key)]));
const isKey = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);

function warningsAbout({ path, values, trusted }: ConfigFile): string[] {
  return Object.keys(values).flatMap((key) => {
    if (key === '$schema' || (isKey(key) && (trusted || SETTINGS[key].harmless))) return [];
    if (isKey(key))
      return [`${path}: "${key}" is ignored in a file found in the working folder. Pass --config to trust it.`];
    const [guess] = nearest(key, Object.keys(SETTINGS));
    return [`${path}: unknown key ${quote(key)}.${guess ? ` Did you mean "${guess}"?` : ''}`];
  });
}

/** Options outrank variables, which outrank the project's file, which outranks the user's. */
export function resolveSettings(options: Record<string, unknown>, cwd: string, env: Environment): ResolvedSettings {
  const unknown = Object.keys(options).find((key) => !isKey(key));
  if (unknown) throw new ReinsError('usage', `Unknown setting ${quote(unknown)}.`);

  const find = (key: SettingKey, { value, harmless }: Setting, files: ConfigFile[]): Given | undefined => {
    if (options[key] !== undefined) return { value: options[key], source: optionOf(key), folder: cwd };
    const variable = VARIABLES.get(key)?.find((name) => env[name]);
    if (variable) return { value: value.read([env[variable] ?? '']), source: variable, folder: cwd };
    const file = files.find(({ values, trusted }) => (values[key] ?? null) !== null && (trusted || harmless));
    if (!file) return undefined;
    const stored = file.values[key];
    return {
      value: typeof stored === 'string' ? value.read([stored]) : stored,
      source: file.path,
      folder: dirname(file.path),
    };
  };

  const sources: ResolvedSettings['sources'] = {};
  const resolveOne = (key: SettingKey, setting: Setting, files: ConfigFile[]): unknown => {
    const given = find(key, setting, files);
    if (!given) return setting.value.traits.fallback;
    sources[key] = given.source;
    const isFile = files.some(({ path }) => path === given.source);
    const value = setting.value.check(given.value, isFile ? `"${key}" in ${given.source}` : given.source);
    if (setting.value.traits.kind !== 'path') return value;
    const resolve = (path: unknown) => resolvePath(String(path), given.folder, env);
    return Array.isArray(value) ? value.map(resolve) : resolve(value);
  };

  const files = configFiles(resolveOne('config', SETTINGS.config, []) as Settings['config'], cwd, env);
  const settings = Object.fromEntries(SETTING_ENTRIES.map(([key, setting]) => [key, resolveOne(key, setting, files)]));
  return { settings: settings as Settings, sources, warnings: files.flatMap(warningsAbout) };
}
