// Stock Firefox over WebDriver BiDi, launched or attached.
import { once } from 'node:events';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { hasCode, ignore, messageOf, ReinsError } from '../../base/errors.ts';
import { type Environment, programFolders, resolvePath, userHome } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { firstThatExists } from '../../base/named-file.ts';
import { Operation } from '../../base/operation.ts';
import { BidiBrowser, type SessionOptions } from '../../engines/bidi/browser.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { LARGEST_SOCKET_PAYLOAD, socketTransport, type Transport } from '../../engines/transport.ts';
import { SETTING_ENTRIES } from '../../settings/table.ts';
import { nameOfEndpoint, parseEndpoint } from '../chromium/endpoint.ts';
import { isProfileFolder } from '../chromium/profiles.ts';
import { chooseBrowser, findOnPath } from '../find-browser.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { hasDisplay, startDisplay, UNSEEN_WINDOW } from '../process/display.ts';
import { couldNotStart, startSupervised } from '../process/supervised.ts';
import { makeScratch } from '../scratch.ts';
import { surroundingsOf } from '../surroundings.ts';
import { checkProfile, type Preferences, preferencesFor, writeProfile } from './profile.ts';

const VIEWPORT = { width: 1280, height: 720 };
/** How long Firefox gets to write out a profile that is kept. */
const QUIT_LIMIT_MS = 10_000;

function refuseAny(given: Record<string, unknown>, who: string, hint: string): void {
  const [option] = Object.entries(given).find(([, value]) => value) ?? [];
  if (option) throw new ReinsError('unsupported', `${who} does not support ${option}. Nothing was started.`, { hint });
}

async function findFirefox({ settings, cwd, env }: LaunchRequest): Promise<string> {
  if (settings.executablePath) return chooseBrowser(settings.executablePath, cwd, env);
  const installed = [
    ...['/', userHome(env)].map((root) => join(root, 'Applications/Firefox.app/Contents/MacOS/firefox')),
    ...programFolders(env).map((root) => join(root, 'Mozilla Firefox', 'firefox.exe')),
  ];
  const found =
    (await findOnPath('firefox', env)) ?? (await findOnPath('firefox-esr', env)) ?? (await firstThatExists(installed));
  if (found) return found;
  throw new ReinsError('launch_failed', 'Found no Firefox.', {
    hint: 'Install it, or name it with --executable-path.',
  });
}

async function connect(op: Operation, endpoint: string, headers?: Record<string, string>): Promise<Transport> {
  const socket = new WebSocket(endpoint, { headers, maxPayload: LARGEST_SOCKET_PAYLOAD, perMessageDeflate: false });
  await op.race(once(socket.on('error', ignore), 'open')).catch((error: unknown) => {
    socket.terminate();
    throw error;
  });
  return socketTransport(socket);
}

interface Plan {
  program: string;
  flags: string[];
  preferences: Preferences;
  /** A profile that outlasts the browser. */
  keptFolder: string | undefined;
  extensions: string[];
  needsDisplay: boolean;
  session: SessionOptions;
}

