// A field that makes a chip of each entry. The entries are parted by commas, and replace the chips that it has.
import { overwrite, pressField } from '../input/enter.ts';
import { press } from '../input/keyboard.ts';
import { inDoubt, PROVEN } from '../input/proof.ts';
import type { PageCall } from '../targets.ts';
import { fold } from './compare.ts';
import { Dropdown } from './dropdown.ts';
import { insertInto, readField } from './field.ts';
import { type Check, type Entry, type Handler, holding, notTaken, partOf } from './kind.ts';
import { findChoice } from './options.ts';

/** Some first highlight the last chip, and remove it only with the second Backspace. */
const MOST_IDLE_KEYS = 2;

/** Fills a field that has been pressed, and had the chips `before`. */
export async function fillTags(call: PageCall, id: number, entry: Entry, before: string[]): Promise<Check> {
  const field = partOf(entry.target, id);
  const dropdown = new Dropdown(call, field, { isMarked: true });
  const chips = async () => (await dropdown.face())?.texts ?? [];
  const has = (texts: string[], tag: string) => texts.some((text) => fold(text) === fold(tag));
  const send = async (keys: Parameters<typeof overwrite>[2]) => {
    await overwrite(call, field, keys);
    return dropdown.rest();
  };

  const replaceWith = async (wanted: string[]) => {
    for (let [held, idle] = [await chips(), 0]; held.some((chip) => !has(wanted, chip)) && idle < MOST_IDLE_KEYS; ) {
      await send(() => press(call, 'Backspace'));
      const now = await chips();
      [held, idle] = [now, now.length < held.length ? 0 : idle + 1];
    }
    for (const tag of wanted) {
      if (has(await chips(), tag)) continue;
      const choice = findChoice((await send(insertInto(call, tag))).choices, tag, 'exactly');
      if (choice && !choice.disabled) await dropdown.press(choice);
      // The guard keeps this Enter from sending the form.
      else if (!has(await chips(), tag)) await overwrite(call, field, () => press(call, 'Enter'), 'end');
      await dropdown.rest();
      if (has(await chips(), tag)) continue;
      if ((await readField(call, field))?.trim()) await send(insertInto(call, ''));
      break;
    }
    await dropdown.close();
  };

  const wanted = entry.text
    .split(',')
    .map((tag) => tag.trim())
    .filter(Boolean);
  await replaceWith(wanted);
  return async () => {
    const held = await chips();
    if (wanted.some((tag) => !has(held, tag))) {
      await replaceWith(before);
      throw notTaken(entry, holding((await chips()).join(', ')));
    }
    return held.every((chip) => has(wanted, chip))
      ? PROVEN
      : { ...inDoubt('It shows more than was given'), kept: held.join(', ') };
  };
}

export const tags: Handler<'tags'> = {
  takes: (_, { isSecret }) => !isSecret,

  async set(call, { id }, entry) {
    const { op, page } = call;
    const field = partOf(entry.target, id);
    const { texts } = await page.call(op, field.doc, 'face', id);
    await page.call(op, field.doc, 'markShown');
    await pressField(call, field);
    return fillTags(call, id, entry, texts);
  },
};
