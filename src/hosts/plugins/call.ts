// The agent-browser.plugin.v1 protocol.
import * as z from 'zod';
import { ReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine, quote, shorten } from '../../base/text.ts';
import type { Plugin } from '../../settings/groups/logins.ts';
import type { Settings } from '../../settings/table.ts';
import { type ProcessContext, runPluginProcess } from './process.ts';

const PROTOCOL = 'agent-browser.plugin.v1';
export const MANIFEST = 'plugin.manifest';
export const SHORT_LIMIT_MS = 15_000;
export const LONG_LIMIT_MS = 60_000;

const REPLY = z.looseObject({ protocol: z.literal(PROTOCOL), success: z.boolean() });

export type PluginReply = z.infer<typeof REPLY>;

export interface PluginCaller extends ProcessContext {
  settings: Settings;
  /** Called with `plugin:NAME:CAPABILITY` before a plugin starts. It throws to refuse the call. */
  authorize?(action: string): void | Promise<void>;
}

export interface PluginRequest {
  capability: string;
  type: string;
  request: unknown;
  limitMs: number;
  /** Shows the plugin's own error text. Set it only where that text cannot hold a secret. */
  showsError?: boolean;
}

/** The last entry of a name wins. */
export function pluginsOf({ plugins = [] }: Settings): Plugin[] {
  return [...new Map(plugins.map((plugin) => [plugin.name, plugin])).values()];
}

export function pluginNamed(settings: Settings, name: string): Plugin {
  const plugin = pluginsOf(settings).find((each) => each.name === name);
  if (plugin) return plugin;
  throw new ReinsError('not_found', `There is no plugin ${quote(name)}.`, {
    hint: '`reins plugin list` shows them, and `reins plugin add` adds one.',
  });
}

/** Every plugin is started from here, and nowhere else. */
export async function callPlugin(
  op: Operation,
  caller: PluginCaller,
  plugin: Plugin,
  { capability, type, request, limitMs, showsError }: PluginRequest,
): Promise<PluginReply> {
  const { name, capabilities } = plugin;
  if (capability !== MANIFEST && !capabilities.includes(capability))
    throw new ReinsError('denied', `Plugin "${name}" does not declare the capability ${oneLine(capability)}.`, {
      hint: `\`reins plugin show ${name}\` lists those that it does.`,
    });
  await caller.authorize?.(`plugin:${name}:${capability}`);
  const message = { protocol: PROTOCOL, type, capability, request };
  const { reply: given, exit } = await runPluginProcess(op, plugin, caller, message, limitMs);
  const reply = REPLY.safeParse(given).data;
  if (reply?.success && exit === 0) return reply;
  const said = showsError && typeof reply?.error === 'string' ? `: ${oneLine(shorten(reply.error, 500))}` : '.';
  const problem =
    reply && !reply.success
      ? `refused ${oneLine(type)}${said}`
      : exit === 0
        ? `did not print one JSON object with "protocol": "${PROTOCOL}" and "success".`
        : `ended with ${typeof exit === 'number' ? `exit code ${exit}` : exit}.`;
  throw new ReinsError('failed', `Plugin "${name}" ${problem}`, {
    hint: said === '.' ? 'Its output is not shown, since it may hold a secret. Run it by hand to see it.' : undefined,
  });
}

/** The part of a reply that a request asks for. `data` may stand in for it. */
export function fieldOf<T>({ name }: Plugin, reply: PluginReply, field: string, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(reply[field] ?? reply.data ?? {});
  if (!error) return data;
  const place = [field, ...(error.issues[0]?.path ?? [])].join('.');
  throw new ReinsError('failed', `The reply of plugin "${name}" has no valid ${oneLine(place)}.`);
}
