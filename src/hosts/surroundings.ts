// A browser takes these from the variables that it is started with, and cannot change them for one of its contexts.
import { stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { ignore } from '../base/errors.ts';
import { type Environment, windowsVariable } from '../base/home.ts';

const PROXY = /^((https?|ftp|all|no|auto)_proxy|socks_(server|version))$/i;
const PLACE_AND_LANGUAGE = /^(TZ|TZDIR|LANG|LANGUAGE|LC_(ALL|MESSAGES|CTYPE|TIME|NUMERIC))$/;
/** The home holds trusted authorities and fonts, and the last makes the browser write its TLS keys to a file. */
const FILES = /^(TMPDIR|TEMP|TMP|HOME|USERPROFILE|SSLKEYLOGFILE)$/i;
const DISPLAY = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY)$/;

/** Sessions share a browser only if their callers agree on these. */
export function surroundingsOf(env: Environment, isHeaded: boolean): [string, string | undefined][] {
  const patterns = [PROXY, PLACE_AND_LANGUAGE, FILES, ...(isHeaded ? [DISPLAY] : [])];
  return Object.entries(env)
    .filter(([name, value]) => value !== undefined && patterns.some((pattern) => pattern.test(name)))
    .sort(([one], [other]) => (one < other ? -1 : 1));
}

/** The caller's temporary folder, or the system's if that has gone. Node's `tmpdir` knows only the daemon's own. */
export async function temporaryFolderOf(env: Environment): Promise<string> {
  const isWindows = process.platform === 'win32';
  for (const folder of isWindows ? [env.TEMP, env.TMP] : [env.TMPDIR, env.TMP, env.TEMP])
    if (folder && isAbsolute(folder) && (await stat(folder).catch(ignore))?.isDirectory()) return folder;
  return isWindows ? join(windowsVariable(env, 'SystemRoot') ?? 'C:\\Windows', 'Temp') : '/tmp';
}
