// Runs a flow's steps through the pipeline, so that limits and claims hold for them as for any command.
import { ReinsError, toReinsError } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import { type BaseContext, commandNamed } from '../../../pipeline/command.ts';
import { execute } from '../../../pipeline/execute.ts';
import type { Reply } from '../../../pipeline/reply.ts';
import { validate } from '../../../pipeline/validate.ts';
import { isRecord } from '../../../store/reading.ts';
import { locatorOf } from './compose.ts';
import {
  describeLocator,
  describeStep,
  type Flow,
  isLocator,
  type Locator,
  mapStrings,
  PLACEHOLDER,
  type Step,
} from './format.ts';

const PATIENCE_MS = 5000;
const PAGE_TOKENS = 600;

const fold = (text = '') => text.replace(/\s+/g, ' ').trim().toLowerCase();

/** The refs that fit a locator. Its row must always agree: the only "Delete" left may be another record's. */
export function refsFor(wanted: Locator, candidates: [ref: string, Locator][]): string[] {
  const same = (key: 'name' | 'near' | 'in' | 'testId') => (entry: [string, Locator]) =>
    fold(entry[1][key]) === fold(wanted[key]);
  const narrow = (among: typeof candidates, test: (entry: [string, Locator]) => boolean) =>
    among.length > 1 && among.some(test) ? among.filter(test) : among;
  const inPlace = candidates.filter(
    (entry) => !wanted.in || !entry[1].in || fold(entry[1].in).includes(fold(wanted.in)),
  );
  const byTestId = wanted.testId ? inPlace.filter(same('testId')) : [];
  const byName = inPlace.filter(
    (entry) => entry[1].role === wanted.role && same('name')(entry) && (wanted.name || same('near')(entry)),
  );
  return narrow(narrow(byTestId.length ? byTestId : byName, same('name')), same('in')).map(([ref]) => ref);
}

export function valuesFor(
  { variables }: Flow,
  given: Record<string, string>,
  env: BaseContext['caller']['env'],
): Record<string, string> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(variables, name));
  if (unknown)
    throw new ReinsError('usage', `The flow has no variable "${unknown}".`, {
      hint: `It has: ${Object.keys(variables).join(', ') || 'none'}.`,
    });
  return Object.fromEntries(
    Object.entries(variables).map(([name, variable]) => {
      const value = given[name] ?? env[`REINS_VAR_${name.toUpperCase()}`] ?? variable.default;
      if (value !== undefined) return [name, value];
      const hint = `Set REINS_VAR_${name.toUpperCase()}, or pass --var ${name}=VALUE.`;
      throw new ReinsError(
        variable.secret ? 'no_credentials' : 'missing_arguments',
        `The flow needs a value for "${name}". Nothing was done.`,
        { hint },
      );
    }),
  );
}

async function inputOf({ do: _, expect: __, ...given }: Step, refFor: (locator: Locator) => Promise<string>) {
  const input: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(given)) input[key] = isLocator(value) ? await refFor(value) : value;
  return input;
}

const stepsWith = ({ steps }: Flow, values: Record<string, string>) =>
  steps.map((step) => mapStrings(step, (text) => text.replace(PLACEHOLDER, (_, name: string) => values[name] ?? '{{')));

/** The step is named as it is written, without the values of its variables. */
function failureAt({ steps }: Flow, index: number, error: ReinsError, hint = error.hint): ReinsError {
  const step = `Step ${index + 1} of ${steps.length}, ${describeStep(steps[index] as Step)}`;
  return new ReinsError(error.code, `${step}, failed: ${error.message}`, { hint, data: { step: index + 1 } });
}

/** A mistake in a later step should not be found after the earlier ones have had their effect. */
export async function checkSteps({ runtime, caller }: BaseContext, flow: Flow, values: Record<string, string>) {
  for (const [index, step] of stepsWith(flow, values).entries()) {
    try {
      validate(commandNamed(runtime, step.do), await inputOf(step, async () => 'e1'), caller);
    } catch (error) {
      throw failureAt(flow, index, toReinsError(error));
    }
  }
}

