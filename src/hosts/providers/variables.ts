// A vendor's variables, under the vendor's own names. They are the caller's, not the daemon's.
import { type Argument, arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import type { Environment } from '../../base/home.ts';

export function parseAddress(text: string, label: string): URL {
  const url = URL.parse(text.replace(/^ws/, 'http'));
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new ReinsError('usage', `${label} must be an http or https address.`);
}

export function variablesIn(env: Environment) {
  const text = (name: string) => env[name]?.trim() || undefined;
  function read<Value>(name: string, argument: Argument<Value>): Value | undefined {
    const given = text(name);
    return given === undefined ? undefined : argument.check(argument.read([given]), name);
  }
  return {
    text,
    boolean: (name: string) => read(name, arg.boolean('')),
    integer: (name: string, min: number, max?: number) => read(name, arg.integer('', { min, max })),
    choice: (name: string, choices: string[]) => read(name, arg.choice(choices, '')),
    /** From the first of `names` that is set. */
    address(names: string[], fallback: string): URL {
      const name = names.find(text) ?? '';
      return parseAddress(text(name) ?? fallback, name);
    },
    key(name: string, vendor: string): string {
      const key = text(name);
      if (key && /^[!-~]+$/.test(key)) return key;
      const fault = key ? 'holds a space or a character that no key has' : 'is not set';
      throw new ReinsError('no_credentials', `${name} ${fault}.`, {
        hint: `Set it to a key from ${vendor}'s dashboard.`,
      });
    },
  };
}
