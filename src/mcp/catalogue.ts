// Which tools a server offers: its profiles, its prefix, and what its transport allows.
import { ReinsError } from '../base/errors.ts';
import { nearest, quote } from '../base/text.ts';
import { COMMAND } from '../commands/registry.ts';
import type { McpOptions } from '../commands/ways-in.ts';
import { type Command, command, type McpProfile } from '../pipeline/command.ts';
import { AGENT_BROWSER_PREFIX, asAgentBrowserTools } from './agent-browser.ts';
import { describeTool, type Tool, toolFor } from './tools.ts';

const PROFILES: Record<McpProfile | 'all', string> = {
  core: 'Everyday work: navigating, looking, acting, waiting, tabs, tables and files',
  network: 'Routes, requests, HAR files, headers and going offline',
  state: 'Cookies, storage, saved logins, sessions and skills',
  debug: 'Console, traces, recordings, audits, diffs and set-up',
  tabs: 'History, tabs, windows, frames and dialogs',
  react: 'React components and web vitals',
  mobile: 'Devices, viewports, and raw mouse and keyboard input',
  all: 'Every tool',
};

/** In MCP's core set, though not in the chat's. Without them a common task takes many calls, or cannot be done. */
const ALSO_IN_CORE: Command[] = [COMMAND.extract, COMMAND.batch, COMMAND.upload, COMMAND.download, COMMAND.hover];

const isIn = (profile: string, declared: Command) =>
  profile === 'all' ||
  declared.profiles.some((own) => own === profile) ||
  (profile === 'core' && ALSO_IN_CORE.includes(declared));

export class Catalogue {
  readonly #prefix: string;
  readonly #everything: Tool[];
  readonly #offered: Tool[];

  constructor(
    commands: [method: string, command: Command][],
    { tools: profiles, toolPrefix }: McpOptions,
    always: string[] = [],
  ) {
    const toolsProfiles = command({
      words: 'tools profiles',
      summary: 'List the other tools that this server can be started with',
      examples: [],
      scope: 'local',
      reach: 'session',
      output: 'own',
      effect: 'read',
      policy: [],
      duringDialog: 'run',
      profiles: ['core'],
      run: async () => ({
        profiles: Object.entries(PROFILES).map(([name, description]) => ({
          name,
          description,
          active: profiles.includes(name) || profiles.includes('all'),
          tools: this.#everything.filter((tool) => isIn(name, tool.command)).map((tool) => tool.name),
        })),
      }),
      render: (data) =>
        [
          ...data.profiles.map(
            ({ name, description, active, tools }) =>
              `${name}${active ? ' (active)' : ''}: ${description}${name === 'all' ? '' : `\n  ${tools.join(' ')}`}`,
          ),
          'The user chooses them when the server starts, as in `reins mcp --tools core,network`.',
        ].join('\n'),
    });
    const own = [...commands.filter(([, { role }]) => role !== 'terminal'), ['toolsProfiles', toolsProfiles] as const];
    const tools = own.map(([method, declared]) => toolFor(method, declared));
    this.#prefix = toolPrefix;
    this.#everything = toolPrefix === AGENT_BROWSER_PREFIX ? asAgentBrowserTools(tools) : tools;
    this.#offered = this.#everything.filter(
      (tool) => always.includes(tool.name) || profiles.some((profile) => isIn(profile, tool.command)),
    );
  }

  list() {
    // The core tools are in every prompt, so they are described briefly; the help tool has the rest.
    const isBrief = (tool: Tool) => this.#prefix !== AGENT_BROWSER_PREFIX && isIn('core', tool.command);
    return this.#offered.map((tool) => describeTool(tool, this.#prefix, isBrief(tool)));
  }

  /** By its whole name. */
  find(name: string): Tool {
    const isNamed = (tool: Tool) => this.#prefix + tool.name === name;
    const tool = this.#offered.find(isNamed);
    if (tool) return tool;
    const other = this.#everything.find(isNamed);
    const [guess] = nearest(
      name,
      this.#offered.map((offered) => this.#prefix + offered.name),
    );
    throw new ReinsError('unknown_command', `Unknown tool: ${quote(name)}.`, {
      hint: other
        ? `It needs a server started with --tools ${other.command.profiles[0] ?? 'all'}.`
        : guess && `Did you mean ${guess}?`,
    });
  }
}
