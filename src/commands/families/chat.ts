import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { command } from '../../pipeline/command.ts';
import { type ChatResult, describeUsage } from '../chat-port.ts';
import { waysIn } from '../ways-in.ts';

const toldQuietly = new WeakSet<ChatResult>();

export const chat = command({
  words: 'chat',
  summary: 'Have a model carry out an instruction in the browser; without one, start a conversation',
  details:
    'It needs AI_GATEWAY_API_KEY, or --chat-url and --model for an OpenAI-compatible endpoint. Ctrl-C stops an instruction, and `quit` ends a conversation.',
  examples: [
    'chat "open example.com and summarize it"',
    'chat -t docs -q "what does this page say about pricing?"',
    'chat --chat-url http://localhost:11434/v1 --model qwen3',
  ],
  args: { instruction: arg.text('What to do, in plain words').many().optional() },
  // These are settings too, but after a command's name only its own short options are read.
  flags: {
    quiet: arg.flag("Print only the model's text").short('q'),
    verbose: arg.flag("Print each command's reply too").short('v'),
    tab: arg.text('Keep the model to this tab (an id or label)').optional().short('t'),
  },
  scope: 'local',
  reach: 'machine',
  effect: 'write',
  // Each of the model's commands meets the policy by itself, and each instruction has a deadline of its own.
  policy: [],
  deadlineMs: () => Number.POSITIVE_INFINITY,
  duringDialog: 'run',
  profiles: [],
  role: 'terminal',
  onSight: 'keepCode',
  async run(input, context) {
    const quiet = input.quiet || context.settings.quiet;
    const verbose = input.verbose || context.settings.verbose;
    const tab = input.tab ?? context.settings.tab;
    const instruction = input.instruction?.join(' ').trim();
    if (quiet && verbose) throw new ReinsError('usage', '--quiet and --verbose exclude each other.');
    if (instruction === '')
      throw new ReinsError('usage', 'The instruction is empty.', { hint: 'Leave it out to start a conversation.' });
    if (!waysIn.loadChat) throw new ReinsError('unsupported', 'Only the `reins` command starts a chat.');
    const settings = { ...context.settings, quiet, verbose, tab };
    const result = await (await waysIn.loadChat()).converse(instruction, { ...context, settings });
    if (quiet) toldQuietly.add(result);
    return result;
  },
  // All else was printed as it came.
  render: (result) => (toldQuietly.has(result) ? '' : `(${describeUsage(result.usage)})`),
});
