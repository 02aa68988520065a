// Whether the rows are all that there are. "Complete" needs a list that was followed to its end, counts that agree with
// the page's own, and no sign of another page.
import { count } from '../../../base/text.ts';
import type { ElementSummary } from '../../../inpage/protocol.ts';
import type { Collected } from './collect.ts';
import type { Followed } from './pages.ts';

export interface Doubt {
  text: string;
  /** Something is known to be missing, and not only feared to be. */
  isCertain: boolean;
}

export interface Verdict {
  doubts: Doubt[];
  /** The number of rows that the page says there are. */
  total: number | undefined;
}

const SHORTFALLS: Record<NonNullable<Collected['shortfall']>, Doubt> = {
  limit: { text: 'raise --limit', isCertain: true },
  deadline: { text: 'time ran out, so raise --timeout', isCertain: false },
  gap: { text: 'the list jumped as it scrolled, and may have skipped rows', isCertain: false },
  loading: { text: 'the list is still loading', isCertain: false },
  failedRequest: { text: 'a request failed while it scrolled', isCertain: false },
  vanished: { text: 'the list went away while it scrolled', isCertain: false },
};

/** What a caption such as "26–50 of 70" says, if its numbers fit the rows. */
export function rangeIn(captions: number[][], rows: number): { from: number; total: number } | undefined {
  for (const [a = 0, b = 0, c] of captions) {
    if (c !== undefined && a > 0 && b - a + 1 === rows && c >= b) return { from: a, total: c };
    // Some languages put the total first.
    if (c !== undefined && b > 0 && c - b + 1 === rows && a >= c) return { from: b, total: a };
  }
  return undefined;
}

/** The larger number of a caption such as "25 of 70". It may count rows that a filter has left out. */
export function rumourIn(captions: number[][], rows: number): number | undefined {
  // A caption that has only the rows' number is the list's own count, and a pair such as "1 of 5" may count pages.
  if (rows < 2 || captions.some((numbers) => numbers.length === 1 && numbers[0] === rows)) return undefined;
  return captions.find(([a, b = 0, c]) => c === undefined && a === rows && b > rows)?.[1];
}

function doubtOfEnd({ end, pages }: Followed): Doubt | undefined {
  const after = `after page ${pages.length}`;
  switch (end.how) {
    case 'pages':
    case 'limit':
      return { text: `there is another page, so raise --${end.how}`, isCertain: true };
    case 'deadline':
      return { text: `time ran out ${after}, so raise --timeout`, isCertain: true };
    case 'unmatched':
      return { text: '--next matches nothing on this page', isCertain: false };
    case 'noList':
      return { text: `${after} came a page without the list`, isCertain: false };
    case 'repeated':
      return { text: `${after}, ${end.control} brought no new rows`, isCertain: false };
    case 'failed':
      return { text: `going on ${after} failed: ${end.reason}`, isCertain: true };
    default:
      return undefined;
  }
}

/** `offer` names a control, with the option that would follow it. */
export function judge(start: Collected, followed: Followed | undefined, offer: (control: ElementSummary) => string) {
  const pages = followed?.pages ?? [start];
  const end = pages.at(-1) ?? start;
  const rows = (followed ?? start).rows.length;
  const { nextPage, follower } = end.last.surroundings;
  const rangeOf = (page: Collected) => rangeIn(page.last.surroundings.captions, page.rows.length);
  const stated = [rangeOf(end)?.total ?? rangeOf(start)?.total, end.last.total].filter((each) => each !== undefined);
  const total = stated.length ? Math.max(...stated) : undefined;
  /** The page's own caption counts just these rows. A grid's count may be of one page only. */
  const isCounted = (rangeOf(end) ?? rangeOf(start))?.total === rows && total === rows;
  const doubts: Doubt[] = [];
  const doubt = (text: string, isCertain: boolean) => doubts.push({ text, isCertain });

  const isShort = (page: Collected) => page.rows.length < (page.last.total ?? 0);
  if (end.shortfall) doubts.push(SHORTFALLS[end.shortfall]);
  if (!start.isScrolled && (start.last.hasRoomFor.rows || isShort(start)))
    doubt('add --all for the rest', isShort(start));
  const ofEnd = followed && doubtOfEnd(followed);
  if (ofEnd && !isCounted) doubts.push(ofEnd);
  if (!isCounted && !end.shortfall && (!ofEnd || followed?.end.how === 'unmatched')) {
    if (nextPage) doubt(`the list has more pages: ${offer(nextPage)}`, true);
    // What is left beside a "next" that has been used up leads back, or does something else.
    else if (follower && (!followed || ofEnd))
      doubt(`a control after the list may bring more: ${offer(follower)}`, false);
  }
  if ((start.first.surroundings.page ?? 1) > 1 || (rangeOf(start)?.from ?? 1) > 1)
    doubt('it began after the first page', true);
  if (total !== undefined && rows < total && !doubts.some(({ isCertain }) => isCertain))
    doubt(doubts.length ? '' : 'the rest may be on other pages', true);
  if (total !== undefined && rows > total + 1) doubt(`the page counts only ${total}, so some may be repeats`, false);
  const rumour = total === undefined && rumourIn(end.last.surroundings.captions, rows);
  if (rumour) doubt(`a caption beside the list counts ${rumour}`, false);
  if (!rows && total !== 0) doubt('the list shows no rows, and does not say that it has none', false);

  for (const { columns, last, isScrolled } of pages.slice(-1)) {
    const advice = isScrolled ? '' : ', so add --all';
    if (columns.length < (last.columnTotal ?? 0))
      doubt(`it has ${columns.length} of ${count(last.columnTotal ?? 0, 'column')}${advice}`, true);
    else if (!isScrolled && !last.columnTotal && last.hasRoomFor.columns)
      doubt(`more columns may be out of view${advice}`, false);
  }
  return { doubts, total } satisfies Verdict;
}

export function describeVerdict({ doubts, total }: Verdict, rows: number, pages: number): string {
  const from = pages > 1 ? ` from ${pages} pages` : '';
  if (!doubts.length) {
    const evidence = total === rows ? 'as many as the page counts' : 'with no sign of more';
    return `Complete: all ${count(rows, 'row')}${from}, ${evidence}.`;
  }
  const amount = total !== undefined && total > rows ? `${rows} of ${total} rows` : count(rows, 'row');
  const reasons = [...new Set(doubts.map(({ text }) => text).filter(Boolean))].join('; ');
  return `${doubts.some(({ isCertain }) => isCertain) ? 'Incomplete' : 'May be incomplete'}: ${amount}${from}; ${reasons}.`;
}
