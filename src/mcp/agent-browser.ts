// agent-browser's tool names and fields, where they differ from those that the declarations give.
import { type Argument, arg } from '../base/argument.ts';
import { type Field, settingField, type Tool } from './tools.ts';

export const AGENT_BROWSER_PREFIX = 'agent_browser_';

/** A parameter or setting of ours; or that, with the type that the field has there. */
type Target = string | [key: string, argument: Argument, conversion?: Pick<Field, 'toItems' | 'toValue'>];

interface Variant {
  /** Our tool, if its name differs. */
  of?: string;
  fields?: Record<string, Target>;
  preset?: Record<string, unknown>;
  /** Leaves out the parameters that `fields` doesn't name. */
  isNarrow?: boolean;
}

const COMMON: Record<string, Target> = {
  ...Object.fromEntries(
    'session namespace restore restoreSave restoreCheckUrl restoreCheckText allowedDomains idleTimeout'
      .split(' ')
      .map((key) => [key, key]),
  ),
  timeoutMs: 'timeout',
};

const waitFor = (fields: Record<string, Target>, preset?: Variant['preset']): Variant => ({
  of: 'wait',
  fields: { ...fields, waitTimeoutMs: 'timeout' },
  preset,
  isNarrow: true,
});

const NO_PREFERENCE = 'no-preference';
const preference = (choices: string[]) => arg.choice([...choices, NO_PREFERENCE], 'What pages see').optional();

const WITH_JSON = 'react_tree react_inspect react_renders_start react_renders_stop react_suspense vitals a11y'.split(
  ' ',
);

const VARIANTS: Record<string, Variant> = {
  open: { fields: { headed: 'headed', webgpu: 'webgpu', webmcp: 'webmcp' } },
  read: { fields: { readTimeoutMs: 'timeout' } },
  snapshot: { fields: { includeUrls: 'urls' }, preset: { interactive: true } },
  screenshot: {
    fields: {
      fullPage: 'full',
      annotate: 'annotate',
      format: 'screenshotFormat',
      quality: 'screenshotQuality',
      screenshotDir: 'screenshotDir',
    },
  },
  type: { fields: { delayMs: 'delay' } },
  press: { fields: { key: ['keys', arg.text('A key or a chord')] } },
  find: { fields: { locator: 'by', value: 'query', text: 'value' } },
  mouse_move: { fields: { durationMs: 'duration' } },
  wait_ms: waitFor({ ms: ['target', arg.integer('Milliseconds', { min: 0 })] }),
  wait_for_selector: waitFor({ selector: ['target', arg.selector()], state: 'state' }),
  wait_for_text: waitFor({ text: ['text', arg.text('The text to wait for')] }),
  wait_for_url: waitFor({ url: ['url', arg.text('A part of the URL, or a glob')] }),
  wait_for_load: waitFor({ state: ['load', arg.choice(['load', 'domcontentloaded', 'networkidle'], 'The state')] }),
  wait_for_function: waitFor({ expression: ['fn', arg.text('A JavaScript expression')] }),
  wait_for_download: waitFor({ path: ['target', arg.path('Where to save it').optional()] }, { download: true }),
  frame_switch: { of: 'frame', fields: { frame: 'selector' } },
  frame_main: { of: 'frame', preset: { selector: 'main' }, isNarrow: true },
  connect: { fields: { target: 'endpoint', pinTab: 'pinTab' } },
  set_offline: { fields: { enabled: 'offline' } },
  set_media: {
    fields: {
      colorScheme: [
        'features',
        preference(['dark', 'light']),
        { toItems: (scheme) => (scheme === NO_PREFERENCE ? [] : [scheme]) },
      ],
      reducedMotion: [
        'features',
        preference(['reduce']),
        { toItems: (wish) => (wish === NO_PREFERENCE ? [] : ['reduced-motion']) },
      ],
    },
  },
  auth_login: {
    fields: { noNavigate: ['navigate', arg.flag('Use the page that is open'), { toValue: (stays) => !stays }] },
  },
  swipe: { fields: { amount: 'distance' } },
  doctor: { fields: { debug: 'debug', headed: 'headed', webgpu: 'webgpu' } },
  ...Object.fromEntries(WITH_JSON.map((name) => [name, { fields: { json: 'json' } }])),
  // Named so that it stays beside the variant that is made of it.
  cookies_set: {},
  cookies_set_curl: { of: 'cookies_set', fields: { file: 'curl', domain: 'domain', url: 'url' }, isNarrow: true },
  state_clean: { fields: { olderThanDays: 'olderThan' } },
  state_rename: { fields: { oldName: 'from', newName: 'to' } },
  diff_screenshot: { fields: { fullPage: 'full' } },
  diff_url: { fields: { fullPage: 'full' } },
  remove_init_script: { fields: { id: 'identifier' } },
  webmcp_list: { fields: { tool: 'name', frameId: 'frame' } },
  webmcp_invoke: { fields: { tool: 'name', frameId: 'frame', waitTimeoutMs: 'timeout' } },
  webmcp_result: { fields: { invocationId: 'id', waitTimeoutMs: 'timeout' } },
  webmcp_cancel: { fields: { invocationId: 'id' } },
  plugin_add: { fields: { reference: 'source', capabilities: 'capability' } },
  plugin_run: { fields: { requestType: 'type' } },
  skills_get: { fields: { refs: 'ref' } },
};

function adapt(name: string, tool: Tool, { fields = {}, preset, isNarrow }: Variant = {}): Tool {
  const renamed = Object.entries({ ...COMMON, ...fields }).flatMap(([field, target]): [string, Field][] => {
    const [key, argument, conversion] = typeof target === 'string' ? [target] : target;
    const ours = tool.fields[key] ?? settingField(key);
    return ours ? [[field, { key, argument: argument ?? ours.argument, ...conversion }]] : [];
  });
  const kept = Object.entries(tool.fields).filter(
    ([, { key, isUnlisted }]) => (isUnlisted || !isNarrow) && !renamed.some(([, field]) => field.key === key),
  );
  return { ...tool, name, preset, fields: Object.fromEntries([...kept, ...renamed]) };
}

/** There, one tool serves both kinds of storage. */
function withStorageMerged(tools: Tool[]): Tool[] {
  const field = 'storageType';
  const argument = arg.choice(['local', 'session'], 'Which storage');
  return tools.flatMap((tool) => {
    const [, kind, verb] = /^storage_(local|session)_(\w+)$/.exec(tool.name) ?? [];
    const twin = tools.find(({ name }) => name === `storage_session_${verb}`);
    if (!twin) return tool;
    const commands = { local: tool.command, session: twin.command };
    const fields = { [field]: { argument, key: field }, ...tool.fields };
    return kind === 'local' ? { ...tool, name: `storage_${verb}`, fields, switch: { field, commands } } : [];
  });
}

/** There, it is `device` with an action, of which there is only one. */
function asDeviceTool(tool: Tool): Tool {
  const field = 'action';
  const fields = { [field]: { argument: arg.choice(['list'], 'What to do').optional(), key: field }, ...tool.fields };
  return { ...tool, name: 'device', fields, switch: { field, commands: { list: tool.command } } };
}

export function asAgentBrowserTools(tools: Tool[]): Tool[] {
  const reshaped = withStorageMerged(tools).map((tool) => (tool.name === 'device_list' ? asDeviceTool(tool) : tool));
  return reshaped.flatMap((tool) => {
    const variants = Object.entries(VARIANTS).filter(([name, { of = name }]) => of === tool.name);
    return variants.length ? variants.map(([name, variant]) => adapt(name, tool, variant)) : adapt(tool.name, tool);
  });
}
