import { runInNewContext } from 'node:vm';
import { ReinsError } from '../base/errors.ts';

const MATCHING_LIMIT_MS = 2000;

/** Where a user's regular expression first matches each text. It has a limit of its own, since it may never end. */
export function firstMatches(pattern: RegExp, texts: string[]): ({ index: number; length: number } | null)[] {
  const find = () =>
    texts.map((text) => {
      const found = pattern.exec(text);
      return found && { index: found.index, length: found[0].length };
    });
  try {
    return runInNewContext('find()', { find }, { timeout: MATCHING_LIMIT_MS }) as ReturnType<typeof find>;
  } catch {
    throw new ReinsError('usage', 'That pattern takes too long to match.', { hint: 'Simplify its repetitions.' });
  }
}
