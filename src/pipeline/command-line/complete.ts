// What the last word of a command line could become.
import type { Argument } from '../../base/argument.ts';
import type { Command } from '../command.ts';
import { optionsOf, SETTING_OPTIONS, spellingsOf, wordsFor } from './parse.ts';

const choicesOf = (argument: Argument | undefined) => argument?.traits.choices ?? [];

function candidates(before: string[], current: string, commands: Command[]): readonly string[] {
  const words: string[] = [];
  let command: Command | undefined;
  let awaitsValue: Argument | undefined;
  for (const word of before) {
    const { argument } = (command ? optionsOf(command) : SETTING_OPTIONS).get(word) ?? {};
    if (!awaitsValue && !word.startsWith('-')) {
      words.push(word);
      const spelt = commands.filter((each) => spellingsOf(each).includes(words.join(' ')));
      command = spelt[0] ?? command;
    }
    const takesValue = argument && argument.traits.kind !== 'boolean' && argument.traits.bare === undefined;
    awaitsValue = takesValue ? argument : undefined;
  }
  if (awaitsValue) return choicesOf(awaitsValue);
  if (current.startsWith('-')) {
    const options = [...(command ? optionsOf(command) : SETTING_OPTIONS)];
    const useful = options.filter(
      ([name, { argument, isNegated }]) => name.startsWith('--') && (!isNegated || argument.traits.fallback === true),
    );
    return [...useful.map(([name]) => name), '--help'];
  }
  const path = words[0] === wordsFor('--help', commands)?.[0] ? words.slice(1) : words;
  const following = commands
    .map((each) => each.words.split(' '))
    .filter((own) => path.every((word, at) => own[at] === word))
    .flatMap((own) => own[path.length] ?? []);
  const position = words.length - (command?.words.split(' ').length ?? 0);
  return [...following, ...choicesOf(Object.values(command?.args ?? {})[position])];
}

export function complete(typed: string[], commands: Command[]): string[] {
  const current = typed.at(-1) ?? '';
  const found = candidates(typed.slice(0, -1), current, commands);
  return [...new Set(found)].filter((word) => word.startsWith(current)).sort();
}
