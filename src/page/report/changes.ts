// Chooses the lines that bring a caller up to date: a view of a page that is new to them, or else what differs.

import { groupBy } from '../../base/group-by.ts';
import { count, quote, shorten } from '../../base/text.ts';
import type { Page } from '../page.ts';
import { bytesOf } from '../snapshot/budget.ts';
import type { Capture, Entry } from '../snapshot/capture.ts';
import { keep } from '../snapshot/outline.ts';
import { coveredNote, hintLines } from '../snapshot/view.ts';
import { noteView } from './first-view.ts';
import { type Item, type Layout, layOut } from './layout.ts';
import { findNews, type News } from './news.ts';
import { type Passage, passagesOf } from './passages.ts';
import { listSections } from './sections.ts';
import { contentOf, type Shown } from './shown.ts';

const NAMED_REMOVALS = 3;
/** Fewer entries than this are as short to print again as to name. */
const LEAST_FOLDED = 6;
/** A record with more entries than this is not printed whole for one change in it. */
const SHORT_RECORD = 5;
const HEAD_OF_A_LIST = 5;
const LONGEST_GAP = 2;
/** A list that loses fewer records than this has not been filtered. */
const LEAST_LOST = 3;
const SITE_WIDE = /^(banner|navigation|contentinfo|complementary)$/;
const OPENED = /^(dialog|alertdialog|menu|listbox|alert)$/;

export interface ChangeOptions {
  bytes: number;
  /** After a scroll, what came into view is the point; after a jump to an anchor, all of the place that it led to. */
  movement?: 'scroll' | 'jump';
  /** Even what ticks like a clock is told, since that may be what was waited for. */
  tellsTicks?: boolean;
}

const isWithin = (passage: Passage | undefined, roles: RegExp): boolean =>
  passage !== undefined && (roles.test(passage.entries[0].role) || isWithin(passage.region, roles));
const isInView = ({ entries }: Passage) => entries.some(({ inView }) => inView);
const sizeOf = (items: Item[]) => items.reduce((sum, { passage }) => sum + passage.entries.length, 0);

/** A record from a look at a part of the page has the identity 0, which is nobody's. */
const identitiesOf = (entries: Entry[]) => new Set(entries.flatMap(({ owner }) => owner?.identity || []));

/** A region is printed with what it holds. Only one that holds nothing is an item by itself. */
function itemPassages(passages: Passage[]): Passage[] {
  return passages.filter((passage, at) => passage.kind !== 'region' || passages[at + 1]?.region !== passage);
}

function ranker(passages: Passage[], { touched }: Capture): (passage: Passage) => Item['rank'] {
  const firstInView = Math.max(
    0,
    passages.findIndex((passage) => passage.kind !== 'region' && isInView(passage)),
  );
  const above = new Set(passages.slice(0, firstInView));
  // The tenth row of a list must not take the place of a message below it.
  const lists = groupBy(passages.filter(isInView), ({ entries: [{ owner }] }) => owner?.shape);
  const tails = new Set([...lists.values()].flatMap((list) => list.slice(HEAD_OF_A_LIST)));
  return (passage) => {
    const { entries } = passage;
    if (entries.some(({ kind, urgent, inView }) => kind === 'note' || (urgent && inView))) return 'urgent';
    const isTouched = entries.some(
      ({ key, owner }) => key === touched?.key || (owner && owner.identity === touched?.record),
    );
    if (isTouched || isWithin(passage, OPENED)) return 'touched';
    if (tails.has(passage)) return 'more';
    return isInView(passage) || entries.some(({ urgent }) => urgent)
      ? 'inView'
      : above.has(passage)
        ? 'above'
        : 'below';
  };
}

/** Puts one item in the place of each long run of those that `runOf` gives the same answer for. */
function foldRuns(
  items: Item[],
  runOf: (item: Item) => unknown,
  as: (run: Item[]) => NonNullable<Item['fold']>['as'],
): Item[] {
  const runs: Item[][] = [];
  let last: unknown;
  for (const item of items) {
    const now = !item.fold && runOf(item);
    if (now && now === last) runs.at(-1)?.push(item);
    else runs.push([item]);
    last = now;
  }
  return runs.flatMap((run) => {
    const [first] = run;
    if (!first || run.length < 2 || sizeOf(run) < LEAST_FOLDED) return run;
    const rank = run.some(({ passage }) => isInView(passage)) ? 'changed' : first.rank;
    return { ...first, rank, fold: { passages: run.map(({ passage }) => passage), as: as(run) } };
  });
}

