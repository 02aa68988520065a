import type { Argument } from '../../base/argument.ts';
import { kebabCase } from '../../base/text.ts';
import type { Command } from '../command.ts';

const KIND_WORDS: Partial<Record<Argument['traits']['kind'], string>> = {
  number: 'N',
  path: 'PATH',
  url: 'URL',
  selector: 'SEL',
};

export function placeholderOf(key: string, { traits: { placeholder, kind } }: Argument): string {
  return placeholder ?? (kind === 'selector' && key === 'selector' ? 'SEL' : kebabCase(key).toUpperCase());
}

/** Such as `-d, --depth N`. */
export function optionUsage(option: string, key: string, argument: Argument): string {
  const { kind, choices, short, placeholder, fallback } = argument.traits;
  if (kind === 'boolean' && fallback === true) return `--no-${option.slice(2)}`;
  const value =
    kind === 'boolean'
      ? ''
      : ` ${choices?.join('|') ?? placeholder ?? KIND_WORDS[kind] ?? placeholderOf(key, argument)}`;
  return `${short ? `-${short}, ` : ''}${option}${value}`;
}

export function synopsisOf({ words, args = {} }: Command): string {
  const positionals = Object.entries(args).map(([key, argument]) => {
    const word = placeholderOf(key, argument) + (argument.traits.isMany ? '...' : '');
    return argument.traits.isOptional ? `[${word}]` : word;
  });
  return [words, ...positionals].join(' ');
}

export function usageOf(command: Command): string {
  return `reins ${synopsisOf(command)}${Object.keys(command.flags ?? {}).length ? ' [options]' : ''}`;
}
