import { arg } from '../../../../base/argument.ts';
import { count } from '../../../../base/text.ts';
import { command } from '../../../../pipeline/command.ts';
import { MOST_TRAIL_STEPS } from '../../../../session/trail.ts';
import { formatDifferences, formatRemaining } from './format.ts';

export const recheck = command({
  words: 'recheck',
  summary: 'After an edit, load the page again, repeat the steps since the last `open`, and print what differs',
  details: 'It compares text, controls, errors and failed requests with the last time. The timeout is for each step.',
  examples: ['recheck', 'recheck --force'],
  flags: { force: arg.flag('Repeat the steps, and so their writes, on a host that is not loopback') },
  scope: 'session',
  // A step may be a login from the vault.
  reach: 'logins',
  effect: 'write',
  // Each step meets the policy by itself too.
  policy: ['navigate', 'snapshot'],
  duringDialog: 'refuse',
  profiles: ['debug'],
  role: 'runner',
  deadlineMs: (_, { timeout }) => MOST_TRAIL_STEPS * timeout,
  run: async ({ force }, context) => (await import('./repeat.ts')).repeat(context, force),
  render({ steps, differences, faults, isCompared }) {
    const repeated = `Repeated ${count(steps, 'step')}`;
    const remaining = formatRemaining(faults);
    if (differences.length)
      return [`${repeated}. Since the last time:`, ...formatDifferences(differences), ...remaining].join('\n');
    const verdict = isCompared
      ? `✓ ${repeated}: nothing differs from the last time`
      : `? ${repeated}, but the page was not read both times, so it cannot be compared`;
    return [verdict, ...remaining].join('\n');
  },
});
