// Decides which record of one capture is which of the last. A list may be drawn afresh, or may reuse its elements for
// other records, so an element proves little. In the order of certainty, two records of one list are the same if:
//
// 1. They read the same, and no other does. Their buttons, fields or keys may settle it between twins.
// 2. The page gives them the same key, they are mostly a field that holds the same text, or only a badge differs.
// 3. They are twins on the same elements, in a list where nothing has shifted.
// 4. It is the only record that changed, in its place. Many that change together are other records.
//
// A record that has no forerunner may have moved here from another list, or may be coming back.
import { groupBy } from '../../base/group-by.ts';
import type { ElementId, Line, RecordBox } from '../../inpage/protocol.ts';
import { Departed, Pairing } from './pairing.ts';

export interface PageRecord extends Omit<RecordBox, 'parent'> {
  /** The same in each capture for as long as it is the same record. */
  identity: number;
  parent: PageRecord | undefined;
  /** What it says, without its buttons and the records inside it. */
  texts: string[];
  /** Those of its texts that do not keep changing by themselves. */
  steadyTexts: string[];
  reading: string;
  buttons: string;
  values: string;
  /** The heading that it is under. */
  heading: string;
}

const LONGEST_MENU_ITEM = 30;
const NAMES_A_RECORD = /^(link|generic|row|listitem|cell|gridcell|rowheader|option|treeitem|checkbox|radio)$/;

function textsOf({ kind, role, name, value }: Line): string[] {
  if (role === 'row' && value) return value.split(' | ').filter(Boolean);
  // An item's number is only its place in the list.
  if (role === 'listitem' && value) return [value.replace(/^\w{1,4}\.( |$)/, '')].filter(Boolean);
  const isContent = kind !== 'control' || NAMES_A_RECORD.test(role);
  return isContent ? [name, value].filter((text) => text !== undefined) : [];
}

/** `headingIn` gives the last heading among the lines that one stands for. */
export function describeRecords(
  lines: Line[],
  boxes: RecordBox[],
  headingIn?: (line: Line) => string | undefined,
): PageRecord[] {
  const records: PageRecord[] = [];
  for (const { id, shape, key, parent } of boxes) {
    const blank = { identity: 0, texts: [], steadyTexts: [], reading: '', buttons: '', values: '', heading: '' };
    records.push({ id, shape, key, parent: records[parent ?? -1], ...blank });
  }
  let heading = '';
  for (const line of lines) {
    const record = records[line.record ?? -1];
    if (!record && line.kind === 'heading') heading = line.name ?? '';
    if (line.kept) heading = headingIn?.(line) ?? heading;
    if (!record || line.kept) continue;
    const texts = textsOf(line);
    record.heading = heading;
    record.texts.push(...texts);
    if (!line.restless) record.steadyTexts.push(...texts);
    if (line.kind !== 'control' || texts.length) continue;
    record.buttons += `${line.name ?? ''}\n`;
    record.values += line.value ? `${line.value}\n` : '';
  }
  for (const record of records) {
    if (!record.texts.length) record.texts = record.steadyTexts = record.buttons.split('\n').filter(Boolean);
    record.reading = record.texts.join('\n');
  }
  return records;
}

const keysAgree = (old: PageRecord, now: PageRecord) => !old.key || !now.key || old.key === now.key;
const listOf = ({ parent, shape }: PageRecord) => `${parent?.identity ?? ''} ${shape}`;
/** Enough to know a record by when it comes back. One that says little is known only within its list. */
function fullName(record: PageRecord): string {
  const { key, shape, texts, reading } = record;
  return key ? `${shape}\nkey ${key}` : `${texts.length > 2 ? shape : listOf(record)}\n${reading}`;
}

const numbersIn = (text: string) => text.match(/\d+/g)?.join() ?? '';

