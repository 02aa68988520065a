// The folder where `--restore` keeps its files. For each name there are:
//
// - NAME.json, or NAME.json.enc. The time of its last change is that of its last use.
// - NAME.json.previous, or NAME.json.previous.enc: the file as it was before the last save.
// - NAME.json.expiry: the limit that it was saved with. It is apart, since any session must be able to read it.
import { readdir, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../base/errors.ts';
import { DEFAULT_NAMESPACE, type Environment, reinsHome, userHome } from '../base/home.ts';
import { USUAL_EXPIRY_DAYS } from '../settings/groups/logins.ts';
import { writePrivate } from './files.ts';
import { unlessMissing } from './reading.ts';

const DAY_SECONDS = 86_400;
const EXTENSION = /\.json(\.enc)?$/;

export interface SavedState {
  filename: string;
  path: string;
  size: number;
  /** Epoch seconds. */
  modified: number;
  encrypted: boolean;
}

export const nameOf = (filename: string) => filename.replace(EXTENSION, '');

export function statesFolder(env: Environment, namespace: string): string {
  return join(reinsHome(env), ...(namespace === DEFAULT_NAMESPACE ? [] : ['namespaces', namespace]), 'sessions');
}

/** Reins reads this folder and never changes it. */
export function agentBrowserStatesFolder(env: Environment, namespace: string): string {
  const within = namespace === DEFAULT_NAMESPACE ? [] : ['namespaces', namespace, 'state'];
  return join(userHome(env), '.agent-browser', ...within, 'sessions');
}

export async function describeFile(folder: string, filename: string): Promise<SavedState | undefined> {
  const path = join(folder, filename);
  const found = await stat(path).catch(unlessMissing);
  if (!found?.isFile()) return undefined;
  const modified = Math.floor(found.mtimeMs / 1000);
  return { filename, path, size: found.size, modified, encrypted: filename.endsWith('.enc') };
}

/** Newest first. With `names`, only the files of those. */
export async function listStates(folder: string, names?: string[]): Promise<SavedState[]> {
  const filenames = names
    ? names.flatMap((name) => [`${name}.json.enc`, `${name}.json`])
    : ((await readdir(folder).catch(unlessMissing)) ?? []).filter((filename) => EXTENSION.test(filename));
  const files = await Promise.all(filenames.map((filename) => describeFile(folder, filename)));
  return files.filter((file) => file !== undefined).sort((a, b) => b.modified - a.modified);
}

/**
 * agent-browser's files for a restore name, which it calls NAME-SESSION. Only these sessions are tried: another
 * suffix could be part of a longer name, and so belong to another account.
 */
export function agentBrowserStates(env: Environment, namespace: string, name: string, session: string) {
  const names = [...new Set([session, name, 'default'])].map((suffix) => `${name}-${suffix}`);
  return listStates(agentBrowserStatesFolder(env, namespace), names);
}

export const isOlderThan = (days: number, { modified }: SavedState) =>
  modified < Date.now() / 1000 - days * DAY_SECONDS;

export const previousOf = (path: string) => path.replace(EXTENSION, '.json.previous$1');
const expiryOf = (path: string) => path.replace(EXTENSION, '.json.expiry');

export async function markUsed(path: string): Promise<void> {
  await utimes(path, new Date(), new Date()).catch(unlessMissing);
}

export async function keepAsPrevious(path: string): Promise<void> {
  await writePrivate(previousOf(path), await readFile(path), { fsync: false });
}

export async function recordExpiry(path: string, days: number): Promise<void> {
  if ((await recordedExpiry(path)) !== days) await writePrivate(expiryOf(path), JSON.stringify({ version: 1, days }));
}

/** Undefined for a file that was saved without one. A record that cannot be understood keeps its file for ever. */
async function recordedExpiry(path: string): Promise<number | undefined> {
  try {
    const text = await readFile(expiryOf(path), 'utf8').catch(unlessMissing);
    if (text === undefined) return undefined;
    const { version, days } = JSON.parse(text) as { version?: unknown; days?: unknown };
    return version === 1 && typeof days === 'number' && days > 0 ? days : 0;
  } catch {
    return 0;
  }
}

export async function removeStates(files: SavedState[]): Promise<SavedState[]> {
  const paths = files.flatMap(({ path }) => [path, previousOf(path), expiryOf(path)]);
  await Promise.all(paths.map((path) => rm(path, { force: true })));
  return files;
}

export async function renameState(from: string, to: string): Promise<void> {
  await rename(from, to);
  for (const companionOf of [previousOf, expiryOf]) await rename(companionOf(from), companionOf(to)).catch(ignore);
}

export async function removeOlderThan(days: number, folder: string): Promise<SavedState[]> {
  return removeStates((await listStates(folder)).filter((file) => isOlderThan(days, file)));
}

/**
 * Deletes the files that have gone unused for longer than their own limits, as a session starts with `name` and `days`.
 * Those days can lengthen the life of that name's file, and can shorten no other's.
 */
export async function removeExpired(folder: string, name: string, days: number) {
  const expired: { name: string; days: number }[] = [];
  for (const file of await listStates(folder)) {
    const recorded = await recordedExpiry(file.path);
    const isOwn = nameOf(file.filename) === name;
    const limits = isOwn ? [days, recorded ?? days] : recorded === undefined ? [days, USUAL_EXPIRY_DAYS] : [recorded];
    if (limits.includes(0) || !isOlderThan(Math.max(...limits), file)) continue;
    await removeStates([file]);
    expired.push({ name: nameOf(file.filename), days: Math.max(...limits) });
  }
  return expired;
}
