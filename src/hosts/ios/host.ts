// Safari on an iOS simulator or device, through Appium's XCUITest driver.
import * as z from 'zod';
import { hasCode, ignore, messageOf, ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { startSession, WebDriverBrowser } from '../../engines/webdriver/browser.ts';
import type { TouchScreen } from '../../engines/webdriver/context.ts';
import type { WebDriverSession } from '../../engines/webdriver/session.ts';
import { findOnPath } from '../find-browser.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { startServer } from '../webdriver/server.ts';
import { refuseUnsupported } from '../webdriver/settings.ts';
import { chooseDevice, type Device, listDevices, xcrun } from './devices.ts';

const RELEASE_LIMIT_MS = 30_000;
const UDID = /^[\da-f]{8}-?[\da-f-]{16,32}$/i;
const INSTALL_HINT = 'Run `npm install -g appium` and `appium driver install xcuitest`.';

const CAPABILITIES = {
  platformName: 'iOS',
  browserName: 'Safari',
  'appium:automationName': 'XCUITest',
  'appium:noReset': true,
  'appium:safariInitialUrl': 'about:blank',
  // The first session builds WebDriverAgent.
  'appium:wdaLaunchTimeout': 180_000,
  // Reins polls constantly, so this timeout frees the device only if Reins dies.
  'appium:newCommandTimeout': 120,
  'appium:settings[webScreenshotMode]': 'viewport',
};

const FIXES: [RegExp, string][] = [
  [/driver for automationName/i, INSTALL_HINT],
  [
    /xcodebuild|WebDriverAgent/i,
    'On a real device, sign WebDriverAgent in Xcode, then unlock the device and trust it.',
  ],
  [
    /cannot be reached|unknown command/,
    'Check that Appium is running at --appium-url, with its base path if it has one.',
  ],
];

function readAppiumUrl(given: string): string {
  const text = given.trim();
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol) && !url.search && !url.hash) return url.href.replace(/\/+$/, '');
  throw new ReinsError('usage', "--appium-url is not a server's address.", {
    hint: 'Give one like http://127.0.0.1:4723.',
  });
}

/** Appium's touches land on the screen, so it is asked where on that a page lies. */
async function measureScreen(session: WebDriverSession): Promise<TouchScreen> {
  const offsets = z.object({ offsetX: z.number(), offsetY: z.number() });
  const { offsetX: x, offsetY: y } = offsets.parse(
    await session.execute('mobile: calibrateWebToRealCoordinatesTranslation'),
  );
  // In a page's context the window is as wide as the page's layout, not as the screen.
  const name = await session.send<string>('GET', '/context');
  await session.send('POST', '/context', { name: 'NATIVE_APP' });
  const { width } = await session
    .send<{ width: number }>('GET', '/window/rect')
    .finally(() => session.send('POST', '/context', { name }));
  return { origin: { x, y }, width: width - 2 * x };
}

/** True if it was this call that started the simulator. */
async function boot(op: Operation, env: Environment, { udid, state, isReal }: Device): Promise<boolean> {
  if (isReal || state === 'Booted') return false;
  try {
    await xcrun(op, env, 'simctl', 'boot', udid);
    return true;
  } catch (error) {
    if (/current state: Booted/.test(messageOf(error))) return false;
    throw error;
  }
}

type AppiumTarget = { url: string; named: object } | { appium: string; device: Device };

async function launch(op: Operation, env: Environment, target: AppiumTarget): Promise<WebDriverBrowser> {
  const cleanUps: ((op: Operation) => Promise<unknown>)[] = [];
  const release = async () => {
    using releasing = new Operation(RELEASE_LIMIT_MS);
    for (const cleanUp of cleanUps.splice(0).reverse())
      await cleanUp(releasing).catch(logFailure('releasing the iOS device'));
  };
  async function prepare(appium: string, device: Device) {
    const { udid, name, version } = device;
    if (await boot(op, env, device)) cleanUps.push((releasing) => xcrun(releasing, env, 'simctl', 'shutdown', udid));
    const server = await startServer(op, appium, (port) => ['--address', '127.0.0.1', '--port', `${port}`], env);
    cleanUps.push(server.stop);
    return { ...server, named: { 'appium:udid': udid, 'appium:deviceName': name, 'appium:platformVersion': version } };
  }
  try {
    op.waitingFor = 'Safari to start on the device, which can take minutes the first time';
    const { url, named } = 'url' in target ? target : await prepare(target.appium, target.device);
    const starting = startSession(url, { ...CAPABILITIES, ...named });
    const session = await op.race(starting).catch((error: unknown) => {
      // A session that comes too late would hold the device.
      starting.then((late) => late.end()).catch(ignore);
      throw error;
    });
    cleanUps.push(() => session.end(RELEASE_LIMIT_MS / 2));
    const touchScreen = await op.race(measureScreen(session));
    op.waitingFor = '';
    return new WebDriverBrowser(session, { showsPendingUrl: false, sharesFiles: false, touchScreen }, release);
  } catch (error) {
    await release();
    if (hasCode(error, 'timeout', 'cancelled', 'launch_failed')) throw error;
    const hint = FIXES.find(([symptom]) => symptom.test(messageOf(error)))?.[1];
    throw new ReinsError('launch_failed', `Could not start Safari on iOS. ${messageOf(error)}`, { hint });
  }
}

async function appiumTargetOf(op: Operation, { settings, env }: LaunchRequest): Promise<AppiumTarget> {
  const wanted = (settings.iosUdid ?? settings.iosDevice)?.trim();
  if (settings.appiumUrl) {
    // That server may be another machine, which alone knows its devices.
    const key = settings.iosUdid || UDID.test(wanted ?? '') ? 'appium:udid' : 'appium:deviceName';
    return { url: readAppiumUrl(settings.appiumUrl), named: { [key]: wanted } };
  }
  const device = chooseDevice(await listDevices(op, env), wanted);
  const appium = await findOnPath('appium', env);
  if (!appium) throw new ReinsError('launch_failed', 'There is no appium on PATH.', { hint: INSTALL_HINT });
  return { appium, device };
}

export async function iosHost(op: Operation, request: LaunchRequest): Promise<Host> {
  const { settings, env } = request;
  if (!['chrome', 'webkit'].includes(settings.engine))
    throw new ReinsError('usage', `iOS has only Safari, so it cannot honour --engine ${settings.engine}.`);
  refuseUnsupported(settings, 'Safari on iOS', []);
  const target = await appiumTargetOf(op, request);
  const name = 'url' in target ? `Appium at ${new URL(target.url).host}` : target.device.name;
  return {
    kind: 'launched',
    key: `ios ${'url' in target ? JSON.stringify(target) : target.device.udid}`,
    name,
    exclusive: 'Another session is using that device, which serves one at a time.',
    isAttended: false,
    context: {},
    open: (opening) => launch(opening, env, target),
  };
}
