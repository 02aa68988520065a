// Runs a script, and makes its reply: what it printed, its notices, and after a failure the page.
import { hasCode, ReinsError, toReinsError } from '../../../../base/errors.ts';
import { Operation } from '../../../../base/operation.ts';
import { oneLine, shorten } from '../../../../base/text.ts';
import type { BaseContext } from '../../../../pipeline/command.ts';
import { PartialFailure } from '../../../../pipeline/reply.ts';
import { resolveSettings } from '../../../../settings/resolve.ts';
import { decodeText, parsing, readBytes, unfenced } from '../../../../store/reading.ts';
import { inSandbox } from '../../../../worker/sandbox/run.ts';
import { glanceAtPage } from '../../../shared/glance.ts';
import { assignments } from '../../../shared/variables.ts';
import { errorOf, stoppedAtStep } from './failure.ts';
import { Steps } from './steps.ts';

const COMPUTE_MS = 10_000;
const LONGEST_SCRIPT = 1_000_000;
/** A script that floods its output should not flood its caller too. */
const KEPT_OF_FLOOD = 2000;

interface ScriptInput {
  file: string | undefined;
  script: string | undefined;
  stdin: boolean;
  var: string[] | undefined;
  maxSteps: number;
  maxTime: number;
  confined: boolean;
}

async function readSource({ file, script, stdin }: ScriptInput, { op, caller, settings }: BaseContext) {
  if ([file, script, stdin || undefined].filter((given) => given !== undefined).length !== 1)
    throw new ReinsError('missing_arguments', '`run` takes one script: as a file, with -e or from --stdin.');
  const bytes = file && (await readBytes(file));
  const source = bytes
    ? parsing(file, () => decodeText(bytes))
    : (script ?? (await op.within(settings.timeout, caller.readStdin())));
  if (!source?.trim()) throw new ReinsError('missing_arguments', 'The script is empty.');
  if (source.length > LONGEST_SCRIPT)
    throw new ReinsError('limit_reached', `A script holds at most ${LONGEST_SCRIPT} characters.`);
  return /^\s*```/.test(source) ? unfenced(source) : source;
}

export async function runScript(input: ScriptInput, context: BaseContext) {
  const { caller, settings } = context;
  const computeMs = Math.min(COMPUTE_MS, settings.timeout);
  const script = { source: await readSource(input, context), vars: assignments(input.var), computeMs };
  const { warnings: told } = await resolveSettings(context.options, caller.cwd, caller.env);
  const steps = new Steps(context, { ...input, told });
  const lines: string[] = [];
  let result: unknown;
  let error: ReinsError | undefined;
  let isFlood = false;

  using op = new Operation(input.maxTime, context.op.signal);
  try {
    const ending = await inSandbox(op, script, {
      step: (words, line) => steps.take(op, words, line),
      print: (text) => lines.push(text),
      takeResult(value) {
        result = value;
        lines.push(typeof value === 'string' ? value : JSON.stringify(value));
      },
    });
    error = errorOf(ending, steps.taken, computeMs);
    isFlood = ending.how === 'overLimit';
  } catch (thrown) {
    context.op.signal.throwIfAborted();
    const overtime = `It has run for its limit of ${input.maxTime / 1000} s.`;
    error = hasCode(thrown, 'timeout')
      ? new ReinsError('limit_reached', overtime, { hint: 'Allow more with --max-time.' })
      : toReinsError(thrown);
    const last = steps.taken.at(-1);
    if (last) error = stoppedAtStep(last, error);
  }

  for (const { number, line, error: caught } of steps.taken) {
    if (caught && number !== error?.data?.step)
      steps.notices.add('failure', `The script went on after a failure at line ${line}: ${oneLine(caught.message)}`);
  }
  for (const notice of steps.notices.lines) context.warn(notice);
  const output = isFlood ? shorten(lines.join('\n'), KEPT_OF_FLOOD) : lines.join('\n');
  steps.views.notePrinted(output);
  const data = { output, result, steps: steps.taken.length };
  if (!error) return data;

  const hasBegun = data.steps > 0 || output !== '';
  const page = data.steps && !error.data?.confirmation_required && (await glanceAtPage(context, steps.place));
  const hint = [error.hint, page].filter(Boolean).join('\n') || undefined;
  // Exit code 2 would say that nothing was done.
  const code = error.exitCode === 2 && hasBegun ? 'failed' : error.code;
  const facts = { ...error.data, ...data };
  throw output
    ? new PartialFailure(code, error.message, facts, output, hint)
    : new ReinsError(code, error.message, { hint, data: facts });
}
