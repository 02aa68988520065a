import { arg } from '../../../base/argument.ts';
import { command, LOCAL } from '../../../pipeline/command.ts';
import { helpFor } from '../../../pipeline/command-line/help.ts';
import { batch } from './batch.ts';
import { completions } from './completions.ts';
import { configShow } from './config.ts';
import { doctor } from './doctor/index.ts';
import { install } from './install.ts';
import { mcp, mcpCall } from './mcp.ts';
import { run } from './script/index.ts';
import { skillCommands } from './skills.ts';
import { upgrade } from './upgrade.ts';

const help = command({
  words: 'help',
  asOptions: ['--help', '-h'],
  summary: 'Explain a command, or with `options` the options of all of them',
  examples: ['help click', 'help options'],
  args: { topic: arg.text('A command').many().default([]) },
  ...LOCAL,
  exemptFrom: ['badConfig'] as const,
  profiles: ['core'],
  reach: 'session',
  run: async ({ topic }, { runtime }) => ({ help: helpFor(topic, runtime.families) }),
  render: (data) => data.help,
});

const version = command({
  words: 'version',
  asOptions: ['--version', '-V'],
  summary: "Print Reins's version",
  examples: ['--version'],
  ...LOCAL,
  exemptFrom: ['badConfig'] as const,
  run: async () => ({ version: REINS_VERSION }),
  render: (data) => `reins ${data.version}`,
});

const demo = command({
  words: 'demo',
  summary: 'Drive a small sample site, and print each command with its reply',
  examples: ['demo', 'demo --serve'],
  flags: {
    serve: arg.flag('Only serve the site, for the tutorial, until interrupted'),
    port: arg.integer('With --serve, the port; 0 takes a free one', { min: 0, max: 65_535 }).default(4747),
  },
  ...LOCAL,
  role: 'terminal',
  deadlineMs: ({ serve }, { timeout }) => (serve ? Number.POSITIVE_INFINITY : 8 * timeout),
  async run({ serve, port }, context) {
    const { runDemo, serveDemo } = await import('./demo.ts');
    return { steps: serve ? await serveDemo(port, context) : await runDemo(context) };
  },
  render: ({ steps }) =>
    steps
      .map(({ command: line, reply }) => `$ reins ${line}\n${reply}`)
      .join('\n')
      .trimEnd(),
});

export const program = {
  batch,
  run,
  mcp,
  mcpCall,
  ...skillCommands,
  configShow,
  install,
  upgrade,
  doctor,
  completions,
  demo,
  help,
  version,
};
