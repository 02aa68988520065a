import { ignore } from '../../../base/errors.ts';
import type { ScreencastFrame } from '../../../engines/capabilities.ts';
import { need } from '../../../engines/capabilities.ts';
import type { Page } from '../../../page/page.ts';

/** Holds the latest frame of the tab that `choose` gives. `follow` switches to another tab when that changes. */
export class FrameSource implements Disposable {
  /** The last frame stays while the next tab has sent none, and after a tab has closed. */
  frame: ScreencastFrame | undefined;
  page: Page | undefined;
  capturedFrames = 0;
  readonly #choose: () => Page | undefined;
  #watching: Promise<Disposable> | undefined;

  constructor(choose: () => Page | undefined) {
    this.#choose = choose;
  }

  async follow(): Promise<void> {
    const page = this.#choose();
    if (!page || page === this.page) return;
    this[Symbol.dispose]();
    this.page = page;
    this.#watching = need(
      page.driver,
      'screencast',
    )((frame) => {
      if (this.page !== page) return;
      this.capturedFrames++;
      // An unchanged picture keeps its object, so that callers can compare frames by identity.
      if (!this.frame?.jpeg.equals(frame.jpeg)) this.frame = frame;
    });
    try {
      await this.#watching;
    } catch (error) {
      // A tab refuses while it moves to another process, so the next call tries again.
      if (this.page === page) this[Symbol.dispose]();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    this.#watching?.then((subscription) => subscription[Symbol.dispose](), ignore);
    this.#watching = this.page = undefined;
  }
}
