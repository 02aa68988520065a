// The dense form of a page, for automatic views and reports. Where `snapshot` has a line for each thing, this has one
// for each passage: a record with its controls, a piece of prose with its links, or a thing that stands alone.
import { count, oneLine, quote, shorten } from '../../base/text.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Entry } from '../snapshot/capture.ts';
import { formatEntry } from '../snapshot/format.ts';
import { parentsOf } from '../snapshot/outline.ts';

const MOST_IN_A_RECORD = 20;
const LONGEST_OPTIONS = 200;
const DAYS_IN_ANY_MONTH = 28;
const LONG_LIST = 30;
const SHOWN_OF_LONG_LIST = 20;
const WRAPPERS = /^(list|listitem|group|article|cell|gridcell|row|rowgroup|figure|paragraph)$/;
const NAMED_IN_CELLS = /^(link|generic|cell|gridcell|columnheader|rowheader)$/;
const CHOICES = /^(option|menuitem|menuitemradio|menuitemcheckbox)$/;

export interface Passage {
  /** A `region` only heads the passages inside it. A `summary` stands for a calendar, or for the end of a long list. */
  kind: 'record' | 'prose' | 'single' | 'region' | 'summary';
  entries: [Entry, ...Entry[]];
  region: Passage | undefined;
}

export interface Style {
  refOf(entry: Entry): string;
  /** Texts are cut to this length, and those of a record to a part of it. */
  longest: number;
  /** A box that is not checked need not say so, unless that is the news. */
  omitsUnchecked?: boolean;
}

const isChosen = ({ states }: Entry) =>
  states?.some((state) => /^(selected|current|checked=true|pressed=true)/.test(state));

const isLabelOf = (text: Entry, { kind, name, hint }: Entry) =>
  text.role === 'text' && kind === 'control' && (text.value === name || text.value === hint?.text);

/** The ends of the runs of controls that count the days of a month, by where each run starts. */
function calendarsIn(entries: Entry[]): Map<number, number> {
  const calendars = new Map<number, number>();
  const says = (entry: Entry, day: number) =>
    (entry.name ?? '').match(/\d+/g)?.some((number) => Number(number) === day);
  entries.forEach((first, start) => {
    if (first.kind !== 'control' || !/^(gridcell|cell|button|generic|option|link)$/.test(first.role) || !says(first, 1))
      return;
    if ([...calendars.values()].some((end) => start <= end)) return;
    let [day, end] = [1, start];
    for (let at = start + 1; at < entries.length && at - end <= 3 && day <= 31; at++) {
      const entry = entries[at] as Entry;
      if (entry.role === first.role && says(entry, day + 1)) [day, end] = [day + 1, at];
      else if (entry.kind === 'text') break;
    }
    const isMonth = day >= DAYS_IN_ANY_MONTH && day <= 31;
    // "Step 1" to "Step 30" is a list. Days are bare numbers, or dates that differ in their weekday.
    const words = new Set(
      entries
        .slice(start, end + 1)
        .flatMap(({ role, name = '' }) => (role === first.role ? name.replace(/\d+/g, '').trim() : [])),
    );
    if (isMonth && (words.has('') || /\d{4}/.test(first.name ?? '')) && words.size <= 35) calendars.set(start, end);
  });
  return calendars;
}

