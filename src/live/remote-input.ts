// One client's mouse, keyboard and fingers on one page.
import { ignore } from '../base/errors.ts';
import { need } from '../engines/capabilities.ts';
import type { KeyInput, Modifier, MouseButton, PageDriver } from '../engines/driver.ts';
import { parseKey } from '../page/input/keys.ts';
import type { RawInput } from './messages.ts';

const MODIFIERS: Modifier[] = ['Alt', 'Control', 'Meta', 'Shift'];
const MOUSE_EVENTS = { mousePressed: 'down', mouseReleased: 'up', mouseMoved: 'move', mouseWheel: 'wheel' } as const;

const modifiersOf = (bits: number) => MODIFIERS.filter((_, index) => bits & (1 << index));

function knownKey(name: string) {
  try {
    return parseKey(name);
  } catch {
    // A keyboard has keys that `press` has no name for.
    return undefined;
  }
}

export class RemoteInput implements Disposable {
  readonly #driver: PageDriver;
  readonly #buttons = new Set<MouseButton>();
  readonly #keys = new Map<string, KeyInput>();
  #pointer = { x: 0, y: 0 };

  constructor(driver: PageDriver) {
    this.#driver = driver;
  }

  /** Events reach the page in the order of the calls, so a caller need not await each. */
  async send(message: RawInput): Promise<void> {
    if (message.type === 'input_mouse') return this.#mouse(message);
    if (message.type === 'input_keyboard') return this.#key(message);
    const { eventType: type, touchPoints, modifiers } = message;
    await need(this.#driver, 'touchInput')({ type, touchPoints, modifiers });
  }

  #mouse({ eventType, x, y, ...message }: Extract<RawInput, { type: 'input_mouse' }>): Promise<void> {
    const type = MOUSE_EVENTS[eventType];
    const at = { x, y, modifiers: modifiersOf(message.modifiers) };
    this.#pointer = { x, y };
    if (type === 'move' || type === 'wheel') {
      const delta = type === 'wheel' ? { x: message.deltaX, y: message.deltaY } : undefined;
      return this.#driver.mouse({ ...at, type, delta, buttons: [...this.#buttons] });
    }
    const button = message.button === 'none' ? 'left' : message.button;
    if (type === 'down') this.#buttons.add(button);
    else this.#buttons.delete(button);
    return this.#driver.mouse({
      ...at,
      type,
      button,
      buttons: [...this.#buttons],
      clickCount: message.clickCount ?? 1,
    });
  }

  #key({ eventType, key, ...message }: Extract<RawInput, { type: 'input_keyboard' }>): Promise<void> {
    if (eventType === 'char') return this.#driver.insertText(message.text ?? key);
    const known = knownKey(key);
    const input: KeyInput = {
      type: eventType === 'keyUp' ? 'up' : 'down',
      key,
      code: message.code ?? known?.code ?? '',
      keyCode: message.windowsVirtualKeyCode ?? known?.keyCode ?? 0,
      // A client that sends a letter without its text follows it with a `char` event.
      text: eventType === 'keyDown' ? (message.text ?? (key === 'Enter' ? '\r' : '')) : '',
      modifiers: modifiersOf(message.modifiers),
    };
    if (input.type === 'up') this.#keys.delete(input.code || key);
    else if (this.#keys.size < 32) this.#keys.set(input.code || key, input);
    return this.#driver.key(input);
  }

  /** Releases every key and button, so that a client that leaves in the middle of a drag leaves nothing pressed. */
  [Symbol.dispose](): void {
    for (const input of this.#keys.values()) this.#driver.key({ ...input, type: 'up', modifiers: [] }).catch(ignore);
    for (const button of this.#buttons)
      this.#driver.mouse({ ...this.#pointer, type: 'up', button, buttons: [], modifiers: [] }).catch(ignore);
    this.#keys.clear();
    this.#buttons.clear();
  }
}
