// The entry of a process that does one job. Each job loads only its own libraries.
import { type ErrorCode, toReinsError } from '../base/errors.ts';

const JOBS = {
  markdownOf: async () => (await import('./html.ts')).markdownOf,
  narrow: async () => (await import('./sections.ts')).narrow,
  diffLines: async () => (await import('./line-diff.ts')).diffLines,
  comparePictures: async () => (await import('./image-diff.ts')).comparePictures,
  stitch: async () => (await import('./stitch.ts')).stitch,
  shapeBody: async () => (await import('./shape-body.ts')).shapeBody,
  pagesOfPdf: async () => (await import('./pdf.ts')).pagesOfPdf,
  mapPositions: async () => (await import('./source-map.ts')).mapPositions,
  firstMatches: async () => (await import('./matches.ts')).firstMatches,
};

export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>> };
export type Task = { job: keyof Jobs; args: unknown[] };
export type Outcome = { value: unknown } | { code: ErrorCode; message: string; hint: string | undefined };

async function work({ job, args }: Task): Promise<Outcome> {
  try {
    return { value: await Reflect.apply(await JOBS[job](), undefined, args) };
  } catch (error) {
    const { code, message, hint } = toReinsError(error);
    return { code, message, hint };
  }
}

// The listener keeps this process until it is ended, or until its parent has gone.
process.on('message', async (task: Task) => process.send?.(await work(task)));
