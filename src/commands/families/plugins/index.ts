import * as z from 'zod';
import { arg, COMMAS } from '../../../base/argument.ts';
import { hasCode, ReinsError } from '../../../base/errors.ts';
import { columns, oneLine } from '../../../base/text.ts';
import { LONG_LIMIT_MS, pluginNamed, pluginsOf } from '../../../hosts/plugins/call.ts';
import { readManifest, runCommand } from '../../../hosts/plugins/capabilities.ts';
import { pluginCallerOf } from '../../../pipeline/checks/policy.ts';
import { command, LOCAL } from '../../../pipeline/command.ts';
import type { Plugin } from '../../../settings/groups/logins.ts';

const NAME = arg.name("The plugin's name");
/** The plugin's own limit comes first, since its error says more. */
const deadlineMs = (_: unknown, { timeout }: { timeout: number }) => Math.max(timeout, LONG_LIMIT_MS + 5000);
const capabilitiesOf = ({ capabilities }: Plugin) => oneLine(capabilities.join(', '));

const pluginAdd = command({
  words: 'plugin add',
  summary: 'Register a plugin from npm, GitHub or a file',
  details: 'This runs the plugin, to ask for its name and capabilities. It runs with all of your rights.',
  examples: ['plugin add @company/vault-plugin@1.2.3 --name vault', 'plugin add ./solver.js --capability command.run'],
  args: { source: arg.text('An npm package, owner/repo, or a path') },
  flags: {
    name: arg.name("A name in place of the manifest's").optional().named('NAME'),
    capability: arg.text('Grant this and ask for no manifest; may be repeated').many(COMMAS).optional().named('NAME'),
    project: arg.flag('Write to ./reins.json, which counts only when named by --config'),
    global: arg.flag("Write to the user's config file, which is the default"),
  },
  scope: 'local',
  reach: 'machine',
  output: 'own',
  effect: 'write',
  policy: ['eval'],
  duringDialog: 'run',
  profiles: [],
  deadlineMs,
  async run({ source, name, capability, project, global }, context) {
    const { op, caller, sources, warn } = context;
    if (caller.way !== 'cli' && caller.way !== 'library')
      throw new ReinsError('denied', 'A plugin can be added only from the command line, since that runs its code.');
    if (project && global) throw new ReinsError('usage', 'Give --project or --global, not both.');
    const { pluginFrom, register } = await import('./add.ts');
    const found = await pluginFrom(source, caller);
    const hint = 'If it has no manifest, name what it does with --capability.';
    const manifest = capability
      ? { name: undefined, capabilities: capability }
      : await readManifest(op, pluginCallerOf(context), found).catch((error: unknown) => {
          throw hasCode(error, 'failed') ? new ReinsError('failed', error.message, { hint }) : error;
        });
    if (!manifest.capabilities.length) throw new ReinsError('failed', 'The plugin declares no capability.', { hint });
    const chosen = name ?? NAME.schema.safeParse(manifest.name).data ?? NAME.check(found.name, 'plugin name');
    const plugin = { ...found, name: chosen, capabilities: manifest.capabilities };
    const taken = pluginsOf(context.settings).find((other) => other.name === chosen);
    // A manifest must not be able to put its plugin in the place of a trusted one.
    if (taken && !name && String([taken.command, taken.args]) !== String([plugin.command, plugin.args]))
      throw new ReinsError('failed', `There is already another plugin "${chosen}". Nothing was added.`, {
        hint: `Choose a name with --name; --name ${chosen} replaces the other.`,
      });
    const path = await register(plugin, context, project);
    if (project) warn(`A project's plugins count only when you pass --config ${path}.`);
    if (sources.plugins?.endsWith('_PLUGINS')) warn(`${sources.plugins} is set, and hides the plugins in ${path}.`);
    return { added: true, plugin, path };
  },
  render: ({ plugin, path }) => `✓ Added plugin "${plugin.name}" (${capabilitiesOf(plugin)}) to ${path}`,
});

const READS_CONFIG = { ...LOCAL, profiles: ['debug' as const] };

const pluginList = command({
  words: 'plugin list',
  aliases: ['plugins'],
  summary: 'List the plugins',
  examples: ['plugin list'],
  ...READS_CONFIG,
  run: async (_, { settings }) => ({ plugins: pluginsOf(settings) }),
  render: ({ plugins: all }) => columns(all.map((plugin) => [plugin.name, capabilitiesOf(plugin)])) || '(no plugins)',
});

const pluginShow = command({
  words: 'plugin show',
  summary: 'Show what a plugin runs and what it may do',
  examples: ['plugin show vault'],
  args: { name: NAME },
  ...READS_CONFIG,
  run: async ({ name }, { settings, sources }) => ({ plugin: pluginNamed(settings, name), from: sources.plugins }),
  render: ({ plugin, from = '' }) =>
    columns([
      ['name', plugin.name],
      ['command', oneLine([plugin.command, ...(plugin.args ?? [])].join(' '))],
      ['capabilities', capabilitiesOf(plugin)],
      ['from', from],
    ]),
});

const pluginRun = command({
  words: 'plugin run',
  summary: "Send a request to a plugin's own command, and print the answer",
  examples: [`plugin run captcha captcha.solve --payload '{"url":"https://example.com"}'`],
  args: { name: NAME, type: arg.text("The request's type") },
  flags: { payload: arg.json(z.record(z.string(), z.unknown()), 'The request, as a JSON object').optional() },
  scope: 'daemon',
  reach: 'daemon',
  effect: 'write',
  policy: [],
  duringDialog: 'run',
  profiles: ['debug'],
  deadlineMs,
  async run({ name, type, payload = {} }, context) {
    const reply: Record<string, unknown> = await runCommand(context.op, pluginCallerOf(context), name, type, payload);
    const { protocol: _protocol, success: _success, ...answer } = reply;
    // Most plugins answer under `data`, which then is at the same place in our envelope as in theirs.
    const { data, ...others } = answer;
    const isOnlyData = Object.values(others).every((value) => value === null);
    return isOnlyData && typeof data === 'object' && data ? data : answer;
  },
  render: (data) => JSON.stringify(data, null, 2),
});

export const plugins = { pluginAdd, pluginList, pluginShow, pluginRun };
