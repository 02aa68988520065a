import { arg } from '../../../../base/argument.ts';
import { count } from '../../../../base/text.ts';
import { command } from '../../../../pipeline/command.ts';
import { PartialFailure } from '../../../../pipeline/reply.ts';
import { SET_UP } from '../traits.ts';
import type { Check } from './finding.ts';

const MARKS = { pass: '✓', fixed: '✓', warn: '⚠', fail: '✗' };

function render({ checks }: { checks: Check[] }): string {
  const width = Math.max(...checks.map(({ id }) => id.length));
  const indent = `\n${' '.repeat(width + 4)}`;
  return checks
    .map(({ id, status, message, fix }) => {
      const text = [message, ...(fix ? [`Fix: ${fix}`] : [])].join('\n').replaceAll('\n', indent);
      return `${MARKS[status]} ${id.padEnd(width)}  ${text}`;
    })
    .join('\n');
}

export const doctor = command({
  words: 'doctor',
  summary: 'Check the installation, and name the fix for each fault',
  details:
    'It always removes the files of daemons that have died. With --webgpu it also checks that WebGPU renders. With -p it checks that provider in place of the local browser, and rents nothing.',
  examples: ['doctor', 'doctor --offline --quick', 'doctor --fix', 'doctor -p browserbase'],
  flags: {
    fix: arg.flag("Also repair: install a missing browser, and make Reins's folder private"),
    offline: arg.flag('Leave out the network check'),
    quick: arg.flag('Leave out the trial launch'),
  },
  ...SET_UP,
  exemptFrom: ['badConfig'] as const,
  async run(input, context) {
    const checks = await (await import('./checks.ts')).runChecks(input, context);
    const failed = checks.filter(({ status }) => status === 'fail').length;
    if (failed) throw new PartialFailure('failed', `${count(failed, 'check')} failed.`, { checks }, render({ checks }));
    return { checks };
  },
  render,
});
