// An action policy: reading one, and what it says about an action.

import { hasCode, messageOf, ReinsError } from '../base/errors.ts';
import { readNamedFile } from '../base/named-file.ts';
import { nearest, quote, shorten } from '../base/text.ts';
import { readJsonText } from '../settings/json-text.ts';
import { POLICY_CATEGORIES, SEND } from './categories.ts';

const LARGEST_FILE_MB = 1;
const LISTS = ['allow', 'deny', 'confirm'] as const;
const PLUGIN_ENTRY = /^plugin:[\w.*-]+:[\w.*-]+$/;
const CATEGORIES = new Set<string>([...POLICY_CATEGORIES, SEND]);

export interface Policy extends Record<(typeof LISTS)[number], Set<string>> {
  /** The file, or the option. */
  source: string;
  allowsTheRest: boolean;
}

export interface Action {
  /** All that it needs leave for: categories, or `plugin:NAME:CAPABILITY`. */
  powers: string[];
  /** Names that stand for this action alone. */
  names: string[];
}

export type Verdict =
  { outcome: 'allow' } | { outcome: 'confirm'; entries: string[] } | { outcome: 'deny'; entry: string; reason: string };

/** `place` says in an error where the entry stands. */
function entryOf(given: unknown, known: Set<string>, place: string): string {
  const entry = typeof given === 'string' ? given.trim().toLowerCase() : '';
  if (CATEGORIES.has(entry) || known.has(entry) || PLUGIN_ENTRY.test(entry)) return entry;
  const [guess] = nearest(entry, [...CATEGORIES, ...known]);
  const shown = typeof given === 'string' ? quote(shorten(given, 60)) : 'an entry that is not text';
  throw new ReinsError('usage', `${place}: ${shown} is not a category or the name of an action.`, {
    hint: guess ? `Did you mean ${guess}?` : `The categories are ${[...CATEGORIES].join(', ')}.`,
  });
}

export function parsePolicy(text: string, source: string, known: Set<string>): Policy {
  const { value, placeOf } = readJsonText(text, source);
  const fault = (key: string, problem: string, hint?: string) =>
    new ReinsError('usage', `${source}, ${placeOf(key)}: ${problem}.`, { hint });
  if (typeof value !== 'object' || !value || Array.isArray(value))
    throw new ReinsError('usage', `${source} must hold a JSON object.`, { hint: 'Such as {"deny": ["eval"]}.' });
  const fields: Record<string, unknown> = { ...value };
  const stray = Object.keys(fields).find((key) => !['$schema', 'default', ...LISTS].includes(key));
  if (stray !== undefined)
    throw fault(stray, `unknown key ${quote(shorten(stray, 60))}`, 'The keys are default, allow, deny and confirm.');

  const listOf = (key: string) => {
    const list = fields[key] ?? [];
    if (!Array.isArray(list)) throw fault(key, `"${key}" must be a list`, `Such as "${key}": ["eval", "download"].`);
    return new Set(list.map((given, index) => entryOf(given, known, `${source}, ${placeOf(key, index)}`)));
  };
  const allow = listOf('allow');
  const fallback = String(fields.default ?? (allow.size ? 'deny' : 'allow'))
    .trim()
    .toLowerCase();
  if (fallback !== 'allow' && fallback !== 'deny') throw fault('default', '"default" must be "allow" or "deny"');
  return { source, allow, deny: listOf('deny'), confirm: listOf('confirm'), allowsTheRest: fallback === 'allow' };
}

export async function readPolicy(path: string, known: Set<string>): Promise<Policy> {
  try {
    // It is read for every command, which a pipe or a device would not survive.
    const bytes = await readNamedFile(path, LARGEST_FILE_MB).catch((error: unknown) => {
      throw new Error(`Cannot read ${path}: ${messageOf(error)}.`);
    });
    return parsePolicy(new TextDecoder().decode(bytes), path, known);
  } catch (error) {
    throw new ReinsError('denied', `Nothing runs until the action policy is mended. ${messageOf(error)}`, {
      hint: hasCode(error, 'usage') ? error.hint : undefined,
    });
  }
}

/** The policy that --confirm-actions stands for. */
export function confirmingPolicy(entries: string[], known: Set<string>): Policy {
  const source = '--confirm-actions';
  const confirm = new Set(entries.map((entry) => entryOf(entry, known, source)));
  return { source, confirm, allow: new Set(), deny: new Set(), allowsTheRest: true };
}

function isListed(list: Set<string>, entry: string): boolean {
  const [, name, capability] = entry.toLowerCase().split(':');
  if (!name) return list.has(entry);
  return [name, '*'].some((each) => list.has(`plugin:${each}:${capability}`) || list.has(`plugin:${each}:*`));
}

/** The entries of a deny or confirm list that catch the action. */
function caughtBy(list: Set<string>, { powers, names }: Action): string[] {
  // What has every power can stand in for any command.
  const isAlmighty = POLICY_CATEGORIES.every((category) => powers.includes(category));
  const others = isAlmighty ? [...list].filter((entry) => !/^(launch$|plugin:)/.test(entry)) : [];
  // Whoever forbids `evaluate` means scripts, however they are run.
  const alike = powers.includes('eval') ? ['evaluate'] : [];
  return [...new Set([...powers, ...names, ...alike, ...others])].filter((entry) => isListed(list, entry));
}

export function judge({ source, allow, deny, confirm, allowsTheRest }: Policy, action: Action): Verdict {
  const [denied] = caughtBy(deny, action);
  if (denied) return { outcome: 'deny', entry: denied, reason: `it is in the deny list of ${source}` };
  const isAdmitted = (entry: string) => isListed(allow, entry) || isListed(confirm, entry);
  // A name that is also a category, such as `wait`, admits only that power.
  const isNamed = action.names.some((name) => !CATEGORIES.has(name) && isAdmitted(name));
  const missing = allowsTheRest || isNamed ? undefined : action.powers.find((power) => !isAdmitted(power));
  if (missing) return { outcome: 'deny', entry: missing, reason: `it is not in the allow list of ${source}` };
  const entries = caughtBy(confirm, action);
  return entries.length ? { outcome: 'confirm', entries } : { outcome: 'allow' };
}
