import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { describe } from '../../../page/describe.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import { collectAll } from './collect.ts';
import { formatRows, nameColumns } from './formats.ts';

const extract = command({
  words: 'extract',
  summary: 'Print a table, a grid or a list of cards as rows',
  details:
    'A cell that spans several rows or columns is repeated in each. In CSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe.',
  examples: ['extract', 'extract "#orders" --all --format csv'],
  args: { selector: arg.selector("The table or list, or what holds it; without one, the page's largest").optional() },
  flags: {
    all: arg.flag('Scroll a virtual or endless list to its end'),
    format: arg.choice(['json', 'csv', 'md'], 'The format').default('json'),
    limit: arg.integer('The most rows to take', { min: 1, max: 1_000_000 }).default(10_000),
  },
  ...READS_TAB,
  policy: { all: ['get', 'scroll'], of: ({ all }) => (all ? ['get', 'scroll'] : ['get']) },
  profiles: [],
  async run({ selector, all, format, limit }, context) {
    const { op, page } = context;
    const within = selector === undefined ? undefined : await resolve(context, selector, 'read');
    const doc = within?.doc ?? page.scope;
    const shown = await page.call(op, doc, 'records', within?.id);
    if (!shown)
      throw new ReinsError(
        'not_found',
        `Found no table, grid or repeated list in ${within ? describe(within) : 'the page'}.`,
        { hint: 'Use `reins snapshot` or `reins get text`.' },
      );
    const found = all
      ? await collectAll(context, doc, shown, limit)
      : {
          columns: shown.columns,
          rows: shown.rows.map(({ cells }) => cells),
          total: shown.total,
          stoppedBy: undefined,
        };
    const rows = found.rows.slice(0, limit);
    const total = Math.max(found.total ?? 0, found.rows.length);
    const complete = !found.stoppedBy && rows.length >= total;
    const remedy =
      found.rows.length > limit || found.stoppedBy === 'limit'
        ? 'raise --limit'
        : found.stoppedBy
          ? 'raise --timeout'
          : all
            ? 'the rest may be on other pages'
            : 'add --all for the rest';
    if (!complete)
      context.warn(`Incomplete: ${rows.length} of ${total > rows.length ? total : 'more'} rows; ${remedy}.`);
    else if (all) context.warn(`Complete: all ${rows.length} rows.`);
    const columns = nameColumns(found.columns);
    return {
      columns,
      rows,
      complete,
      total: complete || total > rows.length ? total : null,
      content: await formatRows(columns, rows, format),
    };
  },
  render: ({ content }) => content,
});

export const extraction = { extract };
