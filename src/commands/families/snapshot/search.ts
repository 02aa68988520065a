import { runInNewContext } from 'node:vm';
import { arg } from '../../../base/argument.ts';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import { count, escapeRegExp, quote } from '../../../base/text.ts';
import { capture, type Entry } from '../../../page/snapshot/capture.ts';
import { formatEntries, hasRef } from '../../../page/snapshot/format.ts';
import { keep, parentsOf } from '../../../page/snapshot/outline.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';

const AROUND = 80;
const CONTROLS_BESIDE = 6;
const MATCHING_LIMIT_MS = 2000;

const textOf = ({ name, value, hint }: Entry) => [name, value, hint?.text].filter(Boolean).join(' ');

function patternFor(text: string, isRegex: boolean): RegExp {
  try {
    return new RegExp(isRegex ? text : escapeRegExp(text.trim()).replace(/\s+/g, '\\s*'), 'i');
  } catch (error) {
    throw new ReinsError('usage', messageOf(error));
  }
}

/** The indexes of the lines in which a match starts. A phrase may run on through a link into the next lines. */
function matchingLines(texts: string[], pattern: RegExp, mayRunOn: boolean): number[] {
  const find = () =>
    texts.flatMap((text, index) => {
      if (!text) return [];
      const start = pattern.test(text)
        ? 0
        : mayRunOn
          ? texts
              .slice(index, index + 3)
              .map((each, at) => (at ? each.slice(0, 200) : each))
              .join(' ')
              .search(pattern)
          : -1;
      return start >= 0 && start < text.length ? index : [];
    });
  try {
    // A pattern that backtracks without end would otherwise stop the daemon for every session.
    return runInNewContext('find()', { find }, { timeout: MATCHING_LIMIT_MS }) as number[];
  } catch {
    throw new ReinsError('usage', 'That pattern takes too long to match.', { hint: 'Simplify its repetitions.' });
  }
}

function excerpt(value: string, pattern: RegExp): string {
  if (value.length <= 3 * AROUND) return value;
  const { index = value.length, 0: match = '' } = pattern.exec(value) ?? {};
  const [start, end] = [Math.max(0, index - AROUND), index + Math.min(match.length, 2 * AROUND) + AROUND];
  return `${start ? '…' : ''}${value.slice(start, end)}${end < value.length ? '…' : ''}`;
}

export const search = command({
  words: 'search',
  summary: 'Show the text and controls that match, with their refs, under their headings',
  examples: ['search "order 1042"', 'search --regex "\\d+ items? left"'],
  args: { text: arg.text('What to look for, in any case') },
  flags: {
    regex: arg.flag('TEXT is a regular expression'),
    selector: arg.selector('Only within this element').optional().short('s'),
    limit: arg.integer('The most matches to show', { min: 1 }).default(20),
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['core'],
  async run({ text, regex, selector, limit }, context) {
    const { op, page } = context;
    const pattern = patternFor(text, regex);
    const root = selector === undefined ? page.scope : await resolve(context, selector, 'read');
    const { entries } = await capture(op, page, { root });
    const all = matchingLines(entries.map(textOf), pattern, !regex);
    const usable = all.filter((index) => !entries[index]?.covered);
    const found = usable.slice(0, limit);

    const parents = parentsOf(entries);
    const wanted = new Set(found);
    for (const index of found) {
      wanted.add(entries.findLastIndex((entry, at) => at <= index && entry.kind === 'heading' && !entry.covered));
      const parent = entries[parents[index] ?? -1];
      const holder = parent && /^(row|listitem)$/.test(parent.role) ? (parents[index] ?? index) : index;
      wanted.add(holder);
      for (let at = holder + 1; at <= holder + CONTROLS_BESIDE && parents[at] === holder; at++) wanted.add(at);
      if (entries[index] && !pattern.test(textOf(entries[index]))) wanted.add(index + 1);
    }
    const shown = keep(entries, (_, index) => wanted.has(index)).map((entry) => ({
      ...entry,
      value: entry.value && excerpt(entry.value, pattern),
    }));
    const lines = formatEntries(shown, (entry) => page.refs.refFor(entry), { longest: 4 * AROUND + 2 });
    const matches = found
      .flatMap((index) => entries[index] ?? [])
      .map((entry) => ({
        role: entry.role,
        text: excerpt(textOf(entry), pattern),
        ref: hasRef(entry) ? page.refs.refFor(entry) : undefined,
      }));
    return {
      count: usable.length,
      covered: all.length - usable.length,
      matches,
      snapshot: lines.join('\n'),
      origin: page.url,
    };
  },
  render({ count: total, covered, matches, snapshot }, { text }) {
    const more =
      total > matches.length &&
      `… ${count(total - matches.length, 'more match', 'more matches')}: narrow the search, or raise --limit`;
    return [
      snapshot || `No match for ${quote(text)}.`,
      more,
      covered && `… ${count(covered, 'match', 'matches')} behind a modal`,
    ]
      .filter(Boolean)
      .join('\n');
  },
});
