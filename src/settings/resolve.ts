import { dirname } from 'node:path';
import { messageOf, ReinsError } from '../base/errors.ts';
import { type Environment, resolvePath } from '../base/home.ts';
import { kebabCase, nearest, quote } from '../base/text.ts';
import { type ConfigFile, configPlaces, readConfig } from './files.ts';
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
}

const VARIABLES = new Map(SETTING_ENTRIES.map(([key]) => [key, variablesOf(key)]));
const isKey = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);

/** In a file, a setting also goes by its option's name, as `iosDevice` does by `device`. */
function keyOf(name: string): SettingKey | undefined {
  if (isKey(name)) return name;
  return SETTING_ENTRIES.find(([, { option }]) => option === kebabCase(name))?.[0];
}

function suggestion(key: string): string {
  const [guess] = nearest(key.replace(/[-_\s]/g, ''), Object.keys(SETTINGS));
  return guess ? ` Did you mean "${guess}"?` : '';
}

function warningsAbout({ path, values, trusted, placeOf }: ConfigFile): string[] {
  return Object.keys(values).flatMap((name) => {
    const key = keyOf(name);
    if (key === 'config') return `${path}: "config" is ignored, since one file cannot name another.`;
    if (name === '$schema' || (key && (trusted || SETTINGS[key].harmless))) return [];
    if (key) return `${path}: "${name}" is ignored in a file found in the working folder. Pass --config to trust it.`;
    return `${path}, ${placeOf(name)}: unknown key ${quote(name)}.${suggestion(name)}`;
  });
}

function checked(
  { value: argument }: Setting,
  given: unknown,
  label: string,
  folder: string,
  env: Environment,
): unknown {
  const value = argument.check(given, label);
  if (argument.traits.kind !== 'path') return value;
  const resolve = (path: unknown) => resolvePath(String(path), folder, env);
  return Array.isArray(value) ? value.map(resolve) : resolve(value);
}

/** Checks every value that the file may set, even one that an option or a variable overrides. */
function settingsIn({ path, values, trusted, placeOf }: ConfigFile, env: Environment): Map<SettingKey, Given> {
  const given = new Map<SettingKey, Given>();
  for (const [name, stored] of Object.entries(values)) {
    const key = keyOf(name);
    if (!key || stored === null || key === 'config' || !(trusted || SETTINGS[key].harmless)) continue;
    const setting: Setting = SETTINGS[key];
    const label = `"${name}" (${path}, ${placeOf(name)})`;
    if (given.has(key)) throw new ReinsError('usage', `${label} sets "${key}" a second time.`);
    // A whole number may stand for text, as a port does for "cdp".
    const isText = typeof stored === 'string' || Number.isSafeInteger(stored);
    const value = isText ? setting.value.read([String(stored)]) : stored;
    given.set(key, { value: checked(setting, value, label, dirname(path), env), source: path });
  }
  return given;
}

/**
 * Options outrank variables, which outrank the project's file, which outranks the user's.
 * With `toleratesBadConfig`, a file that is at fault is left out, with a warning. A pipe gives its text only once, so a
 * second reading for the same command turns `takesPipe` off.
 */
export async function resolveSettings(
  options: Record<string, unknown>,
  cwd: string,
  env: Environment,
  { toleratesBadConfig = false, takesPipe = true } = {},
): Promise<ResolvedSettings> {
  const unknown = Object.keys(options).find((key) => !isKey(key));
  if (unknown) throw new ReinsError('usage', `Unknown setting ${quote(unknown)}.${suggestion(unknown)}`);

  const fromCaller = (key: SettingKey, setting: Setting): Given | undefined => {
    const variable = options[key] === undefined ? VARIABLES.get(key)?.find((name) => env[name]) : undefined;
    const value = variable ? setting.value.read([env[variable] ?? '']) : options[key];
    if (value === undefined) return undefined;
    const source = variable ?? optionOf(key);
    return { value: checked(setting, value, source, cwd, env), source };
  };

  const warnings: string[] = [];
  const named = fromCaller('config', SETTINGS.config)?.value as Settings['config'];
  const files: Map<SettingKey, Given>[] = [];
  for (const place of await configPlaces(named, cwd, env)) {
    try {
      const file = await readConfig(place, takesPipe);
      warnings.push(...warningsAbout(file));
      files.push(settingsIn(file, env));
    } catch (error) {
      if (!toleratesBadConfig) throw error;
      warnings.push(messageOf(error));
    }
  }

  const sources: ResolvedSettings['sources'] = {};
  const settings = SETTING_ENTRIES.map(([key, setting]) => {
    const ranked = setting.yieldsToUser ? files.toReversed() : files;
    const given = fromCaller(key, setting) ?? ranked.find((file) => file.has(key))?.get(key);
    if (given) sources[key] = given.source;
    return [key, given ? given.value : setting.value.traits.fallback];
  });
  return { settings: Object.fromEntries(settings) as Settings, sources, warnings };
}
