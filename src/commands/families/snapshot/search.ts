import { arg } from '../../../base/argument.ts';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import type { Operation } from '../../../base/operation.ts';
import { count, escapeRegExp, quote } from '../../../base/text.ts';
import { capture, type Entry } from '../../../page/snapshot/capture.ts';
import { formatEntries, hasRef } from '../../../page/snapshot/format.ts';
import { keep, parentsOf } from '../../../page/snapshot/outline.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import { inWorker } from '../../../worker/run.ts';

const AROUND = 80;
const CONTROLS_BESIDE = 6;

const textOf = ({ name, value, hint }: Entry) => [name, value, hint?.text].filter(Boolean).join(' ');

class Pattern {
  readonly #expression: RegExp;
  /** Set for a user's own expression, which may backtrack without end and so is run only in a worker. */
  readonly #matches: Map<string, { index: number; length: number } | null | undefined> | undefined;

  constructor(expression: RegExp, isUsers: boolean) {
    this.#expression = expression;
    this.#matches = isUsers ? new Map() : undefined;
  }

  /** Must be given every text that it will be asked about. */
  async prepare(op: Operation, texts: string[]): Promise<void> {
    if (!this.#matches) return;
    const found = await inWorker(op, 'firstMatches', this.#expression, texts);
    for (const [at, text] of texts.entries()) this.#matches.set(text, found[at]);
  }

  find(text: string) {
    if (this.#matches) return this.#matches.get(text);
    const found = this.#expression.exec(text);
    return found && { index: found.index, length: found[0].length };
  }

  test(text: string): boolean {
    return Boolean(this.find(text));
  }
}

function patternFor(text: string, isRegex: boolean): Pattern {
  try {
    return new Pattern(new RegExp(isRegex ? text : escapeRegExp(text.trim()).replace(/\s+/g, '\\s*'), 'i'), isRegex);
  } catch (error) {
    throw new ReinsError('usage', messageOf(error));
  }
}

/** The indexes of the lines in which a match starts. A phrase may run on through a link into the next lines. */
async function matchingLines(op: Operation, entries: Entry[], pattern: Pattern, mayRunOn: boolean): Promise<number[]> {
  const texts = entries.map(textOf);
  await pattern.prepare(op, [...new Set([...texts, ...entries.flatMap(({ value }) => value ?? [])])]);
  return texts.flatMap((text, index) => {
    if (!text) return [];
    if (pattern.test(text)) return index;
    const following = texts.slice(index + 1, index + 3).map((each) => each.slice(0, 200));
    const found = mayRunOn && pattern.find([text, ...following].join(' '));
    return found && found.index < text.length ? index : [];
  });
}

function excerpt(value: string, pattern: Pattern): string {
  if (value.length <= 3 * AROUND) return value;
  const { index = value.length, length = 0 } = pattern.find(value) ?? {};
  const [start, end] = [Math.max(0, index - AROUND), index + Math.min(length, 2 * AROUND) + AROUND];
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
    const all = await matchingLines(op, entries, pattern, !regex);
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
