import type { Input } from 'webdriver-bidi-protocol';
import { except, ignore, ReinsError } from '../../base/errors.ts';
import type { KeyInput, MouseButton, MouseInput } from '../driver.ts';
import type { Plain, Send } from './connection.ts';
import { callInSandbox, text, translateDocumentLoss } from './sandbox.ts';

const BUTTONS: Record<MouseButton, number> = { left: 0, middle: 1, right: 2 };

const run = (first: number, names: string[]) => names.map((name, index) => [name, first + index] as const);
const numbered = (prefix: string, from: number, length: number) =>
  Array.from({ length }, (_, index) => `${prefix}${from + index}`);

/** WebDriver names the keys that type nothing by code points of Unicode's private area. */
const CODE_POINTS = new Map([
  ...run(0xe003, ['Backspace', 'Tab', 'Clear', 'Enter', 'NumpadEnter', 'ShiftLeft', 'ControlLeft', 'AltLeft', 'Pause']),
  ...run(0xe00c, ['Escape', 'Space', 'PageUp', 'PageDown', 'End', 'Home']),
  ...run(0xe012, ['ArrowLeft', 'ArrowUp', 'ArrowRight', 'ArrowDown', 'Insert', 'Delete']),
  ...run(0xe01a, numbered('Numpad', 0, 10)),
  ...run(0xe031, [...numbered('F', 1, 12), 'MetaLeft']),
]);

/** Gives the window of the frame that has the focus, or else types. The protocol has no input method. */
const INSERT = `(data) => {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (field?.contentWindow) return field.contentWindow;
  const announcement = { data, inputType: 'insertText', bubbles: true, cancelable: true, composed: true };
  if (field?.dispatchEvent(new InputEvent('beforeinput', announcement))) document.execCommand('insertText', false, data);
}`;

type Source = Plain<Input.SourceActions>;

function sourceOf({ type, x, y, button = 'left', delta }: MouseInput): Source {
  if (type === 'wheel') {
    const [deltaX, deltaY] = [Math.round(delta?.x ?? 0), Math.round(delta?.y ?? 0)];
    return { type, id: type, actions: [{ type: 'scroll', x: Math.round(x), y: Math.round(y), deltaX, deltaY }] };
  }
  const action =
    type === 'move'
      ? ({ type: 'pointerMove', x, y } as const)
      : ({ type: type === 'down' ? 'pointerDown' : 'pointerUp', button: BUTTONS[button] } as const);
  return { type: 'pointer', id: 'mouse', actions: [action] };
}

/** Real input events, in the order of the calls. */
export class BidiInput {
  readonly #send: Send;
  readonly #context: string;
  #last: Promise<unknown> = Promise.resolve();
  /** The events that have yet to go out. A double click counts as one only within a single command. */
  #batch: { source: Source; sent: Promise<void> } | undefined;

  constructor(send: Send, context: string) {
    this.#send = send;
    this.#context = context;
  }

  mouse(input: MouseInput): Promise<void> {
    return this.#perform(sourceOf(input));
  }

  async key({ type, key, code }: KeyInput): Promise<void> {
    const codePoint = CODE_POINTS.get(code);
    if (!codePoint && [...key].length > 1) {
      if (type === 'up') return;
      throw new ReinsError('unsupported', `Firefox cannot be sent the key ${key}.`, { hint: 'Use --engine chrome.' });
    }
    const value = codePoint ? String.fromCodePoint(codePoint) : key;
    await this.#perform({ type: 'key', id: 'keys', actions: [{ type: type === 'down' ? 'keyDown' : 'keyUp', value }] });
  }

  insertText(data: string): Promise<void> {
    this.#batch = undefined;
    return this.#inTurn(async () => {
      for (let frameId: string | undefined = this.#context; frameId; ) {
        const inner = await callInSandbox(this.#send, frameId, INSERT, [text(data)]);
        frameId = inner.type === 'window' ? inner.value.context : undefined;
      }
    });
  }

  #perform(source: Source): Promise<void> {
    if (this.#batch?.source.id === source.id) {
      (this.#batch.source.actions as unknown[]).push(...source.actions);
      return this.#batch.sent;
    }
    const sent = this.#inTurn(async () => {
      if (this.#batch?.source === source) this.#batch = undefined;
      // Input that replaces the document has been delivered.
      await this.#send('input.performActions', { context: this.#context, actions: [source] })
        .catch(translateDocumentLoss)
        .catch(except('document_gone'));
    });
    this.#batch = { source, sent };
    return sent;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#last.then(work);
    this.#last = done.catch(ignore);
    return done;
  }
}
