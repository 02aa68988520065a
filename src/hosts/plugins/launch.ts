// Plugins' part in getting a browser: changing a launch, or providing the browser itself.

import { resolvePath } from '../../base/home.ts';
import { logFailure } from '../../base/log.ts';
import type { Operation } from '../../base/operation.ts';
import type { ProxyRoute } from '../../engines/driver.ts';
import { attachHost } from '../chromium/attach.ts';
import type { Host } from '../host.ts';
import type { PluginCaller } from './call.ts';
import { mutateLaunch, provideBrowser } from './capabilities.ts';

/** The settings with what the launch.mutate plugins add, and their init scripts as source text. */
export async function withLaunchPlugins(op: Operation, caller: PluginCaller) {
  const { settings, cwd, env } = caller;
  const { headed, engine, args = [], extensions = [], hideScrollbars, allowFileAccess, webgpu, noXvfb } = settings;
  const { userAgent = null, colorScheme = null, downloadPath = null } = settings;
  const added = await mutateLaunch(op, caller, {
    headless: !headed,
    engine,
    args,
    extensions,
    userAgent,
    colorScheme,
    downloadPath,
    hideScrollbars,
    allowFileAccess,
    webgpu,
    noXvfb,
  });
  return {
    settings: {
      ...settings,
      args: [...args, ...added.args],
      extensions: [...extensions, ...added.extensions.map((path) => resolvePath(path, cwd, env))],
      userAgent: added.userAgent ?? settings.userAgent,
    },
    initScripts: added.initScripts,
  };
}

/** Each session gets a browser of its own from the plugin, which is told when the session is done with it. */
export function providerHost(caller: PluginCaller, name: string, proxy: ProxyRoute | undefined): Host {
  const { settings } = caller;
  const { headed, engine, userAgent, colorScheme = null, isolated, ignoreHttpsErrors } = settings;
  return {
    kind: 'attached',
    key: JSON.stringify(['plugin', name, settings.session]),
    name: `plugin "${name}"`,
    isAttended: false,
    context: { usesProfile: !isolated, proxy, userAgent, ignoreHttpsErrors },
    async open(op) {
      const options = { headed, engine, userAgent: userAgent ?? null, colorScheme };
      const { cdpUrl, release } = await provideBrowser(op, caller, name, options);
      const logRelease = logFailure(`releasing the browser of plugin "${name}"`);
      try {
        const host = await attachHost(op, { ...caller, settings: { ...settings, cdp: cdpUrl } }, proxy);
        const browser = await host.open(op);
        const disconnect = browser.close.bind(browser);
        browser.close = () => disconnect().finally(() => release().catch(logRelease));
        return browser;
      } catch (error) {
        await release().catch(logRelease);
        throw error;
      }
    },
  };
}
