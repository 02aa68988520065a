import type { Input } from 'webdriver-bidi-protocol';
import { except, ignore, ReinsError } from '../../base/errors.ts';
import type { KeyInput, MouseInput } from '../driver.ts';
import { BUTTONS, NAMED_KEYS, SHIFT } from '../w3c.ts';
import type { Plain } from './connection.ts';
import { focusedFrame, frameAt, type Placement } from './input-frames.ts';
import type { PageParts } from './page.ts';
import { callInSandbox, text, translateDocumentLoss } from './sandbox.ts';

/** The protocol cannot insert text as an input method does, so this script does it. */
const INSERT = `(data) => {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  const announcement = { data, inputType: 'insertText', bubbles: true, cancelable: true, composed: true };
  if (field?.dispatchEvent(new InputEvent('beforeinput', announcement))) document.execCommand('insertText', false, data);
}`;

type Source = Plain<Input.SourceActions>;

function sourceOf({ type, x, y, button = 'left', delta }: MouseInput): Source {
  if (type === 'wheel') {
    const [deltaX, deltaY] = [Math.round(delta?.x ?? 0), Math.round(delta?.y ?? 0)];
    return { type, id: type, actions: [{ type: 'scroll', x, y, deltaX, deltaY }] };
  }
  const action =
    type === 'move'
      ? ({ type: 'pointerMove', x, y } as const)
      : ({ type: type === 'down' ? 'pointerDown' : 'pointerUp', button: BUTTONS[button] } as const);
  return { type: 'pointer', id: 'mouse', actions: [action] };
}

/** Real input events, in the order of the calls. */
export class BidiInput {
  readonly #parts: PageParts;
  #last: Promise<unknown> = Promise.resolve();
  /** The events that have yet to go out. A double click counts as one only within a single command. */
  #batch: { source: Source; sent: Promise<void> } | undefined;
  /** The frame that the pointer was last sent to. */
  #pointerFrame: Placement | undefined;
  #holdsShift = false;

  constructor(parts: PageParts) {
    this.#parts = parts;
  }

  mouse(input: MouseInput): Promise<void> {
    const { type } = input;
    if (type === 'move' || type === 'wheel') this.#batch = undefined;
    return this.#perform(sourceOf(input), async ({ actions: [first] }) => {
      const known = this.#parts.frames.get(this.#pointerFrame?.frameId ?? '') && this.#pointerFrame;
      const placement = ((type === 'down' || type === 'up') && known) || (await frameAt(this.#parts, input));
      this.#pointerFrame = placement;
      if (first && 'x' in first) {
        const { x, y } = placement.convert(input);
        Object.assign(first, type === 'wheel' ? { x: Math.round(x), y: Math.round(y) } : { x, y });
      }
      return placement.frameId;
    });
  }

  async key({ type, key, code, modifiers }: KeyInput): Promise<void> {
    const value = NAMED_KEYS.get(code) ?? key;
    if ([...value].length > 1) {
      if (type === 'up') return;
      throw new ReinsError('unsupported', `Firefox cannot be sent the key ${key}.`, { hint: 'Use --engine chrome.' });
    }
    if (key === 'Shift') this.#holdsShift = type === 'down';
    // The protocol has no flags for modifiers, so a capital needs the key itself.
    const values = modifiers.includes('Shift') && !this.#holdsShift ? [SHIFT, value] : [value];
    const actions =
      type === 'down'
        ? values.map((each) => ({ type: 'keyDown', value: each }) as const)
        : values.toReversed().map((each) => ({ type: 'keyUp', value: each }) as const);
    await this.#perform({ type: 'key', id: 'keys', actions }, () => focusedFrame(this.#parts));
  }

  insertText(data: string): Promise<void> {
    this.#batch = undefined;
    return this.#enqueue(async () => {
      await callInSandbox(this.#parts.send, await focusedFrame(this.#parts), INSERT, [text(data)]);
    });
  }

  #perform(source: Source, chooseFrame: (source: Source) => Promise<string>): Promise<void> {
    if (this.#batch?.source.id === source.id) {
      (this.#batch.source.actions as unknown[]).push(...source.actions);
      return this.#batch.sent;
    }
    const sent = this.#enqueue(async () => {
      if (this.#batch?.source === source) this.#batch = undefined;
      const context = await chooseFrame(source);
      // Input that replaces the document has been delivered.
      await this.#parts
        .send('input.performActions', { context, actions: [source] })
        .catch(translateDocumentLoss)
        .catch(except('document_gone'));
    });
    this.#batch = { source, sent };
    return sent;
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.#last.then(work);
    this.#last = done.catch(ignore);
    return done;
  }
}
