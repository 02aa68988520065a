import type { Page } from '../page.ts';
import type { Shown } from './shown.ts';

/**
 * What a script has seen and its caller has not. Each record starts as a copy of the caller's, so that the refs which
 * the caller wrote into the script still act only on what the caller was shown.
 */
export class UnprintedViews {
  readonly #copies = new Map<Shown, { page: Page; copy: Shown }>();

  of(page: Page, callers: Shown): Shown {
    const view = this.#copies.get(callers) ?? { page, copy: callers.copy() };
    this.#copies.set(callers, view);
    return view.copy;
  }

  /** A ref that the script has printed now means to the caller what it meant to the script. */
  notePrinted(output: string): void {
    const refs = new Set(output.match(/\be\d+\b/g));
    for (const [callers, { page, copy }] of this.#copies) {
      for (const ref of refs) {
        const key = page.refs.lookUp(ref)?.key;
        if (key) callers.takeMeaning(copy, key);
      }
    }
  }
}
