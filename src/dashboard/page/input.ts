// Turns the person's events into the stream's messages.

const BUTTONS = ['left', 'middle', 'right'];
const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.userAgent);
export const IS_TOUCH = matchMedia('(pointer: coarse)').matches;

export interface Point {
  x: number;
  y: number;
}

const modifiersOf = ({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent) =>
  +altKey + 2 * +ctrlKey + 4 * +metaKey + 8 * +shiftKey;

/** A finger has no event, and counts as the left button. */
export const mouseMessage = (eventType: string, point: Point, event?: MouseEvent) => ({
  type: 'input_mouse',
  eventType,
  ...point,
  button: BUTTONS[event?.button ?? 0],
  modifiers: event ? modifiersOf(event) : 0,
  clickCount: event?.detail || 1,
});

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
