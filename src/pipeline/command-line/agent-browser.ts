// Forms that agent-browser takes, and that the declarations leave out so that help and tools stay short.
import { ReinsError } from '../../base/errors.ts';
import type { Command } from '../command.ts';

type Input = Record<string, unknown>;

/** Options of a command that are spelt otherwise here, or with `null` have no effect. */
const OPTIONS: Record<string, Record<string, string | null>> = {
  // What looks clickable is always listed.
  snapshot: { '-C': null, '--cursor': null },
  'dashboard start': { '--allowed-origins': '--dashboard-url' },
};

/** The commands whose last argument is a text that may come unquoted, and how many arguments precede it. */
const BEFORE_TEXT: Record<string, number> = { fill: 1, type: 1, 'keyboard type': 0, 'keyboard inserttext': 0 };

/** The words that follow a command's name, with its options as they are spelt here. */
export function respell({ words }: Command, given: string[]): string[] {
  return given.flatMap((word, at) => {
    const [, name = '', value = ''] = /^(-[^=]*)(.*)$/s.exec(word) ?? [];
    const ours = OPTIONS[words]?.[name];
    if (ours === '--dashboard-url' && (value || given[at + 1])?.includes(','))
      throw new ReinsError('usage', `${name} takes one origin here, that of the reverse proxy.`);
    return ours === undefined ? word : ours === null ? [] : ours + value;
  });
}

/** The arguments and options as the command declares them. */
export function rearrange({ words }: Command, given: string[], input: Input): [string[], Input] {
  if (words === 'snapshot' && given.length === 1 && input.selector === undefined)
    return [[], { ...input, selector: given[0] }];
  const before = BEFORE_TEXT[words];
  if (before === undefined) return [given, input];
  const clears = words === 'fill' && given.length === 1 && !input.stdin && !input.set;
  return [given.length > before || clears ? [...given.slice(0, before), given.slice(before).join(' ')] : given, input];
}
