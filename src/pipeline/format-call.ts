import { kebabCase, oneLine, quote } from '../base/text.ts';
import { type Command, keysOfKind, parametersOf } from './command.ts';
import type { Call } from './execute.ts';

/** The call as a person would type it, without its defaults. `show` gives the word for each value, and hides secrets. */
export function formatCall(
  command: Command,
  input: Record<string, unknown>,
  show: (text: string, key: string) => string,
): string {
  const words = Object.entries(parametersOf(command)).flatMap(([key, { traits }]) => {
    const value = input[key];
    if (value === undefined || value === traits.fallback) return [];
    const values = (traits.isMany ? [value].flat() : [value]).map((each) =>
      show(typeof each === 'string' ? each : JSON.stringify(each), key),
    );
    return command.args?.[key] ? values : [`--${kebabCase(key)}`, ...(value === true ? [] : values)];
  });
  return [command.words, ...words].join(' ');
}

/** The call on one line, without what it types. */
export function describeCall({ command, input }: Call): string {
  const secrets = keysOfKind(command, input, 'secret');
  return formatCall(command, input, (text, key) =>
    secrets.includes(key) ? '<hidden>' : /^[^\s"']+$/.test(text) ? oneLine(text) : quote(text),
  );
}
