import { arg } from '../../../../base/argument.ts';
import { count } from '../../../../base/text.ts';
import { command } from '../../../../pipeline/command.ts';

export const run = command({
  words: 'run',
  summary:
    "Run JavaScript that loops over commands: `await reins('click', 'e3')` gives {data, text, report}. Only what it logs or returns is printed",
  details:
    'The script runs outside the page, with no files, network or environment. It has 128 MB, may compute for 10 s between steps, and may print a million characters. A step that fails throws an error with `code` and `hint`. The timeout is for each step.',
  examples: [
    `run -e "return (await reins('get', 'title')).data.title"`,
    'run totals.js --var month=May',
    'run --stdin',
  ],
  args: { file: arg.path('A file with the script').with({ isRead: true }).optional() },
  flags: {
    script: arg.secret('The script').optional().short('e').named('CODE'),
    stdin: arg.flag('Read the script from standard input'),
    var: arg.secret('A value for `vars.NAME`').many().optional().named('NAME=VALUE'),
    maxSteps: arg.integer('The most steps that it may take', { min: 1, max: 100_000 }).default(1000),
    maxTime: arg.duration('The longest that it may run', { min: 1 }).default(600_000),
    confined: arg.flag("Allow its steps only what a chat's model may do"),
  },
  scope: 'daemon',
  reach: 'session',
  role: 'runner' as const,
  output: 'private',
  starts: true,
  effect: 'write',
  // Each step meets the policy, and its deadline, by itself.
  policy: [],
  deadlineMs: () => Number.POSITIVE_INFINITY,
  duringDialog: 'run',
  profiles: ['core'],
  run: async (input, context) => (await import('./run-script.ts')).runScript(input, context),
  render: ({ output, steps }) => output || `✓ The script printed nothing, after ${count(steps, 'step')}`,
});
