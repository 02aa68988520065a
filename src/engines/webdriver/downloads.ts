// WebDriver says nothing of downloads, but WebKitGTK saves them in a folder that can be watched.
import { randomUUID } from 'node:crypto';
import { readdir, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore, ReinsError } from '../../base/errors.ts';

/** The end of a file's name while it is being written. */
const PARTIAL = '.wkdownload';
/** An empty file holds the name a moment before the partial one appears. */
const EMPTY_MS = 500;

interface Started {
  at: number;
  resolve(path: string): void;
  reject(error: unknown): void;
}

export class DownloadWatcher {
  readonly #watched: string;
  readonly #destination: string;
  readonly #onStart: (name: string, finished: Promise<string>) => void;
  readonly #started = new Map<string, Started>();

  constructor(watched: string, destination: string, onStart: (name: string, finished: Promise<string>) => void) {
    this.#watched = watched;
    this.#destination = destination;
    this.#onStart = onStart;
  }

  get isBusy(): boolean {
    return this.#started.size > 0;
  }

  async check(): Promise<void> {
    const files = (await readdir(this.#watched).catch(ignore)) ?? [];
    const names = new Set(files.map((file) => (file.endsWith(PARTIAL) ? file.slice(0, -PARTIAL.length) : file)));
    for (const name of [...names].filter((each) => !this.#started.has(each))) {
      const at = performance.now();
      this.#onStart(name, new Promise((resolve, reject) => this.#started.set(name, { at, resolve, reject })));
    }
    for (const [name, { at, resolve, reject }] of this.#started) {
      if (files.includes(name + PARTIAL)) continue;
      const path = join(this.#watched, name);
      const size = (await stat(path).catch(ignore))?.size;
      if (size === 0 && performance.now() - at < EMPTY_MS) continue;
      this.#started.delete(name);
      const kept = join(this.#destination, randomUUID());
      if (size === undefined) reject(new ReinsError('failed', 'The download was broken off.'));
      else await rename(path, kept).then(() => resolve(kept), reject);
    }
  }

  abandon(): void {
    for (const { reject } of this.#started.values()) reject(new ReinsError('crashed', 'The browser has closed.'));
    this.#started.clear();
  }
}
