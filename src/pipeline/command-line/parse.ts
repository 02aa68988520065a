// From the words of a command line to a call.
import type { Argument } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { kebabCase, nearest, oneLine, quote } from '../../base/text.ts';
import { optionOf, SETTING_ENTRIES } from '../../settings/table.ts';
import type { Command } from '../command.ts';
import type { Call } from '../execute.ts';
import { rearrange, respell } from './agent-browser.ts';
import { OTHER_TOOLS_OPTIONS, OTHER_TOOLS_VERBS } from './other-tools.ts';
import { SWALLOWED_REF } from './shells.ts';
import { usageOf } from './usage.ts';

interface Option {
  key: string;
  argument: Argument;
  isSetting: boolean;
  /** As in `--no-report`. */
  isNegated?: boolean;
}

/** `-40`, `- item` and `--- title ---` are values. */
const OPTION_SHAPE = /^(--[a-z][\w-]*)(?:=(.*))?$|^(-[a-z]+)$/is;

function optionTable(entries: [name: string, option: Option][]): Map<string, Option> {
  const table = new Map<string, Option>();
  for (const [name, option] of entries) {
    const { kind, short } = option.argument.traits;
    if (kind === 'boolean') table.set(`--no-${name.slice(2)}`, { ...option, isNegated: true });
    if (short) table.set(`-${short}`, option);
    table.set(name, option);
  }
  return table;
}

export const SETTING_OPTIONS = optionTable(
  SETTING_ENTRIES.map(([key, { value }]) => [optionOf(key), { key, argument: value, isSetting: true }]),
);

export const optionsOf = stateOf(({ flags = {} }: Command): Map<string, Option> => {
  const own = optionTable(
    Object.entries(flags).map(([key, argument]) => [`--${kebabCase(key)}`, { key, argument, isSetting: false }]),
  );
  // After the command's name, short options are the command's own.
  return new Map([...[...SETTING_OPTIONS].filter(([name]) => name.startsWith('--') || name === '-p'), ...own]);
});

export const spellingsOf = (command: Command) => [command.words, ...(command.aliases ?? [])];

function guessCommand([first = '', ...rest]: string[], spellings: string[]): string | undefined {
  if (first === 'act') return rest.find((word) => spellings.includes(word)) ?? 'click SEL';
  if (first.includes(' ')) {
    const isQuotedCommand = spellings.includes(first.split(' ', 1)[0] ?? '') || spellings.includes(first);
    return isQuotedCommand ? oneLine(first) : `chat ${quote(first)}`;
  }
  const verb = first.replace(/^(agent_)?browser_/, '');
  return OTHER_TOOLS_VERBS.get(verb) ?? nearest(verb.replace(/[_-]/g, ' '), spellings)[0];
}

function unknownOption(name: string, known: string[], command: Command | undefined): ReinsError {
  const isLong = (option: string) => option.startsWith('--');
  const [guess] = isLong(name) ? nearest(name, known.filter(isLong)) : [];
  const advice = command
    ? `See \`reins ${command.words} --help\`. To pass it as a value, put -- before it.`
    : "A command's own options go after its name.";
  return new ReinsError('usage', `${command ? `\`${command.words}\` has no option` : 'Unknown option'} ${name}.`, {
    hint: OTHER_TOOLS_OPTIONS.get(name) ?? (guess ? `Did you mean ${guess}?` : advice),
  });
}

function unknownCommand(words: string[], commands: Command[]): ReinsError {
  const [first = '', second] = words;
  const spellings = commands.flatMap(spellingsOf);
  const family = commands
    .filter((command) => command.words.startsWith(`${first} `))
    .map((command) => command.words.slice(first.length + 1));
  if (family.length) {
    const [guess] = second ? nearest(second, family) : [];
    const hint = guess ? `Did you mean \`reins ${first} ${guess}\`?` : `It takes one of: ${family.join(', ')}.`;
    return second
      ? new ReinsError('unknown_command', `Unknown command: ${first} ${second}`, { hint })
      : new ReinsError('missing_arguments', `\`${first}\` needs another word.`, { hint });
  }
  const guess = guessCommand(words, spellings);
  return new ReinsError('unknown_command', `Unknown command: ${first}`, {
    hint: guess ? `Did you mean \`reins ${guess}\`?` : '`reins --help` lists the commands.',
  });
}

/** Those with the longest spelling that the words begin with. */
function candidatesFor(words: string[], commands: Command[]): { length: number; candidates: Command[] } {
  for (let length = Math.min(words.length, 3); length > 0; length--) {
    const phrase = words.slice(0, length);
    const spelt = phrase.join(' ');
    const candidates = phrase.some((word) => word.includes(' '))
      ? []
      : commands.filter((command) => command.words === spelt || command.aliases?.includes(spelt));
    if (candidates.length) return { length, candidates };
  }
  throw unknownCommand(words, commands);
}

class Reader {
  readonly words: string[];
  readonly input: Record<string, unknown> = {};
  readonly options: Record<string, unknown> = {};
  readonly #given = new Map<Option['argument'], string[]>();

  constructor(words: string[]) {
    this.words = [...words];
  }

