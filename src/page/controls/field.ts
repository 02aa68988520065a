// Reads a text field, and replaces what it holds.
import { except } from '../../base/errors.ts';
import { type Field, overwrite } from '../input/enter.ts';
import { insertText, press, typeText } from '../input/keyboard.ts';
import { rest } from '../input/proof.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';

/** A mask may take a moment over the text. */
export const FORMATTING_MS = 300;

export const readField = ({ op, page }: PageCall, { doc, id }: Target) =>
  page.call(op, doc, 'readField', id).then((held) => held ?? undefined, unlessInterrupted);

/** All at once, as an input method does. */
export const insertInto = (call: PageCall, text: string) => async (field: Field) =>
  text ? insertText(call, text) : field.value && press(call, 'Delete');

/** Older widgets look at their field only when a key comes up. */
export const insertAndRelease = (call: PageCall, text: string) => async (field: Field) => {
  await insertInto(call, text)(field);
  await press(call, 'End');
};

export const keyInto = (call: PageCall, text: string) => async (field: Field) => {
  if (field.value) await press(call, 'Backspace');
  await typeText(call, text);
};

/** Gives what the field then holds. */
export async function putBack(call: PageCall, field: Target, text: string): Promise<string | undefined> {
  for (const way of [insertInto, keyInto]) {
    const held = await readField(call, field);
    if (held === undefined || held === text || (way === keyInto && /\n/.test(text))) return held;
    await overwrite(call, field, way(call, text)).catch(except('not_actionable', 'not_verified', 'stale_ref'));
    await rest(call, field.doc, FORMATTING_MS);
  }
  return readField(call, field);
}
