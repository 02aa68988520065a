// A host is one way of getting a browser. Another engine or a cloud provider is one more branch of `hostFor`.
import { ignore, ReinsError } from '../base/errors.ts';
import type { Environment } from '../base/home.ts';
import type { Operation } from '../base/operation.ts';
import type { BrowserDriver, ContextTraits, ProxyRoute } from '../engines/driver.ts';
import { warningOfAge } from '../engines/versions.ts';
import type { Settings } from '../settings/table.ts';
import { chromiumHost } from './chromium/launch.ts';
import { BUILT_IN_PROVIDERS } from './providers/index.ts';

/** What a session's browser is started from: the settings, folder and environment of its first command. */
export interface LaunchRequest {
  settings: Settings;
  cwd: string;
  env: Environment;
}

export interface Host {
  kind: 'launched' | 'attached' | 'rented';
  /** Sessions whose hosts have the same key share a browser. It may hold secrets. */
  key: string;
  /** For people: the program, or the address less its secrets. */
  name: string;
  /** Set if only one session can use the browser. It is the error message for a second. */
  exclusive?: string;
  /** Where other programs can reach the browser by themselves. */
  endpoint?: string;
  /** The settings that lead to this same browser again, where those that were given might lead to another. */
  pinned?: Partial<Settings>;
  /** A person may be using it, so it is not closed for being idle unless that was asked for. */
  isAttended: boolean;
  /** What the caller should know when it starts. */
  warnings?: string[];
  context: ContextTraits;
  open(op: Operation): Promise<BrowserDriver>;
}

export function wantsToAttach({ cdp, autoConnect, provider }: Settings): boolean {
  return cdp !== undefined || autoConnect || provider !== undefined;
}

export const wantsExtension = ({ cdp, provider }: Settings) => !provider && /^extension(:|$)/.test(cdp ?? '');

type Warn = (text: string) => void;

async function hostFor(
  op: Operation,
  request: LaunchRequest,
  proxy: ProxyRoute | undefined,
  warn: Warn,
): Promise<Host> {
  const { provider, engine } = request.settings;
  if (wantsExtension(request.settings)) return (await import('./extension/host.ts')).extensionHost(op, request, proxy);
  if (provider === 'ios') return (await import('./ios/host.ts')).iosHost(op, request);
  if (engine === 'webkit' && !provider) return (await import('./webkit/host.ts')).webkitHost(request, proxy);
  const builtIn = BUILT_IN_PROVIDERS.get(provider?.toLowerCase() ?? '');
  if (builtIn) return (await import('./providers/host.ts')).rentedHost(await builtIn(), request, proxy, warn);
  if (provider && (engine === 'webkit' || engine === 'firefox'))
    throw new ReinsError('usage', `-p ${provider} cannot be combined with --engine ${engine}.`);
  if (provider) return (await import('./plugins/launch.ts')).providerHost(request, provider, proxy);
  if (engine === 'firefox') return (await import('./firefox/host.ts')).firefoxHost(request, proxy);
  if (wantsToAttach(request.settings)) return (await import('./chromium/attach.ts')).attachHost(op, request, proxy);
  if (engine === 'lightpanda') return (await import('./lightpanda/host.ts')).lightpandaHost(request, proxy);
  return chromiumHost(request, proxy);
}

/** `warn` is for trouble that fails no command, such as an old browser, or a rented one that could not be released. */
export async function chooseHost(
  op: Operation,
  request: LaunchRequest,
  proxy: ProxyRoute | undefined,
  warn: Warn = ignore,
): Promise<Host> {
  const host = await hostFor(op, request, proxy, warn);
  for (const warning of host.warnings ?? []) warn(warning);
  return {
    ...host,
    async open(opening) {
      const browser = await host.open(opening);
      const warning = warningOfAge(browser.version);
      if (warning) warn(warning);
      return browser;
    },
  };
}
