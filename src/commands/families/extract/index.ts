import { arg } from '../../../base/argument.ts';
import { count, oneLine, shorten } from '../../../base/text.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import { FORMATS } from './formats.ts';

/** With --next, the call has this many times the timeout. */
const TIMEOUTS_FOR_PAGES = 10;

const extract = command({
  words: 'extract',
  summary: 'Print a table, a grid or a list of cards as rows',
  details:
    'It says whether the rows are complete, or what may be missing. A cell that spans several rows or columns is repeated in each. In CSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe.',
  examples: ['extract', 'extract "#orders" --all --format csv', 'extract --next text=Next --out orders.csv'],
  args: { selector: arg.selector("The table or list, or what holds it; without one, the page's largest").optional() },
  flags: {
    all: arg.flag('Scroll a virtual or endless list to its end'),
    next: arg.selector('Click this "next" or "load more" control until the list ends').optional(),
    pages: arg.integer('The most pages that --next takes', { min: 1, max: 10_000 }).default(100),
    format: arg.choice(FORMATS, "The format; by default that of --out's extension, or else json").optional(),
    limit: arg.integer('The most rows to take', { min: 1, max: 1_000_000 }).default(10_000),
    out: arg.path('Write the rows to this file, and print only a summary').optional(),
  },
  ...READS_TAB,
  policy: {
    all: ['get', 'scroll', 'click'],
    of: ({ all, next }) => (next ? ['get', 'scroll', 'click'] : all ? ['get', 'scroll'] : ['get']),
  },
  profiles: [],
  deadlineMs: ({ next }, { timeout }) => (next ? TIMEOUTS_FOR_PAGES * timeout : timeout),
  run: async (input, context) => (await import('./extract-rows.ts')).extractRows(input, context),
  render: ({ content, path, columns, summary, complete, count: rows }) =>
    path
      ? `${complete ? '✓' : '?'} Wrote ${count(rows, 'row')} to ${path}: ${oneLine(shorten(columns.join(', '), 300))}\n${summary}`
      : content,
});

export const extraction = { extract };
