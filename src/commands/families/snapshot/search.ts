import { arg } from '../../../base/argument.ts';
import { messageOf, ReinsError } from '../../../base/errors.ts';
import type { Operation } from '../../../base/operation.ts';
import { count, escapeRegExp, quote } from '../../../base/text.ts';
import { hasRef } from '../../../page/identity/tracker.ts';
import type { Passage } from '../../../page/report/passages.ts';
import { formatPassage, passagesOf } from '../../../page/report/passages.ts';
import { capture, type Entry } from '../../../page/snapshot/capture.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import { inWorker } from '../../../worker/run.ts';

const AROUND = 80;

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

/** The passages that hold a hit, each with the rest of its record and under its heading. */
function passagesAround(entries: Entry[], hits: Set<Entry>): Passage[] {
  const all = passagesOf(entries, hits);
  const wanted = new Map<Passage, Passage[]>();
  let heading: Passage | undefined;
  for (const passage of all) {
    if (passage.entries[0].kind === 'heading' && passage.kind === 'single') heading = passage;
    const own = passage.entries.filter((entry) => hits.has(entry));
    if (!own.length) continue;
    if (heading && !wanted.has(heading)) wanted.set(heading, [heading]);
    // A hit in a list that is summed up needs its own line and ref.
    const summed = own.filter(
      (entry) =>
        passage.kind === 'summary' || (entry.role === 'option' && entry !== passage.entries[0] && !entry.inView),
    );
    const singles = summed.map((entry): Passage => ({ kind: 'single', entries: [entry], region: undefined }));
    wanted.set(passage, passage.kind === 'summary' ? singles : [passage, ...singles]);
  }
  return [...wanted.values()].flat();
}

export const search = command({
  words: 'search',
  summary: "Show the text that matches, with its record's controls and its heading",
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
    const captured = await capture(op, page, { root, far: 'remember' });
    const { entries } = captured;
    const all = await matchingLines(op, entries, pattern, !regex);
    const usable = all.filter((index) => !entries[index]?.covered);
    const found = usable.slice(0, limit);

    const hits = new Set(found.flatMap((index) => entries[index] ?? []));
    // A phrase may run on into the next line.
    for (const index of found)
      if (entries[index + 1] && !pattern.test(textOf(entries[index] as Entry))) hits.add(entries[index + 1] as Entry);
    const shown = passagesAround(entries, hits);
    const cut = (entry: Entry) =>
      entry.value && entry.value.length > 3 * AROUND ? { ...entry, value: excerpt(entry.value, pattern) } : entry;
    const style = { refOf: (entry: Entry) => page.refs.refFor(entry), longest: 16 * AROUND };
    const lines = shown.map(
      (passage) => `- ${formatPassage({ ...passage, entries: passage.entries.map(cut) as Passage['entries'] }, style)}`,
    );
    context.shown.noteLook(
      page,
      captured,
      shown.flatMap((passage) => passage.entries),
      false,
    );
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
      unread: [...new Set(entries.flatMap(({ kind, value }) => (kind === 'note' && value ? value : [])))],
      origin: page.url,
    };
  },
  render({ count: total, covered, matches, snapshot, unread }, { text }) {
    const more =
      total > matches.length &&
      `… ${count(total - matches.length, 'more match', 'more matches')}: narrow the search, or raise --limit`;
    return [
      snapshot || `No match for ${quote(text)}${unread.length ? ' in what was read' : ''}.`,
      ...unread.map((note) => `… ${note}`),
      more,
      covered && `… ${count(covered, 'match', 'matches')} behind a modal`,
    ]
      .filter(Boolean)
      .join('\n');
  },
});
