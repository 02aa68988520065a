// Says why a script stopped.
import { type ErrorCode, ReinsError } from '../../../../base/errors.ts';
import { oneLine, shorten } from '../../../../base/text.ts';
import { type Ending, MEMORY_MB, MOST_OUTPUT } from '../../../../worker/sandbox/protocol.ts';
import type { Step } from './steps.ts';

const OUTSIDE_THE_PAGE =
  "A script has only `reins`, `vars` and `console`. Run code in the page with reins('eval', CODE), and pause with reins('wait', MS).";

function stopped(code: ErrorCode, line: number | undefined, reason: string, hint?: string): ReinsError {
  return new ReinsError(code, `The script stopped${line ? ` at line ${line}` : ''}: ${reason}`, {
    hint,
    data: { line },
  });
}

export function stoppedAtStep({ number, line, call }: Step, { code, message, hint, data }: ReinsError): ReinsError {
  const place = `${line ? `line ${line}, ` : ''}step ${number}${call ? ` (${shorten(call, 200)})` : ''}`;
  return new ReinsError(code, `The script stopped at ${place}: ${message}`, {
    hint,
    data: { ...data, line, step: number },
  });
}

/** Undefined for a script that ran to its end. */
export function errorOf(ending: Ending, steps: Step[], computeMs: number): ReinsError | undefined {
  switch (ending.how) {
    case 'finished':
      return undefined;
    case 'stepFailed': {
      const step = steps[ending.step - 1];
      return step?.error ? stoppedAtStep(step, step.error) : stopped('failed', undefined, 'a step failed.');
    }
    case 'stuck':
      return stopped('failed', undefined, 'it awaits a promise that nothing will settle.', OUTSIDE_THE_PAGE);
    case 'threw': {
      const { name, message, line } = ending;
      const hint = name === 'ReferenceError' ? OUTSIDE_THE_PAGE : undefined;
      return stopped('evaluation_failed', line, oneLine(shorten(name ? `${name}: ${message}` : message, 2000)), hint);
    }
    case 'overLimit': {
      const reasons = {
        time: `it computed for ${computeMs / 1000} s without a step, which is its limit.`,
        memory: `it has used up its ${MEMORY_MB} MB of memory.`,
        output: `it printed more than its limit of ${MOST_OUTPUT} characters.`,
      };
      return stopped('limit_reached', ending.line, reasons[ending.limit]);
    }
  }
}
