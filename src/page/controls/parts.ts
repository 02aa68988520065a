// Controls that take one value in several parts: the segments of a date or a time, and the boxes of a code.
import { ReinsError } from '../../base/errors.ts';
import { count } from '../../base/text.ts';
import type { Segment } from '../../inpage/controls/protocol.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { enterField, focusLost, guarded, pressField } from '../input/enter.ts';
import { press, typeText } from '../input/keyboard.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { nothingDone, type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { datesIn } from './dates.ts';
import { readField } from './field.ts';
import { type Entry, type Handler, holding, notTaken, partOf } from './kind.ts';

/** Each part is entered by itself, whether or not the page moves the focus along. An empty text clears it. */
async function typeParts(call: PageCall, target: Target, parts: [ElementId, string][]): Promise<void> {
  for (const [id, text] of parts) {
    const part = partOf(target, id);
    const { value } = await enterField(call, part, 'all');
    const { hasMissed } = await guarded(call, part, async () =>
      text ? typeText(call, text) : value && press(call, 'Delete'),
    );
    if (hasMissed) throw focusLost(target, 'a part of the value was held back');
    await rest(call, target.doc, 'briefly');
  }
}

type Values = (number | undefined)[];

/** The number for each segment, from ISO dates and times or from the segments' own order. */
function valuesFor(parts: Segment[], text: string): Values | undefined {
  if (!text) return parts.map(() => undefined);
  const days = datesIn(text);
  const times = [...text.matchAll(/(\d\d?):(\d\d)(?::(\d\d))?\s*([ap])?/gi)].map(
    ([, hour, minute, second = 0, half]) => ({
      hour: half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour),
      minute: Number(minute),
      second: Number(second),
    }),
  );
  const inOrder =
    text
      .replace(/\d\d?:\d\d(:\d\d)?/g, '')
      .match(/\d+/g)
      ?.map(Number) ?? [];
  const dateParts = parts.filter(({ unit }) => /year|month|day/.test(unit));
  if (!days.length && inOrder.length !== dateParts.length) return undefined;
  const values = parts.map((part, at) => {
    const { unit } = part;
    const nth = parts.slice(0, at).filter((other) => other.unit === unit).length;
    if (unit === 'year' || unit === 'month' || unit === 'day')
      return days.length ? days[nth]?.[unit] : inOrder[dateParts.indexOf(part)];
    const time = times[nth];
    if (!time) return undefined;
    return unit === 'period' ? Number(time.hour >= 12) : unit === 'hour12' ? time.hour % 12 || 12 : time[unit];
  });
  return values.includes(undefined) ? undefined : values;
}

function keysFor({ unit }: Segment, value: number | undefined): string {
  if (value === undefined) return '';
  return unit === 'period' ? 'AP'.charAt(value) : String(value).padStart(unit === 'year' ? 4 : 2, '0');
}

export const segments: Handler<'segments'> = {
  // One number for one segment is meant for that segment.
  takes: ({ parts }, { target, text }) => /\d\D+\d/.test(text) || !parts.some(({ id }) => id === target.id),

  async set(call, { parts }, entry) {
    const { op, page } = call;
    const { target } = entry;
    const wanted = valuesFor(parts, entry.text.trim());
    const first = partOf(target, parts[0]?.id ?? target.id);
    if (!wanted)
      throw new ReinsError(
        'usage',
        `${describe(target)} has ${parts.map(({ unit }) => unit).join(', ')}.${nothingDone(call)}`,
        {
          hint: 'Give a date as 2031-03-09, and a time as 17:45.',
        },
      );
    const enter = (values: Values) =>
      typeParts(
        call,
        target,
        parts.map((part, at) => [part.id, keysFor(part, values[at])]),
      );
    const read = async () => {
      const controls = await page.call(op, target.doc, 'controls', first.id).catch(unlessInterrupted);
      return controls?.find((control) => control.kind === 'segments')?.parts.map(({ value }) => value);
    };
    const isSame = (a: Values, b: Values) => a.every((value, at) => value === b[at]);
    await pressField(call, first);
    await enter(wanted);
    // A 31st may be cut back by the month or the year that was there before.
    if (!isSame(wanted, (await read()) ?? wanted)) await enter(wanted);
    return async () => {
      const held = await read();
      if (!held) return inDoubt('The field went before it could be read back');
      if (isSame(wanted, held)) return PROVEN;
      const before = parts.map(({ value }) => value);
      if (!isSame(before, held)) await enter(before);
      const now = (await read()) ?? held;
      throw notTaken(
        entry,
        holding(parts.flatMap(({ unit }, at) => (now[at] === undefined ? [] : `${unit} ${now[at]}`)).join(', ')),
      );
    };
  },
};

const charactersOf = ({ text }: Entry) => [...text.replace(/[\s-]/g, '')];

export const code: Handler<'code'> = {
  takes({ boxes, capacity }, entry) {
    const { length } = charactersOf(entry);
    if (!boxes.includes(entry.target.id)) return true;
    return (
      length > 1 && (capacity === 1 || (length === boxes.length && entry.target.id === boxes[0] && capacity !== 4))
    );
  },

  async set(call, { boxes }, entry) {
    const { op, page } = call;
    const { target, isSecret } = entry;
    const characters = charactersOf(entry);
    if (characters.length > boxes.length)
      throw new ReinsError(
        'not_verified',
        `${describe(target)} has boxes for ${count(boxes.length, 'character')}, and the code has ${characters.length}.${nothingDone(call)}`,
      );
    const read = async () => {
      const held = await Promise.all(boxes.map((id) => readField(call, partOf(target, id))));
      return held.includes(undefined) ? undefined : (held as string[]);
    };
    // Clearing goes from the end, since some close the gap that it leaves.
    const enter = (values: string[], held: string[]) =>
      typeParts(call, target, [
        ...boxes.flatMap((id, at): [ElementId, string][] => (held[at] ? [[id, '']] : [])).reverse(),
        ...values.flatMap((value, at): [ElementId, string][] => (value ? [[boxes[at] as ElementId, value]] : [])),
      ]);
    const before = (await read()) ?? [];
    if (isSecret) {
      call.keepSecret(entry.text);
      for (const id of boxes) await page.call(op, target.doc, 'keepSecret', id);
    }
    await pressField(call, partOf(target, boxes[0] ?? target.id));
    await enter(characters, before);
    const isWanted = (held: string[] | undefined) => held?.join('').toLowerCase() === characters.join('').toLowerCase();
    const wasHeld = isWanted(await read());
    return async () => {
      const held = await read();
      const secret = isSecret || undefined;
      if (isWanted(held) || (!held && wasHeld)) return { ...PROVEN, secret };
      // Many pages send a code as soon as it is whole, and empty the boxes if it is wrong.
      if (!held || (wasHeld && !held.join('')) || /^[•●*]+$/.test(held.join('')))
        return { ...inDoubt('The boxes no longer show it: see what the page says'), secret };
      await enter(before, held);
      throw notTaken(entry, isSecret ? 'It is as it was' : holding(((await read()) ?? held).join('')));
    };
  },
};
