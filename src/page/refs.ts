import type { Line } from '../inpage/protocol.ts';
import type { Handle } from './page.ts';

/** Refs of this many elements are remembered. Older ones are still never given out again. */
const REMEMBERED = 200_000;

export interface Referent extends Handle, Pick<Line, 'role' | 'name' | 'row' | 'hint' | 'testId'> {
  context?: string;
}

const keyOf = ({ doc, id }: Handle) => `${doc.frame.documentId} ${doc.frame.id} ${id}`;

/** A session's refs. An element gets one when it is first shown, which keeps the numbers short. */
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

  refFor({ doc, id, role, name, row, hint, context, testId }: Referent): string {
    const key = keyOf({ doc, id });
    const ref = this.#refs.get(key) ?? `e${++this.#last}`;
    this.#refs.set(key, ref);
    this.#referents.set(ref, { doc, id, role, name, row, hint, context, testId });
    const expired = `e${this.#last - REMEMBERED}`;
    const oldest = this.#referents.get(expired);
    if (oldest) this.#refs.delete(keyOf(oldest));
    this.#referents.delete(expired);
    return ref;
  }

  /** The ref that an element already has. */
  peek(handle: Handle): string | undefined {
    return this.#refs.get(keyOf(handle));
  }

  /** As long as the longest ref that `more` new ones could bring. */
  widest(more: number): string {
    return `e${this.#last + more}`;
  }

  lookUp(ref: string): Referent | undefined {
    return this.#referents.get(ref);
  }
}
