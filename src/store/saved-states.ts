// The folder where `--restore` keeps a file for each name.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFAULT_NAMESPACE, type Environment, reinsHome, userHome } from '../base/home.ts';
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

export async function removeStates(files: SavedState[]): Promise<SavedState[]> {
  await Promise.all(files.map(({ path }) => rm(path, { force: true })));
  return files;
}

export async function removeOlderThan(days: number, folder: string): Promise<SavedState[]> {
  return removeStates((await listStates(folder)).filter((file) => isOlderThan(days, file)));
}
