// WebKitGTK on Linux and Safari on macOS. Their drivers serve one session each, so every session has its own.
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { manualProxy } from '../../engines/w3c.ts';
import { startSession, WebDriverBrowser } from '../../engines/webdriver/browser.ts';
import type { WebDriverSession } from '../../engines/webdriver/session.ts';
import type { Settings } from '../../settings/table.ts';
import { chooseBrowser, findOnPath } from '../find-browser.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { hasDisplay, startDisplay, UNSEEN_WINDOW } from '../process/display.ts';
import { makeScratch } from '../scratch.ts';
import { startServer } from '../webdriver/server.ts';
import { refuseUnsupported } from '../webdriver/settings.ts';

const FIRST_START_LIMIT_MS = 6000;
const VIEWPORT = { width: 1280, height: 720 };

const SAFARI = {
  title: 'Safari',
  driver: 'safaridriver',
  supported: ['executablePath', 'ignoreHttpsErrors'] as (keyof Settings)[],
  install: 'It comes with macOS, as /usr/bin/safaridriver.',
  fix: 'Run `safaridriver --enable` once, and close any other session that is driving Safari.',
};
const GTK = {
  title: 'WebKitGTK',
  driver: 'WebKitWebDriver',
  supported: [
    ...SAFARI.supported,
    'noXvfb',
    'args',
    'userAgent',
    'proxy',
    'proxyBypass',
    'colorScheme',
    'downloadPath',
  ] satisfies (keyof Settings)[],
  install: 'On Debian or Ubuntu, install the packages webkit2gtk-driver and xvfb.',
  fix: 'Check that its MiniBrowser starts, and that it takes any --args that were given.',
};

async function findDriver(
  { settings: { executablePath }, cwd, env }: LaunchRequest,
  { driver, install }: typeof GTK,
): Promise<string> {
  if (executablePath && !/driver/i.test(basename(executablePath))) {
    throw new ReinsError('usage', `With --engine webkit, --executable-path names ${driver}, not a browser.`, {
      hint: 'Leave it out, also from variables and config files.',
    });
  }
  const program = await (executablePath ? chooseBrowser(executablePath, cwd, env) : findOnPath(driver, env));
  if (!program) throw new ReinsError('launch_failed', `There is no ${driver} on PATH.`, { hint: install });
  return program;
}

function proxyCapability(route: ProxyRoute): object {
  const proxy = manualProxy(route);
  if (!proxy) throw new ReinsError('unsupported', 'WebKitGTK cannot honour an https:// --proxy. Nothing was started.');
  return { ...proxy, noProxy: proxy.noProxy.length ? proxy.noProxy : undefined };
}

function gtkCapabilities({ userAgent, args = [] }: Settings, proxy: ProxyRoute | undefined): object {
  const own = [...(userAgent ? [`--user-agent=${userAgent}`] : []), ...args];
  return {
    proxy: proxy && proxyCapability(proxy),
    'webkitgtk:browserOptions': own.length ? { args: ['--automation', ...own] } : undefined,
  };
}

/** Keeps the browser's files in `folder`, and its downloads in `downloads`. */
async function gtkEnvironment(
  { settings: { colorScheme }, env }: LaunchRequest,
  folder: string,
  downloads: string,
): Promise<Environment> {
  await mkdir(downloads);
  await writeFile(join(folder, 'user-dirs.dirs'), `XDG_DOWNLOAD_DIR="${downloads}"\n`);
  return {
    XDG_CONFIG_HOME: folder,
    XDG_DATA_HOME: folder,
    GSETTINGS_BACKEND: 'memory',
    NO_AT_BRIDGE: '1',
    // Under C.UTF-8 pages get the language "C", on which `Intl` throws. Under plain C they get en-US.
    ...(/^C\./.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '') && { LC_ALL: 'C' }),
    // Pages take their colour scheme from the theme.
    GTK_THEME: colorScheme === 'dark' ? 'Adwaita:dark' : 'Adwaita',
  };
}

