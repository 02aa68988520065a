// A date in a text field. It is typed where the field's format is known, and is otherwise picked from its calendar.
import { except, ReinsError } from '../../base/errors.ts';
import type { Calendar } from '../../inpage/controls/protocol.ts';
import type { ElementId } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { overwrite, pressField } from '../input/enter.ts';
import { press } from '../input/keyboard.ts';
import { click } from '../input/pointer.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { nothingDone, type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { choose } from './choose.ts';
import { type Day, datesIn, exists, formatDay, isIsoDate, patternOf, readingsOf, showsDate, toIso } from './dates.ts';
import { insertAndRelease, insertInto, putBack, readField } from './field.ts';
import { type Check, type Handler, holding, notTaken, partOf, STEP_MS } from './kind.ts';
import { fillAwake, fillPressed } from './text.ts';

const MOST_PAGES = 240;
/** Left for the checks and the report. */
const SPARE_MS = 2000;

class CalendarPopup {
  readonly #call: PageCall;
  readonly #field: Target;
  /** By how many months each arrow has been seen to move it, by its side and place. */
  readonly #steps = new Map<string, number>();

  constructor(call: PageCall, field: Target) {
    this.#call = call;
    this.#field = field;
  }

  async look(): Promise<Calendar | undefined> {
    const { op, page } = this.#call;
    const calendar = await page.call(op, this.#field.doc, 'calendar', this.#field.id).catch(unlessInterrupted);
    return calendar?.months.length ? calendar : undefined;
  }

  async #press(id: ElementId): Promise<Calendar | undefined> {
    await click(this.#call, partOf(this.#field, id));
    await rest(this.#call, this.#field.doc, STEP_MS);
    return this.look();
  }

  /** Some open from a button beside the field. */
  async open(mayUseButton: boolean): Promise<Calendar | undefined> {
    const { op, page } = this.#call;
    await rest(this.#call, this.#field.doc, STEP_MS);
    const calendar = await this.look();
    const button = !calendar && mayUseButton && (await page.call(op, this.#field.doc, 'buttonOf', this.#field.id));
    return button ? this.#press(button) : calendar;
  }

  async #setYear(id: ElementId, year: number): Promise<Calendar | undefined> {
    const call = this.#call;
    const field = partOf(this.#field, id);
    const { native } = await call.page.call(call.op, field.doc, 'face', id);
    const option = native?.choices.find(({ label }) => label === String(year));
    if (option) await call.page.call(call.op, field.doc, 'selectNative', id, [option.id]);
    else if (!native) await overwrite(call, field, insertAndRelease(call, String(year)));
    await rest(call, field.doc, STEP_MS);
    return this.look();
  }

  /** The arrow that brings the calendar nearest. What each does is learnt by pressing it. */
  #bestArrow(calendar: Calendar, distance: number): { key: string; id: ElementId } | undefined {
    const arrows = (['back', 'forward'] as const).flatMap((side) =>
      calendar[side].map((id, place) => {
        const key = `${side} ${place}`;
        return { key, id, step: this.#steps.get(key) ?? (side === 'back' ? -1 : 1) * (place ? 12 : 1) };
      }),
    );
    const leftAfter = ({ step }: { step: number }) => Math.abs(distance - step);
    return arrows
      .filter((arrow) => leftAfter(arrow) < Math.abs(distance))
      .sort((a, b) => leftAfter(a) - leftAfter(b))[0];
  }

  /** False if the calendar cannot be brought to that day. */
  async pick({ year, month, day }: Day, mostPages = MOST_PAGES): Promise<boolean> {
    const wanted = 12 * year + month - 1;
    let calendar = await this.look();
    if (mostPages && calendar?.year && Math.abs(wanted - (calendar.months[0]?.index ?? 0)) > 12)
      calendar = await this.#setYear(calendar.year, year);
    for (let pages = 0; calendar && pages <= mostPages && this.#call.op.remainingMs > SPARE_MS; pages++) {
      const cell = calendar.months.find(({ index }) => index === wanted)?.days[day - 1];
      if (cell)
        return this.#press(cell).then(
          () => true,
          (error: unknown) => except('not_actionable')(error) ?? false,
        );
      const from = calendar.months[0]?.index ?? 0;
      const arrow = this.#bestArrow(calendar, wanted - from);
      if (!arrow || pages === mostPages) break;
      calendar = await this.#press(arrow.id).catch(except('not_actionable'));
      this.#steps.set(arrow.key, (calendar?.months[0]?.index ?? from) - from);
    }
    return false;
  }

  async close(): Promise<void> {
    if (!(await this.look())) return;
    await press(this.#call, 'Escape');
    await rest(this.#call, this.#field.doc, STEP_MS);
  }
}

/** The field's text may hold two dates, with anything between them. */
function showsAll(held: string, days: Day[], pattern: string | undefined): boolean {
  const [first, second] = days;
  if (!first || !second) return first !== undefined && showsDate(held, first, pattern);
  return [...held.matchAll(/\s|[~–—]/g)].some(
    ({ index }) => showsDate(held.slice(0, index), first, pattern) && showsDate(held.slice(index), second, pattern),
  );
}

export const date: Handler<'date'> = {
  takes: ({ isReadOnly, type }, { text, isSecret }) =>
    !isSecret && type !== 'search' && (isIsoDate(text) || (isReadOnly && readingsOf(text).length > 0)),

  async set(call, control, entry): Promise<Check> {
    const { op, page } = call;
    const field = partOf(entry.target, control.id);
    const pattern = patternOf(control.placeholder, control.value);
    const days = isIsoDate(entry.text) ? datesIn(entry.text) : readingsOf(entry.text, pattern);
    const [first] = days;
    if (control.isReadOnly && (!first || !days.every(exists) || (!isIsoDate(entry.text) && days.length > 1)))
      throw new ReinsError('usage', `It is not clear which day is meant for ${describe(field)}.${nothingDone(call)}`, {
        hint: 'Give it as YYYY-MM-DD.',
      });
    await page.call(op, field.doc, 'markShown');
    await pressField(call, field);
    if (!first || !days.every(exists)) return fillAwake(call, control, entry);
    if (pattern && !control.isReadOnly && days.length === 1) {
      const text = formatDay(first, pattern);
      const check = await fillPressed(call, control, { ...entry, text });
      return async () => ({ kept: text === entry.text ? undefined : text, ...(await check()) });
    }

    const popup = new CalendarPopup(call, field);
    if (!(await popup.open(control.isReadOnly))) {
      const hasList =
        control.isReadOnly && (control.type === 'button' || (await page.call(op, field.doc, 'list', field.id)).isOpen);
      return hasList ? choose(call, field, [entry.text], { isMarked: true }) : fillAwake(call, control, entry);
    }
    let isPicked = true;
    for (const day of days) isPicked &&= await popup.pick(day);
    // A day that is out of the arrows' reach may still be typed. The calendar shows whether it was understood.
    if (!isPicked && !control.isReadOnly && days.length === 1) {
      await overwrite(call, field, insertInto(call, entry.text.trim()));
      await rest(call, field.doc, STEP_MS);
      isPicked = await popup.pick(first, 0);
      if (!isPicked) await putBack(call, field, control.value);
    }
    // The calendar of a range moves the focus on to its other end, and forgets the first if it is closed.
    const focused = await page.call(op, field.doc, 'focused').catch(unlessInterrupted);
    const awaitsOtherEnd = isPicked && focused?.role === field.role && focused.id !== field.id;
    if (!awaitsOtherEnd) await popup.close();
    return async () => {
      const held = await readField(call, field);
      if (held === undefined) return inDoubt('The field went before it could be read back');
      if (showsAll(held, days, pattern)) {
        const kept = held === entry.text ? undefined : held;
        const isWaiting = awaitsOtherEnd && (await popup.look());
        return {
          ...(isWaiting ? inDoubt('Its calendar is still open, and may wait for the other end of a range') : PROVEN),
          kept,
        };
      }
      if (isPicked && held && held !== control.value && !readingsOf(held).length)
        return { ...inDoubt('See whether that is the same day'), kept: held };
      const now = control.isReadOnly ? held : ((await putBack(call, field, control.value)) ?? held);
      throw notTaken(
        entry,
        holding(now),
        isPicked ? undefined : `Its calendar gave no way to ${days.map(toIso).join(' to ')}. The day may be closed.`,
      );
    };
  },
};
