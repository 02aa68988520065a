// A flow file: steps that name their elements in ways that outlast a page's markup.

import * as z from 'zod';
import { ReinsError } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import type { Command } from '../../../pipeline/command.ts';
import { MOST_STEPS } from '../../../session/journal.ts';
import { readJsonText } from '../../../settings/json-text.ts';
import { decodeText, parsing, readBytes } from '../../../store/reading.ts';

export const FORMAT_VERSION = 1;

export const LOCATOR = z.strictObject({
  testId: z.string().optional(),
  role: z.string(),
  name: z.string().optional(),
  /** The text beside a nameless control, or its icon's name. */
  near: z.string().optional(),
  /** Its row or section. */
  in: z.string().optional(),
  /** How many frames deep it is. */
  frames: z.number().int().min(1).optional(),
});

const STEP = z.looseObject({
  do: z.string(),
  expect: z.strictObject({ url: z.string().optional(), text: z.string().optional() }).optional(),
});

const FLOW = z.strictObject({
  reinsFlow: z.literal(FORMAT_VERSION),
  variables: z
    .record(
      z.string().regex(/^\w+$/),
      z.strictObject({ default: z.string().optional(), secret: z.boolean().optional() }),
    )
    .default({}),
  steps: z.array(STEP).max(MOST_STEPS),
});

export type Locator = z.infer<typeof LOCATOR>;
export type Step = z.infer<typeof STEP>;
export type Flow = z.infer<typeof FLOW>;

export const isLocator = (value: unknown): value is Locator =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `{{name}}` is a variable, and `{{}}` stands for the two braces themselves. */
export const PLACEHOLDER = /\{\{(\w*)\}\}/g;

/** Applies `change` to every string of a step but its command's name. */
export function mapStrings(step: Step, change: (text: string) => string): Step {
  const visit = (value: unknown): unknown => {
    if (typeof value === 'string') return change(value);
    if (Array.isArray(value)) return value.map(visit);
    return isLocator(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, key === 'role' ? inner : visit(inner)]))
      : value;
  };
  return { ...(visit(step) as Step), do: step.do };
}

export async function readFlow(path: string, commands: Iterable<Command>): Promise<Flow> {
  const bytes = await readBytes(path);
  const { value, placeOf } = readJsonText(
    parsing(path, () => decodeText(bytes)),
    path,
  );
  const version = z.object({ reinsFlow: z.number() }).safeParse(value).data?.reinsFlow;
  if (version === undefined) throw new ReinsError('usage', `${path} is not a flow: it has no "reinsFlow" version.`);
  if (version > FORMAT_VERSION)
    throw new ReinsError('usage', `${path} is a flow of version ${version}, from a newer Reins.`, {
      hint: 'Run `reins upgrade`.',
    });

  const refuse = (at: PropertyKey[], problem = '') =>
    new ReinsError(
      'usage',
      `${path}, ${placeOf(...at.filter((key) => typeof key !== 'symbol'))}: ${at.join('.') || 'the file'}: ${problem}.`,
    );
  const { data: flow, error } = FLOW.safeParse(value);
  if (!flow) throw refuse(error.issues[0]?.path ?? [], error.issues[0]?.message);
  const replayable = [...commands].flatMap(({ role, words }) => (role === 'step' ? words : []));
  for (const [index, step] of flow.steps.entries()) {
    if (!replayable.includes(step.do)) throw refuse(['steps', index, 'do'], 'not a command that a flow can run');
    for (const [key, inner] of Object.entries(step)) {
      const [issue] = (key !== 'expect' && isLocator(inner) && LOCATOR.safeParse(inner).error?.issues) || [];
      if (issue) throw refuse(['steps', index, key, ...issue.path], issue.message);
    }
    mapStrings(step, (text) => {
      const unknown = [...text.matchAll(PLACEHOLDER)].find(([, name]) => name && !Object.hasOwn(flow.variables, name));
      if (unknown) throw refuse(['steps', index], `${quote(unknown[0])} is not among the variables`);
      return text;
    });
  }
  return flow;
}

/** One step a line, so that the file is easy to edit and to compare. */
export function formatFlow({ reinsFlow, variables, steps }: Flow): string {
  const lines = steps.map((step) => `    ${JSON.stringify(step)}`).join(',\n');
  return `{\n  "reinsFlow": ${reinsFlow},\n  "variables": ${JSON.stringify(variables)},\n  "steps": [\n${lines}\n  ]\n}\n`;
}

export function describeLocator({ role, name, near, in: place }: Locator): string {
  return [role, name && quote(name), near && `near ${quote(near)}`, place && `in ${quote(place)}`]
    .filter(Boolean)
    .join(' ');
}

/** Never with what the step types, which may be secret. */
export function describeStep(step: Step): string {
  const checked = step.do === 'expect text' ? step.text : step.pattern;
  const subject = [step.selector, step.source, step.url, step.keys, step.query, checked].find(
    (value) => value !== undefined,
  );
  return [
    step.do,
    isLocator(subject) ? describeLocator(subject) : subject && quote([subject].flat().join(' ')),
    step.not && '--not',
  ]
    .filter(Boolean)
    .join(' ');
}
