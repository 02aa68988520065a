// Prints a conversation as it happens.
import { printable } from '../base/text.ts';
import type { Settings } from '../settings/table.ts';
import type { ChatEvent } from './conversation.ts';

const indented = (text: string) => text.replace(/^/gm, '    ');

export class Transcript {
  readonly #settings: Settings;
  /** Text is held until its step ends, so that a script never reads half of a reply that is then retried. */
  readonly #holdsText: boolean;
  #held = '';
  #isInLine = false;
  #owesBreak = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#holdsText = settings.quiet && !process.stdout.isTTY;
  }

  readonly show = (event: ChatEvent): void => {
    const { json, quiet, verbose } = this.#settings;
    if (json) return;
    if (event.type === 'text') {
      if (this.#holdsText) this.#held += event.text;
      else this.#write(event.text);
    } else if (event.type === 'retry') {
      this.#held = '';
      if (!this.#holdsText) this.endLine();
      process.stderr.write(`⚠ ${event.reason}\n`);
    } else if (event.type === 'step-end') {
      this.#write(this.#held.trim());
      this.#held = '';
      this.#owesBreak = true;
    } else if (quiet) return;
    else if (event.type === 'call') this.line(`→ ${event.line}`);
    else if (event.type === 'result' && verbose) this.line(indented(event.text));
    else if (event.type === 'result' && !event.success)
      this.line(indented(/^✗.*/m.exec(event.text)?.[0] ?? event.text.split('\n', 1).join()));
  };

  line(text: string): void {
    this.endLine();
    this.#write(`${text}\n`);
  }

  endLine(): void {
    if (this.#isInLine) process.stdout.write('\n');
    this.#isInLine = false;
    this.#owesBreak = false;
  }

  /** Waits for stdout to drain, since the process exits as soon as the command has replied. */
  flush(): Promise<unknown> {
    return new Promise((resolve) => process.stdout.write('', resolve));
  }

  #write(text: string): void {
    if (!text) return;
    if (this.#owesBreak) this.endLine();
    process.stdout.write(printable(text));
    this.#isInLine = !text.endsWith('\n');
  }
}
