// The command line of a launched Chromium.
import { ReinsError } from '../../base/errors.ts';
import type { ProxyRoute } from '../../engines/driver.ts';
import type { Settings } from '../../settings/table.ts';
import { isProfileFolder } from './profiles.ts';

const FLAGS = [
  '--remote-debugging-pipe',
  '--no-startup-window',
  // Nothing that the user didn't ask for: no first-run pages, updates, reports or look-ups.
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-default-apps',
  '--disable-breakpad',
  '--disable-domain-reliability',
  '--no-pings',
  '--disable-client-side-phishing-detection',
  '--disable-component-extensions-with-background-pages',
  '--disable-field-trial-config',
  '--metrics-recording-only',
  '--disable-search-engine-choice-screen',
  '--disable-stack-profiler',
  // These two services ask all the same, so they are given a port that the browser refuses to dial.
  '--component-updater=url-source=http://127.0.0.1:1',
  '--gaia-url=http://127.0.0.1:1',
  // On Windows the browser would otherwise start itself anew, without the pipe.
  '--do-not-de-elevate',
  '--edge-skip-compat-layer-relaunch',
  // Every tab works like the one in front.
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-ipc-flooding-protection',
  '--disable-hang-monitor',
  '--disable-back-forward-cache',
  '--disable-popup-blocking',
  '--disable-prompt-on-repost',
  '--disable-smooth-scrolling',
  '--allow-pre-commit-input',
  '--force-color-profile=srgb',
  // Containers often have too small a /dev/shm.
  '--disable-dev-shm-usage',
  `--disable-features=${[
    'Translate',
    'MediaRouter',
    'OptimizationHints',
    'AutofillServerCommunication',
    'NetworkTimeServiceQuerying',
    'HttpsUpgrades',
    'PaintHolding',
    'LensOverlay',
    // Keeping a tab's frame from one page of a site to the next takes a quarter off the work of a navigation.
    'RenderDocument',
    'ProactivelySwapBrowsingInstance',
    'BackForwardCache',
    // Each window would otherwise start renderers for parts of an address bar that no one types in.
    'WebUIOmniboxPopup',
    'WebUIOmniboxAimPopup',
    'WebUIOmniboxFullPopup',
    'PreloadTopChromeWebUI',
    // Each session has a context of its own, in which a spare renderer would be started and mostly go unused.
    'SpareRendererForSitePerProcess',
  ].join(',')}`,
];

const HEADLESS_FLAGS = [
  '--headless',
  '--mute-audio',
  '--window-size=1280,720',
  // Without a mouse, pages that ask `(hover: hover)` would act as on a touch screen.
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
];

/** Only the copy of a person's profile needs the system's keychain, which may raise a prompt. */
const NO_KEYCHAIN_FLAGS = ['--password-store=basic', '--use-mock-keychain'];

const SOFTWARE_WEBGPU_FLAGS = [
  '--enable-features=Vulkan',
  '--use-angle=vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--disable-vulkan-surface',
];

/** Chromium heeds only the last of a repeated flag, so these lists are joined. */
const LISTS = ['--enable-features=', '--disable-features=', '--blink-settings='];

const when = (condition: unknown, ...flags: string[]) => (condition ? flags : []);

function checkArguments(args: string[]): void {
  const stray = args.find((text) => !text.startsWith('-'));
  if (stray)
    throw new ReinsError('usage', `--args takes the browser's own options, which start with --, and not ${stray}.`);
  if (args.some((text) => text.startsWith('--user-data-dir')))
    throw new ReinsError('usage', '--args cannot set --user-data-dir.', { hint: 'Use --profile PATH.' });
}

export function flagsFor(settings: Settings, proxy: ProxyRoute | undefined): string[] {
  const { headed, profile, extensions, userAgent, webgpu, args = [] } = settings;
  const isCopy = profile && !isProfileFolder(profile);
  checkArguments(args);
  const flags = [
    ...FLAGS,
    ...when(!headed, ...HEADLESS_FLAGS, ...when(settings.hideScrollbars, '--hide-scrollbars')),
    ...when(process.getuid?.() === 0, '--no-sandbox'),
    ...when(!isCopy, ...NO_KEYCHAIN_FLAGS),
    ...when(profile, '--profile-directory=Default', '--hide-crash-restore-bubble'),
    ...when(extensions?.length, '--enable-unsafe-extension-debugging'),
    ...when(!extensions?.length && (!profile || isCopy), '--disable-extensions'),
    ...when(userAgent, `--user-agent=${userAgent}`),
    ...when(settings.ignoreHttpsErrors, '--ignore-certificate-errors'),
    ...when(settings.allowFileAccess, '--allow-file-access-from-files', '--allow-file-access'),
    ...when(webgpu, '--enable-unsafe-webgpu', ...when(process.platform === 'linux', ...SOFTWARE_WEBGPU_FLAGS)),
    ...when(settings.webmcp, '--enable-features=WebMCP,DevToolsWebMCPSupport'),
    ...when(proxy, `--proxy-server=${proxy?.server}`, ...when(proxy?.bypass, `--proxy-bypass-list=${proxy?.bypass}`)),
    ...args,
  ];
  const joined = LISTS.flatMap((list) => {
    const values = flags.filter((flag) => flag.startsWith(list)).map((flag) => flag.slice(list.length));
    return when(values.length, list + values.join(','));
  });
  return [...flags.filter((flag) => !LISTS.some((list) => flag.startsWith(list))), ...joined];
}
