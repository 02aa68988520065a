// Gets a browser onto a machine that has none.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf, ReinsError } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import { downloadFolder, findBrowser, findOnPath } from './find-browser.ts';

/** Each manager's commands for Chromium, which bring its libraries too. */
const PACKAGE_MANAGERS: Record<string, string[][]> = {
  'apt-get': [['update'], ['install', '-y', '--no-install-recommends', 'chromium', 'fonts-liberation']],
  dnf: [['install', '-y', 'chromium']],
  pacman: [['-S', '--noconfirm', '--needed', 'chromium']],
  zypper: [['--non-interactive', 'install', 'chromium']],
  apk: [['add', 'chromium']],
};

type Say = (text: string) => void;

async function installPackage(manager: string, env: Environment, say: Say): Promise<void> {
  for (const args of PACKAGE_MANAGERS[manager] ?? []) {
    const [program = '', ...rest] = [...(process.getuid?.() === 0 ? [] : ['sudo']), manager, ...args];
    say(`Running: ${[program, ...rest].join(' ')}`);
    const [code] = await once(
      spawn(program, rest, { env: { ...env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['inherit', 2, 2] }),
      'exit',
    );
    if (code !== 0) throw new Error(`${manager} exited with code ${code}`);
  }
}

async function downloadChrome(env: Environment, say: Say): Promise<void> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import('@puppeteer/browsers');
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error('there is no build for this system');
  const buildId = await resolveBuildId(Browser.CHROME, platform, 'stable');
  say(`Downloading Chrome for Testing ${buildId} into ${downloadFolder(env)}`);
  await install({ browser: Browser.CHROME, buildId, cacheDir: downloadFolder(env) });
}

/** Tries the system's package manager on Linux, then Chrome for Testing. Gives the browser's path. */
export async function installBrowser(env: Environment, say: Say): Promise<string> {
  const manager =
    process.platform === 'linux' ? Object.keys(PACKAGE_MANAGERS).find((name) => findOnPath(name, env)) : undefined;
  const ways = [
    ...(manager ? [[manager, () => installPackage(manager, env, say)] as const] : []),
    ['Chrome for Testing', () => downloadChrome(env, say)] as const,
  ];
  const problems: string[] = [];
  for (const [name, attempt] of ways) {
    await attempt().catch((error: unknown) => problems.push(`${name}: ${messageOf(error)}`));
    const browser = findBrowser(env);
    if (browser) return browser;
  }
  throw new ReinsError('launch_failed', `Could not install a browser. ${problems.join('; ')}`, {
    hint: 'Install Chrome, Chromium, Edge or Brave yourself, and try again.',
  });
}
