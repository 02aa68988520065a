// Fits passages into a number of bytes. The most wanted come first, and the rest is folded into lines that say where it is.
import { groupBy } from '../../base/group-by.ts';
import { count, quote, shorten } from '../../base/text.ts';
import type { Page } from '../page.ts';
import { bytesOf } from '../snapshot/budget.ts';
import type { Entry } from '../snapshot/capture.ts';
import { formatPassage, labelOf, type Passage, type Style } from './passages.ts';

const LONGEST_TEXT = 280;
const SMALLEST_LINE = 12;
const MOST_FOLDS = 3;
/** Things that stand alone share a line up to this length. */
const PACKED_LENGTH = 240;
const MOST_LABELS = 20;
/** What is outside the viewport is printed whole if the reply then takes this share of the budget at most. */
const WHOLE_SHARE = 0.67;
/** Else some of it fills the reply up to this share. */
const OUT_OF_VIEW_SHARE = 0.45;
const FOLDING_ROLES =
  /^(banner|navigation|main|contentinfo|complementary|dialog|alertdialog|region|form|table|grid|treegrid|tree|listbox|menu|iframe|tabpanel)$/;

/** From the most wanted to the least. `more` is the rest of a long list in view, and what is `spare` is only counted. */
export const RANKS = ['urgent', 'touched', 'changed', 'inView', 'more', 'below', 'above', 'spare'] as const;

export interface Item {
  passage: Passage;
  mark: '-' | '+' | '~' | '>' | '=';
  rank: (typeof RANKS)[number];
  /** Of a long record, the entries that are news. */
  only?: Set<Entry>;
  /** The caller knows these passages, so one line names them in place of this one and those that follow it. */
  fold?: { passages: Passage[]; as: 'range' | 'list' | 'order' | 'region' };
}

export interface Layout {
  lines: string[];
  /** The entries that the lines print or stand for. */
  printed: Entry[];
}

const controlsIn = (passages: Passage[]) =>
  passages.flatMap(({ entries }) => entries).filter(({ kind }) => kind === 'control');
const regionsOf = ({ region }: Passage): Passage[] => (region ? [...regionsOf(region), region] : []);

function formatFold({ passages, as }: NonNullable<Item['fold']>): string {
  const hasWords = ({ entries }: Passage) =>
    entries.some(({ name, value }) => /[\p{L}\p{N}]/u.test(name ?? value ?? ''));
  const first = passages.find(hasWords) ?? (passages[0] as Passage);
  const last = passages.findLast(hasWords) ?? first;
  if (as === 'list' || as === 'order') {
    const more = passages.length > MOST_LABELS ? [`and ${passages.length - MOST_LABELS} more`] : [];
    const labels = [...passages.slice(0, MOST_LABELS).map((passage) => labelOf(passage)), ...more];
    return `${as === 'order' ? 'now in the order' : 'as before'}: ${labels.join(', ')}`;
  }
  const range = `${labelOf(first)} to ${labelOf(last)}`;
  if (as === 'range') return `as before, with the same refs: ${range} (${count(passages.length, 'line')})`;
  return `as on the last page: ${range} (${count(controlsIn(passages).length, 'control')}; use text=NAME)`;
}

/** Controls in a row, and short texts in a row, need no line each. */
function packingOf({ passage: { kind, entries }, fold, only }: Item): 'controls' | 'texts' | undefined {
  const [{ kind: what, role, value, urgent, extent }] = entries;
  if (fold || only || entries.length > 1 || urgent || extent || (kind !== 'single' && kind !== 'record'))
    return undefined;
  if (what === 'control') return value ? undefined : 'controls';
  return role === 'text' && (value?.length ?? 0) <= 60 && !/^\s/.test(value ?? '') ? 'texts' : undefined;
}

function formatItems(items: Item[], style: Style, headed: Map<Passage, string>): string[] {
  const lines: string[] = [];
  const opened = new Set<Passage>();
  let previous: Item | undefined;
  for (const item of items) {
    const { passage, mark, fold, only } = item;
    const regions = regionsOf(passage).filter((region) => headed.has(region));
    const start = (itsMark: string, depth: number) =>
      itsMark === '-' ? `${'  '.repeat(depth)}- ` : `${itsMark} ${'  '.repeat(depth)}`;
    regions.forEach((region, depth) => {
      if (opened.size < opened.add(region).size)
        lines.push(start(headed.get(region) ?? mark, depth) + formatPassage(region, style));
    });
    const text = fold ? formatFold(fold) : formatPassage(passage, { ...style, omitsUnchecked: mark !== '~' }, only);
    const packing = packingOf(item);
    const follows =
      previous?.mark === mark &&
      previous.passage.region === passage.region &&
      packing &&
      packingOf(previous) === packing;
    const line = lines.at(-1) ?? '';
    if (follows && line.length + text.length <= PACKED_LENGTH)
      lines[lines.length - 1] = packing === 'texts' ? `${line} | ${text.replace(/^text: /, '')}` : `${line} · ${text}`;
    else lines.push(start(mark, regions.length) + text);
    if (passage.kind === 'region') opened.add(passage);
    previous = item;
  }
  return lines;
}