async function displayFor(op: Operation, { settings, env }: LaunchRequest, folder: string) {
  if ((settings.headed || settings.noXvfb) && (env.DISPLAY || env.WAYLAND_DISPLAY)) return undefined;
  if (settings.noXvfb || !(await findOnPath('Xvfb', env))) {
    throw new ReinsError('launch_failed', 'WebKitGTK has no headless mode, and there is no display for it.', {
      hint: 'Install Xvfb and leave out --no-xvfb, or use --headed on a desktop.',
    });
  }
  const { env: own, stop } = await startDisplay(op, env, folder);
  return { env: { ...own, GDK_BACKEND: 'x11' }, stop };
}

async function launch(op: Operation, request: LaunchRequest, program: string, capabilities: object, isSafari: boolean) {
  const cleanUps: (() => unknown)[] = [];
  const release = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse())
      await Promise.resolve(cleanUp()).catch(logFailure('cleaning up after WebKit'));
  };
  try {
    let { env } = request;
    let downloadFolder: string | undefined;
    if (!isSafari) {
      const scratch = await makeScratch('webkit', env);
      cleanUps.push(scratch.remove);
      const display = await displayFor(op, request, scratch.path);
      cleanUps.push(() => display?.stop());
      downloadFolder = join(scratch.path, 'downloads');
      env = { ...env, ...display?.env, ...(await gtkEnvironment(request, scratch.path, downloadFolder)) };
    }
    op.waitingFor = 'the browser to start';
    const argsFor = (port: number) => (isSafari ? ['--port', `${port}`] : ['--host=127.0.0.1', `--port=${port}`]);
    let session: WebDriverSession | undefined;
    // WebKitGTK's browser now and then crashes as it starts, and its driver then never answers.
    for (let limitMs = isSafari ? Number.POSITIVE_INFINITY : FIRST_START_LIMIT_MS; !session; limitMs *= 2) {
      const server = await startServer(op, program, argsFor, env);
      cleanUps.push(server.stop);
      session = await op.within(limitMs, startSession(server.url, capabilities));
      if (!session) await server.stop();
    }
    // Safari is no child of its driver, and has to be told to close the window.
    cleanUps.push(() => (isSafari ? session.end() : session.disconnect()));
    op.waitingFor = '';
    return new WebDriverBrowser(session, { showsPendingUrl: true, sharesFiles: true, downloadFolder }, release);
  } catch (error) {
    await release();
    if (!hasCode(error, 'failed', 'crashed')) throw error;
    const { title, fix } = isSafari ? SAFARI : GTK;
    throw new ReinsError('launch_failed', `Could not start ${title}. ${messageOf(error)}`, { hint: fix });
  }
}

export async function webkitHost(request: LaunchRequest, proxy: ProxyRoute | undefined): Promise<Host> {
  const { settings } = request;
  if (process.platform === 'win32')
    throw new ReinsError('unsupported', 'There is no WebKit for Windows.', { hint: 'Use --engine chrome or firefox.' });
  const isSafari = process.platform === 'darwin' || /safari/i.test(basename(settings.executablePath ?? ''));
  const kind = isSafari ? SAFARI : GTK;
  refuseUnsupported(settings, kind.title, kind.supported);
  const program = await findDriver(request, kind);
  const capabilities = {
    acceptInsecureCerts: settings.ignoreHttpsErrors || undefined,
    ...(isSafari ? { browserName: 'safari' } : gtkCapabilities(settings, proxy)),
  };
  return {
    kind: 'launched',
    key: isSafari ? 'safari' : `webkit ${settings.session}`,
    name: program,
    exclusive: isSafari ? 'Another session is using Safari, which serves one at a time.' : undefined,
    isAttended: settings.headed,
    warnings: settings.headed && !isSafari && !hasDisplay(request.env) ? [UNSEEN_WINDOW] : [],
    context: { viewport: settings.headed ? undefined : VIEWPORT },
    open: (op): Promise<BrowserDriver> => launch(op, request, program, capabilities, isSafari),
  };
}