async function startProcess(op: Operation, plan: Plan, given: Environment) {
  const scratch = await makeScratch('profile', given);
  try {
    const folder = plan.keptFolder ?? scratch.path;
    await writeProfile(folder, plan.preferences);
    const display = plan.needsDisplay ? await startDisplay(op, given, scratch.path) : undefined;
    // Without MOZ_REMOTE_SETTINGS_DEVTOOLS, Firefox ignores the preference that keeps it from fetching its
    // remote settings.
    const env = { ...given, ...display?.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1', MOZ_CRASHREPORTER_DISABLE: '1' };
    const flags = ['--profile', folder, '--no-remote', '--remote-debugging-port', '0', ...plan.flags, 'about:blank'];
    op.step(`launching ${plan.program}`);
    const ofSystem = process.platform === 'win32' ? ['--wait-for-browser'] : [];
    const running = startSupervised(plan.program, [...ofSystem, ...flags], env, {
      showsWindow: !plan.session.isHeadless,
    });
    const gone = running.exited.then(() => {
      display?.stop();
      return scratch.remove();
    });
    return { running, gone };
  } catch (error) {
    await scratch.remove();
    throw error;
  }
}

async function launch(op: Operation, plan: Plan, env: Environment): Promise<BrowserDriver> {
  const { running, gone } = await startProcess(op, plan, env);
  const stop = () => {
    running.kill();
    return gone;
  };
  let how: string | undefined;
  const exited = running.exited.then((reason) => {
    how = reason;
  });
  try {
    op.waitingFor = 'Firefox to start';
    const address = await op.poll(async () => {
      if (how) throw new Error(how);
      return /WebDriver BiDi listening on (ws:\S+)\s/.exec(running.output)?.[1];
    });
    const browser: BidiBrowser = new BidiBrowser(await connect(op, `${address}/session`), {
      isAttached: false,
      async release() {
        if (plan.keptFolder && browser.connected) {
          browser.send('browser.close', {}).catch(ignore);
          using quitting = new Operation(QUIT_LIMIT_MS);
          await quitting.race(exited).catch(logFailure('waiting for Firefox to save its profile'));
        }
        await stop();
      },
    });
    await op.race(browser.start(plan.session));
    for (const path of plan.extensions) {
      const installing = browser.send('webExtension.install', { extensionData: { type: 'path', path } });
      await op.race(
        installing.catch((error: unknown) => {
          throw new ReinsError('usage', `Could not load the extension in ${path}. ${messageOf(error)}`);
        }),
      );
    }
    op.waitingFor = '';
    return browser;
  } catch (error) {
    const reason = how ?? (hasCode(error, 'timeout') ? 'it did not answer' : messageOf(error));
    await stop();
    if (hasCode(error, 'cancelled', 'usage', 'unsupported')) throw error;
    const hint = plan.keptFolder
      ? 'If another Firefox is using this profile, close it.'
      : 'Check that --executable-path and REINS_EXECUTABLE_PATH, if set, name a recent Firefox.';
    throw couldNotStart(plan.program, reason, running, hint);
  }
}

async function launchedHost(request: LaunchRequest, proxy: ProxyRoute | undefined): Promise<Host> {
  const { settings, cwd, env } = request;
  const { profile, headed, userAgent, ignoreHttpsErrors, args = [], extensions = [] } = settings;
  refuseAny(
    {
      '--ca-cert': settings.caCert,
      '--webgpu': settings.webgpu,
      "a Chrome profile's name in --profile": profile && !isProfileFolder(profile),
    },
    'Firefox',
    'Leave that out, or use --engine chrome.',
  );
  const owned = args.find((text) => /^--?(p|profile|remote-debugging-port)(=|$)/i.test(text));
  if (owned)
    throw new ReinsError('usage', `--args cannot set ${owned}.`, { hint: 'For a profile, use --profile PATH.' });
  const keptFolder = profile && resolvePath(profile, cwd, env);
  if (keptFolder) await checkProfile(keptFolder);
  const plan: Plan = {
    program: await findFirefox(request),
    flags: [...(headed ? [] : ['--headless']), ...args],
    preferences: preferencesFor(settings),
    keptFolder,
    extensions,
    needsDisplay: headed && !hasDisplay(env) && !settings.noXvfb,
    session: { isHeadless: !headed, ignoreHttpsErrors, proxy: keptFolder ? proxy : undefined },
  };
  const browserSettings = SETTING_ENTRIES.flatMap(([key, { fixed }]) => (fixed === 'browser' ? [settings[key]] : []));
  return {
    kind: 'launched',
    key: keptFolder ?? JSON.stringify([plan, browserSettings, surroundingsOf(env, headed)]),
    name: plan.program,
    exclusive: keptFolder && `Another session is using the profile ${keptFolder}.`,
    isAttended: headed,
    warnings: plan.needsDisplay ? [UNSEEN_WINDOW] : [],
    context: {
      usesProfile: Boolean(keptFolder),
      proxy,
      userAgent,
      ignoreHttpsErrors,
      viewport: headed ? undefined : VIEWPORT,
    },
    open: (op) => launch(op, plan, env),
  };
}

async function attach(op: Operation, endpoint: string, headers: Record<string, string>): Promise<BrowserDriver> {
  const name = nameOfEndpoint(endpoint);
  let transport: Transport | undefined;
  try {
    op.waitingFor = `Firefox at ${name} to accept the connection`;
    transport = await connect(op, endpoint, headers);
    const browser = new BidiBrowser(transport, { isAttached: true, release: async () => {} });
    await op.race(browser.start({ hasSession: /\/session\/./.test(new URL(endpoint).pathname) }));
    op.waitingFor = '';
    return browser;
  } catch (error) {
    transport?.close();
    if (hasCode(error, 'cancelled')) throw error;
    const hint = /Maximum number of active sessions|already started/i.test(messageOf(error))
      ? 'Firefox lets one program control it at a time. End the other, or restart Firefox.'
      : 'Start Firefox with --remote-debugging-port 9222, and give --cdp 9222.';
    throw new ReinsError('no_browser', `Could not attach to ${name}: ${messageOf(error)}`, { hint });
  }
}

function attachedHost({ settings }: LaunchRequest, address: string, proxy: ProxyRoute | undefined): Host {
  const { cdpHeaders = {}, isolated, userAgent, ignoreHttpsErrors, colorScheme } = settings;
  refuseAny({ '--color-scheme': colorScheme }, 'A Firefox that is already running', 'Leave that out.');
  if (!isolated)
    refuseAny(
      { '--proxy': proxy, '--ignore-https-errors': ignoreHttpsErrors },
      "A person's own Firefox",
      'Add --isolated.',
    );
  const url = parseEndpoint(address);
  url.protocol = url.protocol.replace('http', 'ws');
  if (url.pathname === '/') url.pathname = '/session';
  return {
    kind: 'attached',
    // Firefox takes one connection, which serves every session.
    key: JSON.stringify(['firefox', url.href, cdpHeaders]),
    name: nameOfEndpoint(url.href),
    isAttended: true,
    context: { usesProfile: !isolated, proxy, userAgent, ignoreHttpsErrors },
    open: (op) => attach(op, url.href, cdpHeaders),
  };
}

export async function firefoxHost(request: LaunchRequest, proxy: ProxyRoute | undefined): Promise<Host> {
  const { cdp, autoConnect } = request.settings;
  if (cdp !== undefined) return attachedHost(request, cdp, proxy);
  refuseAny(
    { '--auto-connect': autoConnect },
    'Firefox',
    'Start it with --remote-debugging-port 9222, and give --cdp 9222.',
  );
  return launchedHost(request, proxy);
}
