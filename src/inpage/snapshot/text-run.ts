import { rectOf, withoutGlyphs } from '../dom.ts';
import type { Line } from '../protocol.ts';
import { idOf } from '../registry.ts';
import { markOf, seamBetween, wouldFuse } from '../seams.ts';
import type { Piece } from './pieces.ts';
import { isOutOfSight, overlaps, type Scope } from './scope.ts';

const STRUCK = '~~';

const range = new Range();

/** Gathers the text between one block or control and the next into a single line. */
export class TextRun {
  readonly #emit: (piece: Piece) => void;
  #text = '';
  /** The text that was added last. Looking at the end of the whole would copy it each time. */
  #tail = '';
  #scope: Scope | undefined;
  #first: Node | undefined;
  #last: Node | undefined;
  /** What parts the next text from the last, unless they are drawn touching. */
  #pending: 'space' | 'line' | undefined;
  #struck = false;
  #preformatted = false;
  #restless = false;
  #urgent = false;
  #measured: { block: Element; rect: DOMRect } | undefined;

  constructor(emit: (piece: Piece) => void) {
    this.#emit = emit;
  }

  get isEmpty(): boolean {
    return !this.#scope;
  }

  add(text: string, source: Node, scope: Scope, preformatted: boolean): void {
    const isBlank = !/[^ \t\r\n]/.test(text);
    if (isBlank && (this.#pending === 'line' || (!this.#scope && !preformatted))) return;
    if (this.#scope && !isBlank) this.#join(text, source, scope);
    this.#pending = undefined;
    this.#scope ??= scope;
    this.#first ??= source;
    if (!isBlank) this.#last = source;
    this.#preformatted ||= preformatted;
    this.#restless ||= scope.restless;
    this.#urgent ||= scope.urgent;
    this.#tail = preformatted ? text : text.replace(/[ \t\r\n]+/g, ' ');
    const opens = scope.struck && !this.#struck && !isBlank;
    this.#text += opens ? this.#tail.replace(/^\s*/, `$&${STRUCK}`) : this.#tail;
    this.#struck ||= opens;
  }

  #join(text: string, source: Node, scope: Scope): void {
    if (this.#struck && !scope.struck) this.#endStruck();
    const isWorthMeasuring = this.#pending
      ? /^\S/.test(text) && /\S/.test(this.#tail.slice(-1))
      : wouldFuse(this.#tail, text);
    const seam = isWorthMeasuring && this.#last ? seamBetween(this.#last, source) : undefined;
    const mark = markOf(seam ?? (this.#pending && 'apart'), this.#tail, text);
    if (this.#pending === 'line' && mark === ' ') this.end();
    else if (mark !== ' ' || !(this.#tail.endsWith(' ') || text.startsWith(' '))) this.#text += mark;
  }

  #endStruck(): void {
    const words = this.#text.trimEnd();
    this.#text = words + STRUCK + this.#text.slice(words.length);
    this.#struck = false;
  }

  /** The edge of a box that is laid out by itself. */
  part(by: 'space' | 'line'): void {
    if (this.#scope && this.#pending !== 'line') this.#pending = by;
  }

  end(): void {
    const scope = this.#scope;
    if (!scope) return;
    if (this.#struck) this.#endStruck();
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
    if (value) {
      const line: Line = { depth: scope.depth, kind: 'text', role: 'text', id: idOf(scope.block), value };
      if (this.#isInView(scope)) line.inView = true;
      if (scope.covered) line.covered = true;
      if (this.#restless) line.restless = true;
      if (this.#urgent && value.length <= 400) line.urgent = true;
      this.#emit({ line, node: this.#first ?? scope.block, last: this.#last, isUnseen: scope.unseen });
    }
    this.#text = this.#tail = '';
    this.#scope = this.#first = this.#last = this.#pending = undefined;
    this.#preformatted = this.#restless = this.#urgent = false;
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
