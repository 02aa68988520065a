// Gives each line of a document a key that stays the same for as long as the line means the same thing. Refs and the
// record of what was shown both go by these keys, so both outlive a redraw, and neither follows a reused element.
import { stateOf } from '../../base/state.ts';
import type { ElementId, FrameSnapshot, Line } from '../../inpage/protocol.ts';
import { addressOf, type Control, ControlTracker, slotOf, type Touched } from './controls.ts';
import { KeptLines } from './kept-lines.ts';
import { describeRecords, type PageRecord, RecordTracker } from './records.ts';

/** What a caller takes a control to be when they act on it. */
export interface Meaning {
  role: string;
  name: string;
  /** The texts of its record, and the first of the record around that. For a button in no record, its heading. */
  context: string[];
}

export interface Identity {
  key: string;
  /** The record that the line is directly in. */
  owner?: PageRecord;
  /** Tells this control from others with its role and name. */
  context?: string;
}

export type Identified = Line & Identity;

const LANDMARKS = /^(banner|navigation|main|contentinfo|complementary|dialog|alertdialog|menu|listbox|search|toolbar)$/;
const SITE_WIDE = /banner|navigation|contentinfo|complementary/;
const FIELDS = /^(textbox|searchbox|combobox|listbox|option|spinbutton|slider|checkbox|radio|switch)$/;
/** As in "Pending (8)", which changes whenever another record of the group is dealt with. */
const COUNT = / ?\(\d{1,3}\)$/;

export const hasRef = ({ kind }: Line) => kind === 'control' || kind === 'heading' || kind === 'frame';

const isLooseHeading = ({ kind, owner }: Identified) => kind === 'heading' && !owner;

/**
 * Of a stretch: its last heading outside any record, and the one that holds after it, which a landmark ends. Each walk
 * that passes over it asks again.
 */
const headingsOf = stateOf((lines: Identified[]) => {
  const ending = lines.findLast((line) => isLooseHeading(line) || LANDMARKS.test(line.role));
  return {
    last: lines.findLast(isLooseHeading)?.name,
    after: ending && (ending.kind === 'heading' ? ending.name : ''),
  };
});

function textsAround(record: PageRecord | undefined, kind: 'texts' | 'steadyTexts'): string[] {
  // Where all of a record keeps changing, that is the list moving past, not a clock in it.
  if (!record) return [];
  const outer = textsAround(record.parent, kind).slice(0, 1);
  return [...(record[kind].length ? record[kind] : record.texts), ...outer.map((text) => text.replace(COUNT, ''))];
}

export class DocumentTracker {
  readonly #prefix: string;
  readonly #records = new RecordTracker();
  readonly #controls = new ControlTracker();
  /** How many keys each element has been given. */
  readonly #generations = new Map<string, number>();
  readonly #byKey = new Map<string, Control>();
  readonly kept = new KeptLines<Identified>();
  /** By a record's identity, its texts after the last edit in it. */
  readonly #afterEdits = new Map<number | undefined, string[]>();
  /** What was acted on just before the last walk. */
  touched: Touched | undefined;
  /** Of the last walk from the document's root. */
  lastRead: { revision: number; at: number; inputs: number } | undefined;

  /** `prefix` keeps its keys apart from those of every other document. */
  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  /** The key of an element that no capture has listed is the one that it would get in the next. */
  keyOfElement(element: { id: ElementId; role?: string }): string {
    const slot = slotOf(element);
    return this.#controls.at(slot)?.key ?? `${this.#prefix} ${slot} ${this.#generations.get(slot) ?? 0}`;
  }

  owns(key: string): boolean {
    return key.startsWith(`${this.#prefix} `);
  }

