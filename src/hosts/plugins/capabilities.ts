// What Reins asks of plugins: a function for each capability.
import * as z from 'zod';
import { ReinsError } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import type { Plugin } from '../../settings/groups/logins.ts';
import {
  callPlugin,
  fieldOf,
  LONG_LIMIT_MS,
  MANIFEST,
  type PluginCaller,
  type PluginReply,
  pluginNamed,
  pluginsOf,
  SHORT_LIMIT_MS,
} from './call.ts';

const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const texts = z
  .array(z.string())
  .nullish()
  .transform((list) => list ?? []);

const MANIFEST_FIELDS = z.object({ name: text, description: text, capabilities: texts });
const CREDENTIAL = z.object({
  username: z.string(),
  password: z.string().min(1),
  url: text,
  otp: text,
  usernameSelector: text,
  passwordSelector: text,
  submitSelector: text,
});
const BROWSER = z.object({
  cdpUrl: text,
  wsUrl: text,
  connectUrl: text,
  cdp_url: text,
  cleanup: z.unknown().optional(),
});
const LAUNCH = z.object({ args: texts, extensions: texts, initScripts: texts, userAgent: text });

/** These have commands of their own, which keep their replies out of the output. */
const RESERVED = /^(credential\.(read|resolve)|browser\.(provider|launch|close)|launch\.mutate|plugin\.manifest)$/i;

export async function readManifest(op: Operation, caller: PluginCaller, plugin: Plugin) {
  const call = { capability: MANIFEST, type: MANIFEST, request: {}, limitMs: LONG_LIMIT_MS, showsError: true };
  return fieldOf(plugin, await callPlugin(op, caller, plugin, call), 'manifest', MANIFEST_FIELDS);
}

export async function resolveCredential(
  op: Operation,
  caller: PluginCaller,
  name: string,
  request: { profileName: string; itemRef: string | null; url: string | null },
) {
  const plugin = pluginNamed(caller.settings, name);
  const call = { capability: 'credential.read', type: 'credential.resolve', request, limitMs: SHORT_LIMIT_MS };
  return fieldOf(plugin, await callPlugin(op, caller, plugin, call), 'credential', CREDENTIAL);
}

export function runCommand(
  op: Operation,
  caller: PluginCaller,
  name: string,
  type: string,
  request: unknown,
): Promise<PluginReply> {
  const plugin = pluginNamed(caller.settings, name);
  if (RESERVED.test(type.trim()))
    throw new ReinsError('denied', `\`plugin run\` does not send ${type.trim()}.`, {
      hint: 'Use `auth login --credential-provider`, `--provider` or `plugin add`. Launch plugins run by themselves.',
    });
  const capability = plugin.capabilities.includes(type) ? type : 'command.run';
  return callPlugin(op, caller, plugin, { capability, type, request, limitMs: LONG_LIMIT_MS, showsError: true });
}

export interface ProvidedBrowser {
  cdpUrl: string;
  /** Tells the plugin that the browser is no longer needed. It has a deadline of its own. */
  release(): Promise<void>;
}

export async function provideBrowser(
  op: Operation,
  caller: PluginCaller,
  name: string,
  launchOptions: object,
): Promise<ProvidedBrowser> {
  const plugin = pluginNamed(caller.settings, name);
  const capability = 'browser.provider';
  const request = { provider: name, session: caller.settings.session, launchOptions };
  const call = { capability, type: 'browser.launch', request, limitMs: LONG_LIMIT_MS };
  const { cleanup, ...urls } = fieldOf(plugin, await callPlugin(op, caller, plugin, call), 'browser', BROWSER);
  const release = async () => {
    if (cleanup === undefined || cleanup === null) return;
    using closing = new Operation(2 * SHORT_LIMIT_MS);
    const closeRequest = { capability, type: 'browser.close', request: cleanup, limitMs: SHORT_LIMIT_MS };
    // Closing needs no authorization, since a browser that is left running would run up a bill.
    await callPlugin(closing, { ...caller, authorize: undefined }, plugin, closeRequest);
  };
  const cdpUrl = urls.cdpUrl ?? urls.wsUrl ?? urls.connectUrl ?? urls.cdp_url;
  if (cdpUrl) return { cdpUrl, release };
  await release();
  throw new ReinsError('failed', `The reply of plugin "${name}" has no valid browser.cdpUrl.`);
}

/** `initScripts` are source text, not paths. */
export type LaunchAdditions = z.infer<typeof LAUNCH>;

/** Asks each launch.mutate plugin in turn. Their lists add up, and the last user agent wins. */
export async function mutateLaunch(
  op: Operation,
  caller: PluginCaller,
  launchOptions: object,
): Promise<LaunchAdditions> {
  const capability = 'launch.mutate';
  const request = { session: caller.settings.session, launchOptions };
  const all: LaunchAdditions = { args: [], extensions: [], initScripts: [], userAgent: undefined };
  for (const plugin of pluginsOf(caller.settings).filter(({ capabilities }) => capabilities.includes(capability))) {
    const reply = await callPlugin(op, caller, plugin, {
      capability,
      type: capability,
      request,
      limitMs: SHORT_LIMIT_MS,
    });
    const added = fieldOf(plugin, reply, 'launch', LAUNCH);
    for (const list of ['args', 'extensions', 'initScripts'] as const) all[list].push(...added[list]);
    all.userAgent = added.userAgent ?? all.userAgent;
  }
  return all;
}