/** A step that was carried out, but not proven. */
export interface Doubt {
  step: number;
  doubt: string;
}

function doubtIn({ data }: Reply): string | undefined {
  if (!isRecord(data) || data.verified !== false) return undefined;
  return typeof data.doubt === 'string' ? data.doubt : 'Nothing shows that it took effect';
}

/** `optionsFor` gives the settings of one step, such as its tab. */
export async function replay(
  context: BaseContext,
  flow: Flow,
  values: Record<string, string>,
  optionsFor?: (index: number) => Promise<Record<string, unknown>>,
): Promise<Doubt[]> {
  let ofStep: Record<string, unknown> | undefined;
  const { op, runtime, settings } = context;
  const caller = { ...context.caller, signal: op.signal, reader: 'a flow' };
  const patienceMs = Math.min(settings.timeout, PATIENCE_MS);

  async function run(
    words: string,
    input: Record<string, unknown>,
    options: Record<string, unknown> = {},
  ): Promise<Reply> {
    const reply = await execute(
      runtime,
      { command: commandNamed(runtime, words), input, options: { ...context.options, ...ofStep, ...options } },
      caller,
    );
    if (reply.error) throw reply.error;
    if (reply.data && 'confirmation_required' in reply.data)
      throw new ReinsError('denied', 'It needs a confirmation, which a flow cannot wait for.', { hint: reply.text });
    return reply;
  }

  async function refsOf(locator: Locator): Promise<string[]> {
    const { data } = await run('snapshot', { interactive: true });
    const session = await runtime.sessions.find(op, settings.session);
    const candidates = Object.keys((data as { refs: object }).refs).flatMap((ref): [string, Locator][] => {
      const referent = session?.refs.lookUp(ref);
      return referent ? [[ref, locatorOf(referent)]] : [];
    });
    return refsFor(locator, candidates);
  }

  async function locate(locator: Locator): Promise<string> {
    let refs: string[] = [];
    await op.poll(async () => {
      refs = await refsOf(locator);
      // Links that look alike and have no context to tell them apart lead to one address.
      if (locator.role === 'link' && !locator.in) refs = refs.slice(0, 1);
      return refs.length === 1 || undefined;
    }, patienceMs);
    if (refs.length === 1) return `@${refs[0]}`;
    throw new ReinsError(
      refs.length ? 'ambiguous' : 'not_found',
      `The page has ${refs.length ? count(refs.length, 'match', 'matches') : 'no match'} for ${describeLocator(locator)}.`,
    );
  }

  /** A control that is gone has no ref to check. */
  async function expectGone(locator: Locator): Promise<void> {
    if (await op.poll(async () => !(await refsOf(locator)).length || undefined, patienceMs)) return;
    throw new ReinsError('not_verified', `Expected that ${describeLocator(locator)} is not visible, but it is.`);
  }

  await checkSteps(context, flow, values);
  const steps = stepsWith(flow, values);
  const doubts: Doubt[] = [];
  for (const [index, step] of steps.entries()) {
    try {
      ofStep = await optionsFor?.(index);
      if (step.do === 'expect visible' && step.not && isLocator(step.selector)) await expectGone(step.selector);
      else {
        const doubt = doubtIn(await run(step.do, await inputOf(step, locate)));
        if (doubt) doubts.push({ step: index + 1, doubt });
      }
      for (const [key, value] of Object.entries(step.expect ?? {}))
        await run('wait', { [key]: value }, { timeout: patienceMs });
    } catch (thrown) {
      const error = toReinsError(thrown);
      if (['cancelled', 'denied', 'tab_busy'].includes(error.code)) throw failureAt(flow, index, error);
      const page = await run('snapshot', { maxTokens: PAGE_TOKENS }).catch(() => undefined);
      throw failureAt(flow, index, error, page ? `The page shows:\n${page.text}` : error.hint);
    }
  }
  return doubts;
}
