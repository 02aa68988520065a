// What one caller has been shown of one tab. A report is the difference between the page and this.
import { hasRef, type Meaning } from '../identity/tracker.ts';
import type { Page } from '../page.ts';
import type { Capture, Entry } from '../snapshot/capture.ts';
import { entriesOutside, innerStretches } from './unread.ts';

/** Lines that have left the page are remembered up to this number, so that they need not be printed if they return. */
const MOST_REMEMBERED = 20_000;

/** A line as it was at the caller's last reply. */
export interface Known {
  entry: Entry;
  content: string;
  /** False for one that the budget left out. */
  isShown: boolean;
  /** It came with a look at a part of the page, which says nothing of its place among the other lines. */
  isUnplaced?: boolean;
}

/** Scrolling and hovering change these of a line all the time, which is no news. */
export function contentOf({ role, name, states, value, extent }: Entry): string {
  const steady = states?.filter((state) => state !== 'hidden') ?? '';
  return `${role}\n${name ?? ''}\n${steady}\n${role === 'scroller' ? '' : (extent ?? '')}\n${value ?? ''}`;
}

const unshownLine = (entry: Entry): Known => ({ entry, content: contentOf(entry), isShown: false });

const recordKeyOf = ({ doc, owner }: Entry) => `${doc.frame.documentId} ${owner?.identity}`;

function forgetOldest(items: Map<string, unknown> | Set<string>): void {
  for (const oldest of items.keys()) {
    if (items.size <= MOST_REMEMBERED) break;
    items.delete(oldest);
  }
}

export class Shown {
  /** The page as of the last reply. Undefined until there has been one. */
  capture: Capture | undefined;
  /** By key, in the page's order, less those that are parked. */
  lines = new Map<string, Known>();
  /** The lines of a long page's stretches that are known and not shown, by the key of the line that they follow. */
  #parked = new Map<string, Entry[][]>();
  /** The control that the caller last acted on by its ref. */
  lastTarget: string | undefined;
  /** The errors that came with the last report. */
  lastNotices = new Set<string>();
  /** For each key, what was last printed, and the key of the line that was above it. */
  readonly #printed = new Map<string, { content: string; above: string | undefined }>();
  /** What each record said when it was last printed. */
  readonly #readings = new Map<string, string>();
  /** The contents alone, which outlast their document. */
  readonly #printedContents = new Set<string>();
  readonly #meanings = new Map<string, Meaning>();

  /** A record for a caller who is taken to know all of this capture. */
  static all(capture: Capture | undefined): Shown {
    const shown = new Shown();
    if (capture) shown.catchUp({ ...capture, stretches: [] });
    shown.capture = capture;
    for (const known of shown.lines.values()) known.isShown = true;
    return shown;
  }

