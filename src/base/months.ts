// Finds months in a text of any language. A month is counted from January of the year 0.

/** Tried after the page's own language, which a widget often does not follow. */
const LANGUAGES = 'en de fr es it pt nl sv da nb fi pl cs hu ro tr ru uk el id vi ar he hi th'.split(' ');

const known = new Map<string, Map<string, number>>();

/** A month's name by itself may differ from its name in a date. */
function namesIn(language: string): Map<string, number> {
  const names = known.get(language) ?? new Map<string, number>();
  if (names.size) return names;
  for (const style of ['long', 'short'] as const)
    for (const day of [undefined, 'numeric'] as const) {
      const format = new Intl.DateTimeFormat(language, { month: style, day, calendar: 'gregory' });
      for (let month = 0; month < 12; month++) {
        const name = format.formatToParts(new Date(2000, month, 15)).find(({ type }) => type === 'month')?.value;
        if (name && /\p{L}/u.test(name)) names.set(name.toLowerCase().replace(/\.$/, ''), month);
      }
    }
  known.set(language, names);
  return names;
}

/** In the order in which they come. */
export function monthsNamedIn(text: string, languages: string[] = []): number[] {
  const inDigits = [
    ...text.matchAll(/(?<!\d)(\d{4})\s?[-/.年년]\s*(\d{1,2})(?!\d)|(?<![\d./-])(\d{1,2})[-/.]\s?(\d{4})/g),
  ];
  const indexOf = ([, year, month, monthFirst, yearLast]: RegExpMatchArray) =>
    12 * Number(year ?? yearLast) + Number(month ?? monthFirst) - 1;
  if (inDigits.length) return inDigits.map(indexOf);
  const years = text.match(/(?<!\d)\d{4}(?!\d)/g)?.map(Number) ?? [];
  const words = text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
  if (!years.length) return [];
  for (const language of [...languages.filter((tag) => /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag)), ...LANGUAGES]) {
    const months = words.flatMap((word) => namesIn(language).get(word) ?? []);
    // A heading's weekdays come after its month, and a date's before it. Either may be spelt as a month is.
    const own = months.length > years.length && /(?<!\d)\d{1,2}(?!\d)/.test(text) ? months.slice(-1) : months;
    if (own.length) return own.slice(0, years.length).map((month, at) => 12 * (years[at] ?? 0) + month);
  }
  return [];
}
