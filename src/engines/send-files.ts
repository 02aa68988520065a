// Fills a file input with the files' bytes, for a browser that cannot read this machine's disk.
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import mime from 'mime';
import { ignore, ReinsError } from '../base/errors.ts';
import type { ElementId } from '../inpage/protocol.ts';
import { need } from './capabilities.ts';
import type { FrameInfo, PageDriver } from './driver.ts';

const LARGEST_UPLOAD_MB = 50;
/** Gateways limit the size of a message. */
const CHUNK_BYTES = 384 * 1024;

async function describe(path: string) {
  const stats = await stat(path);
  const refusal = `The browser is on another machine, so it can be sent only plain files, which ${path} is not.`;
  if (!stats.isFile()) throw new ReinsError('unsupported', `${refusal} Nothing was uploaded.`);
  return { name: basename(path), type: mime.getType(path) ?? '', lastModified: stats.mtimeMs, size: stats.size };
}

export async function sendFiles(page: PageDriver, frame: FrameInfo, input: ElementId, paths: string[]): Promise<void> {
  const files = await Promise.all(paths.map(describe));
  if (files.reduce((sum, { size }) => sum + size, 0) > LARGEST_UPLOAD_MB * 2 ** 20) {
    const message = `A browser on another machine can be sent at most ${LARGEST_UPLOAD_MB} MB at once. Nothing was uploaded.`;
    throw new ReinsError('limit_reached', message);
  }
  const run = (body: string) => need(page, 'agentScript')(frame, body);
  const parts = `globalThis["upload-${randomUUID()}"]`;
  await run(`${parts} = ${JSON.stringify(paths.map(() => []))}`);
  try {
    for (const [index, path] of paths.entries()) {
      for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
        const encoded = (chunk as Buffer).toString('base64');
        await run(`${parts}[${index}].push(Uint8Array.from(atob("${encoded}"), (byte) => byte.charCodeAt(0)))`);
      }
    }
    await run(`
      const transfer = new DataTransfer();
      ${JSON.stringify(files)}.forEach((file, index) => transfer.items.add(new File(${parts}[index], file.name, file)));
      const input = this.node(${input});
      input.files = transfer.files;
      input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
      input.dispatchEvent(new Event('change', { bubbles: true }));`);
  } finally {
    run(`delete ${parts}`).catch(ignore);
  }
}
