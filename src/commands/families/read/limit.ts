import { ReinsError } from '../../../base/errors.ts';

export const LARGEST_BYTES = 10_000_000;

export function tooLarge(): ReinsError {
  return new ReinsError('limit_reached', `The page is larger than the ${LARGEST_BYTES / 1e6} MB that \`read\` takes.`);
}