/** Noise is left out, unless it is `wanted`. */
export function passagesOf(all: Entry[], wanted?: Set<Entry>): Passage[] {
  const entries = all.filter((entry) => !entry.covered && (!entry.noise || wanted?.has(entry)));
  const parents = parentsOf(entries);
  const calendars = calendarsIn(entries);
  const passages: Passage[] = [];
  const regions: (Passage | undefined)[] = [];
  let choices = 0;
  for (let index = 0; index < entries.length; index++) {
    const entry = entries[index] as Entry;
    const parent = parents[index] ?? -1;
    const region = regions[parent];
    const last = passages.at(-1);
    const add = (kind: Passage['kind']) => passages[passages.push({ kind, entries: [entry], region }) - 1] as Passage;
    regions[index] = region;
    const holdsOthers = parents[index + 1] === index;
    const isOfSelect = entry.role === 'option' && entries[parent]?.role === 'combobox' && !entry.inView;
    choices = CHOICES.test(entry.role) && !isOfSelect ? choices + 1 : 0;
    const calendarEnd = calendars.get(index);

    if (calendarEnd !== undefined) {
      add('summary').entries.push(...entries.slice(index + 1, calendarEnd + 1));
      while (index < calendarEnd) regions[++index] = region;
    } else if (isOfSelect && last) last.entries.push(entry);
    else if (choices > SHOWN_OF_LONG_LIST && last?.kind === 'summary') last.entries.push(entry);
    else if (choices === SHOWN_OF_LONG_LIST + 1 && CHOICES.test(entries[index + LONG_LIST - choices]?.role ?? ''))
      add('summary');
    else if (entry.kind === 'region' && holdsOthers && !entry.value && !entry.states) {
      if (entry.name || entry.extent || !WRAPPERS.test(entry.role)) regions[index] = add('region');
    } else if (entry.kind === 'frame' || (holdsOthers && !entry.owner && entry.role === 'listbox'))
      regions[index] = add('region');
    else if (
      last &&
      last.kind === 'record' &&
      entry.owner &&
      last.entries[0].owner === entry.owner &&
      last.entries.length < MOST_IN_A_RECORD
    )
      last.entries.push(entry);
    else if (entry.owner) add('record');
    else if (
      entry.continues &&
      last &&
      last.entries.at(-1) === entries[index - 1] &&
      last.kind !== 'summary' &&
      last.kind !== 'region'
    ) {
      last.kind = 'prose';
      last.entries.push(entry);
    } else if (last?.kind === 'single' && isLabelOf(last.entries[0], entry)) {
      last.kind = 'prose';
      last.entries.push(entry);
    } else add('single');
  }
  return passages;
}

const wordsOf = ({ name, value }: Entry) => name ?? value ?? '';

/** A few words by which a passage can be told from others. */
export function labelOf({ entries }: Passage, longest = 30): string {
  const telling = entries.filter((entry) => /[\p{L}\p{N}]{2}/u.test(wordsOf(entry)));
  const entry = telling.find(({ role }) => role !== 'button') ?? telling[0];
  const words = entry ? wordsOf(entry) : entries[0].role;
  return quote(shorten(words, longest));
}

/** `beside` is the text on the same line, which a hint need not repeat. */
function formatControl(entry: Entry, { refOf, longest, omitsUnchecked }: Style, beside: string): string {
  const { role, hint, states } = entry;
  const isImplied = (state: string) =>
    state === 'clickable' || (omitsUnchecked && state === 'checked=false' && /^(checkbox|radio)$/.test(role));
  const isRepeat = hint?.kind === 'near' && beside.includes(hint.text.replace(/^…|…$/g, ''));
  const brief = {
    ...entry,
    hint: isRepeat ? undefined : hint,
    states: states?.filter((state) => !isImplied(state)),
  };
  if (beside && entry.owner) brief.context = brief.row = undefined;
  return formatEntry(brief, hasRef(entry) ? refOf(entry) : undefined, { longest }, beside);
}

function formatOptions(options: Entry[]): string {
  const names = options.map(({ name = '' }) => oneLine(shorten(name, 40))).join(' | ');
  return ` (${names.length > LONGEST_OPTIONS ? count(options.length, 'option') : `options: ${names}`})`;
}