  /** A record that goes on from this one without changing it. */
  copy(): Shown {
    const { capture, lastTarget, lastNotices } = this;
    const copy = Object.assign(new Shown(), { capture, lastTarget, lastNotices, lines: new Map(this.lines) });
    copy.#parked = this.#parked;
    for (const [key, printed] of this.#printed) copy.#printed.set(key, printed);
    for (const [key, reading] of this.#readings) copy.#readings.set(key, reading);
    for (const [key, meaning] of this.#meanings) copy.#meanings.set(key, meaning);
    for (const content of this.#printedContents) copy.#printedContents.add(content);
    return copy;
  }

  expectMeaning(key: string, meaning: Meaning): void {
    this.#meanings.set(key, meaning);
  }

  takeMeaning(from: Shown, key: string): void {
    const meaning = from.meaningOf(key);
    if (meaning) this.#meanings.set(key, meaning);
  }

  /** Whether the caller last saw this very line as it is now, ref and all. A value that has gone back is unseen. */
  hasSeen(entry: Entry): boolean {
    const { key, owner } = entry;
    if (owner && this.#readings.get(recordKeyOf(entry)) !== owner.steadyTexts.join()) return false;
    return this.#printed.get(key)?.content === contentOf(entry);
  }

  /** A text outside any record is known by its words, whatever key it has now. */
  #knows(entry: Entry): boolean {
    return this.hasSeen(entry) || (!hasRef(entry) && !entry.owner && this.hasSeenAlike(entry));
  }

  keyAbove(entry: Entry): string | undefined {
    return this.#printed.get(entry.key)?.above;
  }

  /** Whether the caller has been shown a line that reads the same, on this page or an earlier one. */
  hasSeenAlike(entry: Entry): boolean {
    return this.#printedContents.has(`${contentOf(entry)}\n${entry.url ?? ''}`);
  }

  meaningOf(key: string): Meaning | undefined {
    return this.#meanings.get(key);
  }

  /** The caller now knows what this control is. */
  noteMeaning(page: Page, { doc, key }: Pick<Entry, 'doc' | 'key'>): void {
    const meaning = page.trackerOf(doc).meaningOf(key);
    this.#meanings.delete(key);
    if (meaning) this.#meanings.set(key, meaning);
  }

  /** Gives the capture's entries that are to be compared with `lines`, which takes back what can no longer stay parked. */
  align(capture: Capture): Entry[] {
    if (!this.#parked.size) return capture.entries;
    const earlier = new Set(this.capture?.stretches.map(({ lines }) => lines));
    const parked = new Set([...this.#parked.values()].flat());
    const unread = innerStretches(capture, ({ lines }) => earlier.has(lines)).filter(({ lines }) => parked.has(lines));
    if (unread.length < parked.size) this.#unparkBut(new Set(unread.map(({ lines }) => lines)));
    return entriesOutside(capture, unread);
  }

  #unparkBut(staying: Set<Entry[]>): void {
    const [former, parked] = [this.lines, this.#parked];
    this.lines = new Map();
    this.#parked = new Map();
    for (const [key, known] of former) {
      this.lines.set(key, known);
      let above = key;
      for (const lines of parked.get(key) ?? []) {
        if (staying.has(lines)) this.#park(above, lines);
        for (const entry of staying.has(lines) ? [] : lines) {
          this.lines.set(entry.key, former.get(entry.key) ?? unshownLine(entry));
          above = entry.key;
        }
      }
    }
  }

  #park(above: string, lines: Entry[]): void {
    if (!this.#parked.get(above)?.push(lines)) this.#parked.set(above, [lines]);
  }

  #parkUnshown(capture: Capture): void {
    const parked = new Set([...this.#parked.values()].flat());
    const isUnshown = (entry: Entry) =>
      this.lines.get(entry.key)?.entry === entry && !this.lines.get(entry.key)?.isShown;
    const unshown = innerStretches(capture, ({ lines }) => parked.has(lines) || lines.every(isUnshown));
    this.#parked = new Map();
    let [above, end] = ['', -1];
    for (const { lines, from } of unshown) {
      if (from !== end) above = capture.entries[from - 1]?.key ?? '';
      end = from + lines.length;
      if (!parked.delete(lines)) for (const { key } of lines) this.lines.delete(key);
      this.#park(above, lines);
    }
    // Those that are left have a neighbour which has been shown.
    for (const entry of [...parked].flat()) this.lines.set(entry.key, unshownLine(entry));
  }

  /**
   * Moves the record on to this capture, in which what has changed counts as known but not shown. Lines that `isHeldBack`
   * stay as they were known, and so are still news for a later reply.
   */
  catchUp(capture: Capture, isHeldBack: (entry: Entry) => unknown = () => false): void {
    const isSameDocument = this.capture?.documentId === capture.documentId;
    if (!isSameDocument) this.#parked = new Map();
    const entries = this.align(capture);
    const former = isSameDocument ? this.lines : new Map<string, Known>();
    this.lines = new Map();
    for (const entry of entries) {
      const known = former.get(entry.key);
      if (entry.covered || isHeldBack(entry)) {
        if (known) this.lines.set(entry.key, known);
        continue;
      }
      const content = contentOf(entry);
      const isShown = known?.content === content ? known.isShown : former.size > 0 && this.#knows(entry);
      this.lines.set(entry.key, { entry, content, isShown });
    }
    this.capture = capture;
    this.#parkUnshown(capture);
  }

  /** Takes back lines that others have replaced, so that they are news if they return. */
  supersede(entries: Entry[]): void {
    for (const entry of entries) {
      this.#printed.delete(entry.key);
      this.#printedContents.delete(`${contentOf(entry)}\n${entry.url ?? ''}`);
    }
  }

  /** Notes the entries that a reply prints, in its order. */
  notePrinted(page: Page, entries: Entry[]): void {
    const { kept } = page.trackerOf(page.top);
    let above: string | undefined;
    let owner: Entry['owner'];
    for (const entry of entries) {
      if (!entry.key) continue;
      const content = contentOf(entry);
      const { isUnplaced } = this.lines.get(entry.key) ?? { isUnplaced: true };
      this.lines.set(entry.key, { entry, content, isShown: true, isUnplaced });
      this.#printed.set(entry.key, { content, above: this.keyAbove(entry) ?? above });
      if (entry.owner && entry.owner !== owner) this.#readings.set(recordKeyOf(entry), entry.owner.steadyTexts.join());
      owner = entry.owner;
      this.#printedContents.add(`${content}\n${entry.url ?? ''}`);
      if (hasRef(entry)) this.noteMeaning(page, entry);
      kept.noteShown(entry.key);
      above = entry.key;
    }
    for (const items of [this.#printed, this.#readings, this.#printedContents, this.#meanings]) forgetOldest(items);
  }

  /** Notes what a look at the page, such as `snapshot`, prints of it. Changes that it leaves out are still news. */
  noteLook(page: Page, capture: Capture, printed: Entry[], isWholePage: boolean): void {
    const isNewPage = this.capture?.documentId !== capture.documentId;
    const keys = new Set(printed.map(({ key }) => key));
    const isNews = (entry: Entry) => !keys.has(entry.key) && this.lines.get(entry.key)?.content !== contentOf(entry);
    if (isWholePage) this.catchUp(capture, (entry) => !isNewPage && isNews(entry));
    this.notePrinted(page, printed);
  }
}
