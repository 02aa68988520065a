import { extname } from 'node:path';
import { ReinsError } from '../../../base/errors.ts';
import type { ElementSummary, RecordColumn } from '../../../inpage/protocol.ts';
import { describe } from '../../../page/describe.ts';
import { refreshIdentities } from '../../../page/snapshot/capture.ts';
import { resolve } from '../../../page/targets.ts';
import { identifyCaller } from '../../../pipeline/caller-identity.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { writePrivate } from '../../../store/files.ts';
import { type Collected, collectAll, collectDrawn } from './collect.ts';
import { FORMATS, type Format, formatRows, nameColumns } from './formats.ts';
import { followPages } from './pages.ts';
import type { Cells } from './rows.ts';
import { describeVerdict, judge } from './verdict.ts';

interface ExtractInput {
  selector: string | undefined;
  all: boolean;
  next: string | undefined;
  pages: number;
  limit: number;
  format: Format | undefined;
  out: string | undefined;
}

/** Less those with neither a name nor a value, such as one of checkboxes that select rows. */
function columnsOf(pages: Collected[], rows: Cells[]): RecordColumn[] {
  const all = new Map(pages.flatMap(({ columns }) => columns).map((column) => [column.key, column]));
  return [...all.values()]
    .filter(({ key, name }) => name || rows.some((row) => row.get(key)))
    .sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
}

export async function extractRows(input: ExtractInput, context: TabContext) {
  const { selector, all, next, limit, out } = input;
  const { op, page, tab, session } = context;
  // With --next it clicks, which a caller who may only look at this tab must not.
  if (next) tab.claim.check(identifyCaller({ words: 'extract', effect: 'write' }, context, tab));
  const within = selector === undefined ? undefined : await resolve(context, selector, 'read');
  const doc = within?.doc ?? page.scope;
  const drawn = await page.call(op, doc, 'records', { root: within?.id });
  if (!drawn)
    throw new ReinsError(
      'not_found',
      `Found no table, grid or repeated list in ${within ? describe(within) : 'the page'}.`,
      { hint: 'Use `reins snapshot` or `reins get text`.' },
    );
  const start = all || next ? await collectAll(context, doc, within?.id, drawn, limit) : collectDrawn(drawn);
  const followed = next ? await followPages(context, { ...input, next }, start, doc) : undefined;
  const pages = followed?.pages ?? [start];
  const found = (followed ?? start).rows;

  const endDoc = followed ? page.scope : doc;
  const { nextPage, follower } = (pages.at(-1) ?? start).last.surroundings;
  if ((nextPage ?? follower) && !page.dialog) await refreshIdentities(op, page, endDoc);
  const offer = (control: ElementSummary) =>
    `--next ${page.refFor({ doc: endDoc, ...control })} follows ${describe(control)}`;
  const verdict = judge(start, followed, offer);
  if (found.length > limit) {
    verdict.doubts.push({ text: 'raise --limit', isCertain: true });
    if (!(pages.at(-1) ?? start).shortfall && !followed) verdict.total ??= found.length;
  }
  const complete = !verdict.doubts.length;
  const count = Math.min(found.length, limit);
  const summary = describeVerdict(verdict, count, pages.length);
  if (!out && (!complete || all || next)) context.warn(summary);

  // The footer of one page among several is repeated, or sums only that page.
  const taken = [...found, ...(pages.length > 1 ? [] : start.footers)].slice(0, limit);
  const kept = columnsOf(pages, taken);
  const columns = nameColumns(kept.map(({ name }) => name));
  const cells = taken.map((row) => kept.map(({ key }) => row.get(key) ?? ''));
  // A format's escapes would disguise a secret.
  const rows = Redactor.of(session).mask(cells);
  const format = input.format ?? FORMATS.find((each) => out && extname(out).toLowerCase() === `.${each}`) ?? 'json';
  const content = await formatRows(columns, rows, format);
  if (out) await writePrivate(out, `${content}\n`);
  return {
    columns,
    rows: out ? [] : rows,
    count: rows.length,
    pages: pages.length,
    complete,
    total: complete ? count : verdict.total !== undefined && verdict.total > count ? verdict.total : null,
    summary,
    content: out ? '' : content,
    path: out,
  };
}
