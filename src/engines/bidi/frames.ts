import { randomUUID } from 'node:crypto';
import type { FrameInfo } from '../driver.ts';

/**
 * A tab's frames.
 * The protocol reports no removal for a frame that goes with its parent's document, so this class does.
 */
export class Frames {
  readonly #frames = new Map<string, FrameInfo>();
  readonly #onRemoved: (id: string) => void;
  #main: FrameInfo;

  constructor(mainId: string, url: string, onRemoved: (id: string) => void) {
    this.#onRemoved = onRemoved;
    this.#main = { id: mainId, parentId: undefined, url, documentId: randomUUID() };
    this.#frames.set(mainId, this.#main);
  }

  get main(): FrameInfo {
    return this.#main;
  }

  all(): FrameInfo[] {
    return [...this.#frames.values()];
  }

  get(id: string): FrameInfo | undefined {
    return this.#frames.get(id);
  }

  isCurrent({ id, documentId }: FrameInfo): boolean {
    return this.#frames.get(id)?.documentId === documentId;
  }

  add(id: string, parentId: string, url: string): void {
    if (!this.#frames.has(id)) this.#frames.set(id, { id, parentId, url, documentId: randomUUID() });
  }

  change(id: string, change: Partial<FrameInfo>): void {
    const before = this.#frames.get(id);
    if (!before) return;
    const frame = { ...before, ...change };
    this.#frames.set(id, frame);
    if (!frame.parentId) this.#main = frame;
  }

  commit(id: string, url: string): void {
    this.#removeChildren(id);
    this.change(id, { url, documentId: randomUUID() });
  }

  remove(id: string): void {
    this.#removeChildren(id);
    if (this.#frames.delete(id)) this.#onRemoved(id);
  }

  #removeChildren(id: string): void {
    for (const frame of this.all()) if (frame.parentId === id) this.remove(frame.id);
  }
}
