// Launches Chrome, Chromium, Edge or Brave.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { hasCode, ignore, messageOf, ReinsError } from '../../base/errors.ts';
import { type Environment, resolvePath } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { CdpBrowser } from '../../engines/cdp/browser.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { pipeTransport } from '../../engines/transport.ts';
import { SETTING_ENTRIES, type Settings } from '../../settings/table.ts';
import { chooseBrowser, findNamedBrowser } from '../find-browser.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { BrowserProcess } from '../process/browser-process.ts';
import { hasDisplay, startDisplay, UNSEEN_WINDOW } from '../process/display.ts';
import { makeScratch } from '../scratch.ts';
import { surroundingsOf } from '../surroundings.ts';
import { extraCertificates, trustCertificates } from './certificates.ts';
import { flagsFor } from './flags.ts';
import { type Running, takeHeadStart } from './head-start.ts';
import { type BrowserProfile, copyProfile, findProfile, isProfileFolder } from './profiles.ts';
import { exchangeFilesIn, snapFolderOf } from './snap.ts';

const VIEWPORT = { width: 1280, height: 720 };
/** How long a browser gets to write out a profile that is kept. */
const QUIT_LIMIT_MS = 5000;

const BOUND_COOKIES =
  'On Windows a browser does not let a copy of its profile read the cookies, so sites may be logged out. `reins connect` works in the browser itself.';

/** What a browser says when it can't start, and what helps. */
const FIXES: [RegExp, string][] = [
  [/error while loading shared libraries/, 'A system library is missing. Run `reins install --with-deps`.'],
  [
    /No usable sandbox|setuid sandbox|namespace/i,
    "The browser's sandbox needs user namespaces, which this system denies. Allow them, or install Debian's chromium-sandbox. In a container that is itself the sandbox, use --args=--no-sandbox.",
  ],
  [
    /code 21\b|ProcessSingleton|SingletonLock|existing browser session/,
    'Another browser is using this profile. Close it, or choose another profile.',
  ],
  [/Missing X server|cannot open display/i, 'There is no display. Run without --headed.'],
];

function launchFailure(program: string, how: string, output: string): ReinsError {
  const lastLines = output
    .split('\n')
    .filter((line) => line.trim() && !/dbus/i.test(line))
    .slice(-6);
  const hint =
    FIXES.find(([symptom]) => symptom.test(`${how}\n${output}`))?.[1] ??
    'Name a working Chrome, Chromium, Edge or Brave with --executable-path, or run `reins install`.';
  const message = [`Could not start ${program}: ${how}.`, ...lastLines.map((line) => `  ${line}`)].join('\n');
  return new ReinsError('launch_failed', message, { hint });
}

interface Plan {
  program: string;
  flags: string[];
  env: Environment;
  /** A data folder that outlasts the browser. */
  keptFolder: string | undefined;
  profileToCopy: BrowserProfile | undefined;
  certificates: string[];
  extensions: string[];
  isHeaded: boolean;
  needsDisplay: boolean;
}

async function loadExtension({ root }: CdpBrowser, path: string): Promise<void> {
  await root.send('Extensions.loadUnpacked', { path }).catch((error: unknown) => {
    throw new ReinsError('usage', `Could not load the extension in ${path}. ${messageOf(error)}`);
  });
}

interface Started extends Running {
  /** Set if the browser can share files only through this folder. */
  exchangeFolder?: string;
}

async function startProcess(op: Operation, plan: Plan): Promise<Started> {
  const snapFolder = await snapFolderOf(plan.program, plan.env);
  const { program, flags, keptFolder, profileToCopy, certificates, isHeaded } = plan;
  const isPlain = !(snapFolder || keptFolder || profileToCopy || certificates.length || isHeaded);
  const early = isPlain && (await takeHeadStart({ program, flags }, plan.env));
  if (early) return early;
  const scratch = await makeScratch('profile', snapFolder ? { TMPDIR: snapFolder } : plan.env);
  const dataFolder = plan.keptFolder ?? scratch.path;
  try {
    await mkdir(dataFolder, { recursive: true, mode: 0o700 });
    if (plan.profileToCopy) await copyProfile(plan.profileToCopy, dataFolder);
    await trustCertificates(dataFolder, plan.certificates);
    const display = plan.needsDisplay ? await startDisplay(op, plan.env, scratch.path) : undefined;
    op.step(`launching ${plan.program}`);
    // A virtual display has no GPU, and with a window the browser draws WebGL without one only if asked.
    const args = [...flags, ...(display ? ['--enable-unsafe-swiftshader'] : []), `--user-data-dir=${dataFolder}`];
    // The browser does not start if its TMPDIR has gone.
    const env = { ...plan.env, TMPDIR: dirname(scratch.path), ...display?.env };
    const running = new BrowserProcess(program, args, env, { showsWindow: isHeaded });
    const tidy = async () => {
      display?.stop();
      await scratch.remove();
      if (plan.keptFolder) await trustCertificates(dataFolder, []);
    };
    const gone = running.exited.then(tidy).catch(logFailure('cleaning up after the browser'));
    return { running, gone, exchangeFolder: snapFolder && scratch.path };
  } catch (error) {
    await scratch.remove();
    throw error;
  }
}

