import { randomUUID } from 'node:crypto';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ReinsError } from '../../base/errors.ts';
import type { BidiEvents } from './connection.ts';
import type { BidiContext } from './context.ts';
import type { BidiPage } from './page.ts';

type Beginning = BidiEvents['browsingContext.downloadWillBegin'];
type End = BidiEvents['browsingContext.downloadEnd'];

export class Downloads {
  readonly #context: BidiContext;
  readonly #underWay: { beginning: Beginning; finish(end: End): void }[] = [];

  constructor(context: BidiContext) {
    this.#context = context;
  }

  begin(page: BidiPage, beginning: Beginning): void {
    const { isShared, options, events } = this.#context;
    const finished = new Promise<End>((finish) => this.#underWay.push({ beginning, finish })).then(async (end) => {
      if (end.status !== 'complete' || !end.filepath) throw new ReinsError('failed', 'The download was interrupted.');
      if (!isShared) return end.filepath;
      // The person's browser saves the file in its usual folder, so Reins takes a copy.
      const copy = join(options.downloadFolder, randomUUID());
      await copyFile(end.filepath, copy);
      return copy;
    });
    const isEmptyPopup = page.opener && page.mainFrame.url === 'about:blank';
    events.emit('download', {
      url: beginning.url,
      suggestedName: beginning.suggestedFilename,
      page: isEmptyPopup ? page.opener : page,
      finished,
    });
  }

  end(end: End): void {
    const index = this.#underWay.findIndex(
      ({ beginning: { context, navigation, url } }) =>
        context === end.context && navigation === end.navigation && url === end.url,
    );
    if (index >= 0) this.#underWay.splice(index, 1)[0]?.finish(end);
  }
}