/** A table's row has its cells' text already, with the names of the controls in them. Each control takes its name's place. */
function formatRow(
  row: Entry,
  controls: Entry[],
  format: (entry: Entry) => string,
  cut: (text: string) => string,
): string {
  const left = [...controls];
  const cells = (row.value ?? '').split(' | ').map((cell) => {
    let [done, rest] = ['', cell];
    for (const control of left.filter(({ role, name }) => name && NAMED_IN_CELLS.test(role))) {
      const at = rest.indexOf(control.name ?? '');
      // The controls come in the cells' order, so one that is not here belongs to a later cell, as do all after it.
      if (at < 0) break;
      left.splice(left.indexOf(control), 1);
      done += cut(rest.slice(0, at)) + format(control);
      rest = rest.slice(at + (control.name?.length ?? 0));
    }
    return done + cut(rest);
  });
  const text = cells.join(' | ').replace(/^[ |]+|[ |]+$/g, '');
  return [format({ ...row, value: undefined }) + (text && `: ${text}`), ...left.map(format)].join(' · ');
}

function formatSummary(entries: Entry[], format: (entry: Entry) => string): string {
  const [first, last] = [entries[0] as Entry, entries.at(-1) as Entry];
  const alike = entries.filter(({ role }) => role === first.role);
  const isList = CHOICES.test(first.role) && !/\b1\b/.test(first.name ?? '');
  const named = alike
    .filter((entry) => isChosen(entry) || (!isList && (entry === first || entry === last)))
    .slice(0, 6);
  const rest = `… ${count(alike.length - named.length, isList ? `more ${first.role}` : 'more day')}`;
  return [
    ...named.map(format),
    `${rest}: ${isList ? `up to ${quote(shorten(wordsOf(last), 30))}; select, or search TEXT` : 'click text="N", or search TEXT'}`,
  ].join(' · ');
}

/** The passage without its mark. With `only`, a record is cut down to those entries and its label. */
export function formatPassage(passage: Passage, style: Style, only?: Set<Entry>): string {
  const { kind, entries } = passage;
  const [first] = entries;
  const isJoined = entries.length > 1;
  const texts = isJoined
    ? entries
        .filter((entry) => entry.kind !== 'control' || entry === first)
        .map(wordsOf)
        .join('\n')
    : '';
  const longest = kind === 'record' && isJoined ? Math.ceil(style.longest / 5) : style.longest;
  // A text that is only a little too long would lose much and save little.
  const cut = (text = '') => oneLine(text.length > 1.6 * longest ? shorten(text, longest) : text);
  const options = new Map<Entry, Entry[]>();
  const parts = entries.filter((entry, at) => {
    if (kind === 'summary' || entry.role !== 'option' || entry.inView || !at) return true;
    const select = entries.findLast(({ role }, before) => before < at && role === 'combobox');
    return (
      !select ||
      !options
        .set(select, options.get(select) ?? [])
        .get(select)
        ?.push(entry)
    );
  });
  const format = (entry: Entry) => {
    const own = options.get(entry);
    return (
      formatControl(entry, { ...style, longest: Math.max(longest, 80) }, entry === first && !entry.owner ? '' : texts) +
      (own ? formatOptions(own) : '')
    );
  };
  if (kind === 'summary') return formatSummary(entries, format);
  if (only) {
    const part = parts
      .filter((entry) => only.has(entry))
      .map(format)
      .join(' · ');
    const label = labelOf(passage, 40);
    return part.includes(label.slice(1, -2)) ? part : `${part} (in ${label})`;
  }
  if (first.role === 'row' && first.value) return formatRow(first, parts.slice(1), format, cut);
  if (parts.length === 1) return first.kind === 'control' ? format(first) : formatControl(first, style, '');

  const isText = (entry: Entry) => entry.role === 'text' || (entry.role === 'listitem' && entry.kind !== 'control');
  const names = new Set(parts.filter((entry) => !isText(entry)).map(({ name }) => name));
  const kept = parts.filter(
    (entry, at) => !isText(entry) || (!at && kind === 'record') || entry.continues || !names.has(entry.value),
  );
  const line = kept.map((entry, at) => {
    const before = kept[at - 1];
    if (!before) return isText(entry) ? `${entry.role}: ${cut(entry.value)}` : format(entry);
    const joint = entry.continues ? ' ' : isText(entry) && isText(before) ? ' | ' : ' · ';
    return joint + (isText(entry) ? cut(entry.value) : format(entry));
  });
  return line.join('');
}
