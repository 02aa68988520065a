// Dates as callers give them, and as fields show them.
import { monthsNamedIn } from '../../base/months.ts';

export interface Day {
  year: number;
  month: number;
  day: number;
}

type Unit = keyof Day;

const ISO_DATE = /(\d{4})-(\d\d)-(\d\d)/g;
/** What may stand between the two ends of a range, in any language. */
const ISO_DATES = /^\d{4}-\d\d-\d\d(\D{1,8}\d{4}-\d\d-\d\d)?$/;

export function exists({ year, month, day }: Day): boolean {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
}

/** The ISO dates in a text. */
export function datesIn(text: string): Day[] {
  return [...text.matchAll(ISO_DATE)].map(([, year, month, day]) => ({
    year: Number(year),
    month: Number(month),
    day: Number(day),
  }));
}

export const isIsoDate = (text: string) => ISO_DATES.test(text.trim());

const padded = (number: number, length: number) => String(number).padStart(length, '0');

export const toIso = (date: Day) => formatDay(date, 'YYYY-MM-DD');

/** The units of a pattern such as `MM/DD/YYYY`, `TT.MM.JJJJ` or `jj/mm/aaaa`. Its year is the long run, and its month an M. */
function unitsOf(pattern: string): Unit[] | undefined {
  const runs = /^(\p{L}{1,4})([-./ ]+)(\p{L}{1,4})\2(\p{L}{1,4})\.?$/u
    .exec(pattern.trim())
    ?.filter((_, at) => at && at !== 2);
  if (!runs?.every((run) => new Set(run.toLowerCase()).size === 1)) return undefined;
  const units = runs.map(
    (run): Unit => (run.length === 4 || /^y/i.test(run) ? 'year' : /^[mм]{1,2}$/i.test(run) ? 'month' : 'day'),
  );
  return new Set(units).size === 3 ? units : undefined;
}

/** The pattern that a field's placeholder spells out, or that its value shows beyond doubt. */
export function patternOf(...samples: string[]): string | undefined {
  return samples
    .map((sample) => {
      if (unitsOf(sample)) return sample.trim();
      const [, first = '', separator, second = '', third = ''] =
        /^(\d{1,4})([-./])(\d\d?)\2(\d{1,4})$/.exec(sample.trim()) ?? [];
      if (first.length === 4) return ['YYYY', 'MM', 'DD'].join(separator);
      if (third.length !== 4 || Number(first) > 12 === Number(second) > 12) return undefined;
      return (Number(first) > 12 ? ['DD', 'MM', 'YYYY'] : ['MM', 'DD', 'YYYY']).join(separator);
    })
    .find(Boolean);
}

export function formatDay(date: Day, pattern: string): string {
  const units = unitsOf(pattern) ?? [];
  return pattern.replace(/\p{L}+/gu, (run) => {
    const unit = units.shift() ?? 'day';
    return unit === 'year' ? padded(date.year, 4).slice(-Math.max(run.length, 2)) : padded(date[unit], run.length);
  });
}

/** Each day that a text could mean. A pattern, or a month in words, leaves only one. */
export function readingsOf(text: string, pattern?: string): Day[] {
  const numbers = (text.replace(/\d\d?:\d\d(:\d\d)?/, '').match(/\d+/g) ?? []).map(Number);
  const [named] = numbers.length === 2 ? monthsNamedIn(text) : [];
  if (named !== undefined) {
    const year = Math.floor(named / 12);
    return [{ year, month: (named % 12) + 1, day: numbers.find((number) => number !== year) ?? 0 }].filter(exists);
  }
  if (numbers.length !== 3) return [];
  const known = pattern && unitsOf(pattern);
  const orders: Unit[][] =
    (numbers[0] ?? 0) > 31
      ? [['year', 'month', 'day']]
      : known
        ? [known]
        : [
            ['month', 'day', 'year'],
            ['day', 'month', 'year'],
          ];
  const days = orders.map((order) => {
    const [year = 0, month = 0, day = 0] = (['year', 'month', 'day'] as const).map(
      (unit) => numbers[order.indexOf(unit)],
    );
    return { year: year < 100 ? 2000 + year : year, month, day };
  });
  return days.filter(exists).filter((day, at, all) => !at || toIso(day) !== toIso(all[0] as Day));
}

export function showsDate(text: string, date: Day, pattern?: string): boolean {
  const isSame = ({ year, month, day }: Day) =>
    month === date.month &&
    day === date.day &&
    (year === date.year || (!/\d{4}/.test(text) && year % 100 === date.year % 100));
  return readingsOf(text, pattern).some(isSame);
}
