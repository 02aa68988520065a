import { arg } from '../../../base/argument.ts';
import { chooseBrowser, findBrowser } from '../../../hosts/find-browser.ts';
import { command } from '../../command.ts';
import { helpFor } from '../../command-line/help.ts';

const LOCAL = {
  scope: 'local' as const,
  effect: 'read' as const,
  policy: [],
  duringDialog: 'run' as const,
  profiles: [],
};

const help = command({
  words: 'help',
  summary: 'Explain a command, or with `options` the options of all of them',
  examples: ['help click', 'help options'],
  args: { topic: arg.text('A command').many().default([]) },
  ...LOCAL,
  run: async ({ topic }, { runtime }) => ({ help: helpFor(topic, runtime.families) }),
  render: (data) => data.help,
});

const version = command({
  words: 'version',
  summary: "Print Reins's version",
  examples: ['--version'],
  ...LOCAL,
  run: async () => ({ version: REINS_VERSION }),
  render: (data) => `reins ${data.version}`,
});

const demo = command({
  words: 'demo',
  summary: 'Drive a small sample site, and print each command with its reply',
  examples: ['demo'],
  ...LOCAL,
  deadlineMs: (_, { timeout }) => 8 * timeout,
  run: async (_, context) => ({ steps: await (await import('./demo.ts')).runDemo(context) }),
  render: ({ steps }) =>
    steps
      .map(({ command: line, reply }) => `$ reins ${line}\n${reply}`)
      .join('\n')
      .trimEnd(),
});

const install = command({
  words: 'install',
  summary: 'Install a browser, unless there is one',
  examples: ['install'],
  ...LOCAL,
  effect: 'write',
  deadlineMs: () => 30 * 60_000,
  async run(_, { caller: { cwd, env, progress = () => {} }, settings }) {
    const found = settings.executablePath ? chooseBrowser(settings.executablePath, cwd, env) : findBrowser(env);
    return {
      installed: !found,
      path: found ?? (await (await import('../../../hosts/install.ts')).installBrowser(env, progress)),
    };
  },
  render: ({ installed, path }) => `✓ ${installed ? 'Installed' : 'Found'} a browser: ${path}`,
});

export const program = { install, demo, help, version };
