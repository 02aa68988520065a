import * as z from 'zod';
import { Argument, arg } from '../../../base/argument.ts';
import { command } from '../../../pipeline/command.ts';

const STEP = new Argument(
  () => z.union([z.string(), z.array(z.string())], 'expected a command line, or a list of words'),
  {
    kind: 'secret',
    help: 'A command line without `reins`; without any, a JSON array of them is read from standard input',
    fromText: (text) => text,
  },
);

export const batch = command({
  words: 'batch',
  summary: "Run several commands in one call, and report the page's changes once, at the end",
  details: 'In JSON, each command is a list of words. With --json the output is an array with one entry for each.',
  examples: ['batch "fill e2 Ada" "click e3"', 'batch --bail --json'],
  args: { commands: STEP.many().optional().named('COMMAND') },
  flags: {
    bail: arg.flag('Stop at the first failure'),
    omitCommand: arg.flag("With --json, give each entry's index in place of its command"),
  },
  scope: 'daemon',
  reach: 'session',
  role: 'runner' as const,
  output: 'unmasked',
  starts: true,
  effect: 'write',
  // Each step meets the policy, and its deadline, by itself.
  policy: [],
  deadlineMs: () => Number.POSITIVE_INFINITY,
  duringDialog: 'run',
  profiles: ['debug'],
  run: async (input, context) => (await import('./run-batch.ts')).runBatch(input, context),
  render: ({ text }) => text,
});