function formatLeftOut(items: Item[], refOfRegion: (entry: Entry) => string, most: number): string[] {
  const byRegion = groupBy(
    items.map(({ passage }) => passage),
    (passage) => regionsOf(passage).findLast(({ entries }) => FOLDING_ROLES.test(entries[0].role)) ?? null,
  );
  const amount = (passages: Passage[]) => {
    const controls = controlsIn(passages).length;
    return `${count(passages.length, 'more line')}${controls ? ` (${count(controls, 'control')})` : ''}`;
  };
  const largest = [...byRegion]
    .filter(([region, { length }]) => region && length > 2)
    .sort((a, b) => b[1].length - a[1].length);
  const named = new Set(largest.slice(0, most).map(([region]) => region));
  const lines = [...byRegion].flatMap(([region, passages]) => {
    if (!region || !named.has(region)) return [];
    const [entry] = region.entries;
    return `… ${amount(passages)} in ${entry.role}${entry.name ? ` ${quote(shorten(entry.name, 30))}` : ''}: snapshot -s ${refOfRegion(entry)} --dense`;
  });
  const rest = [...byRegion].flatMap(([region, passages]) => (named.has(region) ? [] : passages));
  if (rest.length > 2 || !lines.length) return [...lines, `… ${amount(rest)}: search TEXT, or snapshot --dense`];
  return lines.map((line, index) =>
    index === lines.length - 1
      ? `${line}, or search TEXT${rest.length ? ` (and ${rest.length} elsewhere)` : ''}`
      : line,
  );
}

/** `headed` are the regions that get a line above what is printed of them, each with its mark. */
export function layOut(page: Page, items: Item[], headed: Map<Passage, string>, bytes: number): Layout {
  const { refs } = page;
  // Trial runs give out no refs, so they count each new one as the longest that it could be.
  const widest = refs.widest(Math.ceil(Math.min(bytes, 1e6) / SMALLEST_LINE));
  const guess = (entry: Entry) => refs.peek(entry) ?? widest;
  const render = (chosen: Item[], longest: number, isTrial: boolean) => {
    const isChosen = new Set(chosen);
    const kept = items.filter((item) => isChosen.has(item));
    const lines = formatItems(kept, { refOf: isTrial ? guess : (entry) => refs.refFor(entry), longest }, headed);
    const leftOut = items.filter((item) => !isChosen.has(item));
    const most = Math.min(MOST_FOLDS, Math.floor(bytes / 500));
    const folds = leftOut.length
      ? formatLeftOut(leftOut, isTrial ? () => widest : (entry) => page.refFor(entry), most)
      : [];
    return { kept, lines: [...lines, ...folds] };
  };
  const finish = (chosen: Item[], longest: number): Layout => {
    const { kept, lines } = render(chosen, longest, false);
    const passages = kept.flatMap(({ passage, fold }) => [...regionsOf(passage), ...(fold?.passages ?? [passage])]);
    return { lines, printed: [...new Set(passages)].flatMap(({ entries }) => entries) };
  };
  const fits = (chosen: Item[], longest: number, room: number) => bytesOf(render(chosen, longest, true).lines) <= room;
  const isFew = items.length * SMALLEST_LINE <= bytes;
  const inView = items.filter(({ rank }) => RANKS.indexOf(rank) <= RANKS.indexOf('more')).length;
  const wanted = items.filter(({ rank }) => rank !== 'spare');
  if (
    isFew &&
    wanted.length === items.length &&
    fits(items, Number.POSITIVE_INFINITY, inView === items.length ? bytes : WHOLE_SHARE * bytes)
  )
    return finish(items, Number.POSITIVE_INFINITY);

  const order = RANKS.flatMap((rank) => wanted.filter((item) => item.rank === rank));
  const longest = Math.max(LONGEST_TEXT, Math.floor(bytes / Math.min(order.length + 1, 20)));
  const mostThatFit = (limit: number, room: number) => {
    let [fitting, tooMany] = [0, Math.min(limit, Math.floor(room / SMALLEST_LINE)) + 1];
    while (tooMany - fitting > 1) {
      const middle = (fitting + tooMany) >> 1;
      if (fits(order.slice(0, middle), longest, room)) fitting = middle;
      else tooMany = middle;
    }
    return fitting;
  };
  const amount = Math.max(mostThatFit(inView, bytes), mostThatFit(order.length, OUT_OF_VIEW_SHARE * bytes));
  if (!fits(order.slice(0, amount), longest, bytes))
    return { lines: [`… ${items.length} lines: snapshot`], printed: [] };
  return finish(order.slice(0, amount), longest);
}