/** The lines that show a page to a caller who has not seen it. What the site repeats on each page is folded. */
export function describePage(page: Page, shown: Shown, capture: Capture, bytes: number): string[] {
  const passages = passagesOf(capture.entries);
  const rankOf = ranker(passages, capture);
  const isNewDocument = shown.capture?.documentId !== capture.documentId;
  const onLastPage = new Set(isNewDocument ? [...shown.lines.values()].map(({ content }) => content) : []);
  const all = itemPassages(passages).map((passage): Item => ({ passage, mark: '-', rank: rankOf(passage) }));
  const siteWideRegionOf = (passage: Passage | undefined): Passage | undefined =>
    passage && (siteWideRegionOf(passage.region) ?? (SITE_WIDE.test(passage.entries[0].role) ? passage : undefined));
  const repeatedIn = ({ passage }: Item) => {
    const isMenu = passage.entries.every(({ role }) => role === 'link') && !isWithin(passage, /^main$/);
    // A field is kept, since it has no text to be found by.
    const isRepeat = passage.entries.every(
      (entry) =>
        onLastPage.has(contentOf(entry)) && shown.hasSeenAlike(entry) && !entry.urgent && !/box$/.test(entry.role),
    );
    return isRepeat && (siteWideRegionOf(passage) ?? isMenu);
  };
  const items = foldRuns(all, repeatedIn, () => 'region');
  const { skimmedFrom } = capture;
  const ofSkim = skimmedFrom ? [`The counts are of only a part of this page's ${count(skimmedFrom, 'element')}`] : [];
  const notes = [...coveredNote(capture.entries).map(({ value }) => value), ...ofSkim]
    .map((note) => `- note: ${note}`)
    .concat(hintLines(capture, bytes));
  const headed = new Map(passages.filter(({ kind }) => kind === 'region').map((passage) => [passage, '-']));
  const { lines, printed } = layOut(page, items, headed, bytes - bytesOf(notes));
  const further = items.filter(
    ({ passage, rank }) => (rank === 'more' || rank === 'below') && !isWithin(passage, SITE_WIDE),
  );
  const leftOut = new Set(further.flatMap(({ passage }) => passage.entries));
  for (const entry of printed) leftOut.delete(entry);
  const sections = listSections(page, capture.entries, leftOut, bytes - bytesOf([...lines, ...notes]));
  // A fold of an earlier page's lines gave no refs, so those lines do not count as shown here.
  const folded = new Set(items.flatMap(({ fold }) => fold?.passages ?? []).flatMap(({ entries }) => entries));
  noteView(page, shown, capture, [...printed.filter((entry) => !folded.has(entry)), ...sections.printed]);
  return [...(lines.length ? lines : ['(empty page)']), ...sections.lines, ...notes];
}

function summariseRemoved(removed: Entry[]): string | undefined {
  const owners = new Set<unknown>();
  const telling = keep(removed, ({ name, value, role, owner }) => {
    const isTelling = name || value || /dialog|menu|listbox/.test(role);
    return isTelling && (!owner || owners.size < owners.add(owner).size);
  });
  const outermost = telling.filter(({ depth }) => depth === 0);
  if (!outermost.length) return removed.length ? count(removed.length, 'line') : undefined;
  // Of much that went, only a dialog or a heading says what it was.
  const titles = outermost.filter(({ role }) => /dialog|menu|heading/.test(role)).slice(0, 1);
  const named = outermost.length > NAMED_REMOVALS ? titles : outermost;
  if (!named.length) return count(telling.length, 'line');
  const names = named.map(
    ({ role, name, value }) => `${role}${name || value ? ` ${quote(shorten(name ?? value ?? '', 40))}` : ''}`,
  );
  return (
    names.join(', ') +
    (telling.length > names.length ? ` and ${count(telling.length - names.length, 'more line')}` : '')
  );
}

/** A label that went from one place is not lost in the count of a dialog that closed in another. */
function summariseRuns(runs: Entry[][]): string | undefined {
  const places = groupBy(runs, (run) => run[0]?.owner?.shape ?? run);
  const summaries = [...places.values()].flatMap((place) => summariseRemoved(place.flat()) ?? []);
  return summaries.length > NAMED_REMOVALS ? summariseRemoved(runs.flat()) : summaries.join('; ') || undefined;
}

