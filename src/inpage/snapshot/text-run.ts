import { rectOf, withoutGlyphs } from '../dom.ts';
import type { Line } from '../protocol.ts';
import { idOf } from '../registry.ts';
import type { Piece } from './pieces.ts';
import { isOutOfSight, overlaps, type Scope } from './scope.ts';

const range = new Range();

/** Gathers the text between one block or control and the next into a single line. */
export class TextRun {
  #text = '';
  #scope: Scope | undefined;
  #first: Node | undefined;
  #last: Node | undefined;
  #preformatted = false;
  #restless = false;
  #urgent = false;
  #measured: { block: Element; rect: DOMRect } | undefined;

  add(text: string, source: Node, scope: Scope, preformatted: boolean): void {
    if (!this.#scope && !preformatted && !/[^ \t\r\n]/.test(text)) return;
    this.#scope ??= scope;
    this.#first ??= source;
    this.#last = source;
    this.#preformatted ||= preformatted;
    this.#restless ||= scope.restless;
    this.#urgent ||= scope.urgent;
    this.#text += preformatted ? text : text.replace(/[ \t\r\n]+/g, ' ');
  }

  /** Keeps apart the words on either side of an element that adds no text. */
  gap(): void {
    if (this.#scope && !this.#text.endsWith(' ')) this.#text += ' ';
  }

  take(): Piece | undefined {
    const scope = this.#scope;
    if (!scope) return undefined;
    const text = withoutGlyphs(this.#text);
    // No-break spaces are how code editors indent, so they outlast the trimming.
    const value = (
      this.#preformatted
        ? text.replace(/^\s*\n/, '')
        : text
            .replace(/ {2,}/g, ' ')
            .replace(/^ /, '')
            .replace(/^\u00a0(?!\u00a0)/, '')
    )
      .replace(/\u00a0/g, ' ')
      .trimEnd();
    const line: Line | undefined = value
      ? { depth: scope.depth, kind: 'text', role: 'text', id: idOf(scope.block), value }
      : undefined;
    if (line) {
      if (this.#isInView(scope)) line.inView = true;
      if (scope.covered) line.covered = true;
      if (this.#restless) line.restless = true;
      if (this.#urgent && value.length <= 400) line.urgent = true;
    }
    const piece = line && { line, node: this.#first ?? scope.block, last: this.#last };
    this.#text = '';
    this.#scope = this.#first = this.#last = undefined;
    this.#preformatted = this.#restless = this.#urgent = false;
    return piece;
  }

  #isInView({ block, clip }: Scope): boolean {
    if (isOutOfSight(clip)) return false;
    if (this.#measured?.block !== block) this.#measured = { block, rect: rectOf(block) };
    const blockRect = this.#measured.rect;
    if (blockRect.height > 0 && !overlaps(blockRect, clip)) return false;
    if (blockRect.height > 0 && blockRect.top >= clip.top && blockRect.bottom <= clip.bottom) return true;
    const [first, last] = [this.#first, this.#last].map((node) => {
      range.selectNodeContents(node ?? block);
      return node instanceof Element ? rectOf(node) : range.getBoundingClientRect();
    });
    return (
      Boolean(first && last) &&
      overlaps({ ...clip, top: first?.top ?? 0, bottom: Math.max(first?.bottom ?? 0, last?.bottom ?? 0) }, clip)
    );
  }
}
