import type { Readable } from 'node:stream';
import { ReinsError } from '../base/errors.ts';
import { STDIN_LIMIT_MB } from './protocol.ts';

export const stdinTooLarge = () =>
  new ReinsError('limit_reached', `Standard input is larger than the limit of ${STDIN_LIMIT_MB} MB. Nothing was done.`);

/** Stops at the limit, so that an input without an end is refused at once. */
export async function readToLimit(input: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > STDIN_LIMIT_MB * 2 ** 20) throw stdinTooLarge();
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
