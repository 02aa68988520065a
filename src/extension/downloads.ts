// Tells Reins of the downloads that its tabs start, and of no other.
//
// A tab announces a download without its file, and the browser lists the file without its tab. The two come in either
// order, and are matched by address. A popup that turns into a download closes before it can announce anything, so
// its address counts as an announcement by its opener.
import type { Params } from './reach.ts';

/** How long one half waits for the other. A server may take its time to answer a popup. */
const ANNOUNCEMENT_KEPT_MS = 60_000;
const FILE_KEPT_MS = 2000;

interface Announcement {
  url: string;
  frameId: string;
  suggestedFilename?: string;
}

function keepFor<T>(set: Set<T>, item: T, ms: number): void {
  set.add(item);
  setTimeout(() => set.delete(item), ms);
}

export class Downloads {
  readonly #emit: (method: string, params: Params) => void;
  readonly #announced = new Set<Announcement>();
  readonly #unclaimed = new Set<ChromeDownload>();
  readonly #followed = new Map<number, Announcement & { isTold?: boolean }>();

  constructor(emit: (method: string, params: Params) => void) {
    this.#emit = emit;
  }

  /** Gives a way to withdraw the announcement. */
  announce(announcement: Announcement): () => void {
    for (const earlier of this.#announced)
      if (earlier.url === announcement.url && !earlier.suggestedFilename) this.#announced.delete(earlier);
    keepFor(this.#announced, announcement, ANNOUNCEMENT_KEPT_MS);
    this.#match();
    return () => this.#announced.delete(announcement);
  }

  onCreated(file: ChromeDownload): void {
    keepFor(this.#unclaimed, file, FILE_KEPT_MS);
    this.#match();
  }

  async onChanged(id: number): Promise<void> {
    if (!this.#followed.has(id)) return;
    const [file] = await chrome.downloads.search({ id });
    const download = this.#followed.get(id);
    if (!download) return;
    const { url, frameId, suggestedFilename = file?.filename.split(/[\\/]/).at(-1) } = download;
    const isOver = file?.state !== 'in_progress';
    const guid = String(id);
    if (!download.isTold && (suggestedFilename || isOver)) {
      download.isTold = true;
      this.#emit('Browser.downloadWillBegin', { guid, url, frameId, suggestedFilename: suggestedFilename ?? '' });
    }
    if (!isOver) return;
    this.#followed.delete(id);
    const state = file?.state === 'complete' ? 'completed' : 'canceled';
    this.#emit('Browser.downloadProgress', { guid, state, filePath: file?.filename });
  }

  async cancel(guid: unknown): Promise<void> {
    if (this.#followed.has(Number(guid))) await chrome.downloads.cancel(Number(guid));
  }

  #match(): void {
    for (const file of this.#unclaimed) {
      const announcement = [...this.#announced].find(({ url }) => url === file.finalUrl || url === file.url);
      if (!announcement) continue;
      this.#announced.delete(announcement);
      this.#unclaimed.delete(file);
      this.#followed.set(file.id, announcement);
      void this.onChanged(file.id);
    }
  }
}
