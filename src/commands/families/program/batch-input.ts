// From what a batch was given to the words of each step.
import { split } from 'shlex';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import { readJsonText } from '../../../settings/json-text.ts';

const MOST_STEPS = 10_000;
const SHAPE = 'Give an array of commands, such as [["open", "example.com"], ["click", "e1"]].';

type Given = string | string[];

export function stepsInJson(text: string): Given[] {
  if (!text.trim()) throw new ReinsError('missing_arguments', '`batch` got no commands.', { hint: SHAPE });
  const { value, placeOf } = readJsonText(text, "the batch's input");
  const refuse = (problem: string, ...path: number[]) =>
    new ReinsError('usage', `Invalid batch input, ${placeOf(...path)}: ${problem}. Nothing was done.`, { hint: SHAPE });
  if (!Array.isArray(value)) throw refuse('expected an array');
  return value.map((step: unknown, index) => {
    if (typeof step === 'string') return step;
    if (!Array.isArray(step)) throw refuse('expected a list of words, or a command line', index);
    return step.map((word: unknown, at) => {
      // Any other number could come out in other digits than were written, as 1.50 would.
      if (typeof word === 'string' || Number.isSafeInteger(word)) return String(word);
      throw refuse('expected a word in double quotes', index, at);
    });
  });
}

/** A quoted part; a path from a drive or a server; or a backslash with what follows it. */
const QUOTES_AND_BACKSLASHES =
  /\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|(?<=^|[\s=])((?:[a-z]:|\\)\\[^\s'"]*)|\\(.)/gis;

/** Splits as a Unix shell does, but keeps the backslashes of a Windows path, which escape nothing that needs it. */
function splitLine(line: string): string[] {
  const protect = (part: string, path?: string, escaped = '') =>
    path ? `'${path}'` : /[\p{L}\p{N}_.]/u.test(escaped) ? `\\${part}` : part;
  return split(line.replace(QUOTES_AND_BACKSLASHES, protect));
}

export function wordsOfSteps(steps: Given[]): string[][] {
  if (steps.length > MOST_STEPS) throw new ReinsError('limit_reached', `A batch holds at most ${MOST_STEPS} commands.`);
  return steps.map((step, index) => {
    let words: string[];
    try {
      words = typeof step === 'string' ? splitLine(step) : step;
    } catch (error) {
      throw new ReinsError('usage', `Cannot read step ${index + 1}: ${messageOf(error)}. Nothing was done.`, {
        hint: 'Quote as in a shell, or give the words as JSON.',
      });
    }
    if (!words.length) throw new ReinsError('usage', `Step ${index + 1} is empty. Nothing was done.`);
    return words[0] === 'reins' && words.length > 1 ? words.slice(1) : words;
  });
}
