// Sets or advances the clock of inpage/tools/clock.ts in the documents that are open, and in those to come.
import clockSource from 'inpage:tools/clock';
import { arg } from '../../../base/argument.ts';
import { except, ReinsError } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import type { ClockSetting, ClockTool } from '../../../inpage/tools/protocol.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { changeSetup } from '../../../pipeline/page-setup.ts';
import type { Tab } from '../../../session/tab.ts';

/** A tab behind a dialog or a busy script takes the change later. */
const OTHERS_LIMIT_MS = 2000;
const LONGEST_ADVANCE_MS = 100 * 365 * 86_400_000;
const REAL: ClockSetting = { offsetMs: 0 };
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;

type Advanced = Awaited<ReturnType<ClockTool['advance']>>;

const scriptFor = (isLate: boolean, call: string) =>
  `(() => { ${clockSource}; return exports.install(${isLate}).${call} })()`;

/** A time without an offset is read in the page's own time zone. */
async function instantOf({ op, page }: TabContext, time: string): Promise<number> {
  const [, day = '', hour = '00:00', offset = ''] = TIME.exec(time.trim()) ?? [];
  const isReal = new Date(`${day}T${hour}Z`).toJSON()?.startsWith(day) && day;
  const parse = `Date.parse(${JSON.stringify(`${day}T${hour}${offset.toUpperCase()}`)})`;
  const { value } = isReal ? await page.ask(op, () => page.driver.evaluate(page.driver.mainFrame, parse)) : {};
  if (typeof value === 'number') return value;
  throw new ReinsError('usage', `${quote(time)} is not a time.`, {
    hint: 'Give one such as 2030-01-31, 2030-01-31T09:00 or 2030-01-31T09:00Z, a step such as +5m, or off.',
  });
}

async function change(context: TabContext, setting: ClockSetting | undefined, call: string): Promise<Advanced[]> {
  const { op, session, tab } = context;
  const script = { id: 'clock', source: scriptFor(false, `set(${JSON.stringify(setting)})`) };
  const clock = setting && { ...setting, script };
  const before = new Map([...session.tabs.values()].map((each) => [each, each.setup.current.clock]));
  await changeSetup(context, () => ({ clock }));
  const callIn = ({ page }: Tab) =>
    page.driver.frames().map((frame) => {
      const calling = page.ask(op, () => page.mutate(op, () => page.driver.evaluate(frame, scriptFor(true, call))));
      if (page === tab.page && !frame.parentId) return calling;
      const failures = ['document_gone', 'dialog_open', 'tab_gone', 'crashed', 'failed', 'evaluation_failed'] as const;
      return op.within(OTHERS_LIMIT_MS, calling.catch(except(...failures)));
    });
  const changed = [...before].flatMap(([each, earlier]) => (each.setup.current.clock === earlier ? [] : each));
  const answers = await Promise.all(changed.flatMap(callIn));
  if (answers.includes(undefined))
    context.warn('A frame or another tab did not answer, and may keep its earlier time.');
  return answers.flatMap((answer) => (answer?.value ? (answer.value as Advanced) : []));
}

export async function changeClock(context: TabContext, time: string, isFrozen: boolean) {
  const { op, page, tab } = context;
  const current: ClockSetting = tab.setup.current.clock ?? REAL;
  const step = time.startsWith('+')
    ? arg.duration('', { min: 1, max: LONGEST_ADVANCE_MS }).check(time.slice(1), 'step')
    : undefined;
  const at = step !== undefined || time === 'off' ? undefined : await instantOf(context, time);
  if (isFrozen && at === undefined) throw new ReinsError('usage', '--frozen goes with a date.');
  const advanced = await context.act(() => {
    if (step !== undefined) {
      const { offsetMs, frozenAt } = current;
      const next = { offsetMs: offsetMs + step, frozenAt: frozenAt === undefined ? undefined : frozenAt + step };
      return change(context, next, `advance(${step}, ${JSON.stringify(next)})`);
    }
    const next = at === undefined ? undefined : { offsetMs: at - Date.now(), frozenAt: isFrozen ? at : undefined };
    return change(context, next, `set(${JSON.stringify(next ?? REAL)})`);
  });
  if (advanced.some(({ isLate }) => isLate))
    context.warn('The page was loaded before the clock was set, so its earlier timers did not move. Reload it first.');
  if (advanced.some(({ hasSkipped }) => hasSkipped))
    context.warn('A timer repeats too often for a step this long, so some of its turns were left out.');
  const read = `[new Date().toISOString(), String(new Date()).replace(/ \\(.*/, '')]`;
  const shown = await page
    .ask(op, () => page.driver.evaluate(page.driver.mainFrame, read))
    .catch(except('dialog_open', 'document_gone'));
  const [now, local] = (shown?.value ?? []) as string[];
  return {
    time: now,
    local,
    frozen: tab.setup.current.clock?.frozenAt !== undefined,
    timersFired: step === undefined ? undefined : advanced.reduce((sum, { fired }) => sum + fired, 0),
  };
}