/** The browser is reached by a pipe, so it opens no port and ends with this process. */
async function launch(op: Operation, plan: Plan): Promise<BrowserDriver> {
  const { running, gone, exchangeFolder } = await startProcess(op, plan);
  const [, , , toBrowser, fromBrowser] = running.child.stdio;
  const browser: CdpBrowser = new CdpBrowser(pipeTransport(toBrowser as Writable, fromBrowser as Readable), {
    isAttached: false,
    async release() {
      if (plan.keptFolder && browser.connected) {
        browser.root.send('Browser.close').catch(ignore);
        using quitting = new Operation(QUIT_LIMIT_MS);
        await quitting.race(running.exited).catch(logFailure('waiting for the browser to save its profile'));
      }
      running.kill();
      await gone;
    },
  });
  if (exchangeFolder) exchangeFilesIn(exchangeFolder, browser);
  try {
    op.waitingFor = 'the browser to start';
    await op.race(browser.start());
    for (const path of plan.extensions) await op.race(loadExtension(browser, path));
    op.waitingFor = '';
    return browser;
  } catch (error) {
    // The pipe closes a moment before the exit status and the last output arrive.
    const how = hasCode(error, 'crashed') ? await op.within(1000, running.exited).catch(ignore) : undefined;
    running.kill();
    await gone;
    if (hasCode(error, 'cancelled', 'usage')) throw error;
    throw launchFailure(plan.program, how ?? 'it did not answer', running.output);
  }
}

function checkEngine({ engine, headed, extensions, caCert, noCaCert, useSystemCa }: Settings): void {
  const [unsupported] =
    Object.entries({
      headed,
      extension: extensions?.length,
      'ca-cert': !noCaCert && caCert,
      'use-system-ca': useSystemCa,
    }).find(([, on]) => on) ?? [];
  if (engine === 'chrome-headless-shell' && unsupported)
    throw new ReinsError('usage', `The headless shell does not support --${unsupported}.`, {
      hint: 'Leave out --engine.',
    });
}

export async function chromiumHost(
  { settings, cwd, env }: LaunchRequest,
  proxy: ProxyRoute | undefined,
): Promise<Host> {
  const { profile, headed, extensions = [] } = settings;
  checkEngine(settings);
  // Extensions run only in the profile's own context, and a browser has just one of those.
  const usesProfile = profile !== undefined || extensions.length > 0;
  const keptFolder = profile && isProfileFolder(profile) ? resolvePath(profile, cwd, env) : undefined;
  const profileToCopy = profile && !keptFolder ? await findProfile(profile, env) : undefined;
  // The key to a profile's cookies is in the system's keychain, under the name of its own browser.
  const ownBrowser =
    profileToCopy && settings.engine === 'chrome' ? await findNamedBrowser(profileToCopy.browser, env) : undefined;
  const plan = {
    program: await chooseBrowser(
      settings.executablePath ?? ownBrowser,
      cwd,
      env,
      settings.engine === 'chrome-headless-shell' ? settings.engine : 'chrome',
    ),
    flags: flagsFor(settings, usesProfile ? proxy : undefined),
    keptFolder,
    profileToCopy,
    certificates: await extraCertificates(settings, env),
    extensions,
    isHeaded: headed,
    needsDisplay: headed && !hasDisplay(env) && !settings.noXvfb,
  };
  const browserSettings = SETTING_ENTRIES.flatMap(([key, { fixed }]) => (fixed === 'browser' ? [settings[key]] : []));
  return {
    kind: 'launched',
    key:
      keptFolder ??
      JSON.stringify([plan, browserSettings, surroundingsOf(env, headed), usesProfile && settings.session]),
    name: plan.program,
    exclusive: keptFolder && `Another session is using the profile ${keptFolder}.`,
    isAttended: headed,
    warnings: [
      ...(plan.needsDisplay ? [UNSEEN_WINDOW] : []),
      ...(profileToCopy && process.platform === 'win32' ? [BOUND_COOKIES] : []),
    ],
    context: { usesProfile, proxy, viewport: headed ? undefined : VIEWPORT },
    open: (op) => launch(op, { ...plan, env }),
  };
}
