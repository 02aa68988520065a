// The profiles of the browsers that a person has installed. They are only ever read.
import { constants } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { messageOf, ReinsError } from '../../base/errors.ts';
import { type Environment, userHome } from '../../base/home.ts';
import { readNamedFile } from '../../base/named-file.ts';
import { quote } from '../../base/text.ts';

/** The data folder of each browser on Linux, macOS and Windows. */
const BROWSERS = [
  ['Chrome', 'google-chrome', 'Google/Chrome', 'Google/Chrome'],
  ['Chrome Beta', 'google-chrome-beta', 'Google/Chrome Beta', 'Google/Chrome Beta'],
  ['Chrome Dev', 'google-chrome-unstable', 'Google/Chrome Dev', 'Google/Chrome Dev'],
  ['Chrome Canary', 'google-chrome-canary', 'Google/Chrome Canary', 'Google/Chrome SxS'],
  ['Chromium', 'chromium', 'Chromium', 'Chromium'],
  ['Edge', 'microsoft-edge', 'Microsoft Edge', 'Microsoft/Edge'],
  ['Edge Beta', 'microsoft-edge-beta', 'Microsoft Edge Beta', 'Microsoft/Edge Beta'],
  ['Edge Dev', 'microsoft-edge-dev', 'Microsoft Edge Dev', 'Microsoft/Edge Dev'],
  ['Brave', 'BraveSoftware/Brave-Browser', 'BraveSoftware/Brave-Browser', 'BraveSoftware/Brave-Browser'],
] as const;

/** A copy leaves out caches, the files that would reopen the person's tabs, and their saved passwords and history. */
const NOT_COPIED =
  /Cache$|^(Service Worker|blob_storage|File System|Extensions|Sessions|LOCK|Login Data.*|Web Data.*|History.*|Favicons.*)$/;

const LOCAL_STATE_LIMIT_MB = 50;
const LOCAL_STATE = z.object({
  profile: z.object({ info_cache: z.record(z.string(), z.object({ name: z.string().optional() })) }),
});

export interface BrowserProfile {
  browser: string;
  /** Such as `Default` or `Profile 1`. */
  directory: string;
  /** As the browser shows it. */
  name: string;
  dataFolder: string;
}

export function dataFolders(env: Environment): { browser: string; path: string }[] {
  const home = userHome(env);
  const pathOf = (linux: string, mac: string, windows: string) => {
    if (process.platform === 'darwin') return join(home, 'Library/Application Support', mac);
    if (process.platform === 'win32')
      return join(env.LOCALAPPDATA ?? join(home, 'AppData/Local'), windows, 'User Data');
    return join(env.CHROME_CONFIG_HOME || env.XDG_CONFIG_HOME || join(home, '.config'), linux);
  };
  return BROWSERS.map(([browser, linux, mac, windows]) => ({ browser, path: pathOf(linux, mac, windows) }));
}

export async function listProfiles(env: Environment): Promise<BrowserProfile[]> {
  const lists = dataFolders(env).map(async ({ browser, path: dataFolder }) => {
    try {
      const state = await readNamedFile(join(dataFolder, 'Local State'), LOCAL_STATE_LIMIT_MB);
      const { profile } = LOCAL_STATE.parse(JSON.parse(state.toString()));
      return Object.entries(profile.info_cache).map(([directory, { name = directory }]) => ({
        browser,
        directory,
        name,
        dataFolder,
      }));
    } catch {
      // This browser has never run here.
      return [];
    }
  });
  return (await Promise.all(lists)).flat();
}

/** `--profile` takes a folder if it looks like a path, and otherwise a profile's name. */
export const isProfileFolder = (given: string) => /^[.~]|[\\/]/.test(given);

/** By directory or shown name, in the first browser that has one. `Edge:Work` names the browser too. */
export async function findProfile(given: string, env: Environment): Promise<BrowserProfile> {
  const all = await listProfiles(env);
  const by = (key: 'directory' | 'name') =>
    all.filter((profile) =>
      [profile[key], `${profile.browser}:${profile[key]}`].some((text) => text.toLowerCase() === given.toLowerCase()),
    );
  const [first, second] = by('directory').length ? by('directory') : by('name');
  if (first && first.browser !== second?.browser) return first;
  const problem = first
    ? `Several profiles are called ${quote(given)}.`
    : `No browser profile is called ${quote(given)}.`;
  throw new ReinsError('usage', problem, {
    hint: `\`reins profiles\` lists them with their directories. For a folder, give a path such as ./${given}.`,
  });
}

/** Copies a profile to be the default profile of the data folder `destination`. */
export async function copyProfile({ dataFolder, directory, name }: BrowserProfile, destination: string): Promise<void> {
  const options = { recursive: true, mode: constants.COPYFILE_FICLONE };
  const filter = (path: string) => !NOT_COPIED.test(basename(path));
  try {
    // On Windows this holds the key to the cookies.
    await cp(join(dataFolder, 'Local State'), join(destination, 'Local State'));
    await cp(join(dataFolder, directory), join(destination, 'Default'), { ...options, filter });
  } catch (error) {
    throw new ReinsError('launch_failed', `Could not copy the profile ${quote(name)}: ${messageOf(error)}`, {
      hint: 'Close that browser, which locks its files on Windows, and try again.',
    });
  }
}
