// Inputs and text areas that hold their own text, and the browser's own date and colour fields.
import { ReinsError } from '../../base/errors.ts';
import type { TextField } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import { enterField, overwrite, pressField } from '../input/enter.ts';
import { obstacleError } from '../input/obstacles.ts';
import { pointOn } from '../input/pointer.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { follower } from '../resolve-ref.ts';
import { nothingDone, type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { choose } from './choose.ts';
import { compareText, hasItem } from './compare.ts';
import { readingsOf, toIso } from './dates.ts';
import { FORMATTING_MS, insertInto, keyInto, putBack, readField } from './field.ts';
import {
  type Check,
  type Entry,
  type Handler,
  holding,
  notTaken,
  type Outcome,
  partOf,
  STEP_MS,
  shown,
} from './kind.ts';
import { findChoice } from './options.ts';
import { fillTags } from './tags.ts';

const EXAMPLES: Record<string, string> = {
  date: '2031-03-09',
  time: '17:45',
  'datetime-local': '2031-03-09T17:45',
  month: '2031-03',
  week: '2031-W10',
  color: '#ff8800',
  number: '12.5',
};
/** A mask is for short values, and a long text would take too long key by key. */
const LONGEST_TYPED = 100;

function badFormat(call: PageCall, { target, text, isSecret }: Entry, example: string | undefined): ReinsError {
  const given = isSecret ? 'the text' : shown(text);
  return new ReinsError('not_verified', `${describe(target)} does not take ${given}.${nothingDone(call)}`, {
    hint: example && `It takes ${example}.`,
  });
}

/** Sends the text, and sends it as keys only if the field has plainly not taken it and has passed it nowhere. */
async function write(call: PageCall, field: Target, control: TextField, entry: Entry) {
  const { op, page } = call;
  const text = control.type === 'number' ? entry.text.trim() : entry.text;
  if (entry.isSecret) await page.call(op, field.doc, 'keepSecret', field.id);
  const written = await overwrite(call, field, (entered) => {
    if (entered.secret) call.keepSecret(text);
    return insertInto(call, text)(entered);
  });
  const now = partOf(field, written.id);
  const isAmiss = (held: string | undefined) => held !== undefined && compareText(held, text) === 'other';
  let held = written.held ?? (await readField(call, now));
  if (isAmiss(held) && text.length <= Math.min(control.maxLength ?? LONGEST_TYPED, LONGEST_TYPED) && !/\n/.test(text)) {
    await rest(call, field.doc, FORMATTING_MS);
    held = await readField(call, now);
    if (isAmiss(held) && (held || written.value || control.limits || !written.hasInput)) {
      await overwrite(call, now, keyInto(call, text));
      held = await readField(call, now);
    }
  }
  return { field: now, held, before: written.value, isSecret: written.secret };
}

/** Fills a field that has been pressed. */
export async function fillPressed(call: PageCall, control: TextField, entry: Entry): Promise<Check> {
  const { op, page } = call;
  const { text } = entry;
  const written = await write(call, partOf(entry.target, control.id), control, entry);
  const { field, before, isSecret } = written;
  const follow = follower(call, field);
  return async (): Promise<Outcome> => {
    const held = (await readField(call, field)) ?? (await readField(call, await follow())) ?? written.held;
    const secret = isSecret || undefined;
    if (held === undefined) return { ...inDoubt('The field went before it could be read back'), secret };
    const likeness = isSecret && held !== text ? 'other' : compareText(held, text);
    if (likeness === 'exact') return { ...PROVEN, secret };
    const kept = isSecret ? `<${held.length} of ${text.length} characters>` : held;
    if (
      likeness === 'formatted' ||
      (isSecret && control.type !== 'password' && compareText(held, text) === 'formatted')
    )
      return { ...PROVEN, kept, secret };
    if (held.length === control.maxLength && text.startsWith(held))
      return { ...inDoubt(`It takes only ${control.maxLength} characters`), kept, secret };
    if (likeness === 'extended' && held !== before) return { ...inDoubt('See whether that is the same value'), kept };
    // A field for tags empties itself, and shows the text beside it.
    const face =
      held || isSecret ? undefined : await page.call(op, field.doc, 'face', field.id).catch(unlessInterrupted);
    if (
      text.split(',').every((part) => !part.trim() || face?.texts.some((each) => hasItem(each, part))) &&
      face?.texts.length
    )
      return PROVEN;
    const now = (await putBack(call, field, control.value)) ?? held;
    const isAsBefore = now === control.value || now === before;
    const made = held === before || held === now || isSecret ? '' : `It made ${shown(held)} of it. `;
    const state = isSecret
      ? isAsBefore
        ? 'It is as it was'
        : 'It could not be put back'
      : `${holding(now)}${isAsBefore ? ', as before' : ''}`;
    throw notTaken({ ...entry, isSecret }, made + state);
  };
}

/** A field for tags that has none yet looks like any other, until it gets a comma. */
async function makesChips(call: PageCall, field: Target, text: string): Promise<boolean> {
  const [, first] = /^([^,\n]{1,40}),/.exec(text) ?? [];
  if (!first) return false;
  await overwrite(call, field, keyInto(call, `${first},`));
  await rest(call, field.doc, FORMATTING_MS);
  const face = await call.page.call(call.op, field.doc, 'face', field.id);
  return !face.input?.value && face.texts.includes(first.trim());
}

/** Text in a dropdown's input is no value until an option is picked. */
async function fillDropdown(call: PageCall, control: TextField, entry: Entry): Promise<Check> {
  const { op, page } = call;
  const { target, text } = entry;
  const look = async () => {
    await rest(call, target.doc, STEP_MS);
    return (await page.call(op, target.doc, 'list', control.id).catch(unlessInterrupted))?.choices ?? [];
  };
  const offered = await look();
  const isListed = findChoice(offered, text, 'exactly') !== undefined;
  const items = text.split(',').map((item) => item.trim());
  if (!isListed && items.length > 1 && items.every((item) => findChoice(offered, item, 'exactly')))
    return choose(call, partOf(target, control.id), items, { isMarked: true });
  if (!isListed && (await makesChips(call, partOf(target, control.id), text)))
    return fillTags(call, control.id, entry, []);
  const check = isListed ? undefined : await fillPressed(call, control, entry);
  const choices = check ? await look() : [];
  const isToBePicked = control.list === 'filter' || offered.length > 0 || entry.isInForm;
  if (!check || (isToBePicked && findChoice(choices, text, 'exactly')))
    return choose(call, partOf(target, control.id), [text], { isMarked: true, typed: check && text });
  // One that lists its options before anything is typed may drop any other text once it is left.
  if (control.list === 'suggestions' && !offered.length && !findChoice(choices, text, 'exactly')) return check;
  return async () => {
    const outcome = await check();
    return outcome.verified
      ? { ...outcome, ...inDoubt('No option is chosen yet: click one, or use `reins select`') }
      : outcome;
  };
}

/** Presses the field, and fills it as what it then turns out to be. `markShown` must have run if it has a list or is read-only. */
export async function fillAwake(call: PageCall, control: TextField, entry: Entry): Promise<Check> {
  const { op, page } = call;
  const field = partOf(entry.target, control.id);
  if (control.isReadOnly) {
    await rest(call, field.doc, STEP_MS);
    const { outcome } = await page.call(op, field.doc, 'enterField', field.id, 'keep');
    await page.call(op, field.doc, 'keyStatus');
    if (outcome === 'readonly') {
      const { isOpen } = await page.call(op, field.doc, 'list', field.id);
      if (isOpen && !entry.isSecret) return choose(call, field, [entry.text], { isMarked: true });
      throw obstacleError(call, field, { outcome });
    }
  }
  return control.list && entry.text && !entry.isSecret
    ? fillDropdown(call, control, entry)
    : fillPressed(call, control, entry);
}

export const text: Handler<'text'> = {
  async set(call, control, entry) {
    const { op, page } = call;
    const { target } = entry;
    const given = entry.text.trim();
    if (control.type === 'number' && !/^(-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)?$/i.test(given))
      throw badFormat(call, entry, `a value such as ${EXAMPLES.number}`);
    // It would show the number, and swap it for its limit only when the focus leaves.
    const { min, max } = control.limits ?? {};
    if (given && min !== undefined && max !== undefined && (Number(given) < min || Number(given) > max))
      throw badFormat(call, entry, Number(given) < min ? `at least ${min}` : `at most ${max}`);
    const mayOpen = control.list || control.isReadOnly;
    if (mayOpen) await page.call(op, target.doc, 'markShown');
    // A field that is still being typed in is awake already.
    const isEntered = control.hasFocus && page.held.typedIn && !mayOpen;
    const field = partOf(target, control.id);
    await (isEntered ? pointOn(call, field, 'enter') : pressField(call, field));
    return fillAwake(call, control, entry);
  },
};

/** A press would open the browser's own popup, which is no part of the page, so the value is given directly. */
export const picker: Handler<'picker'> = {
  async set(call, { id, type }, entry) {
    const { op, page } = call;
    const field = partOf(entry.target, id);
    await pointOn(call, field, 'enter');
    const { value: before } = await enterField(call, field, 'keep');
    await page.call(op, field.doc, 'keyStatus');
    const given = entry.text.trim();
    const [day, ...others] = type === 'date' ? readingsOf(given, await page.call(op, field.doc, 'datePattern')) : [];
    const taken = await page
      .call(op, field.doc, 'setValue', id, day && !others.length ? toIso(day) : given)
      .catch(unlessInterrupted);
    if (taken === null) throw badFormat(call, entry, EXAMPLES[type] && `a value such as ${EXAMPLES[type]}`);
    page.held.typedIn = field.doc;
    return async () => {
      const held = (await readField(call, field)) ?? taken;
      if (held === undefined) return inDoubt('The field went before it could be read back');
      if (held === taken) return { ...PROVEN, kept: held === given ? undefined : held };
      if (held !== before) await page.call(op, field.doc, 'setValue', id, before);
      throw notTaken(entry, holding((await readField(call, field)) ?? held));
    };
  },
};
