// Gets a browser onto a machine.
import type { BrowserProvider, InstallOptions } from '@puppeteer/browsers';
import { messageOf, ReinsError } from '../../base/errors.ts';
import { type Build, downloadFolder, findBrowser } from '../find-browser.ts';
import type { Installer } from './run-program.ts';
import { commandsFor, installPackage } from './system-packages.ts';

const VERSIONS = 'https://googlechromelabs.github.io/chrome-for-testing';
const ARCHIVES = 'https://storage.googleapis.com/chrome-for-testing-public';
const BAR_WIDTH = 25;

export interface BrowserWanted {
  build: Build;
  /** Serves Chrome for Testing's list of versions and its archives, under one address. */
  mirror: string | undefined;
  /** Without one, the package manager is tried first, since its browser brings its libraries and gets updates. */
  source?: 'system' | 'download';
}

export async function stableVersion(
  mirror: string | undefined,
  { env, signal }: Omit<Installer, 'say'>,
): Promise<string> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const url = `${(mirror ?? VERSIONS).replace(/\/$/, '')}/last-known-good-versions.json`;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  });
  try {
    const response = await fetch(url, { signal, dispatcher }).catch((error: Error) => {
      throw new Error(`cannot reach ${new URL(url).host} (${messageOf(error.cause ?? error)})`);
    });
    if (!response.ok) throw new Error(`the list of versions gave HTTP ${response.status}`);
    const list = (await response.json()) as { channels?: { Stable?: { version?: string } } };
    const version = list.channels?.Stable?.version ?? '';
    // The version becomes part of a path, so it is checked.
    if (!/^\d+(\.\d+)+$/.test(version)) throw new Error('the list of versions names no stable one');
    return version;
  } finally {
    await dispatcher.destroy();
  }
}

/** Redraws one line on a terminal, and elsewhere adds a line for each fifth. */
function progressBar(say: Installer['say']) {
  const { stderr } = process;
  let shown = -1;
  return (done: number, total: number) => {
    const share = total ? done / total : 0;
    const step = Math.floor(share * (stderr.isTTY ? 100 : 5));
    if (step === shown) return;
    shown = step;
    const bar = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
    const line = `[${bar}] ${Math.floor(share * 100)}% of ${(total / 1e6).toFixed(1)} MB`;
    if (stderr.isTTY) stderr.write(`\r${line}${share < 1 ? '' : '\n'}`);
    else say(line);
  };
}

/** The library would fetch the build for x64. */
function forLinuxOnArm(build: Build, archives: string): Pick<InstallOptions, 'providers' | 'baseUrl'> {
  const folder = `${build}-linux-arm64`;
  const provider: BrowserProvider = {
    getName: () => folder,
    supports: () => true,
    getDownloadUrl: ({ buildId }) => new URL(`${archives}/${buildId}/linux-arm64/${folder}.zip`),
    getExecutablePath: () => `${folder}/${build}`,
  };
  // After a failure the library turns to this address, where it must not find the other build.
  return { providers: [provider], baseUrl: `${archives}/linux-arm64` };
}

async function download({ build, mirror }: BrowserWanted, installer: Installer): Promise<void> {
  const isLinux = process.platform === 'linux';
  if (isLinux && process.arch !== 'x64' && process.arch !== 'arm64')
    throw new Error(`it has no build for Linux on ${process.arch}`);
  const { Browser, install } = await import('@puppeteer/browsers');
  const buildId = await stableVersion(mirror, installer);
  const cacheDir = downloadFolder(installer.env);
  const baseUrl = mirror?.replace(/\/$/, '');
  installer.say(`Downloading ${build} ${buildId} into ${cacheDir}`);
  await install({
    browser: build === 'chrome' ? Browser.CHROME : Browser.CHROMEHEADLESSSHELL,
    buildId,
    cacheDir,
    ...(isLinux && process.arch === 'arm64' ? forLinuxOnArm(build, baseUrl ?? ARCHIVES) : { baseUrl }),
    downloadProgressCallback: progressBar(installer.say),
  });
}

/** Gives the browser's path. */
export async function installBrowser(wanted: BrowserWanted, installer: Installer): Promise<string> {
  const { build, source } = wanted;
  const ways = {
    system: ['The package manager', () => installPackage(build, installer)],
    download: ['Chrome for Testing', () => download(wanted, installer)],
  } as const;
  const usual = (await commandsFor(build, installer.env)) ? [ways.system, ways.download] : [ways.download];
  const problems: string[] = [];
  for (const [name, attempt] of source ? [ways[source]] : usual) {
    installer.signal.throwIfAborted();
    const problem = await attempt().then(() => '', messageOf);
    const browser = !problem && (await findBrowser(installer.env, process.platform, build));
    if (browser) return browser;
    problems.push(`  ${name}: ${problem || 'it left no program that Reins can find'}`);
  }
  throw new ReinsError('launch_failed', [`Could not install ${build}.`, ...problems].join('\n'), {
    hint: 'Install Chrome, Chromium, Edge or Brave yourself, or name a mirror with --browser-mirror.',
  });
}
