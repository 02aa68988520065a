import type { Argument } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { columns, kebabCase, nearest } from '../../base/text.ts';
import { optionOf, SETTING_ENTRIES } from '../../settings/table.ts';
import type { Command, Family } from '../command.ts';
import { optionUsage, placeholderOf, synopsisOf, usageOf } from './usage.ts';

export function explain({ traits: { help, fallback, kind } }: Argument): string {
  if (kind === 'boolean' && fallback === true) return `Do not ${help.charAt(0).toLowerCase()}${help.slice(1)}`;
  const hasDefault = fallback !== undefined && kind !== 'boolean' && String(fallback) !== '';
  return hasDefault ? `${help} (default: ${fallback})` : help;
}

/** Each parameter's usage and meaning. */
export function parameterRows({ args = {}, flags = {} }: Command): [string, string][] {
  const choicesOf = ({ traits: { choices } }: Argument) => (choices ? `: ${choices.join(', ')}` : '');
  return [
    ...Object.entries(args).map(([key, argument]): [string, string] => [
      placeholderOf(key, argument),
      explain(argument) + choicesOf(argument),
    ]),
    ...Object.entries(flags).map(([key, argument]): [string, string] => [
      optionUsage(`--${kebabCase(key)}`, key, argument),
      explain(argument),
    ]),
  ];
}

function overview(families: Family[]): string {
  const rows = families.flatMap(({ title, commands }) => {
    const names = [...new Set(Object.values(commands).map(({ words }) => words.split(' ', 1)[0]))].join(' ');
    return (names.match(/\S.{0,61}(?= |$)/g) ?? []).map((line, at) => [at ? '' : title, line]);
  });
  return `Reins drives a real browser. Each action waits for the page and says what changed.

  reins open example.com      shows the page; its elements carry refs
  reins fill e2 "some text"  acts by ref (or by CSS, text=… or XPath)
  reins click e3
  reins snapshot -i           lists every control

${columns(rows)}

Common options: --json, --session NAME, --timeout MS
More: reins COMMAND --help, reins help options
For agents: reins skills get core`;
}

function commandHelp(command: Command): string {
  const rows = parameterRows(command);
  const parts = [
    `Usage: ${usageOf(command)}${command.aliases ? `\nAlso: ${command.aliases.join(', ')}` : ''}`,
    [`${command.summary}.`, command.details].filter(Boolean).join('\n'),
    columns(rows, '  '),
    `Examples:\n${command.examples.map((example) => `  reins ${example}`).join('\n')}`,
  ];
  return parts.filter(Boolean).join('\n\n');
}

/** For a command, a group of commands such as `get`, `options`, or everything. */
export function helpFor(topic: string[], families: Family[]): string {
  if (!topic.length) return overview(families);
  const commands = families.flatMap((family) => Object.values(family.commands));
  for (let length = topic.length; length > 0; length--) {
    const phrase = topic.slice(0, length).join(' ');
    const exact = commands.find(({ words }) => words === phrase);
    const group = commands.filter(({ words }) => words.startsWith(`${phrase} `));
    const alias = group.length ? undefined : commands.find(({ aliases }) => aliases?.includes(phrase));
    const own = exact ?? alias;
    const settings =
      phrase === 'options' &&
      SETTING_ENTRIES.map(([key, { value }]) => [
        optionUsage(optionOf(key), key, value).replace(/(?<= )\S{26,}$/, 'CHOICE'),
        explain(value),
      ]);
    const parts = [
      settings &&
        `Options of every command. Each is also a variable, such as REINS_SESSION, and a key in a config file.\n\n${columns(settings, '  ')}`,
      own && commandHelp(own),
      columns(group.map((command) => [`reins ${synopsisOf(command)}`, command.summary])),
    ];
    if (parts.some(Boolean)) return parts.filter(Boolean).join('\n\n');
  }
  const [guess] = nearest(
    topic[0] ?? '',
    commands.map(({ words }) => words.split(' ', 1)[0] ?? ''),
  );
  throw new ReinsError('unknown_command', `Unknown command: ${topic[0]}`, {
    hint: guess ? `Did you mean \`reins help ${guess}\`?` : '`reins --help` lists the commands.',
  });
}
