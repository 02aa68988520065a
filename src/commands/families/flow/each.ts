// Runs a flow once for each row of a file.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { ReinsError, toReinsError } from '../../../base/errors.ts';
import { quote, shorten } from '../../../base/text.ts';
import type { BaseContext } from '../../../pipeline/command.ts';
import type { Flow } from './format.ts';
import { checkSteps, type Doubt, replay, valuesFor } from './replay.ts';
import { readRows } from './rows-file.ts';

interface Each {
  path: string;
  /** The number of the first row to run, from 1. */
  from: number;
  given: Record<string, string>;
}

const describeRows = (from: number, to: number) => (from === to ? `row ${from}` : `rows ${from}–${to}`);

/** Gives each row's values, once the whole file has been found fit to run. */
async function checkedRows(context: BaseContext, flow: Flow, { path, from, given }: Each) {
  const { env } = context.caller;
  const variables = Object.keys(flow.variables);
  const { rows, unused } = await readRows(path, variables);
  const refuse = (problem: string, hint?: string) => new ReinsError('usage', `${problem} Nothing was done.`, { hint });
  if (from > rows.length) throw refuse(`--from is ${from}, but ${path} ends with row ${rows.length}.`);
  const columns = Object.keys(rows[0]?.values ?? {});
  const both = columns.find((name) => Object.hasOwn(given, name));
  if (both) throw refuse(`"${both}" is given both as a column and with --var.`);
  const isGiven = (name: string) => Object.hasOwn(given, name) || env[`REINS_VAR_${name.toUpperCase()}`] !== undefined;
  const left = variables.filter((name) => !columns.includes(name) && !isGiven(name));
  const others = unused.map((column) => quote(shorten(column, 40))).join(', ');
  // A misspelt column would otherwise put the recorded value into every row.
  if (left.length && others)
    throw refuse(
      `No column gives "${left[0]}", and the flow has no variable for ${others}.`,
      `Rename the column, or pass --var ${left[0]}=VALUE.`,
    );

  const checked = [];
  for (const [index, row] of rows.entries()) {
    const values = valuesFor(flow, { ...given, ...row.values }, env);
    await checkSteps(context, flow, values).catch((thrown: unknown) => {
      const { code, message, hint } = toReinsError(thrown);
      throw new ReinsError(code, `Row ${index + 1} (${row.place}) cannot run, so nothing was done. ${message}`, {
        hint,
      });
    });
    checked.push({ row, values });
    await letOthersRun();
  }
  if (others) context.warn(`The flow has no variable for ${others}.`);
  if (left.length) context.warn(`Every row gets the recorded value of ${left.join(', ')}.`);
  return checked;
}

export async function replayEach(context: BaseContext, flow: Flow, each: Each) {
  const rows = await checkedRows(context, flow, each);
  const { from } = each;
  const doubts: (Doubt & { row: number })[] = [];
  for (const [index, { row, values }] of rows.entries()) {
    const number = index + 1;
    if (number < from) continue;
    const ofRow = await replay(context, flow, values).catch((thrown: unknown) => {
      const { code, message, hint, data } = toReinsError(thrown);
      const done = number > from ? `Done: ${describeRows(from, number - 1)}.` : 'No row was done.';
      const doubted = [...new Set(doubts.map((doubt) => doubt.row))];
      const unproven = doubted.length ? ` In doubt: row ${shorten(doubted.join(', '), 200)}.` : '';
      const later = number < rows.length ? `, or --from ${number + 1} to go on without it` : '';
      const advice = `${done}${unproven} The steps of row ${number} before the failure were run. Add --from ${number} to start that row again${later}.`;
      throw new ReinsError(code, `Row ${number} of ${rows.length} (${row.place}) failed. ${message}`, {
        hint: [advice, hint].filter(Boolean).join('\n'),
        data: { ...data, row: number, from, done: number - from, rows: rows.length, doubts },
      });
    });
    doubts.push(...ofRow.map((doubt) => ({ row: number, ...doubt })));
    // A caller that is cut off still learns how far it got.
    context.caller.progress?.(`${ofRow.length ? '?' : '✓'} Row ${number} of ${rows.length}`);
  }
  return { each: { from, done: rows.length - from + 1, rows: rows.length }, doubts };
}