/** Gives the first text of a record that no other of its list has. */
function labelsIn(list: PageRecord[]): (record: PageRecord) => string | undefined {
  const counts = new Map<string, number>();
  for (const { texts } of list) for (const text of new Set(texts)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return ({ texts }) => texts.find((text) => counts.get(text) === 1);
}

function pairTwins(pairing: Pairing<PageRecord>): void {
  const { before, after } = pairing;
  const olds = new Map(before.map((record) => [record.id, record]));
  const changes = after.filter(({ id, reading }) => olds.has(id) && olds.get(id)?.reading !== reading).length;
  // A list that goes by place grows and shrinks at its end, whichever twin came or went.
  const hasSameEnd = before.at(-1)?.id === after.at(-1)?.id;
  const hasSameElements = before.length === after.length && after.every(({ id }) => olds.has(id));
  const [twinsBefore, twinsAfter] = [before, after].map((list) => groupBy(list, ({ reading }) => reading));
  for (const [old, now] of pairing.candidates(({ id }) => id)) {
    if (old.reading !== now.reading || !keysAgree(old, now)) continue;
    const isAsMany = twinsBefore?.get(old.reading)?.length === twinsAfter?.get(old.reading)?.length;
    if (changes ? changes === 1 && hasSameElements : isAsMany || hasSameEnd) pairing.pair(old, now);
  }
}

function pairChanged(pairing: Pairing<PageRecord>, touched: number | undefined): void {
  const { before, after } = pairing;
  const labelOf = labelsIn(before);
  const readings = new Set(before.map(({ reading }) => reading));
  const isCandidate = (old: PageRecord, now: PageRecord) => keysAgree(old, now) && !readings.has(now.reading);
  const keepsLabel = (old: PageRecord, now: PageRecord) => now.texts.includes(labelOf(old) ?? '');
  const holdsAll = (whole: PageRecord, part: string[]) => part.every((text) => whole.texts.includes(text));
  const isOnlyExtended = (old: PageRecord, now: PageRecord) => holdsAll(now, old.texts) || holdsAll(old, now.texts);
  const [[onlyOld, otherOld], [onlyNew, otherNew]] = [pairing.unpairedBefore, pairing.unpairedAfter];

  for (const [old, now] of pairing.candidates(({ id }) => id)) {
    if (!isCandidate(old, now) || !keepsLabel(old, now)) continue;
    const onlyTicks = now.steadyTexts.includes(labelOf(old) ?? '') && holdsAll(old, now.steadyTexts);
    if (isOnlyExtended(old, now) || onlyTicks || old.identity === touched) pairing.pair(old, now);
  }
  if (!onlyOld || !onlyNew || otherOld || otherNew || !isCandidate(onlyOld, onlyNew)) return;
  if (before.indexOf(onlyOld) !== after.indexOf(onlyNew)) return;
  // A record that was drawn afresh has only its words to show for itself, and its numbers count among them.
  const isExplained =
    onlyOld.identity === touched ||
    isOnlyExtended(onlyOld, onlyNew) ||
    numbersIn(onlyOld.reading) === numbersIn(onlyNew.reading);
  if (onlyOld.id === onlyNew.id || (keepsLabel(onlyOld, onlyNew) && isExplained)) pairing.pair(onlyOld, onlyNew);
}

/** A badge is the count in "Inbox 12". */
export const withoutBadge = (text: string) => text.replace(/\s\(?\d{1,3}\+?\)?$/, '');

/** The items of a menu are told apart by their words. */
function pairRecounted(pairing: Pairing<PageRecord>): void {
  const { before, after } = pairing;
  const wordsOf = ({ reading }: PageRecord) => withoutBadge(reading);
  const words = before.map(wordsOf);
  const isMenu = words.length > 2 && words.every((each) => each.length <= LONGEST_MENU_ITEM && !/\d/.test(each));
  if (isMenu && after.length === words.length && after.every((now, at) => wordsOf(now) === words[at]))
    pairing.byUnique(wordsOf, keysAgree);
}

function pairList(before: PageRecord[], after: PageRecord[], touched: number | undefined): Pairing<PageRecord> {
  const pairing = new Pairing(before, after);
  const elements = new Set(after.map(({ id }) => id));
  // To leave an element that is still there, a record must take along what its fields hold.
  const mayBeOne = (old: PageRecord, now: PageRecord) =>
    keysAgree(old, now) && (old.id === now.id || !elements.has(old.id) || old.values === now.values);
  // A toolbar may move to whichever record is active, so buttons are no sign that a record has moved.
  const staysPut = (old: PageRecord, now: PageRecord) =>
    keysAgree(old, now) && (old.id === now.id || !elements.has(old.id));
  pairing.byUnique(({ reading }) => reading, mayBeOne);
  pairing.byUnique(({ key, reading }) => key && `${key}\n${reading}`);
  pairing.byUnique(({ reading, values }) => (values ? `${reading}\n${values}` : undefined), keysAgree);
  pairing.byUnique(({ reading, buttons, heading }) => [reading, buttons, heading].join('\n'), staysPut);
  pairing.byUnique(({ key }) => key);
  // In a notebook's cell, the text of the field is the record, and the little beside it only its state.
  pairing.byUnique(
    ({ values, reading }) => (values.length > reading.length + 1 ? values : undefined),
    (old, now) => old.id === now.id && keysAgree(old, now),
  );
  if (!pairing.isDone) pairRecounted(pairing);
  if (!pairing.isDone) pairTwins(pairing);
  if (!pairing.isDone) pairChanged(pairing, touched);
  return pairing;
}

export class RecordTracker {
  readonly #byElement = new Map<ElementId, PageRecord>();
  #lastIdentity = 0;
  readonly #departed = new Departed<number>();

  at(id: ElementId): PageRecord | undefined {
    return this.#byElement.get(id);
  }

  /** Gives each of `records`, which take the place of `former`, its `identity`. `touched` is that of the one last acted on. */
  update(former: PageRecord[], records: PageRecord[], touched: number | undefined, hidden: Set<ElementId>): void {
    const oldLists = groupBy(former, listOf);
    const used = new Set<number>();
    const anywhere = new Pairing(former, records);
    anywhere.byUnique(
      ({ shape, reading }) => `${shape}\n${reading}`,
      (old, now) => keysAgree(old, now) && (old.id === now.id || (now.texts.length > 1 && old.values === now.values)),
    );
    const children = groupBy(records, ({ parent }) => parent);
    const stayingLists = new Set<string>();

    for (
      let level = records.filter(({ parent }) => !parent);
      level.length;
      level = level.flatMap((each) => children.get(each) ?? [])
    ) {
      const lists = [...groupBy(level, listOf)].map(
        ([name, list]) => [name, pairList(oldLists.get(name) ?? [], list, touched)] as const,
      );
      for (const [name, { former: pairs }] of lists) {
        if (pairs.size) stayingLists.add(name);
        for (const [now, { identity }] of pairs) if (used.size < used.add(identity).size) now.identity = identity;
      }
      for (const [, { after }] of lists) {
        const namesakes = groupBy(after, fullName);
        for (const [name, same] of namesakes) {
          const returning = this.#departed.take(name);
          for (const record of same.filter(({ identity }) => !identity)) {
            const known = same.length > 1 ? undefined : (anywhere.former.get(record)?.identity ?? returning);
            record.identity = known && !used.has(known) ? known : ++this.#lastIdentity;
            used.add(record.identity);
          }
        }
      }
    }

    const present = new Set(records.map(fullName));
    for (const [name, [old, twin]] of groupBy(former, fullName)) {
      if (!old || twin || used.has(old.identity) || present.has(name)) continue;
      // A record that went from its list when it was acted on has been deleted, and a later look-alike is another.
      const isDeleted = old.identity === touched && stayingLists.has(listOf(old)) && !hidden.has(old.id);
      if (!isDeleted) this.#departed.keep(name, old.identity);
    }
    for (const { id } of former) this.#byElement.delete(id);
    for (const record of records) this.#byElement.set(record.id, record);
  }
}
