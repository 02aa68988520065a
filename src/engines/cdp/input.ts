import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../base/errors.ts';
import type { KeyInput, Modifier, MouseButton, MouseInput } from '../driver.ts';
import type { CdpSession } from './connection.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS: Record<MouseButton, number> = { left: 1, right: 2, middle: 4 };
const MOUSE_EVENTS = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased', wheel: 'mouseWheel' } as const;

/** On macOS the system, not the page, turns these keys into edits, so the event has to carry the edit itself. */
const MAC_COMMANDS: Record<string, string> = {
  'Meta+KeyA': 'selectAll',
  // A Mac would move to the start of the line, which no caller means by it.
  'Control+KeyA': 'selectAll',
  'Meta+KeyC': 'copy',
  'Meta+KeyX': 'cut',
  'Meta+KeyV': 'paste',
  'Meta+KeyZ': 'undo',
  'Meta+Shift+KeyZ': 'redo',
  'Meta+Backspace': 'deleteToBeginningOfLine',
  'Alt+Backspace': 'deleteWordBackward',
  'Alt+Delete': 'deleteWordForward',
  'Control+KeyD': 'deleteForward',
  'Control+KeyH': 'deleteBackward',
  'Control+KeyK': 'deleteToEndOfParagraph',
  'Control+KeyT': 'transpose',
  'Control+KeyY': 'yank',
  'Shift+Home': 'moveToBeginningOfDocumentAndModifySelection',
  'Shift+End': 'moveToEndOfDocumentAndModifySelection',
  ...Object.fromEntries(
    Object.entries({
      'Meta+ArrowLeft': 'moveToLeftEndOfLine',
      'Meta+ArrowRight': 'moveToRightEndOfLine',
      'Meta+ArrowUp': 'moveToBeginningOfDocument',
      'Meta+ArrowDown': 'moveToEndOfDocument',
      'Alt+ArrowLeft': 'moveWordLeft',
      'Alt+ArrowRight': 'moveWordRight',
      'Alt+ArrowUp': 'moveToBeginningOfParagraph',
      'Alt+ArrowDown': 'moveToEndOfParagraph',
      'Control+KeyB': 'moveBackward',
      'Control+KeyF': 'moveForward',
      'Control+KeyP': 'moveUp',
      'Control+KeyN': 'moveDown',
      'Control+KeyE': 'moveToEndOfParagraph',
    }).flatMap(([chord, command]) => [
      [chord, command],
      [chord.replace('+', '+Shift+'), `${command}AndModifySelection`],
    ]),
  ),
};

/** The edit that the browser's own system would not make for the page's shortcut. */
function editFor({ code, modifiers, isApple }: KeyInput, isMac: boolean): string | undefined {
  const chord = [...modifiers.toSorted(), code].join('+');
  if ((isApple ?? isMac) || chord.startsWith('Meta')) return MAC_COMMANDS[chord];
  return isMac && /^Control.*Key/.test(chord) ? MAC_COMMANDS[chord.replace('Control', 'Meta')] : undefined;
}

const bits = <Name extends string>(names: Name[], table: Record<Name, number>) =>
  names.reduce((sum, name) => sum | table[name], 0);

/** Real input events. A native drag would take over the system's pointer, so it is intercepted and carried on here. */
export class CdpInput {
  readonly #session: CdpSession;
  #drag: Protocol.Input.DragData | undefined;
  #intercepting = false;

  constructor(session: CdpSession) {
    this.#session = session;
    session.on('Input.dragIntercepted', ({ data }) => {
      this.#drag = data;
    });
  }

  async mouse({ type, x, y, button, buttons, clickCount, delta, ...input }: MouseInput): Promise<void> {
    const modifiers = bits(input.modifiers, MODIFIER_BITS);
    const data = this.#drag;
    const mayDrag = type === 'move' ? buttons.includes('left') : type !== 'up' && this.#intercepting;
    if (mayDrag !== this.#intercepting) {
      this.#intercepting = mayDrag;
      this.#session.send('Input.setInterceptDrags', { enabled: mayDrag }).catch(ignore);
    }
    if (data && (type === 'move' || type === 'up')) {
      if (type === 'up') this.#drag = undefined;
      const steps = type === 'up' ? (['dragEnter', 'dragOver', 'drop'] as const) : (['dragEnter', 'dragOver'] as const);
      for (const step of steps)
        await this.#session.send('Input.dispatchDragEvent', { type: step, x, y, data, modifiers });
      return;
    }
    await this.#session.send('Input.dispatchMouseEvent', {
      type: MOUSE_EVENTS[type],
      x,
      y,
      modifiers,
      clickCount,
      button: button ?? buttons[0] ?? 'none',
      buttons: bits(buttons, BUTTON_BITS),
      force: buttons.length ? 0.5 : 0,
      deltaX: delta?.x,
      deltaY: delta?.y,
    });
  }

  async key(input: KeyInput): Promise<void> {
    const { type, key, code, keyCode, text, modifiers, repeat } = input;
    const command = type === 'down' && editFor(input, this.#session.connection.isMac);
    await this.#session.send('Input.dispatchKeyEvent', {
      type: type === 'up' ? 'keyUp' : text ? 'keyDown' : 'rawKeyDown',
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      text: type === 'down' ? text : undefined,
      modifiers: bits(modifiers, MODIFIER_BITS),
      location: ['', 'Left', 'Right'].indexOf(/^(?:Shift|Control|Alt|Meta)(\w+)$/.exec(code)?.[1] ?? ''),
      autoRepeat: repeat,
      isKeypad: code.startsWith('Numpad'),
      commands: command ? [command] : undefined,
    });
  }
}
