import * as z from 'zod';
import { arg, COMMAS } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { command, LOCAL } from '../../../pipeline/command.ts';
import { PartialFailure } from '../../../pipeline/reply.ts';
import { TOOL_PROFILES } from '../../../settings/groups/chat.ts';
import { type McpResult, waysIn } from '../../ways-in.ts';

const PROFILES = arg.choice(TOOL_PROFILES, 'The profiles of tools to offer, with commas').many(COMMAS);
const FIELDS = arg.json(z.record(z.string(), z.unknown()), 'Its arguments, or - to read them from standard input');

const RESULT_FLAGS = {
  toolPrefix: arg
    .name("The start of each tool's name; agent_browser_ also gives that tool's fields")
    .default('browser_')
    .named('PREFIX'),
  maxImageSize: arg.integer('Scale an image down to this many pixels on its longer side', { min: 64 }).default(1568),
  maxReplyTokens: arg.integer('Cut a reply after this many tokens of 4 bytes', { min: 100 }).default(10_000),
};

const SERVER = {
  ...LOCAL,
  effect: 'write' as const,
  role: 'terminal' as const,
  onSight: 'keepCode' as const,
  deadlineMs: () => Number.POSITIVE_INFINITY,
};

function loadMcp() {
  if (waysIn.loadMcp) return waysIn.loadMcp();
  throw new ReinsError('unsupported', 'Only the `reins` command starts an MCP server.');
}

export const mcp = command({
  words: 'mcp',
  summary: 'Serve the commands as MCP tools, on standard input and output or over HTTP',
  details: 'The settings that it starts with hold for every call. A call can tighten them, never loosen them.',
  examples: ['mcp', 'mcp --tools core,network', 'mcp --transport http --port 3100'],
  flags: {
    tools: PROFILES.default(['core']),
    transport: arg.choice(['stdio', 'http'], 'How clients reach it').default('stdio'),
    host: arg.text('Short for --mcp-http-host').optional(),
    port: arg.integer('Short for --mcp-http-port', { min: 0, max: 65_535 }).optional(),
    structured: arg
      .choice(
        ['auto', 'on', 'off'],
        'Give results as data too; auto does, except to clients that would show it to their model',
      )
      .default('auto'),
    ...RESULT_FLAGS,
  },
  ...SERVER,
  async run({ transport, host, port, ...options }, context): Promise<object> {
    const { mcpHttpHost, mcpHttpPort } = context.settings;
    if (!options.tools.length) throw new ReinsError('usage', '--tools needs a profile, such as core.');
    if (transport === 'stdio' && (host !== undefined || port !== undefined))
      throw new ReinsError('usage', '--host and --port need --transport http.');
    const server = await loadMcp();
    return transport === 'stdio'
      ? server.serveOverStdio(options, context)
      : server.serveOverHttp({ ...options, host: host ?? mcpHttpHost, port: port ?? mcpHttpPort }, context);
  },
  render: () => '',
});

const textOf = ({ content }: McpResult) => content.flatMap(({ text }) => text ?? []).join('\n');

/** A script that names one of agent-browser's tools expects the whole result, as that program prints it. */
const printed = (result: McpResult, tool: string) =>
  tool.startsWith('agent_browser_') ? JSON.stringify(result) : textOf(result);

export const mcpCall = command({
  words: 'mcp call',
  summary: 'Call one MCP tool without a server, and print its result',
  examples: [`mcp call browser_open '{"url":"example.com"}'`, 'mcp call browser_get_title --json'],
  args: {
    tool: arg.text("The tool's name"),
    arguments: arg.text(FIELDS.traits.help).optional().named('JSON'),
  },
  flags: { tools: PROFILES.default(['all']), ...RESULT_FLAGS },
  ...SERVER,
  async run({ tool, arguments: text = '{}', ...options }, context) {
    const given = FIELDS.check(text === '-' ? await context.caller.readStdin() : text, 'JSON');
    const result = await (await loadMcp()).callOnce(tool, given, { ...options, structured: 'on' }, context);
    if (result.isError)
      throw new PartialFailure('failed', 'The tool gave an error.', { ...result }, printed(result, tool));
    return result;
  },
  render: (result, { tool }) => printed(result, tool),
});
