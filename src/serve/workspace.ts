// The only folders that a remote call can name: one for each session, with one inside it for each file.
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { ignore, ReinsError } from '../base/errors.ts';
import { filesOf, MOST_FILE_BYTES, markOf, type RemoteCall, type SentFile } from '../client/remote/protocol.ts';
import { stepsOf, swapPaths } from '../client/remote/steps.ts';
import type { Call } from '../pipeline/execute.ts';
import type { Answer } from '../pipeline/reply.ts';
import { safeFileName } from '../store/files.ts';

/** Where commands put what they make when they are given no path. */
const OUTPUT_FOLDERS = /^(screenshots|pdfs|traces|profiles?|cpu-profiles|har|diffs|cookies)$/;

interface Told {
  path?: unknown;
  diffPath?: unknown;
  /** Of `confirm`. */
  result?: { data?: Told | null } | null;
  /** Of a batch. */
  results?: { result?: Told | null }[];
}

function pathsToldIn(data: Told | null | undefined): string[] {
  const ofSteps = Array.isArray(data?.results) ? data.results.flatMap((step) => pathsToldIn(step?.result)) : [];
  const ofConfirmed = data?.result?.data ? pathsToldIn(data.result.data) : [];
  return [data?.path, data?.diffPath, ...ofSteps, ...ofConfirmed].filter((path) => typeof path === 'string');
}

export class Workspace {
  readonly folder: string;
  readonly downloads: string;
  readonly #sentDownloads = new Set<string>();
  /** Outputs that their call did not write, as when it had to wait for a confirmation. */
  readonly #unwritten = new Set<string>();

  constructor(folder: string) {
    this.folder = folder;
    this.downloads = join(folder, 'downloads');
  }

  /** Gives the call real paths. What it reads stays until the session ends, since a page reads an upload late. */
  async stage(call: Call, slots: RemoteCall['slots']) {
    const marked = new Map(slots.map((slot, index) => [markOf(index), { ...slot, index }]));
    const paths = new Map<string, string>();
    const outputs = new Map<string, number>();
    await mkdir(this.downloads, { recursive: true });
    for (const { path: mark, isRead } of stepsOf(call).flatMap(filesOf)) {
      const slot = marked.get(mark);
      if (!slot) throw new ReinsError('denied', 'A remote caller cannot name a path on the server.');
      // A later step may read what an earlier one wrote.
      if (paths.has(mark) && isRead) continue;
      const path = paths.get(mark) ?? join(await mkdtemp(join(this.folder, 'file-')), safeFileName(slot.name));
      paths.set(mark, path);
      if (isRead) await writeFile(path, slot.content ?? '', 'base64');
      else outputs.set(path, slot.index);
    }
    return { call: swapPaths(call, paths), outputs };
  }

  /** What the call wrote, and the downloads that have finished since the last one. */
  async collect(answer: Answer, outputs: Map<string, number>, home: string, since: number): Promise<SentFile[]> {
    const told = pathsToldIn(answer.envelope.data);
    const made: string[] = [];
    for (const named of told) {
      const [folder = '', ...rest] = relative(home, named).split(sep);
      const isNew =
        OUTPUT_FOLDERS.test(folder) &&
        rest.length === 1 &&
        ((await stat(named).catch(ignore))?.mtimeMs ?? 0) >= since - 1000;
      if (isNew) made.push(named);
    }
    const downloads = (await readdir(this.downloads).catch(() => [])).map((name) => join(this.downloads, name));
    const files: SentFile[] = [];
    let bytes = 0;
    for (const file of [
      ...outputs.keys(),
      ...made,
      ...told.filter((each) => this.#unwritten.delete(each)),
      ...downloads.filter((each) => !this.#sentDownloads.has(each) || told.includes(each)),
    ]) {
      const size = (await stat(file).catch(ignore))?.size;
      if (size === undefined) {
        this.#unwritten.add(file);
        continue;
      }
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
    this.#unwritten.clear();
    return rm(this.folder, { recursive: true, force: true });
  }
}
