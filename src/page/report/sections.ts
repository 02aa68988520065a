// Names the sections of a long page that its view has no room for, so that the caller can go to one without a search.
import { quote, shorten } from '../../base/text.ts';
import type { Page } from '../page.ts';
import type { Entry } from '../snapshot/capture.ts';
import { parentsOf } from '../snapshot/outline.ts';
import type { Layout } from './layout.ts';

/** With fewer entries left out, all of them are about as cheap to ask for. */
const LEAST_LEFT_OUT = 40;
const MOST_SECTIONS = 12;
const LONGEST_NAME = 50;
const START = '… sections further down: ';
const JOINT = ' · ';
const MORE = ' · and more';

const levelOf = ({ states }: Entry) => Number(states?.find((state) => state.startsWith('level='))?.slice(6) ?? 1);

/** Headings, and the outermost links of a nested list, such as a table of contents. */
function sectionsIn(entries: Entry[]): Entry[] {
  const parents = parentsOf(entries);
  const isLink = (at: number | undefined) => entries[at ?? -1]?.role === 'link';
  const isBranch = (at: number) => isLink(at) && parents[at + 1] === at && isLink(at + 1) && !isLink(parents[at]);
  return entries.filter(({ kind, name }, at) => name && (kind === 'heading' || isBranch(at)));
}

/** One line of at most `bytes`, or none. The highest levels come first to the room, and are printed in the page's order. */
export function listSections(page: Page, entries: Entry[], leftOut: Set<Entry>, bytes: number): Layout {
  const sections = leftOut.size < LEAST_LEFT_OUT ? [] : sectionsIn(entries).filter((entry) => leftOut.has(entry));
  const format = ({ role, name = '' }: Entry, ref: string) =>
    `${role} ${quote(shorten(name, LONGEST_NAME))} [ref=${ref}]`;
  const widest = page.refs.widest(MOST_SECTIONS);
  const chosen = new Set<Entry>();
  let room = bytes - Buffer.byteLength(START + MORE);
  for (const entry of sections.toSorted((a, b) => levelOf(a) - levelOf(b)).slice(0, MOST_SECTIONS)) {
    room -= Buffer.byteLength(JOINT + format(entry, widest));
    if (room >= 0) chosen.add(entry);
  }
  const printed = sections.filter((entry) => chosen.has(entry));
  if (printed.length < 2) return { lines: [], printed: [] };
  const names = printed.map((entry) => format(entry, page.refFor(entry))).join(JOINT);
  return { lines: [START + names + (printed.length < sections.length ? MORE : '')], printed };
}
