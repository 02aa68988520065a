import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { hasCode, ignore, ReinsError } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import { CdpBrowser } from '../engines/cdp/browser.ts';
import { pipeTransport } from '../engines/cdp/transport.ts';
import type { BrowserDriver } from '../engines/driver.ts';
import type { Settings } from '../settings/table.ts';
import { BrowserProcess } from './browser-process.ts';
import { chooseBrowser } from './find-browser.ts';

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
  // Nothing that the user didn't ask for: no first-run pages, updates, reports or look-ups.
  ...['--no-first-run', '--no-default-browser-check', '--disable-background-networking', '--disable-component-update'],
  ...['--disable-sync', '--disable-default-apps', '--disable-breakpad', '--disable-domain-reliability', '--no-pings'],
  ...[
    '--disable-client-side-phishing-detection',
    '--disable-component-extensions-with-background-pages',
    '--disable-extensions',
  ],
  ...['--disable-field-trial-config', '--metrics-recording-only', '--disable-search-engine-choice-screen'],
  // Every tab works like the one in front.
  ...[
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
  ],
  ...[
    '--disable-ipc-flooding-protection',
    '--disable-hang-monitor',
    '--disable-back-forward-cache',
    '--disable-popup-blocking',
  ],
  ...[
    '--disable-prompt-on-repost',
    '--disable-smooth-scrolling',
    '--allow-pre-commit-input',
    '--force-color-profile=srgb',
  ],
  // A temporary profile must not raise the system's keychain prompt.
  ...['--password-store=basic', '--use-mock-keychain'],
  // Containers often have too small a /dev/shm.
  '--disable-dev-shm-usage',
  `--disable-features=${[
    ...['Translate', 'MediaRouter', 'OptimizationHints', 'AutofillServerCommunication', 'NetworkTimeServiceQuerying'],
    ...['HttpsUpgrades', 'PaintHolding', 'LensOverlay'],
  ].join(',')}`,
];

const HEADLESS_FLAGS = [
  ...['--headless', '--hide-scrollbars', '--mute-audio', '--window-size=1280,720'],
  // Without a mouse, pages that ask `(hover: hover)` would act as on a touch screen.
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
];

/** What a browser says when it can't start, and what helps. */
const FIXES: [RegExp, string][] = [
  [/error while loading shared libraries/, 'A system library is missing. Run `reins install --with-deps`.'],
  [
    /No usable sandbox|setuid sandbox|namespace/i,
    "The browser's sandbox needs user namespaces. Use the system's own Chrome or Chromium package, or allow them.",
  ],
  [
    /ProcessSingleton|SingletonLock|existing browser session/,
    'Another browser is using this profile. Close it, or choose another profile.',
  ],
  [/Missing X server|cannot open display/i, 'There is no display. Run without --headed.'],
];

function launchFailure(program: string, how: string, output: string): ReinsError {
  const said = output
    .split('\n')
    .filter((line) => line.trim() && !/dbus/i.test(line))
    .slice(-6);
  const hint =
    FIXES.find(([symptom]) => symptom.test(output))?.[1] ??
    'Name a working Chrome, Chromium, Edge or Brave with --executable-path, or run `reins install`.';
  const message = [`Could not start ${program}: ${how}.`, ...said.map((line) => `  ${line}`)].join('\n');
  return new ReinsError('launch_failed', message, { hint });
}

export interface LaunchRequest {
  settings: Settings;
  cwd: string;
  env: Environment;
}

/** Starts a browser on a temporary profile. It is reached by a pipe, so it opens no port and ends with this process. */
export async function launchBrowser(op: Operation, { settings, cwd, env }: LaunchRequest): Promise<BrowserDriver> {
  const program = chooseBrowser(settings.executablePath, cwd, env);
  const profile = await mkdtemp(join(tmpdir(), 'reins-profile-'));
  const asRoot = process.getuid?.() === 0;
  const flags = [...FLAGS, ...HEADLESS_FLAGS, ...(asRoot ? ['--no-sandbox'] : []), `--user-data-dir=${profile}`];
  if (settings.webmcp) flags.push('--enable-features=WebMCP,DevToolsWebMCPSupport');
  op.step(`launching ${program}`);
  const running = new BrowserProcess(program, flags, env);
  const removed = running.exited.then(() => rm(profile, { recursive: true, force: true, maxRetries: 5 })).catch(ignore);
  const [, , , toBrowser, fromBrowser] = running.child.stdio;
  const browser = new CdpBrowser(pipeTransport(toBrowser as Writable, fromBrowser as Readable), async () => {
    running.kill();
    await removed;
  });
  try {
    op.waitingFor = 'the browser to start';
    await op.race(browser.start());
    op.waitingFor = '';
    return browser;
  } catch (error) {
    // The pipe closes a moment before the exit status and the last words arrive.
    const how = hasCode(error, 'crashed') ? await op.within(1000, running.exited).catch(ignore) : undefined;
    await browser.close();
    throw hasCode(error, 'cancelled') ? error : launchFailure(program, how ?? 'it did not answer', running.output);
  }
}
