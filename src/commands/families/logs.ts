import { arg } from '../../base/argument.ts';
import { count, oneLine, shorten } from '../../base/text.ts';
import type { ConsoleMessage, SourcePosition } from '../../engines/capabilities.ts';
import type { Located } from '../../page/sources/locate.ts';
import { command, type TabContext } from '../../pipeline/command.ts';
import type { BoundedLog, Stamped } from '../../session/page-log.ts';
import { newestWithinBudget } from '../shared/newest.ts';

/** The logs are in the daemon, so they can be read while the page is blocked or busy. */
const READS_LOG = {
  scope: 'tab',
  reach: 'session',
  effect: 'read',
  duringDialog: 'run',
  exemptFrom: ['queue', 'capacity'] as const,
} as const;

const FLAGS = {
  clear: arg.flag('Empty the log in place of showing it'),
  limit: arg.integer('The last so many; without it, text is cut to the newest 6 KB', { min: 1 }).optional(),
};

const MAP_LIMIT_MS = 3000;

/** What source maps make of an entry: its place, and its text with the stack rewritten. */
interface Original {
  original?: Partial<Located['position']> & { text?: string };
}

async function read<Entry extends Pick<ConsoleMessage, 'text' | 'calls'>>(
  { op, page }: TabContext,
  log: BoundedLog<Stamped<Entry>>,
  { clear, limit }: { clear: boolean; limit?: number },
) {
  if (clear) log.clear();
  const logged = log.entries().slice(limit && -limit);
  const { dropped } = log;
  const located = logged.length
    ? await (await import('../../page/sources/locate.ts')).locate(op, page, logged, { limitMs: MAP_LIMIT_MS })
    : [];
  const entries = logged.map(({ calls: _, documentId: __, ...entry }, at) => {
    const { position, text } = located[at] ?? {};
    const original: Original['original'] = { ...position, text: text === entry.text ? undefined : text };
    return { ...entry, original: position || original.text ? original : undefined };
  });
  return { entries, dropped, cleared: clear || undefined };
}

/** A query may hold a secret, so only --json has it. */
function placeOf({ url, line, column, original }: SourcePosition & Original): string {
  if (original?.file) return ` (${oneLine(shorten(original.file, 200))}:${original.line}:${original.column})`;
  if (!url) return '';
  const address = oneLine(shorten(url.replace(/[?#].*/s, ''), 200));
  return ` (${[address, line, column].filter(Boolean).join(':')})`;
}

/** Further lines are indented, so that none can pose as an entry. */
function entryText(mark: string, entry: SourcePosition & Original & { text: string }): string {
  const [first = '', ...rest] = (entry.original?.text ?? entry.text).split('\n').map(oneLine);
  return [`${mark} ${first}${placeOf(entry)}`, ...rest.map((line) => `    ${line.trimStart()}`)].join('\n');
}

function listing(
  entries: string[],
  { dropped, cleared }: { dropped: number; cleared?: boolean },
  noun: string,
  limit: number | undefined,
): string {
  if (cleared) return `✓ Cleared the ${noun}s`;
  const note = dropped ? [`… ${count(dropped, `earlier ${noun}`)} dropped`] : [];
  const lines = limit ? entries : newestWithinBudget(entries, noun, '--limit');
  return [...note, ...lines].join('\n') || `(no ${noun}s)`;
}

const consoleLog = command({
  words: 'console',
  summary: "Show what the tab's pages, frames and workers have logged",
  examples: ['console', 'console --limit 20', 'console --clear'],
  flags: FLAGS,
  ...READS_LOG,
  policy: ['get'],
  profiles: ['debug'],
  needs: ['console'],
  async run(input, context) {
    const { entries, ...rest } = await read(context, context.tab.logs.messages, input);
    return { messages: entries, ...rest };
  },
  render: (data, { limit }) =>
    listing(
      data.messages.map((message) => entryText(`[${message.type}]`, message)),
      data,
      'console message',
      limit,
    ),
});

const errors = command({
  words: 'errors',
  summary: "Show the tab's uncaught exceptions and unhandled rejections",
  examples: ['errors', 'errors --clear'],
  flags: FLAGS,
  ...READS_LOG,
  policy: ['get'],
  profiles: ['debug'],
  needs: ['errorLog'],
  async run(input, context) {
    const { entries, ...rest } = await read(context, context.tab.logs.errors, input);
    return { errors: entries, ...rest };
  },
  render: (data, { limit }) =>
    listing(
      data.errors.map((error) => entryText('✗', error)),
      data,
      'page error',
      limit,
    ),
});

export const logs = { console: consoleLog, errors };
