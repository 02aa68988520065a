// Follows a list's "next" or "load more" control to its end.
import { except, hasCode } from '../../../base/errors.ts';
import type { Records } from '../../../inpage/protocol.ts';
import { describe } from '../../../page/describe.ts';
import { click } from '../../../page/input/pointer.ts';
import type { Doc } from '../../../page/page.ts';
import { observe } from '../../../page/report/observe.ts';
import { findNow, parseRef, type Selector, type Target } from '../../../page/targets.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { type Collected, collectAll, TIME_TO_REPLY_MS } from './collect.ts';
import type { Cells } from './rows.ts';

/** How long new rows may take once the page seems to have settled. */
const ROWS_LIMIT_MS = 3000;

export interface Paging {
  selector: string | undefined;
  next: string;
  pages: number;
  limit: number;
}

export interface Followed {
  pages: Collected[];
  rows: Cells[];
  end:
    | { how: 'last' | 'unmatched' | 'pages' | 'deadline' | 'limit' | 'shortfall' | 'noList' }
    | { how: 'repeated'; control: string }
    | { how: 'failed'; reason: string };
}

const textOf = (row: Cells) => JSON.stringify([...row].filter(([, text]) => text).sort());

/** How many rows at the start of `page` repeat the end of `earlier`, as all do after "load more". */
export function overlapOf(earlier: Cells[], page: Cells[]): number {
  const [before, after] = [earlier.map(textOf), page.map(textOf)];
  for (let length = Math.min(before.length, after.length); length > 0; length--) {
    const start = before.length - length;
    if (!after.slice(0, length).every((text, at) => text === before[start + at])) continue;
    // A row or two that read the same may be other records.
    if (start === 0 || new Set(after.slice(0, length)).size > 1) return length;
  }
  return 0;
}

/** Finds the control on each page. A ref lasts for one page, and a page's number for one step. */
async function controlFinder(context: TabContext, next: string, doc: Doc, { surroundings }: Records) {
  const first = await findNow(context, next);
  const isNumber = first !== undefined && first.id === surroundings.nextNumber?.id;
  const again: Selector =
    first && parseRef(next)
      ? { query: { by: 'role', value: first.role, name: first.name, exact: true }, text: describe(first) }
      : next;
  const findAgain = async (now: Doc, { surroundings: { nextNumber } }: Records): Promise<Target | undefined> => {
    if (isNumber && nextNumber) return { doc: now, ...nextNumber };
    if (isNumber) return undefined;
    const isThere = first && now === doc && (await context.page.call(context.op, doc, 'summary', first.id));
    return isThere && parseRef(next) ? first : findNow(context, again);
  };
  return { first, findAgain };
}

/** Clicks without a report, since the rows are the reply. Gives the reason if that failed. */
async function press(context: TabContext, control: Target): Promise<string | undefined> {
  const { op, page, settings, session } = context;
  const quietly = { ...settings, report: false, bytes: 0, shownOf: () => undefined, opener: undefined, earlier: [] };
  try {
    const outcome = await observe(
      op,
      page,
      { ...quietly, takeOtherNotices: () => session.takeBlocked() },
      () => click(context, control),
      { kind: 'quietNavigation' },
    );
    if ('error' in outcome) throw outcome.error;
  } catch (error) {
    if (hasCode(error, 'not_actionable', 'not_verified', 'stale_ref')) return error.message.replace(/\.$/, '');
    throw error;
  }
  const { status = 0, error } = page.driver.navigation;
  if (page.dialog) return 'it opened a dialog';
  return error ?? (status >= 400 ? `the server answered with HTTP ${status}` : undefined);
}

export async function followPages(context: TabContext, paging: Paging, start: Collected, startDoc: Doc) {
  const { op, page } = context;
  const followed: Followed = { pages: [start], rows: [...start.rows], end: { how: 'last' } };
  const endAt = (end: Followed['end']) => ({ ...followed, end });
  const { first, findAgain } = await controlFinder(context, paging.next, startDoc, start.last);
  if (!first) return endAt({ how: 'unmatched' });
  const seen = new Set([start.rows.map(textOf).join()]);

  for (let [control, current, doc] = [first as Target | undefined, start, startDoc]; ; ) {
    if (current.shortfall) return endAt({ how: 'shortfall' });
    if (!control || !(await page.call(op, control.doc, 'leadsOn', control.id))) return followed;
    if (followed.rows.length >= paging.limit) return endAt({ how: 'limit' });
    if (followed.pages.length >= paging.pages) return endAt({ how: 'pages' });
    if (op.remainingMs < 2 * (TIME_TO_REPLY_MS + ROWS_LIMIT_MS)) return endAt({ how: 'deadline' });
    const { documentId } = doc.frame;
    const reason = await press(context, control);
    if (reason) return endAt({ how: 'failed', reason });

    const drawnText = (records: Records) => JSON.stringify(records.rows.map(({ cells }) => cells));
    let root: Target | undefined;
    let drawn: Records | null | undefined;
    await op.poll(async () => {
      root =
        paging.selector === undefined ? undefined : await findNow(context, paging.selector).catch(except('stale_ref'));
      const isSameDocument = page.driver.frames().some((frame) => frame.documentId === documentId);
      doc = root?.doc ?? (isSameDocument ? doc : page.scope);
      const like = { ...current.last.like, source: isSameDocument ? current.last.like.source : undefined };
      drawn = await page.call(op, doc, 'records', { root: root?.id, like }).catch(except('document_gone'));
      const isNew = drawn?.rows.length && (drawnText(drawn) !== drawnText(current.last) || drawn.hasRoomFor.rows);
      return (isNew && !drawn?.surroundings.isBusy) || undefined;
    }, ROWS_LIMIT_MS);
    const isSameList = drawn?.columns.some(({ key }) => start.columns.some((column) => column.key === key));
    if (!drawn || !isSameList) return endAt({ how: 'noList' });

    const collected = await collectAll(context, doc, root?.id, drawn, paging.limit);
    const whole = collected.rows.map(textOf).join();
    const fresh = seen.has(whole) ? [] : collected.rows.slice(overlapOf(current.rows, collected.rows));
    const pressed = describe(control);
    control = await findAgain(doc, collected.last);
    if (!fresh.length) {
      // A control that learns only when pressed that there is no more goes away then.
      const isOver = !control || !(await page.call(op, control.doc, 'leadsOn', control.id));
      const isSamePage = collected.rows.length > 0 && overlapOf(current.rows, collected.rows) > 0;
      current.last = isOver && isSamePage ? collected.last : current.last;
      return isOver && isSamePage && !collected.shortfall ? followed : endAt({ how: 'repeated', control: pressed });
    }
    seen.add(whole);
    followed.rows = followed.rows.concat(fresh);
    followed.pages.push(collected);
    current = collected;
  }
}
