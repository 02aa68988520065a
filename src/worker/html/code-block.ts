import type { Markup, Visitor } from './walk.ts';

const LANGUAGE = /\b(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#]+)/;

/** Gathers the text of a `pre`. Left as highlighted spans, code would lose its indentation. */
export class CodeBlock implements Visitor {
  readonly element: Markup;
  /** The pieces of text in each of its children. */
  readonly #children: string[][] = [];
  #hasOnlyCode = true;
  #firstCode: Markup | undefined;
  #button: Markup | undefined;
  #depth = 0;
  /** Whether the text since the innermost `div` opened ends a line. */
  #endsLine = false;

  constructor(element: Markup) {
    this.element = element;
  }

  open(element: Markup): void {
    const { name } = element;
    if (name === 'button') this.#button ??= element;
    if (this.#button) return;
    if (!this.#depth++) this.#startChild(name === 'code');
    if (name === 'code') this.#firstCode ??= element;
    if (name === 'div') this.#endsLine = false;
    if (name === 'br') this.text('\n');
  }

  text(text: string): void {
    if (this.#button) return;
    if (!this.#depth) this.#startChild(false);
    this.#children.at(-1)?.push(text);
    this.#endsLine = text.endsWith('\n');
  }

  close(element: Markup): void {
    if (!this.#button) {
      if (element.name === 'div' && !this.#endsLine) this.text('\n');
      this.#depth--;
    } else if (element === this.#button) this.#button = undefined;
  }

  #startChild(isCode: boolean): void {
    this.#children.push([]);
    this.#hasOnlyCode &&= isCode;
  }

  get language(): string | undefined {
    const { element } = this;
    const named = [this.#firstCode, element, element.parent, element.parent?.parent];
    return LANGUAGE.exec(named.map((each) => each?.attributes.class).join(' '))?.[1];
  }

  get code(): string {
    // Several `code` children are alternatives that the page shows one at a time, such as CommonJS and ES modules.
    const finish = (text: string) => (this.#hasOnlyCode && !text.endsWith('\n') ? `${text}\n` : text);
    const whole = this.#children.map((pieces) => finish(pieces.join(''))).join('');
    return whole.replace(/^\r?\n/, '').trimEnd();
  }
}
