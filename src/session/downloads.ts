import { mkdir, rm, stat } from 'node:fs/promises';
import { disposable } from '../base/emitter.ts';
import { ignore, messageOf } from '../base/errors.ts';
import { logFailure } from '../base/log.ts';
import { quote } from '../base/text.ts';
import type { Download } from '../engines/driver.ts';
import type { Page } from '../page/page.ts';
import { copyBeside, copyTo, safeFileName } from '../store/files.ts';

const UNCLAIMED_KEPT = 100;

export interface SavedFile {
  path: string;
  bytes: number;
  url: string;
  suggestedFilename: string;
}

export interface PendingFile {
  page: Page;
  /** Where a command wants it, in place of the download folder. */
  destination?: string;
  saved: Promise<SavedFile>;
}

interface Diversion {
  path: string;
  /** Set while its download is under way. */
  cancel?: () => void;
  isAbandoned?: boolean;
}

/** Moves a session's downloads to where they belong, and keeps them for a command to claim. */
export class Downloads {
  /** The action policy denies downloads, also those that a click or the page itself starts. */
  isRefusing = false;
  readonly #folder: string;
  readonly #unclaimed: PendingFile[] = [];
  /** Set while a `download` command waits on a page. */
  readonly #destinations = new Map<Page, Diversion>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  add(download: Download, page: Page): void {
    const { url, suggestedName, finished } = download;
    const cancel = () => void download.cancel?.().catch(logFailure('cancelling a download'));
    const name = safeFileName(suggestedName);
    if (this.isRefusing) {
      page.notify({ type: 'downloadDenied', name });
      cancel();
      finished.then((source) => rm(source, { force: true })).catch(ignore);
      return;
    }
    const diversion = this.#destinations.get(page);
    const destination = diversion?.path;
    if (diversion) diversion.cancel = cancel;
    this.#destinations.delete(page);
    const saved = finished.then(async (source): Promise<SavedFile> => {
      if (diversion) diversion.cancel = undefined;
      try {
        if (diversion?.isAbandoned) throw new Error('The command that asked for it has ended.');
        if (destination) await copyTo(source, destination);
        else await mkdir(this.#folder, { recursive: true, mode: 0o700 });
        const path = destination ?? (await copyBeside(source, this.#folder, name));
        return { path, bytes: (await stat(source)).size, url, suggestedFilename: name };
      } finally {
        await rm(source, { force: true }).catch(ignore);
      }
    });
    page.expected.delete('popup');
    page.expected.set(saved, `the download of ${quote(name)}`);
    saved
      .then(
        ({ path, bytes }) => destination || page.notify({ type: 'downloaded', path, bytes }),
        (error: unknown) => page.notify({ type: 'downloadFailed', name, reason: messageOf(error) }),
      )
      .finally(() => page.expected.delete(saved));
    this.#unclaimed.push({ page, saved, destination });
    this.#unclaimed.splice(0, this.#unclaimed.length - UNCLAIMED_KEPT);
  }

  /** Sends the page's next download to `path`, and forgets its earlier ones. Disposing cancels it if it is unfinished. */
  divertNext(page: Page, path: string): Disposable {
    while (this.claim(page));
    const diversion: Diversion = { path };
    this.#destinations.set(page, diversion);
    return disposable(() => {
      this.#destinations.delete(page);
      diversion.isAbandoned = true;
      diversion.cancel?.();
    });
  }

  /** The page's latest download that no command has taken yet. */
  claim(page: Page): PendingFile | undefined {
    const index = this.#unclaimed.findLastIndex((file) => file.page === page);
    return index < 0 ? undefined : this.#unclaimed.splice(index, 1)[0];
  }
}
