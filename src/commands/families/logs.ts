import { arg } from '../../base/argument.ts';
import { count, oneLine, shorten } from '../../base/text.ts';
import type { SourcePosition } from '../../engines/capabilities.ts';
import { command } from '../../pipeline/command.ts';
import type { BoundedLog } from '../../session/page-log.ts';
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

function read<Entry>(log: BoundedLog<Entry>, { clear, limit }: { clear: boolean; limit?: number }) {
  if (clear) log.clear();
  return { entries: log.entries().slice(limit && -limit), dropped: log.dropped, cleared: clear || undefined };
}

/** A query may hold a secret, so only --json has it. */
function placeOf({ url, line, column }: SourcePosition): string {
  if (!url) return '';
  const address = oneLine(shorten(url.replace(/[?#].*/s, ''), 200));
  return ` (${[address, line, column].filter(Boolean).join(':')})`;
}

/** Further lines are indented, so that none can pose as an entry. */
function entryText(mark: string, entry: SourcePosition & { text: string }): string {
  const [first = '', ...rest] = entry.text.split('\n').map(oneLine);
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
  async run(input, { tab }) {
    const { entries, ...rest } = read(tab.logs.messages, input);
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
  async run(input, { tab }) {
    const { entries, ...rest } = read(tab.logs.errors, input);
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
