// Checks where the settings would get a browser from, without starting or renting one.
import { chooseBrowser, findBrowser } from '../../../../hosts/find-browser.ts';
import { chooseHost } from '../../../../hosts/host.ts';
import { installBrowser } from '../../../../hosts/install/browser.ts';
import { pluginNamed } from '../../../../hosts/plugins/call.ts';
import { awsCredentials } from '../../../../hosts/providers/aws-credentials.ts';
import { BUILT_IN_PROVIDERS } from '../../../../hosts/providers/index.ts';
import type { BaseContext } from '../../../../pipeline/command.ts';
import { buildOf, installerOf } from '../traits.ts';
import { type Finding, pass } from './finding.ts';

export const usesChrome = ({ settings }: BaseContext) => settings.engine.startsWith('chrome');

export function chromeOf(context: BaseContext): Promise<string> {
  const { settings, caller } = context;
  return chooseBrowser(settings.executablePath, caller.cwd, caller.env, buildOf(context));
}

async function nameOfHost({ op, settings, caller: { cwd, env } }: BaseContext): Promise<string> {
  return (await chooseHost(op, { settings, cwd, env }, undefined)).name;
}

export async function checkBrowser(context: BaseContext, mayInstall: boolean): Promise<Finding> {
  const { settings, caller } = context;
  if (!usesChrome(context)) return pass(await nameOfHost(context));
  const build = buildOf(context);
  if (!mayInstall || settings.executablePath || (await findBrowser(caller.env, process.platform, build)))
    return pass(await chromeOf(context));
  const path = await installBrowser({ build, mirror: settings.browserMirror }, installerOf(context));
  return { status: 'fixed', message: `Installed ${path}` };
}

export async function checkProvider(context: BaseContext, provider: string, offline: boolean): Promise<Finding> {
  const name = await nameOfHost(context);
  if (provider === 'ios') return pass(name);
  if (!BUILT_IN_PROVIDERS.has(provider.toLowerCase())) {
    if (pluginNamed(context.settings, provider).capabilities.includes('browser.provider')) return pass(name);
    return { status: 'fail', message: `The ${name} offers no browser`, fix: 'Its entry must list browser.provider.' };
  }
  // AWS's own look-up may ask a server for them.
  if (provider.toLowerCase() === 'agentcore' && !offline) await awsCredentials(context.caller.env)();
  return pass(`${name}: its settings are well formed, and were not tried there`);
}
