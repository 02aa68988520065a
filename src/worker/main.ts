// The entry of a thread that does one job and ends. Each job loads only its own libraries.
import { parentPort, workerData } from 'node:worker_threads';
import { type ErrorCode, toReinsError } from '../base/errors.ts';

const JOBS = {
  markdownOf: async () => (await import('./html.ts')).markdownOf,
  narrow: async () => (await import('./sections.ts')).narrow,
  diffLines: async () => (await import('./line-diff.ts')).diffLines,
  comparePictures: async () => (await import('./image-diff.ts')).comparePictures,
  stitch: async () => (await import('./stitch.ts')).stitch,
  firstMatches: async () => (pattern: RegExp, texts: string[]) =>
    texts.map((text) => {
      const found = pattern.exec(text);
      return found && { index: found.index, length: found[0].length };
    }),
};

export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>> };
export type Outcome = { value: unknown } | { code: ErrorCode; message: string; hint: string | undefined };

async function work({ job, args }: { job: keyof Jobs; args: unknown[] }): Promise<Outcome> {
  try {
    return { value: await Reflect.apply(await JOBS[job](), undefined, args) };
  } catch (error) {
    const { code, message, hint } = toReinsError(error);
    return { code, message, hint };
  }
}

parentPort?.postMessage(await work(workerData));
