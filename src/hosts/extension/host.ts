// The person's own browser, through the Reins extension. `extension` or `extension:PROFILE` stands in for an address.
import { ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { ExtensionBrowser } from '../../engines/cdp/extension.ts';
import type { BrowserDriver, ProxyRoute } from '../../engines/driver.ts';
import { socketTransport } from '../../engines/transport.ts';
import { optionOf, type SettingKey } from '../../settings/table.ts';
import type { Host, LaunchRequest } from '../host.ts';
import { readPairing, type StoredPairing } from './folder.ts';
import { Listener } from './listener.ts';
import { ARRIVAL_LIMIT_MS, chooseProfile, describeProfile, notConnected } from './profiles.ts';

/** These need a context of their own, the cookies and storage of any site, or a command that extensions are denied. */
const BEYOND_EXTENSION: SettingKey[] = ['isolated', 'state', 'restore', 'sessionName', 'ignoreHttpsErrors'];

function checkSettings({ settings }: LaunchRequest, proxy: ProxyRoute | undefined): void {
  const given = BEYOND_EXTENSION.filter((key) => settings[key]).map(optionOf);
  if (proxy) given.push('--proxy');
  if (settings.engine !== 'chrome') given.push(`--engine ${settings.engine}`);
  if (!given.length) return;
  throw new ReinsError('unsupported', `${given.join(' and ')} cannot be used through the extension.`, {
    hint: 'Leave that out, or use a session that does not go through the extension.',
  });
}

async function open(op: Operation, pairing: StoredPairing, profile: string): Promise<BrowserDriver> {
  const hold = await Listener.hold(pairing);
  const release = async () => hold[Symbol.dispose]();
  let browser: ExtensionBrowser | undefined;
  try {
    const socket = await op.poll(async () => hold.listener.take(profile), ARRIVAL_LIMIT_MS);
    if (!socket) throw notConnected(hold.listener, profile);
    browser = new ExtensionBrowser(socketTransport(socket), { isAttached: true, release });
    await op.race(browser.start());
    return browser;
  } catch (error) {
    await (browser?.close() ?? release());
    throw error;
  }
}

export async function extensionHost(
  op: Operation,
  request: LaunchRequest,
  proxy: ProxyRoute | undefined,
): Promise<Host> {
  checkSettings(request, proxy);
  const { cdp, userAgent } = request.settings;
  const pairing = await readPairing(request.env);
  if (!pairing)
    throw new ReinsError('no_browser', 'The extension has not been set up.', { hint: 'Run `reins setup extension`.' });
  using hold = await Listener.hold(pairing);
  const chosen = await chooseProfile(op, hold.listener, cdp?.split(':')[1] || undefined);
  return {
    kind: 'attached',
    key: JSON.stringify(['extension', pairing.port, chosen.profile]),
    name: `the extension in ${describeProfile(chosen)}`,
    pinned: { cdp: `extension:${chosen.profile}` },
    isAttended: true,
    context: { usesProfile: true, userAgent },
    open: (opening) => open(opening, pairing, chosen.profile),
  };
}