  /** Whether the key was ever a control's. Any other stands for its element, whatever becomes of that. */
  hasTracked(key: string): boolean {
    const [, slot = '', generation] = /^ (\d+(?: pane)?) (\d+)$/.exec(key.slice(this.#prefix.length)) ?? [];
    return Number(generation) < (this.#generations.get(slot) ?? 0);
  }

  /** Whether the element is on show as some control. */
  lists(element: { id: ElementId; role?: string }): boolean {
    return this.#controls.at(slotOf(element)) !== undefined;
  }

  lineOf(key: string): Line | undefined {
    return this.#byKey.get(key)?.line;
  }

  /** With `steadyOnly`, without the texts that keep changing by themselves. */
  meaningOf(key: string, steadyOnly = false): Meaning | undefined {
    const control = this.#byKey.get(key);
    if (!control) return undefined;
    const { line, record, heading, place } = control;
    const ofHeading = line.role === 'button' && heading && !SITE_WIDE.test(place) ? [heading] : [];
    const context = addressOf(line)
      ? []
      : record
        ? textsAround(record, steadyOnly ? 'steadyTexts' : 'texts')
        : ofHeading;
    return { role: line.role, name: line.name ?? '', context };
  }

  /** Whether the control's record had this text just after one of its fields was set, which makes it no surprise. */
  followedEdit(key: string, text: string): boolean {
    const identity = this.#byKey.get(key)?.record?.identity;
    return this.#afterEdits.get(identity)?.includes(text) ?? false;
  }

  #noteEdit(records: PageRecord[]): void {
    const { key, line, subject } = this.touched ?? {};
    if (!key || !line || !subject) return;
    // A dropdown without a role takes the name of its value, and its options go once one is chosen.
    const isEdit = FIELDS.test(line.role) || (line.role === 'generic' && this.lineOf(key)?.name !== line.name);
    const record = isEdit && records.find(({ identity }) => identity === subject.identity);
    if (record) this.#afterEdits.set(record.identity, record.texts);
  }

  keysOf(role: string, name: string | undefined): string[] {
    return [...this.#byKey].flatMap(([key, { line }]) =>
      line.role === role && (line.name ?? '') === (name ?? '') ? key : [],
    );
  }

  #touchedAmong(ids: ElementId[]): Touched | undefined {
    for (const id of ids) {
      const control = this.#controls.at(slotOf({ id }));
      const record = control ? control.record : this.#records.at(id);
      if (control || record)
        return { key: control?.key, line: control?.line, record, subject: record ?? control?.openedFor };
    }
    return undefined;
  }

  /** Takes in a walk of the whole document, and gives an identity to each line that it has read. */
  update(snapshot: FrameSnapshot): Identified[] {
    const { url, lines, records: boxes, hidden, touched: touchedIds } = snapshot;
    this.touched = this.#touchedAmong(touchedIds);
    const former = this.kept.startOver(lines);
    const formerControls = former.flatMap(({ key }) => this.#byKey.get(key) ?? []);
    const records = describeRecords(lines, boxes, (line) => headingsOf(this.kept.linesOf(line)).last);
    const hiddenIds = new Set(hidden);
    const formerRecords = [...new Set(former.flatMap(({ owner }) => owner ?? []))];
    this.#records.update(formerRecords, records, this.touched?.subject?.identity, hiddenIds);

    const controls: Control[] = [];
    const regions: string[] = [];
    const occurrences = new Map<string, number>();
    const wordsAt = (index: number, end: 0 | -1) => {
      const line = lines[index];
      const { name, value } = (line?.kept ? this.kept.linesOf(line).at(end) : line) ?? {};
      return name ?? value ?? '';
    };
    let heading = '';
    const identified = lines.map((line, index) => {
      const { depth, kind, role, name = '', value = '' } = line;
      if (line.kept) {
        heading = headingsOf(this.kept.linesOf(line)).after ?? heading;
        return Object.assign(line, { key: '' });
      }
      const owner = records[line.record ?? -1];
      const around = regions[depth - 1] ?? '';
      regions[depth] = LANDMARKS.test(role) ? `${around}/${role}` : around;
      if (regions[depth] !== around) heading = '';
      const place = owner ? String(owner.identity) : around;
      if (kind === 'heading' && !owner) heading = line.restless ? '' : name;
      if (hasRef(line)) {
        const signature = `${place}\n${role}\n${name}\n${addressOf(line) ?? ''}`;
        const neighbours: Control['neighbours'] = [wordsAt(index - 1, -1), wordsAt(index + 1, 0)];
        controls.push({
          key: '',
          line,
          slot: slotOf(line),
          record: owner,
          place,
          signature,
          neighbours,
          heading,
          openedFor: undefined,
          url,
        });
        return Object.assign(line, { key: '', owner });
      }
      const content = `${this.#prefix}\n${place}\n${role}\n${name}\n${value}`;
      let occurrence = occurrences.get(content) ?? 0;
      while (this.kept.has(`${content}\n${occurrence}`)) occurrence++;
      occurrences.set(content, occurrence + 1);
      return Object.assign(line, { key: `${content}\n${occurrence}`, owner });
    });
    this.#controls.update(formerControls, controls, this.touched, hiddenIds, (slot) => {
      const generation = this.#generations.get(slot) ?? 0;
      this.#generations.set(slot, generation + 1);
      return `${this.#prefix} ${slot} ${generation}`;
    });
    // A control's twins may all be in stretches that the walk has passed over.
    const contexts = new Map(this.kept.isInUse ? former.map(({ key, context }) => [key, context]) : []);
    for (const { line, key } of controls) Object.assign(line, { key, context: contexts.get(key) });
    for (const { key } of formerControls) this.#byKey.delete(key);
    for (const control of controls) this.#byKey.set(control.key, control);
    this.kept.finish(snapshot, identified);
    this.#noteEdit(records);
    return identified;
  }

  /** For a walk of a part of the document, just before or after one of the whole. */
  identifyPart({ lines, records: boxes }: FrameSnapshot): Identified[] {
    const records = describeRecords(lines, boxes);
    return lines.map((line) =>
      Object.assign(line, { key: hasRef(line) ? this.keyOfElement(line) : '', owner: records[line.record ?? -1] }),
    );
  }
}