/** All of a capture in the dense form, with nothing left out for having been shown. */
export function describeAll(page: Page, capture: Capture, bytes: number): Layout {
  const passages = passagesOf(capture.entries);
  const rankOf = ranker(passages, capture);
  const items = itemPassages(passages).map(
    (passage): Item => ({ passage, mark: '-', rank: rankOf(passage) === 'above' ? 'more' : 'inView' }),
  );
  const { lines, printed } = layOut(page, items, new Map(passages.map((passage) => [passage, '-'])), bytes);
  return { lines: [...lines, ...coveredNote(capture.entries).map(({ value }) => `- note: ${value}`)], printed };
}

/** The passages in the viewport that stand in one unbroken run with any of `wanted`. A menu beside them is no such run. */
function runsInView(passages: Passage[], wanted: (passage: Passage) => boolean): Passage[] {
  const runs: Passage[][] = [[]];
  for (const passage of passages) {
    if (isInView(passage)) runs.at(-1)?.push(passage);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  const isProse = (run: Passage[]) => run.some(({ entries }) => entries.some(({ kind }) => kind === 'text'));
  return runs.filter((run) => isProse(run) && run.some(wanted)).flat();
}

/** What is left of a list that has lost more than it kept, as after a filter. "Gone" alone would not say what it holds. */
function survivorsIn(passages: Passage[], { removed }: News): Passage[] {
  const lost = groupBy(new Set(removed.flatMap(({ owner }) => owner ?? [])), ({ shape }) => shape);
  const lists = groupBy(passages, ({ entries: [{ owner }] }) =>
    owner && lost.has(owner.shape) ? owner.shape : undefined,
  );
  return [...lists].flatMap(([shape, list]) =>
    (lost.get(shape)?.length ?? 0) >= Math.max(LEAST_LOST, Math.min(list.length, 8)) ? list : [],
  );
}

function markPassages(
  passages: Passage[],
  shown: Shown,
  capture: Capture,
  news: News,
  { movement: asked }: ChangeOptions,
) {
  const { added, changed, moved, revealed, removed } = news;
  // An app's routes are written like anchors, but draw something new.
  const movement = asked === 'jump' && added.size ? undefined : asked;
  const isShown = ({ key }: Entry) => shown.lines.get(key)?.isShown ?? false;
  const hasScrolled = capture.scrolls !== shown.capture?.scrolls;
  // What slides onto the screen is the effect of the action, even if it was listed while it was parked outside.
  const slidIn = !(hasScrolled || added.size || removed.length);
  const isRevealed = ({ entries }: Passage) =>
    entries.some(
      (entry) => revealed.has(entry) && (movement || !isShown(entry) || (slidIn && entry.kind === 'control')),
    );
  // Only one of a set is the current one, so the one that it was need not be told.
  const isCurrent = (entry: Entry | undefined) => entry?.states?.includes('current');
  if ([...changed].some(isCurrent)) {
    for (const entry of changed) {
      const was = shown.lines.get(entry.key)?.entry;
      if (isCurrent(was) && !entry.states?.some((state) => state !== 'clickable') && was?.name === entry.name)
        changed.delete(entry);
    }
  }
  const lostPart = identitiesOf(removed);
  const marks = new Map<Passage, Item['mark']>();
  for (const passage of survivorsIn(passages, news)) marks.set(passage, '=');
  if (movement === 'jump') for (const passage of runsInView(passages, isRevealed)) marks.set(passage, '>');
  for (const passage of passages) {
    const { entries } = passage;
    const has = (set: Set<Entry>) => entries.some((entry) => set.has(entry));
    if (has(added) || has(changed))
      marks.set(passage, entries.every((entry) => added.has(entry) || !isShown(entry)) && !has(changed) ? '+' : '~');
    else if (has(moved) || lostPart.has(entries[0].owner?.identity ?? 0)) marks.set(passage, '~');
    else if (isRevealed(passage)) marks.set(passage, '>');
  }
  // A label or a button that the last view had too would leave a hole in the new one.
  passages.forEach((passage, at) => {
    const next =
      marks.get(passage) === '+'
        ? passages.slice(at + 1, at + 2 + LONGEST_GAP).findIndex((each) => marks.has(each))
        : -1;
    if (next < 1 || marks.get(passages[at + 1 + next] as Passage) !== '+') return;
    const gap = passages.slice(at + 1, at + 1 + next);
    if (gap.every(({ entries, region }) => entries.length === 1 && region === passage.region))
      for (const each of gap) marks.set(each, '+');
  });
  return marks;
}

export interface Changes {
  changes: string[];
  removed: string | undefined;
}

/** The lines that tell a caller what they have not seen of a page that they know. */
export function describeChanges(page: Page, shown: Shown, capture: Capture, options: ChangeOptions): Changes {
  const news = findNews(shown, capture);
  if (options.tellsTicks) for (const entry of news.ticking) news.changed.add(entry);
  // What is left of a list that has lost records is counted whole.
  const hasLostRecords = new Set(news.removed.flatMap(({ owner }) => owner ?? [])).size >= LEAST_LOST;
  const passages = passagesOf(hasLostRecords ? capture.entries : news.compared);
  const candidates = itemPassages(passages);
  const marks = markPassages(candidates, shown, capture, news, options);
  const rankOf = ranker(passages, capture);
  const isNew = (entry: Entry) => news.added.has(entry) || news.changed.has(entry);
  const isShown = ({ key }: Entry) => shown.lines.get(key)?.isShown;
  // Reaching a target may have scrolled other things into view, which would only bury what the action did.
  const isByTheWay = !options.movement && (capture.scrolls !== shown.capture?.scrolls || news.removed.length > 0);

  const all = candidates.flatMap((passage): Item[] => {
    const mark = marks.get(passage);
    const { kind, entries } = passage;
    const [{ role, name, value, extent }] = entries;
    const isEmptyWrapper =
      entries[0].kind === 'region' && entries.length === 1 && !name && !value && !extent && role !== 'progressbar';
    if (!mark || isEmptyWrapper || (role === 'scroller' && entries.length === 1 && mark !== '+')) return [];
    const usual = rankOf(passage);
    const isPlain = usual !== 'urgent' && usual !== 'touched';
    const rank =
      mark === '~' && isPlain && entries.some(isShown) ? 'changed' : mark === '>' && isByTheWay ? 'spare' : usual;
    const fresh = entries.filter(isNew);
    const isPartial =
      kind === 'record' &&
      role !== 'row' &&
      entries.length > SHORT_RECORD &&
      fresh.length > 0 &&
      2 * fresh.length < entries.length;
    const only = isPartial && entries.every((entry) => isNew(entry) || isShown(entry)) ? new Set(fresh) : undefined;
    return [{ passage, mark, rank, only }];
  });
  const isKnown = ({ passage }: Item) => passage.entries.every((entry) => shown.hasSeen(entry) && !entry.urgent);
  // A value that is set back to an earlier one is a change all the same.
  const isSetBack = ({ passage, mark }: Item) => mark === '~' && passage.entries.some(isNew);
  const items = foldRuns(
    all,
    (item) => isKnown(item) && !isSetBack(item) && (item.mark === '~' ? 'order' : 'back'),
    (run) => {
      if (run[0]?.mark === '~') return 'order';
      const follows = ({ passage }: Item, at: number) =>
        !at || shown.keyAbove(passage.entries[0]) === run[at - 1]?.passage.entries.at(-1)?.key;
      return run.every((item, at) => follows(item, at) || !item.passage.entries[0].owner) ? 'range' : 'list';
    },
  );

  // Back in a list that they know, the caller did without the rows that the budget left out, and still can.
  const knownLists = new Set(
    items.flatMap(({ fold }) => fold?.passages ?? []).flatMap(({ entries }) => entries[0].owner?.shape ?? []),
  );
  for (const item of items)
    if (
      (item.rank === 'more' || item.rank === 'below') &&
      item.mark === '+' &&
      !item.fold &&
      knownLists.has(item.passage.entries[0].owner?.shape ?? '')
    )
      item.rank = 'spare';

  const regions = passages.filter(({ kind, entries: [entry] }) => kind === 'region' && isNew(entry));
  const headed = new Map(regions.map((region) => [region, news.added.has(region.entries[0]) ? '+' : '~']));
  const { lines, printed } = layOut(page, items, headed, options.bytes);
  const changedOwners = identitiesOf(all.map(({ passage }) => passage.entries[0]));
  const removed = summariseRuns(
    news.removedRuns.map((run) => run.filter(({ owner }) => !owner || !changedOwners.has(owner.identity))),
  );
  const selected =
    capture.selection && capture.selection !== shown.capture?.selection
      ? [`~ selected: ${quote(capture.selection)}`]
      : [];
  shown.supersede(news.replaced);
  shown.catchUp(capture, (entry) => !options.tellsTicks && news.ticking.has(entry));
  shown.notePrinted(page, printed);
  return { changes: [...lines, ...selected], removed };
}
