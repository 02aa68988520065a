import { ReinsError } from '../../base/errors.ts';

/** The values that --var gives, by name. */
export function assignments(pairs: string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined || value === undefined)
        throw new ReinsError('usage', '--var takes NAME=VALUE, where NAME has letters, digits and underscores.');
      return [name, value];
    }),
  );
}
