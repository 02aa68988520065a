// A batch travels as words, so each side parses its steps to find what they ask for.

import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../../base/errors.ts';
import { wordsOfSteps } from '../../commands/families/program/batch-input.ts';
import { COMMAND, COMMANDS } from '../../commands/registry.ts';
import { parse } from '../../pipeline/command-line/parse.ts';
import type { Call } from '../../pipeline/execute.ts';
import { filesOf, withPaths } from './protocol.ts';

export const isBatch = ({ command }: Call) => command === COMMAND.batch;

const wordsIn = ({ command, input }: Call) =>
  wordsOfSteps(command.args?.commands?.check(input.commands ?? [], 'COMMAND') as (string | string[])[]);

/** The commands that a call runs: itself, or its steps. */
export const stepsOf = (call: Call) => (isBatch(call) ? wordsIn(call).map((words) => parse(words, COMMANDS)) : [call]);

function swapInStep(words: string[], others: Map<string, string>): string[] {
  const step = parse(words, COMMANDS);
  const paths = new Set(filesOf(step).map(({ path }) => path));
  const swapped = words.map((word) => {
    const [, option = '', value = word] = /^(--[\w-]+=)(.*)$/s.exec(word) ?? [];
    return paths.has(value) ? option + others.get(value) : word;
  });
  // Nothing else may have changed, as it would if a selector were spelt like the path.
  if (isDeepStrictEqual(parse(swapped, COMMANDS), withPaths(step, others))) return swapped;
  throw new ReinsError('usage', `Cannot tell which word of a \`${step.command.words}\` step names its file.`, {
    hint: 'Start the path with ./, and make it a word of its own.',
  });
}

/** `others` has a path for each that the call or its steps name. */
export function swapPaths(call: Call, others: Map<string, string>): Call {
  if (!isBatch(call)) return withPaths(call, others);
  return { ...call, input: { ...call.input, commands: wordsIn(call).map((words) => swapInStep(words, others)) } };
}
