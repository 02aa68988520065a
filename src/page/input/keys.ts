// A US keyboard, and the names by which its keys are asked for.
import { ReinsError } from '../../base/errors.ts';
import { nearest, quote } from '../../base/text.ts';
import type { Modifier } from '../../engines/driver.ts';

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  text: string;
  /** What the key gives with Shift. */
  shifted?: string;
  needsShift?: boolean;
  /** It is part of a shortcut for a page that believes it is on an Apple's system. */
  isApple?: boolean;
}

const NAMED_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  PrintScreen: 44,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  NumLock: 144,
  ScrollLock: 145,
  BrowserBack: 166,
  BrowserForward: 167,
  AudioVolumeMute: 173,
  AudioVolumeDown: 174,
  AudioVolumeUp: 175,
  MediaTrackNext: 176,
  MediaTrackPrevious: 177,
  MediaStop: 178,
  MediaPlayPause: 179,
  AltGraph: 225,
  ...Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

/** Code, key code, and the characters without and with Shift. */
const PRINTING: [string, number, string][] = [
  ...[...'abcdefghijklmnopqrstuvwxyz'].map((letter, index): [string, number, string] => [
    `Key${letter.toUpperCase()}`,
    65 + index,
    letter + letter.toUpperCase(),
  ]),
  ...[...')!@#$%^&*('].map((symbol, digit): [string, number, string] => [`Digit${digit}`, 48 + digit, digit + symbol]),
  ['Space', 32, '  '],
  ['Semicolon', 186, ';:'],
  ['Equal', 187, '=+'],
  ['Comma', 188, ',<'],
  ['Minus', 189, '-_'],
  ['Period', 190, '.>'],
  ['Slash', 191, '/?'],
  ['Backquote', 192, '`~'],
  ['BracketLeft', 219, '[{'],
  ['Backslash', 220, '\\|'],
  ['BracketRight', 221, ']}'],
  ['Quote', 222, `'"`],
];

const NUMPAD = [
  ['Enter', 13, 'Enter'],
  ['Multiply', 106, '*'],
  ['Add', 107, '+'],
  ['Subtract', 109, '-'],
  ['Decimal', 110, '.'],
  ['Divide', 111, '/'],
] as const;

const ALIASES: Record<string, string> = {
  ctrl: 'Control',
  cmd: 'Meta',
  command: 'Meta',
  win: 'Meta',
  super: 'Meta',
  option: 'Alt',
  esc: 'Escape',
  return: 'Enter',
  del: 'Delete',
  up: 'ArrowUp',
  down: 'ArrowDown',
  left: 'ArrowLeft',
  right: 'ArrowRight',
  pgup: 'PageUp',
  pgdn: 'PageDown',
  plus: '+',
  spacebar: 'Space',
  controlormeta: 'Control',
};

export function isModifier(key: string): key is Modifier {
  return /^(Shift|Control|Alt|Meta)$/.test(key);
}

const byName = new Map<string, Key>();
const byCharacter = new Map<string, Key>();
for (const [key, keyCode] of Object.entries(NAMED_CODES)) {
  const definition = { key, keyCode, code: isModifier(key) ? `${key}Left` : key, text: key === 'Enter' ? '\r' : '' };
  byName.set(key, definition).set(definition.code, definition);
  if (isModifier(key))
    byName.set(`${key}Right`, { ...definition, code: `${key}Right`, keyCode: key === 'Meta' ? 92 : keyCode });
}
for (const [code, keyCode, [plain = '', shifted = '']] of PRINTING) {
  const definition = { key: plain, code, keyCode, text: plain, shifted };
  byName.set(code, definition);
  byCharacter.set(shifted, { key: shifted, code, keyCode, text: shifted, needsShift: true }).set(plain, definition);
}
for (let digit = 0; digit < 10; digit++)
  byName.set(`Numpad${digit}`, { key: `${digit}`, code: `Numpad${digit}`, keyCode: 96 + digit, text: `${digit}` });
for (const [name, keyCode, key] of NUMPAD) {
  const code = `Numpad${name}`;
  byName.set(code, { key, code, keyCode, text: key === 'Enter' ? '\r' : key });
}
const byLowerName = new Map([...byName].map(([name, key]) => [name.toLowerCase(), key]));

/** The key that types `character`, if the keyboard has one. */
export function keyForCharacter(character: string): Key | undefined {
  return character === '\n' ? byName.get('Enter') : byCharacter.get(character);
}

export function parseKey(given: string): Key {
  const name = Object.hasOwn(ALIASES, given.toLowerCase()) ? (ALIASES[given.toLowerCase()] ?? given) : given;
  const key = byCharacter.get(name) ?? byLowerName.get(name.toLowerCase());
  if (key) return key;
  if ([...name].length === 1) return { key: name, code: '', keyCode: 0, text: name };
  const [guess] = nearest(name, byName.keys());
  const hint = guess
    ? `Did you mean ${guess}?`
    : 'Keys are characters, or names such as Enter, Tab, Escape, ArrowDown and Control+a. For text, use `reins type`.';
  throw new ReinsError('usage', `Unknown key ${quote(given)}. Nothing was pressed.`, { hint });
}

/** `Control+Shift+k` as its keys, in the order in which they go down. `ControlOrMeta` is Meta on an Apple's page. */
export function parseChord(chord: string, isApple = false): Key[] {
  const names = chord.split(/(?<!^|\+)\+(?!$)/);
  const keys = names.map((name) => parseKey(isApple && /^controlormeta$/i.test(name) ? 'Meta' : name));
  const isShortcut = keys.some(({ key }) => key === 'Control' || key === 'Meta');
  // People write Control+A for the A key, not for a capital.
  return keys.map((key) => (isShortcut && /^[A-Z]$/.test(key.key) ? parseKey(key.key.toLowerCase()) : key));
}
