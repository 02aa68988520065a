// agent-browser's tool names and fields, where they differ from those that the declarations give.
import { type Argument, arg } from '../base/argument.ts';
import { type Field, settingField, type Tool } from './tools.ts';

export const AGENT_BROWSER_PREFIX = 'agent_browser_';

/** A parameter or setting of ours; or that, with the type that the field has there. */
type Target = string | [key: string, argument: Argument];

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
  skills_get: { fields: { refs: 'ref' } },
};

function adapt(name: string, tool: Tool, { fields = {}, preset, isNarrow }: Variant = {}): Tool {
  const renamed = Object.entries({ ...COMMON, ...fields }).flatMap(([field, target]): [string, Field][] => {
    const [key, argument] = typeof target === 'string' ? [target] : target;
    const ours = tool.fields[key] ?? settingField(key);
    return ours ? [[field, { key, argument: argument ?? ours.argument }]] : [];
  });
  const kept = Object.entries(tool.fields).filter(
    ([, { key, isUnlisted }]) => (isUnlisted || !isNarrow) && !renamed.some(([, field]) => field.key === key),
  );
  return { name, command: tool.command, preset, fields: Object.fromEntries([...kept, ...renamed]) };
}

export function asAgentBrowserTools(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => {
    const variants = Object.entries(VARIANTS).filter(([name, { of = name }]) => of === tool.name);
    return variants.length ? variants.map(([name, variant]) => adapt(name, tool, variant)) : adapt(tool.name, tool);
  });
}
