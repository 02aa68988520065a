import type { Argument } from '../base/argument.ts';
import { ReinsError } from '../base/errors.ts';
import { resolvePath } from '../base/home.ts';
import { kebabCase, quote } from '../base/text.ts';
import { completeUrl } from '../base/urls.ts';
import { type Caller, type Command, parametersOf } from './command.ts';
import { placeholderOf, usageOf } from './command-line/usage.ts';

function applyKind({ traits: { kind } }: Argument, value: unknown, { cwd, env }: Caller): unknown {
  if (value === undefined || (kind !== 'path' && kind !== 'url')) return value;
  const complete = (text: unknown) =>
    kind === 'path' ? resolvePath(String(text), cwd, env) : completeUrl(String(text));
  return Array.isArray(value) ? value.map(complete) : complete(value);
}

/** The input as `run` gets it: checked, with defaults, whole paths and whole URLs. */
export function validate(command: Command, given: Record<string, unknown>, caller: Caller): Record<string, unknown> {
  const parameters = parametersOf(command);
  const usage = () => `Usage: ${usageOf(command)}`;
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(parameters, key) && given[key] !== undefined);
  if (unknown) throw new ReinsError('usage', `\`${command.words}\` takes no ${quote(unknown)}.`, { hint: usage() });
  return Object.fromEntries(
    Object.entries(parameters).map(([key, argument]) => {
      const label = command.args?.[key] ? placeholderOf(key, argument) : `--${kebabCase(key)}`;
      const value = given[key];
      const isMissing = value === undefined || (Array.isArray(value) && argument.traits.isMany && !value.length);
      if (isMissing && !argument.traits.isOptional)
        throw new ReinsError('missing_arguments', `\`${command.words}\` needs ${label}.`, { hint: usage() });
      return [key, applyKind(argument, argument.check(value, label), caller)];
    }),
  );
}
