// Types into a field key by key, after what it holds.
import { ReinsError } from '../../base/errors.ts';
import { describe } from '../describe.ts';
import { enterField, focusLost, guarded, pressField } from '../input/enter.ts';
import { press, typeText } from '../input/keyboard.ts';
import { pointOn } from '../input/pointer.ts';
import { inDoubt, PROVEN, type Proof } from '../input/proof.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { essenceOf } from './compare.ts';
import { selectAll } from './editor.ts';
import { readField } from './field.ts';
import { controlsOf, notAControl } from './index.ts';
import { partOf, shown } from './kind.ts';

export interface Typing {
  isSecret: boolean;
  /** `hasFollowed` says whether anything on the page has changed. */
  check(hasFollowed: () => Promise<boolean>): Promise<Proof>;
}

export async function typeInto(
  call: PageCall,
  given: Target,
  text: string,
  { clear = false, delay }: { clear?: boolean; delay?: number },
): Promise<Typing> {
  const { op, page } = call;
  const { target, controls } = await controlsOf(call, given);
  const [first, own] = [controls[0], controls.at(-1)];
  const parts =
    first?.kind === 'segments' ? first.parts.map(({ id }) => id) : first?.kind === 'code' ? first.boxes : [];
  const isField = own && 'id' in own && /^(text|picker|editor|slider|choice)$/.test(own.kind);
  const id = isField && (!parts.length || parts.includes(own.id)) ? own.id : parts[0];
  if (id === undefined) throw notAControl(call, target, 'a text field');
  const field = partOf(target, id);
  const isUnseen = own?.kind === 'editor' && own.input !== 'editable';
  const hadFocus = (await page.call(op, field.doc, 'focused'))?.id === id;
  await (hadFocus || isUnseen || own?.kind === 'picker' ? pointOn(call, field, 'enter') : pressField(call, field));
  const entered = await enterField(call, field, clear ? 'all' : hadFocus ? 'keep' : 'end');
  if (entered.secret) call.keepSecret(text);
  if (clear) {
    if (own?.kind === 'editor') await selectAll(call, field);
    await enterField(call, field, 'keep');
    await guarded(call, field, () => press(call, 'Backspace'));
  }
  // The page moves the focus through the parts of one control.
  let ids = parts.length ? parts : [entered.id];
  const read = async () => {
    const held = await Promise.all(ids.map((each) => readField(call, partOf(field, each))));
    return isUnseen || held.includes(undefined) ? undefined : held.join('');
  };
  const before = await read();
  // After Enter, the keys go where the page puts the focus, as in a sheet. A secret's go nowhere else.
  const lines = entered.secret ? [text] : text.split(/(?<=\n)/);
  for (const [at, line] of lines.entries()) {
    const focused = at ? await page.call(op, field.doc, 'focused').catch(unlessInterrupted) : undefined;
    await page.call(op, field.doc, 'guardKeys', focused ? [focused.id] : ids, {
      maySubmit: true,
      mayMoveOn: !entered.secret,
    });
    const status = await guarded(call, field, () => typeText(call, line, delay));
    if (!at && !parts.length) ids = status.fields.length ? status.fields : ids;
    if (!status.hasMissed) continue;
    const held = entered.secret ? undefined : await read();
    throw focusLost(
      field,
      `the rest of the keys were held back${held === undefined ? '' : `. It holds ${shown(held)}`}`,
    );
  }
  return {
    isSecret: entered.secret,
    async check(hasFollowed) {
      const held = await read();
      const isThere =
        held !== undefined &&
        (held.includes(text.trim()) || (essenceOf(text) && essenceOf(held).includes(essenceOf(text))));
      if (!text.trim() || (isThere && (held !== before || clear))) return PROVEN;
      // A field that stays as it was may have handed the keys on, as a terminal or one for tags does.
      if (held === undefined || held === before || /\n/.test(text)) {
        if (await hasFollowed())
          return held === undefined || /\n/.test(text)
            ? PROVEN
            : inDoubt('It does not hold the text: see what the page did with it');
        if (held === undefined) return inDoubt('Nothing shows what it made of the keys: take a screenshot');
        if (held === before) throw new ReinsError('not_verified', `${describe(target)} took none of the keys.`);
      }
      return inDoubt(entered.secret ? 'It does not hold all of the text' : `It holds ${shown(held)}`);
    },
  };
}
