import { ReinsError, toReinsError } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import type { WordedNotice } from '../../../page/notices.ts';
import { formatPageHeader, formatReport, type Report } from '../../../page/report/report.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import { execute } from '../../../pipeline/execute.ts';
import { envelopeOf, failure, PartialFailure, printedBare, type Reply } from '../../../pipeline/reply.ts';
import { resolveSettings } from '../../../settings/resolve.ts';
import { runOnTab } from '../../shared/read-tab.ts';
import { stepsInJson, wordsOfSteps } from './batch-input.ts';
import { stepCall } from './step-call.ts';

interface BatchInput {
  commands: (string | string[])[] | undefined;
  bail: boolean;
  omitCommand: boolean;
}

interface StepResult {
  command?: string[];
  index?: number;
  success: boolean;
  result: object | null;
  error: string | null;
  code?: string;
  hint?: string;
  report?: Report<WordedNotice>;
  news?: WordedNotice[];
  warning?: string;
}

async function readSteps({ op, caller, settings }: BaseContext) {
  const text = await op.within(settings.timeout, caller.readStdin());
  if (text !== undefined) return stepsInJson(text);
  throw new ReinsError('missing_arguments', '`batch` got no commands, as arguments or on standard input.');
}

function linesOf(number: number, { text, error, report, news, warnings }: Reply, showsChanges: boolean): string[] {
  const told =
    report &&
    (showsChanges ? formatReport(report) : formatReport({ notices: report.notices, changes: [], changed: true }));
  return [
    ...warnings.map((warning) => `⚠ ${warning}`),
    ...news.map((notice) => `! ${notice.text}`),
    ...(error ? [`✗ Step ${number}: ${error.message}`] : [text ?? '']),
    ...[error?.hint?.replace(/^/gm, '  '), told].filter((line): line is string => Boolean(line)),
  ];
}

/** One report for all the steps: what the caller has not yet seen of the page that they ended on. */
async function sumUp(context: BaseContext, hidden: Report<WordedNotice>[], told: string[]): Promise<string[]> {
  if (!hidden.length) return [];
  const { report } = await runOnTab(context, { words: 'batch', power: 'snapshot' }, ({ act }) =>
    act(async () => {}, { kind: 'wait', settle: 'none' }),
  );
  if (!report) return [];
  const { page, changes, removed } = report;
  const changed = hidden.some((each) => each.changed);
  const text = formatReport({ notices: [], changes, removed, changed, page });
  const needsHeader = page && !told.includes(`✓ ${formatPageHeader(page)}`);
  return [...(needsHeader ? [`Now at ${formatPageHeader(page)}`] : []), ...(text ? [text] : [])];
}

export async function runBatch({ commands, bail, omitCommand }: BatchInput, context: BaseContext) {
  const { op, runtime, caller, settings } = context;
  const steps = wordsOfSteps(commands ?? (await readSteps(context)));
  const readStdin = () => Promise.reject(new ReinsError('usage', 'A step of a batch has no standard input.'));
  const sumsUp = !(settings.json && caller.way === 'cli');
  /** The reports that the caller has not seen, since the last step that looked at the page. */
  let hidden: Report<WordedNotice>[] = [];
  const results: StepResult[] = [];
  const lines: string[] = [];

  async function runStep(words: string[], number: number): Promise<Reply> {
    const { command, input, options } = stepCall(words, context, 'batch');
    // A step on another tab or session keeps its own report.
    const hidesReports = sumsUp && options.tab === undefined && options.session === undefined;
    if (caller.way !== 'cli') caller.progress?.(`Step ${number} of ${steps.length}: ${command.words}`);
    const call = { command, input, options: { ...context.options, ...options } };
    const whole = await execute(runtime, call, { ...caller, readStdin, hidesReports, signal: op.signal });
    const reply = { ...whole, warnings: whole.warnings.filter((warning) => !ofSettings.includes(warning)) };
    if (reply.report && hidesReports) hidden.push(reply.report);
    const isLook = !reply.report && !reply.error && command.scope === 'tab' && command.role !== 'step';
    if (isLook && number === steps.length && !results.some(({ success }) => !success)) hidden = [];
    lines.push(...linesOf(number, reply, !hidesReports));
    return reply;
  }

  // The batch's own reply already has these.
  const ofSettings = (await resolveSettings(context.options, caller.cwd, caller.env)).warnings;
  for (const [index, words] of steps.entries()) {
    op.signal.throwIfAborted();
    const reply = await runStep(words, index + 1).catch((error: unknown) => {
      const refused = failure(toReinsError(error), false);
      lines.push(...linesOf(index + 1, refused, false));
      return refused;
    });
    const { data, type: _, ...outcome } = envelopeOf(reply);
    results.push({ ...(omitCommand ? { index } : { command: words }), ...outcome, result: data });
    // The later steps count on this one having happened.
    if (reply.isPending || (reply.error && bail)) break;
  }

  const text = [...lines, ...(await sumUp(context, hidden, lines))].join('\n');
  const data = printedBare({ results, text }, results);
  if (results.length < steps.length && results.at(-1)?.success)
    context.warn(`${count(steps.length - results.length, 'later step')} did not run, since one awaits a confirmation.`);
  const failed = results.filter(({ success }) => !success).length;
  if (!failed) return data;
  const skipped = steps.length - results.length;
  const message = `${failed} of ${count(steps.length, 'step')} failed${skipped ? `, and ${skipped} did not run` : ''}.`;
  throw new PartialFailure('failed', message, data, text);
}
