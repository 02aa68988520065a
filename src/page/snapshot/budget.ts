// Fits lines into a number of bytes: what is in the viewport first, and the rest folded into lines that say where it is.

import { count, quote, shorten } from '../../base/text.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Page } from '../page.ts';
import type { Entry } from './capture.ts';
import { formatEntries, type LineStyle } from './format.ts';
import { keep, parentsOf } from './outline.ts';

export const BYTES_PER_TOKEN = 4;
const LONGEST_TEXT = 240;
const MOST_FOLDS = 4;
/** The share of the budget that controls may take before the text in view gets its turn. */
const CONTROLS_SHARE = 0.6;
const SMALLEST_LINE = 8;
const FOLDING_ROLES =
  /^(banner|navigation|main|contentinfo|complementary|dialog|alertdialog|region|form|table|grid|treegrid|tree|listbox|combobox|menu|iframe|tabpanel)$/;

export const bytesOf = (lines: string[]) => lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);

/** Indexes, from the most wanted line to the least. */
function rank(entries: Entry[], parents: number[], bytes: number): number[] {
  const tiers: number[][] = [[], [], [], [], []];
  let controlBytes = 0;
  let isPastViewport = !entries.some(({ inView }) => inView);
  entries.forEach((entry, index) => {
    const { kind, inView, urgent, name = '' } = entry;
    isPastViewport ||= Boolean(inView) && kind !== 'region';
    const isKey = inView && (kind === 'control' || kind === 'heading');
    if (isKey) controlBytes += 24 + Math.min(name.length, LONGEST_TEXT);
    const isClosedOption = entry.role === 'option' && !inView && entries[parents[index] ?? -1]?.role === 'combobox';
    const holdsOthers = kind === 'region' && !entry.value && parents[index + 1] === index;
    const isFirst = kind === 'note' || (urgent && inView) || (isKey && controlBytes < CONTROLS_SHARE * bytes);
    if (!holdsOthers) tiers[isFirst ? 0 : inView ? 1 : isClosedOption ? 4 : isPastViewport ? 2 : 3]?.push(index);
  });
  return tiers.flat();
}

function foldLines(
  entries: Entry[],
  parents: number[],
  shown: Set<number>,
  refOf: (entry: Entry) => string,
  most: number,
): string[] {
  const regions: number[] = [];
  const folds = new Map<number, { lines: number; controls: number }>();
  entries.forEach(({ role, kind }, index) => {
    const outer = regions[parents[index] ?? -1] ?? -1;
    regions[index] = FOLDING_ROLES.test(role) && parents[index + 1] === index ? index : outer;
    if (shown.has(index)) return;
    const fold = folds.get(regions[index]) ?? { lines: 0, controls: 0 };
    folds.set(regions[index], { lines: fold.lines + 1, controls: fold.controls + Number(kind === 'control') });
  });
  const amount = ({ lines, controls }: { lines: number; controls: number }) =>
    `${count(lines, 'more line')}${controls ? ` (${count(controls, 'control')})` : ''}`;
  const named = [...folds]
    .filter(([index, { lines }]) => index >= 0 && lines > 2)
    .sort((a, b) => b[1].lines - a[1].lines)
    .slice(0, most);
  const lines = named
    .sort((a, b) => a[0] - b[0])
    .flatMap(([index, fold]) => {
      const region = entries[index];
      folds.delete(index);
      return region
        ? `… ${amount(fold)} in ${region.role}${region.name ? ` ${quote(shorten(region.name, 30))}` : ''}: snapshot -s ${refOf(region)}`
        : [];
    });
  const rest = [...folds.values()].reduce(
    (sum, fold) => ({ lines: sum.lines + fold.lines, controls: sum.controls + fold.controls }),
    { lines: 0, controls: 0 },
  );
  if (rest.lines) return [...lines, `… ${amount(rest)}: search TEXT, or snapshot`];
  return lines.map((line, index) => (index === lines.length - 1 ? `${line}, or search TEXT` : line));
}

export interface Fitted {
  lines: string[];
  /** The entries that are printed. */
  shown: Entry[];
  truncated: boolean;
}

/** The lines, with their line ends, never take more than `bytes`. */
export function fit(entries: Entry[], page: Page, bytes: number, style: LineStyle = {}): Fitted {
  const { refs } = page;
  const give = (entry: Entry) => (hasRef(entry) ? refs.refFor(entry) : page.refFor(entry));
  // Trial runs give out no refs, so they count each new one as the longest that it could be.
  const widest = refs.widest(Math.min(entries.length, Math.ceil(bytes / SMALLEST_LINE)));
  const guess = (entry: Entry) => refs.peek(entry) ?? widest;
  const fitsWhole =
    bytes === Number.POSITIVE_INFINITY ||
    (entries.length * SMALLEST_LINE <= bytes && bytesOf(formatEntries(entries, guess, style)) <= bytes);
  if (fitsWhole) return { lines: formatEntries(entries, give, style), shown: entries, truncated: false };

  const parents = parentsOf(entries);
  const order = rank(entries, parents, bytes);
  const brief = { ...style, longest: Math.max(LONGEST_TEXT, Math.floor(bytes / Math.min(order.length + 1, 20))) };
  const render = (amount: number, refOf: (entry: Entry) => string) => {
    const chosen = new Set<number>();
    for (const wanted of order.slice(0, amount))
      for (let at = wanted; at >= 0 && !chosen.has(at); at = parents[at] ?? -1) chosen.add(at);
    const shown = keep(entries, (_, index) => chosen.has(index));
    const folds = foldLines(entries, parents, chosen, refOf, Math.min(MOST_FOLDS, Math.floor(bytes / 500)));
    return {
      shown,
      lines: [
        ...formatEntries(shown, refOf, brief),
        ...(folds.length ? folds : ['… long text is cut short: snapshot']),
      ],
    };
  };

  let [fitting, tooMany] = [0, Math.min(order.length, Math.floor(bytes / SMALLEST_LINE)) + 1];
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (bytesOf(render(middle, guess).lines) <= bytes) fitting = middle;
    else tooMany = middle;
  }
  if (bytesOf(render(fitting, guess).lines) > bytes)
    return { lines: [`… ${entries.length} lines: snapshot`], shown: [], truncated: true };
  return { ...render(fitting, give), truncated: true };
}
