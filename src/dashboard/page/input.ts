// Turns the person's events into the stream's messages.

const BUTTONS = ['left', 'middle', 'right'];
const LINE_PIXELS = 40;
const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.userAgent);

export interface Size {
  deviceWidth: number;
  deviceHeight: number;
}

const modifiersOf = ({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent) =>
  +altKey + 2 * +ctrlKey + 4 * +metaKey + 8 * +shiftKey;

export function mouseMessage(eventType: string, event: MouseEvent, picture: Element, size: Size) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  const unit = event instanceof WheelEvent && event.deltaMode ? LINE_PIXELS : 1;
  return {
    type: 'input_mouse',
    eventType,
    button: BUTTONS[event.button],
    modifiers: modifiersOf(event),
    x: ((event.clientX - left) / width) * size.deviceWidth,
    y: ((event.clientY - top) / height) * size.deviceHeight,
    clickCount: event.detail || 1,
    ...(event instanceof WheelEvent && { deltaX: event.deltaX * unit, deltaY: event.deltaY * unit }),
  };
}

/** Undefined for a key that must act here first: a paste, a dead key, or one of an input method. */
export function keyMessage(event: KeyboardEvent) {
  const { key, code, keyCode, ctrlKey, metaKey, altKey } = event;
  const isComposed = event.getModifierState('AltGraph') || (altKey && (IS_MAC || ctrlKey));
  const isShortcut = (ctrlKey || metaKey || altKey) && !isComposed;
  const isPaste = (isShortcut && key.toLowerCase() === 'v') || (event.shiftKey && key === 'Insert');
  if (isPaste || event.isComposing || /^(Dead|Process|Unidentified)$/.test(key)) return undefined;
  const text = key === 'Enter' ? '\r' : [...key].length === 1 && !isShortcut ? key : '';
  return {
    type: 'input_keyboard',
    eventType: event.type === 'keydown' ? 'keyDown' : 'keyUp',
    key,
    code,
    text,
    windowsVirtualKeyCode: keyCode,
    modifiers: modifiersOf(event) & (isComposed && text ? 8 : 15),
  };
}

export const textMessage = (text: string) => ({ type: 'input_keyboard', eventType: 'char', text });
