import { basename } from 'node:path';
import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import { inDoubt, marked, PROVEN } from '../../../page/input/proof.ts';
import { command } from '../../../pipeline/command.ts';
import { MOST_STEPS } from '../../../session/journal.ts';
import { writePrivate } from '../../../store/files.ts';
import { assignments } from '../../shared/variables.ts';

const MOST_DOUBTS_TOLD = 20;

const file = arg.path('The flow file');
const FLOWS = { duringDialog: 'run' as const, profiles: ['debug' as const] };

const flowSave = command({
  words: 'flow save',
  summary: 'Write what this session has done as a flow that runs again without a model',
  details:
    'Refs become locators by test id, role, name and context. What went into a password field becomes a variable.',
  examples: ['flow save order.json', 'flow save order.json --var email=ada@example.com'],
  args: { file },
  flags: { var: arg.secret('Makes this value a variable wherever it stands').many().optional().named('NAME=VALUE') },
  scope: 'session',
  reach: 'session',
  role: 'forPeople' as const,
  effect: 'read',
  policy: ['state'],
  ...FLOWS,
  async run(input, { session }) {
    const { entries, isFull } = session.journal;
    if (!entries.length) throw new ReinsError('failed', 'This session has done nothing yet.');
    if (isFull)
      throw new ReinsError(
        'limit_reached',
        `This session has taken over ${MOST_STEPS} steps, the most that a flow holds.`,
        { hint: 'Do the task in a new session.' },
      );
    const chosen = assignments(input.var);
    if (Object.values(chosen).includes('')) throw new ReinsError('usage', 'A value for --var cannot be empty.');
    const [{ composeFlow }, { formatFlow }] = await Promise.all([import('./compose.ts'), import('./format.ts')]);
    const flow = composeFlow(entries, chosen);
    await writePrivate(input.file, formatFlow(flow));
    return { path: input.file, steps: flow.steps.length, variables: Object.keys(flow.variables) };
  },
  render: ({ path, steps, variables }) =>
    `✓ Saved ${count(steps, 'step')} to ${path}${variables.length ? `, with the variables ${variables.join(', ')}` : ''}`,
});

interface Replayed {
  steps: string[];
  verified: boolean;
  doubts: { row?: number; step: number; doubt: string }[];
  each?: { from: number; done: number; rows: number };
}

function renderReplayed({ steps, verified, doubts, each }: Replayed): string {
  const lines = each
    ? doubts
        .slice(0, MOST_DOUBTS_TOLD)
        .map(({ row, step, doubt }) => marked(inDoubt(doubt), `Row ${row}, step ${step}, ${steps[step - 1]}`))
    : steps.map((step, index) => {
        const found = doubts.find((doubt) => doubt.step === index + 1);
        return marked(found ? inDoubt(found.doubt) : PROVEN, `${index + 1}. ${step}`);
      });
  const extent = each
    ? ` for ${count(each.done, 'row')}, from row ${each.from} to the last`
    : `: ${count(steps.length, 'step')}`;
  const proof = verified ? PROVEN : inDoubt(`In doubt: ${count(doubts.length, 'step')}`);
  return [...lines, marked(proof, `The flow ran to its end${extent}`)].join('\n');
}

const flowRun = command({
  words: 'flow run',
  summary: "Replay a flow, checking each step's effect",
  details:
    'A variable also comes from REINS_VAR_NAME, which keeps a secret off the command line. The timeout is for each step.',
  examples: ['flow run order.json --var email=grace@example.com', 'flow run order.json --each people.csv --from 12'],
  args: { file },
  flags: {
    var: arg.secret("A variable's value").many().optional().named('NAME=VALUE'),
    each: arg
      .path('Run it for each row of this CSV or JSON file, whose columns are variables')
      .with({ isRead: true })
      .optional()
      .named('ROWS'),
    from: arg.integer('With --each, the number of the first row to run', { min: 1 }).optional().named('ROW'),
  },
  scope: 'daemon',
  reach: 'daemon',
  effect: 'write',
  starts: true,
  // Each step meets the policy by itself.
  policy: [],
  ...FLOWS,
  role: 'runner',
  deadlineMs: ({ each }, { timeout }) => (each ? Number.POSITIVE_INFINITY : MOST_STEPS * timeout),
  async run(input, context) {
    const { each: path, from } = input;
    if (from && !path) throw new ReinsError('usage', '--from goes with --each.');
    const [{ readFlow, describeStep }, { replay, valuesFor }] = await Promise.all([
      import('./format.ts'),
      import('./replay.ts'),
    ]);
    const flow = await readFlow(input.file, context.runtime.commands.values());
    const given = assignments(input.var);
    const replayed: Omit<Replayed, 'steps' | 'verified'> = path
      ? await (await import('./each.ts')).replayEach(context, flow, { path, from: from ?? 1, given })
      : { doubts: await replay(context, flow, valuesFor(flow, given, context.caller.env)) };
    return { steps: flow.steps.map(describeStep), verified: !replayed.doubts.length, ...replayed };
  },
  render: renderReplayed,
});

const flowExport = command({
  words: 'flow export',
  summary: 'Write a flow as a Playwright test',
  examples: ['flow export order.json --playwright', 'flow export order.json --playwright -o tests/order.spec.js'],
  args: { file },
  flags: {
    playwright: arg.flag("In Playwright's form, which is the only one"),
    output: arg.path('Where to write it; by default beside the flow, as NAME.spec.js').optional().short('o'),
  },
  scope: 'local',
  reach: 'session',
  role: 'forPeople' as const,
  effect: 'write',
  policy: [],
  ...FLOWS,
  async run(input, { runtime }) {
    const [{ readFlow }, { toPlaywright }] = await Promise.all([import('./format.ts'), import('./playwright.ts')]);
    const stem = input.file.replace(/(\.flow)?\.json$/, '');
    const path = input.output ?? `${stem}.spec.js`;
    if (path === input.file) throw new ReinsError('usage', 'The test would replace the flow itself.');
    await writePrivate(path, toPlaywright(await readFlow(input.file, runtime.commands.values()), basename(stem)));
    return { path };
  },
  render: ({ path }) => `✓ Wrote ${path}`,
});

export const flows = { flowSave, flowRun, flowExport };
