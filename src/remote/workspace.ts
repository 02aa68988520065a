// The only folders that a remote call can name: one for each session, with one inside it for each file.
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { ignore, ReinsError } from '../base/errors.ts';
import type { Call } from '../commands/pipeline.ts';
import type { Answer } from '../commands/reply.ts';
import { safeFileName } from '../store/files.ts';
import { eachOf, MOST_FILE_BYTES, pathKeysOf, type RemoteCall, type SentFile } from './protocol.ts';

/** Where commands put what they make when they are given no path. */
const OUTPUT_FOLDERS = /^(screenshots|pdfs|traces|profiles?|cpu-profiles|har|diffs|cookies)$/;

export class Workspace {
  readonly folder: string;
  readonly downloads: string;
  readonly #sentDownloads = new Set<string>();

  constructor(folder: string) {
    this.folder = folder;
    this.downloads = join(folder, 'downloads');
  }

  /** Gives the call real paths. What it reads stays until the session ends, since a page reads an upload late. */
  async stage({ command, input: given }: Call, slots: RemoteCall['slots']) {
    const input = { ...given };
    const outputs = new Map<string, number>();
    await mkdir(this.downloads, { recursive: true });
    for (const { key, isRead } of pathKeysOf(command, given)) {
      input[key] = await eachOf(given[key], async (index) => {
        const slot = typeof index === 'number' ? slots[index] : undefined;
        if (!slot || isRead !== (slot.content !== undefined))
          throw new ReinsError('denied', 'A remote caller cannot name a path on the server.');
        const path = join(await mkdtemp(join(this.folder, 'file-')), safeFileName(slot.name));
        if (slot.content === undefined) outputs.set(path, Number(index));
        else await writeFile(path, slot.content, 'base64');
        return path;
      });
    }
    return { input, outputs };
  }

  /** What the call wrote, and the downloads that have finished since the last one. */
  async collect(answer: Answer, outputs: Map<string, number>, home: string, since: number): Promise<SentFile[]> {
    const { path, diffPath } = (answer.envelope.data ?? {}) as { path?: unknown; diffPath?: unknown };
    const made: string[] = [];
    for (const named of [path, diffPath]) {
      const [folder = '', ...rest] = typeof named === 'string' ? relative(home, named).split(sep) : [];
      const isNew =
        OUTPUT_FOLDERS.test(folder) &&
        rest.length === 1 &&
        ((await stat(String(named)).catch(ignore))?.mtimeMs ?? 0) >= since - 1000;
      if (isNew) made.push(String(named));
    }
    const downloads = (await readdir(this.downloads).catch(() => [])).map((name) => join(this.downloads, name));
    const files: SentFile[] = [];
    let bytes = 0;
    for (const file of [
      ...outputs.keys(),
      ...made,
      ...downloads.filter((each) => !this.#sentDownloads.has(each) || each === path),
    ]) {
      const size = (await stat(file).catch(ignore))?.size;
      if (size === undefined) continue;
      if (downloads.includes(file)) this.#sentDownloads.add(file);
      bytes += size;
      if (bytes > MOST_FILE_BYTES)
        throw new ReinsError(
          'limit_reached',
          `The command ran, but its files are over ${MOST_FILE_BYTES / 2 ** 20} MB, and were not sent.`,
        );
      files.push({
        path: file,
        slot: outputs.get(file),
        name: basename(file),
        content: await readFile(file, 'base64'),
      });
      if (!downloads.includes(file)) await rm(file);
    }
    return files;
  }

  remove(): Promise<void> {
    this.#sentDownloads.clear();
    return rm(this.folder, { recursive: true, force: true });
  }
}
