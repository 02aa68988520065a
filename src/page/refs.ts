import type { Line } from '../inpage/protocol.ts';
import type { Handle } from './page.ts';

/** Refs of this many elements are remembered. Older ones are still never given out again. */
const REMEMBERED = 200_000;

/** What a ref stood for when it was last printed. */
export interface Referent extends Handle, Pick<Line, 'role' | 'name' | 'row' | 'hint' | 'testId'> {
  /** From the document's tracker. A ref follows this, not the element. */
  key: string;
  context?: string;
}

/** A session's refs. A control gets one when it is first shown, which keeps the numbers short. */
export class RefTable {
  readonly #referents = new Map<string, Referent>();
  readonly #refs = new Map<string, string>();
  #last = 0;

  /** The number of the latest ref. A session that moves to another daemon goes on from there. */
  get last(): number {
    return this.#last;
  }

  set last(number: number) {
    this.#last = number;
  }

  refFor({ key, doc, id, role, name, row, hint, context, testId }: Referent): string {
    const ref = this.#refs.get(key) ?? `e${++this.#last}`;
    this.#refs.set(key, ref);
    this.#referents.set(ref, { key, doc, id, role, name, row, hint, context, testId });
    const expired = `e${this.#last - REMEMBERED}`;
    const oldest = this.#referents.get(expired);
    if (oldest) this.#refs.delete(oldest.key);
    this.#referents.delete(expired);
    return ref;
  }

  /** The ref that a control already has. */
  peek({ key }: { key: string }): string | undefined {
    return this.#refs.get(key);
  }

  /** As long as the longest ref that `more` new ones could bring. */
  widest(more: number): string {
    return `e${this.#last + more}`;
  }

  lookUp(ref: string): Referent | undefined {
    return this.#referents.get(ref);
  }
}
