import { access, constants, readdir, stat } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { ReinsError } from '../base/errors.ts';
import { type Environment, programFolders, reinsHome, resolvePath, userHome, windowsVariable } from '../base/home.ts';
import { snapOf } from './chromium/snap.ts';

/** By the title that `reins profiles` gives: its names on PATH, its app on macOS, and its place on Windows and Linux. */
const BROWSERS: Record<string, { names: string[]; mac: string; windows: string; linux: string }> = {
  Chrome: {
    names: ['google-chrome-stable', 'google-chrome', 'chrome'],
    mac: 'Google Chrome',
    windows: 'Google/Chrome/Application/chrome.exe',
    linux: '/opt/google/chrome/chrome',
  },
  Chromium: {
    names: ['chromium', 'chromium-browser'],
    mac: 'Chromium',
    windows: 'Chromium/Application/chrome.exe',
    linux: '/usr/bin/chromium',
  },
  Edge: {
    names: ['microsoft-edge-stable', 'microsoft-edge', 'msedge'],
    mac: 'Microsoft Edge',
    windows: 'Microsoft/Edge/Application/msedge.exe',
    linux: '/opt/microsoft/msedge/msedge',
  },
  Brave: {
    names: ['brave-browser', 'brave'],
    mac: 'Brave Browser',
    windows: 'BraveSoftware/Brave-Browser/Application/brave.exe',
    linux: '/opt/brave.com/brave/brave',
  },
  'Chrome Canary': {
    names: [],
    mac: 'Google Chrome Canary',
    windows: 'Google/Chrome SxS/Application/chrome.exe',
    linux: '/opt/google/chrome-canary/chrome',
  },
};

const macApp = (name: string) => `${name}.app/Contents/MacOS/${name}`;

/** For each kind of build: its names on PATH, its program inside a download, and Playwright's folder for it. */
const BUILDS = {
  chrome: {
    names: Object.values(BROWSERS).flatMap(({ names }) => names),
    programs: ['chrome', 'chrome.exe', macApp('Google Chrome for Testing'), macApp('Chromium')],
    playwright: /^chromium-\d/,
  },
  'chrome-headless-shell': {
    names: ['chrome-headless-shell', 'chromium-headless-shell'],
    programs: ['chrome-headless-shell', 'chrome-headless-shell.exe', 'headless_shell', 'headless_shell.exe'],
    playwright: /^chromium_headless_shell-\d/,
  },
};

export type Build = keyof typeof BUILDS;

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

async function firstProgram(paths: string[]): Promise<string | undefined> {
  for (const path of paths) if (await isProgram(path)) return path;
  return undefined;
}

/** Newest first, where names hold versions. */
async function subfolders(folder: string, pattern = /./): Promise<string[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => pattern.test(name));
  return names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).map((name) => join(folder, name));
}

/** Where a program of that name could be. */
export function placesOnPath(name: string, env: Environment): string[] {
  const folders = (env.PATH ?? windowsVariable(env, 'Path') ?? '').split(delimiter).filter(Boolean);
  const names = process.platform === 'win32' ? [`${name}.exe`, name] : [name];
  return folders.flatMap((folder) => names.map((file) => join(folder, file)));
}

export const findOnPath = (name: string, env: Environment) => firstProgram(placesOnPath(name, env));

function installedPlaces(env: Environment, platform: NodeJS.Platform, browsers = Object.values(BROWSERS)): string[] {
  return browsers.flatMap(({ mac, windows, linux }) => {
    if (platform === 'darwin') return ['/', userHome(env)].map((root) => join(root, 'Applications', macApp(mac)));
    return platform === 'win32' ? programFolders(env).map((root) => join(root, windows)) : linux;
  });
}

/** Such as `Edge`. Undefined if it is not installed, or is a channel that is not looked for. */
export async function findNamedBrowser(
  title: string,
  env: Environment,
  platform = process.platform,
): Promise<string | undefined> {
  const browser = BROWSERS[title];
  if (!browser) return undefined;
  const onPath = browser.names.flatMap((name) => placesOnPath(name, env));
  return firstProgram([...onPath, ...installedPlaces(env, platform, [browser])]);
}

export function downloadFolder(env: Environment): string {
  return join(reinsHome(env), 'browsers');
}

async function programsIn(builds: string[], programs: string[]): Promise<string[]> {
  const folders = await Promise.all(builds.map((build) => subfolders(build)));
  return folders.flat().flatMap((folder) => programs.map((name) => join(folder, name)));
}

async function otherToolsPlaces(env: Environment, platform: NodeJS.Platform, build: Build): Promise<string[]> {
  const { programs, playwright } = BUILDS[build];
  const home = userHome(env);
  const caches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, 'Library/Caches'),
    win32: env.LOCALAPPDATA,
  };
  const cache = caches[platform] ?? env.XDG_CACHE_HOME ?? join(home, '.cache');
  const builds = [
    ...(await subfolders(env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright'), playwright)),
    ...(await subfolders(join(env.PUPPETEER_CACHE_DIR ?? join(home, '.cache/puppeteer'), build))),
  ];
  return programsIn(builds, programs);
}

/** One that Reins downloaded, or else one on PATH, in its usual place, or downloaded by Playwright or Puppeteer. A snap comes last. */
export async function findBrowser(
  env: Environment,
  platform = process.platform,
  build: Build = 'chrome',
): Promise<string | undefined> {
  const { names, programs } = BUILDS[build];
  const own = await programsIn(await subfolders(join(downloadFolder(env), build)), programs);
  const onPath = names.flatMap((name) => placesOnPath(name, env));
  const installed = build === 'chrome' ? installedPlaces(env, platform) : [];
  const snaps = build === 'chrome' && platform === 'linux' ? ['/snap/bin/chromium'] : [];
  for (const path of [...own, ...onPath, ...installed]) {
    if (!(await isProgram(path))) continue;
    if (!(await snapOf(path))) return path;
    snaps.push(path);
  }
  return firstProgram([...(await otherToolsPlaces(env, platform, build)), ...snaps]);
}

/** The browser to launch: the one that was named, or else the first that is found. */
export async function chooseBrowser(
  named: string | undefined,
  cwd: string,
  env: Environment,
  build: Build = 'chrome',
): Promise<string> {
  if (named) {
    const program = await firstProgram(/[\\/]/.test(named) ? [resolvePath(named, cwd, env)] : placesOnPath(named, env));
    if (program) return program;
    const hint = 'Correct --executable-path, or leave it out to let Reins find a browser.';
    throw new ReinsError('launch_failed', `There is no program at ${named}.`, { hint });
  }
  const found = await findBrowser(env, process.platform, build);
  if (found) return found;
  const [wanted, install] =
    build === 'chrome' ? ['Chrome, Chromium, Edge or Brave', 'install'] : [build, `install ${build}`];
  const hint = `Run \`reins ${install}\`, or name one with --executable-path.`;
  throw new ReinsError('launch_failed', `Found no ${wanted} on this machine.`, { hint });
}
