import { ignore, ReinsError } from '../../base/errors.ts';
import type { Modifier } from '../../engines/driver.ts';
import type { Page } from '../page.ts';
import type { PageCall } from '../targets.ts';
import { isModifier, type Key, keyForCharacter, parseChord } from './keys.ts';

const KEY_PAUSE_MS = { instant: () => 0, smooth: () => 20, human: () => 40 + 90 * Math.random() };

function dispatch(
  page: Page,
  type: 'down' | 'up',
  { key, code, keyCode, text, shifted, needsShift, isApple }: Key,
): Promise<void> {
  const held = page.held.modifiers;
  if (isModifier(key)) held[type === 'down' ? 'add' : 'delete'](key);
  const repeat = type === 'down' && page.held.keys.has(code);
  if (code) page.held.keys[type === 'down' ? 'add' : 'delete'](code);
  const modifiers: Modifier[] = [...new Set<Modifier>(needsShift ? [...held, 'Shift'] : held)];
  const character = held.has('Shift') ? shifted : undefined;
  const isShortcut = modifiers.some((modifier) => modifier !== 'Shift');
  return page.driver.key({
    type,
    code,
    keyCode,
    modifiers,
    repeat,
    isApple,
    key: character ?? key,
    text: isShortcut ? '' : (character ?? text),
  });
}

export function holdKeys({ op, page }: PageCall, type: 'down' | 'up', keys: Key[]): Promise<void> {
  return page.send(op, () =>
    Promise.all((type === 'down' ? keys : keys.toReversed()).map((key) => dispatch(page, type, key))),
  );
}

/** Leaves held whatever `keydown` was holding. */
async function whileDown<T>(call: PageCall, chord: Key[], work: () => Promise<T>): Promise<T> {
  const { op, page } = call;
  const keys = chord.filter(({ key }) => !isModifier(key) || !page.held.modifiers.has(key));
  const release = () => Promise.all(keys.toReversed().map((key) => dispatch(page, 'up', key)));
  try {
    await holdKeys(call, 'down', keys);
    return await work();
  } finally {
    if (page.dialog || page.ended || op.signal.aborted) release().catch(ignore);
    else await page.send(op, release);
  }
}

export const pressKeys = (call: PageCall, chord: Key[]) => whileDown(call, chord, async () => {});

/** Shortcuts follow the platform that the page believes it is on, which need not be this machine's. */
export async function chordFor({ op, page }: PageCall, chord: string): Promise<Key[]> {
  const keys = parseChord(chord);
  if (keys.length < 2 && !/controlormeta/i.test(chord)) return keys;
  const [isApple] = await page.call(op, page.top, 'usesCommandKey');
  return parseChord(chord, isApple).map((key) => ({ ...key, isApple }));
}

export async function press(call: PageCall, chord: string): Promise<void> {
  await pressKeys(call, await chordFor(call, chord));
}

/** Runs `work` with modifiers such as `Shift,Alt` held down. */
export async function holding<T>(call: PageCall, modifiers: string | undefined, work: () => Promise<T>): Promise<T> {
  if (!modifiers) return work();
  const keys = await chordFor(call, modifiers.split(/[\s,+]+/).join('+'));
  if (!keys.every(({ key }) => isModifier(key)))
    throw new ReinsError('usage', 'The modifiers are Shift, Control, Alt, Meta and ControlOrMeta.');
  return whileDown(call, keys, work);
}

export function insertText({ op, page }: PageCall, text: string): Promise<void> {
  return page.send(op, () => page.driver.insertText(text));
}

/** A character that the keyboard lacks arrives as from an input method. So does a tab, whose key would move the focus. */
export async function typeText(call: PageCall, text: string, delayMs?: number): Promise<void> {
  for (const { segment } of new Intl.Segmenter().segment(text.replaceAll('\r\n', '\n'))) {
    const key =
      keyForCharacter(segment) ??
      (/^[^\p{C}]$/u.test(segment) && segment.length === 1
        ? { key: segment, code: '', keyCode: 0, text: segment }
        : undefined);
    await (key ? pressKeys(call, [key]) : insertText(call, segment));
    const pause = delayMs ?? KEY_PAUSE_MS[call.inputMode]();
    if (pause) await call.op.sleep(pause);
  }
}