  /** Reads the next word, and its value, if it is an option. `isValue` decides for an option whose value may be left out. */
  readOption(table: Map<string, Option>, isValue: (word: string) => boolean, command?: Command): boolean {
    const [, long, inline, shorts] = OPTION_SHAPE.exec(this.words[0] ?? '') ?? [];
    const name = long ?? shorts;
    if (!name) return false;
    this.words.shift();
    const cluster = shorts && !table.has(shorts) ? [...shorts.slice(1)].map((letter) => `-${letter}`) : [];
    if (cluster.length > 1 && cluster.every((letter) => table.has(letter))) {
      this.words.unshift(...cluster);
      return true;
    }
    // Scripts also spell a long option as its key, as in --httpOnly.
    const option = table.get(name) ?? table.get(long ? kebabCase(long) : name);
    if (!option) throw unknownOption(name, [...table.keys()], command);
    const { key, argument, isSetting, isNegated } = option;
    const { kind, bare } = argument.traits;
    const [next] = this.words;
    const hasNext =
      next !== undefined &&
      next !== '--' &&
      !(OPTION_SHAPE.test(next) && (bare !== undefined || table.has(next.replace(/=.*/s, ''))));
    const takesNext =
      kind === 'boolean'
        ? /^(true|false)$/.test(next ?? '') && (isSetting || isValue('')) && !isNegated
        : hasNext && (bare === undefined || isValue(next));
    const text = inline ?? (takesNext ? this.words.shift() : kind === 'boolean' ? String(!isNegated) : bare);
    if (text === undefined)
      throw new ReinsError('missing_arguments', `${name} needs a value.`, {
        hint: kind === 'selector' ? SWALLOWED_REF : undefined,
      });
    this.#given.set(argument, [...(this.#given.get(argument) ?? []), text]);
    (isSetting ? this.options : this.input)[key] = argument.read(this.#given.get(argument) ?? []);
    return true;
  }
}

const capacityOf = ({ args = {} }: Command) =>
  Object.values(args).some(({ traits }) => traits.isMany) ? Number.POSITIVE_INFINITY : Object.keys(args).length;

function assignPositionals(command: Command, words: string[]): Record<string, unknown> {
  const args = Object.entries(command.args ?? {});
  const extra = words[capacityOf(command)];
  if (extra !== undefined) {
    const shown = args.some(([, { traits }]) => traits.kind === 'secret') ? '' : ` ${quote(extra)}`;
    throw new ReinsError('usage', `\`${command.words}\` got an extra argument${shown}.`, {
      hint: `Usage: ${usageOf(command)}\nPut quotes around text that has spaces.`,
    });
  }
  const arranged = command.arrange?.(words);
  return Object.fromEntries(
    args.flatMap(([key, argument], index) => {
      const own = arranged
        ? [arranged[key]].filter((word) => word !== undefined)
        : words.slice(index, argument.traits.isMany ? undefined : index + 1);
      return own.length ? [[key, argument.read(own)]] : [];
    }),
  );
}

/** The words of the command that this option stands for, if any. */
export const wordsFor = (option: string, commands: Command[]) =>
  commands.find(({ asOptions }) => asOptions?.includes(option))?.words.split(' ');

export function parse(argv: string[], commands: Command[]): Call {
  const optionWords = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined);
  const isHelp = (word: string) => word === '--help' || word === '-h';
  const [first = '', ...rest] = argv;
  const standsFor = isHelp(first) ? undefined : wordsFor(first, commands);
  const wantsHelp = optionWords.some(isHelp);
  const reader = new Reader(
    standsFor ? [...standsFor, ...rest] : wantsHelp ? optionWords.filter((word) => !isHelp(word)) : argv,
  );
  const { words, input, options } = reader;
  const startsCommand = (word: string) =>
    commands.flatMap(spellingsOf).some((spelling) => spelling.split(' ', 1)[0] === word);
  while (reader.readOption(SETTING_OPTIONS, (word) => !startsCommand(word)));
  if (wantsHelp || !words.length)
    words.splice(
      0,
      words.length,
      ...(wordsFor('--help', commands) ?? []),
      ...words.filter((word) => !OPTION_SHAPE.test(word)),
    );

  const { length, candidates } = candidatesFor(words, commands);
  words.splice(0, length);
  const hasPositional = words.some((word) => !OPTION_SHAPE.test(word)) && !OPTION_SHAPE.test(words[0] ?? '');
  const command =
    candidates.find((candidate) => optionsOf(candidate).get(words[0] ?? '')?.isSetting === false) ??
    candidates.find((candidate) => capacityOf(candidate) > 0 === hasPositional) ??
    (candidates[0] as Command);
  const optionsEnd = words.includes('--') ? words.indexOf('--') : words.length;
  words.unshift(...respell(command, words.splice(0, optionsEnd)));
  const table = optionsOf(command);
  const positionals: string[] = [];
  while (words.length) {
    if (words[0] === '--') positionals.push(...words.splice(0).slice(1));
    else if (!reader.readOption(table, () => positionals.length >= capacityOf(command), command))
      positionals.push(...words.splice(0, 1));
  }
  const [args, flags] = rearrange(command, positionals, input);
  return { command, options, input: { ...assignPositionals(command, args), ...flags } };
}
