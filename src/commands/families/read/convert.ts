// Converting a long page takes a while, so it runs on a thread of its own: the daemon goes on answering, and the
// deadline can end it. The thread runs this same file, which must therefore be loaded only by `import()`.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import type { Operation } from '../../../base/operation.ts';

interface Job {
  htmlToConvert: string;
  url: string;
}

export async function convert(op: Operation, html: string, url: string): Promise<string> {
  const job: Job = { htmlToConvert: html, url };
  const worker = new Worker(new URL(import.meta.url), { workerData: job, execArgv: [] });
  op.waitingFor = 'the page to be turned into text';
  const answer = once(worker, 'message').catch((error: unknown) => {
    throw new ReinsError('failed', `The page could not be turned into text: ${messageOf(error)}`, {
      hint: '--raw prints it as it is.',
    });
  });
  try {
    return String((await op.race(answer))[0]);
  } finally {
    void worker.terminate();
  }
}

const given = isMainThread ? undefined : (workerData as Partial<Job> | undefined);
if (given?.htmlToConvert !== undefined) {
  const { htmlToConvert, url } = given as Job;
  void import('./html.ts').then(({ markdownOf }) => parentPort?.postMessage(markdownOf(htmlToConvert, url)));
}
