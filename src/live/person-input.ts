// A person's input on one page, with what a picture and raw events cannot give them.
//
// 1. Before text or a press, ask what has the focus. A secret field's value is registered before the page can repeat it.
// 2. Before a press, have the page catch a native list or a file chooser, which would open outside the picture.
// 3. Send the input. The next waits for it, so that it is asked about the page as this one left it.
// 4. After a release, tell the viewer what was copied, which list would have opened, and which keyboard to show.
//
// A page that does not answer in time gets the input all the same.
import { ignore } from '../base/errors.ts';
import { Operation } from '../base/operation.ts';
import type { Handle, Page } from '../page/page.ts';
import { MOST_FRAMES } from '../page/snapshot/capture.ts';
import type { Secrets } from '../security/secrets.ts';
import { catchChoosers } from './file-request.ts';
import type { InputMessage, RawInput } from './messages.ts';
import { keepFocusedSecret } from './person-secrets.ts';
import { type Focus, findFocus, personTool } from './person-tool.ts';
import { RemoteInput } from './remote-input.ts';

const STEP_LIMIT_MS = 1500;
const FRAME_LIMIT_MS = 300;
/** Such keys move or type, and neither press a control nor copy. */
const PLAIN_KEY = /^(\S|Backspace|Delete|Shift|Control|Alt|Meta)$/u;

export interface PersonOptions {
  secrets: Secrets;
  /** For a viewer that can show a list and take a copy. Without it, the page is left to behave as it does. */
  tell: ((type: string, fields: object) => void) | undefined;
  fail(error: unknown): void;
}

type Call = { op: Operation; page: Page };

function phaseOf(message: RawInput): 'press' | 'release' | 'text' | undefined {
  const { eventType } = message;
  if (eventType === 'mousePressed' || eventType === 'touchStart') return 'press';
  if (eventType === 'mouseReleased' || eventType === 'touchEnd') return 'release';
  if (message.type !== 'input_keyboard') return undefined;
  const isPlain = eventType === 'char' || (PLAIN_KEY.test(message.key) && !(message.modifiers & 7));
  if (eventType === 'keyUp') return undefined;
  return isPlain ? 'text' : 'press';
}

const underWay = new WeakMap<Page, Set<Promise<unknown>>>();

/** Resolves once the page has had all that people have sent it so far. */
export const inputDelivered = (page: Page) => Promise.all(underWay.get(page) ?? []);

export class PersonInput implements Disposable {
  readonly #page: Page;
  readonly #options: PersonOptions;
  readonly #remote: RemoteInput;
  #last: Promise<unknown> = Promise.resolve();
  #list: Handle | undefined;
  #copy = { id: 0, text: '' };
  #isOver = false;

  constructor(page: Page, options: PersonOptions) {
    this.#page = page;
    this.#options = options;
    this.#remote = new RemoteInput(page.driver);
  }

  send(message: InputMessage): void {
    const sent = this.#last.then(() => (this.#isOver ? undefined : this.#handle(message))).catch(this.#options.fail);
    const pending = underWay.get(this.#page) ?? new Set();
    underWay.set(this.#page, pending.add(sent));
    this.#last = sent.finally(() => pending.delete(sent));
  }

  async #ask<T>(work: (call: Call) => Promise<T>): Promise<T | undefined> {
    using op = new Operation(STEP_LIMIT_MS);
    const page = this.#page;
    if (page.driver.navigation.pendingUrl) return undefined;
    return await page.unlessNavigating(op, work({ op, page }).catch(ignore)).catch(ignore);
  }

  async #keepSecret(text?: string): Promise<Focus | undefined> {
    const focus = await this.#ask(findFocus);
    if (focus) keepFocusedSecret(this.#options.secrets, focus, text);
    return focus;
  }

  /** Waits for the input to arrive, though not for a dialog that it opens. */
  async #deliver(message: RawInput): Promise<void> {
    if (this.#isOver) return;
    const sent = this.#remote.send(message).catch(this.#options.fail);
    await this.#ask(({ op, page }) => page.ask(op, () => sent));
  }

  async #handle(message: InputMessage): Promise<void> {
    if (message.type === 'input_paste')
      return this.#paste(message.lastCopy < this.#copy.id ? this.#copy.text : message.text);
    if (message.type === 'input_choice') {
      const list = this.#list;
      if (list) await this.#ask((call) => personTool(call, list.doc, 'choose', list.id, message.index));
      return;
    }
    const phase = phaseOf(message);
    if (!phase) return void this.#remote.send(message).catch(this.#options.fail);
    const isKey = message.type === 'input_keyboard';
    const text = isKey ? (message.text ?? (message.eventType === 'char' ? message.key : '')) : '';
    if (phase !== 'release') await this.#keepSecret(/^[\r\t]$/.test(text) ? undefined : text);
    if (phase === 'press') await this.#ask((call) => this.#prepare(call));
    await this.#deliver(message);
    if (phase === 'release' || (phase === 'press' && isKey)) await this.#ask((call) => this.#tellOutcome(call));
  }

  async #prepare(call: Call): Promise<void> {
    const { op, page } = call;
    const isAssisted = this.#options.tell !== undefined;
    const frames = page.driver.frames().slice(0, MOST_FRAMES);
    await Promise.all([
      isAssisted && catchChoosers(page),
      ...frames.map((frame) =>
        op.within(
          frame.parentId ? FRAME_LIMIT_MS : STEP_LIMIT_MS,
          personTool(call, { frame }, 'prepare', isAssisted).catch(ignore),
        ),
      ),
    ]);
  }

  async #tellOutcome(call: Call): Promise<void> {
    const { tell } = this.#options;
    if (!tell) return;
    const { doc, field } = await findFocus(call);
    const { copied, list } = await personTool(call, doc, 'take');
    tell('focus', { field: field ? { inputMode: field.inputMode, isSecret: field.secret !== undefined } : null });
    if (copied) {
      this.#copy = { id: Date.now(), text: copied };
      tell('copied', this.#copy);
    }
    if (!list) return;
    this.#list = { doc, id: list.id };
    tell('list', { label: list.label, options: list.options });
  }

  async #paste(text: string): Promise<void> {
    const focus = await this.#keepSecret(text);
    const isTaken = focus && (await this.#ask((call) => personTool(call, focus.doc, 'paste', text)));
    // With no answer, the page may have taken it and moved on.
    if (focus && isTaken !== false) return;
    await this.#deliver({ type: 'input_keyboard', eventType: 'char', key: '', text, modifiers: 0 });
  }

  [Symbol.dispose](): void {
    this.#isOver = true;
    this.#remote[Symbol.dispose]();
  }
}
