// Decides which control of one capture is which of the last, once the records are known. In the order of certainty:
//
// 1. It has the same role and name in the same record or region, and no twin there.
// 2. It is a twin with the same text on both sides of it, or on the same element where nothing has shifted.
// 3. Its address or its name is the only such one on the page.
// 4. It is the same element under a new name, and few others were renamed with it, or only its badge differs.
//
// A control that has no forerunner may be coming back, as when a menu opens again or an app returns to a view.
import { groupBy } from '../../base/group-by.ts';
import type { ElementId, Line } from '../../inpage/protocol.ts';
import { Departed, Pairing } from './pairing.ts';
import { type PageRecord, withoutBadge } from './records.ts';

export interface Control {
  /** The same in each capture for as long as it is the same control. */
  key: string;
  line: Line;
  /** Its element. A pane and the control that it is have one element, so the role is part of this. */
  slot: string;
  record: PageRecord | undefined;
  /** Its record, or else the regions around it. */
  place: string;
  signature: string;
  /** The words of the lines on either side of it. */
  neighbours: [string, string];
  /** The heading that it is under. */
  heading: string;
  /** The record that was acted on just before it appeared. One menu or dialog may serve each row in turn. */
  openedFor: PageRecord | undefined;
  /** The page's address when it was read. */
  url: string;
}

/** What the last action was aimed at. */
export interface Touched {
  key: string | undefined;
  /** As it read before the action. */
  line: Line | undefined;
  record: PageRecord | undefined;
  /** That record, or else the one that the menu or dialog was opened for. */
  subject: PageRecord | undefined;
}

export const slotOf = ({ id, role }: { id: ElementId; role?: string }) =>
  role === 'scroller' ? `${id} pane` : String(id);

/** An address that tells one link from another by itself. */
export const addressOf = ({ url }: Line) => (url && !/^javascript:|#(?!\/)/.test(url) ? url : undefined);

const nameOf = ({ line }: Control) => `${line.role}\n${line.name ?? ''}`;
const wordsOf = ({ place, line }: Control) =>
  `${place}\n${line.role}\n${line.name?.replace(/[\d\s(),.+]+/g, '') ?? ''}`;
const inSetting = (control: Control) =>
  [control.signature, ...(control.record ? [] : [control.heading, control.openedFor?.identity])].join('\n');

function pairTwins(pairing: Pairing<Control>): void {
  const olds = groupBy(pairing.before, ({ signature }) => signature);
  for (const [signature, after] of groupBy(pairing.after, (control) => control.signature)) {
    const before = olds.get(signature) ?? [];
    if (!before.length || (before.length === 1 && after.length === 1)) continue;
    const twins = new Pairing(before, after);
    const sides = ({ neighbours }: Control) => neighbours.join('\n');
    const isInterchangeable = after[0] && addressOf(after[0].line);
    if (!isInterchangeable) twins.byUnique(sides);
    const sameElements = twins.candidates(({ slot }) => slot);
    const changed = sameElements.filter(([old, now]) => sides(old) !== sides(now));
    const [lefts, rights] = [0, 1].map((side) => new Set(before.map(({ neighbours }) => neighbours[side])));
    for (const [old, now] of sameElements) {
      const readsLikeAnother = [lefts, rights].some(
        (texts, side) => old.neighbours[side] !== now.neighbours[side] && texts?.has(now.neighbours[side]),
      );
      const isUnshifted = sides(old) === sides(now) || (changed.length <= 2 && !readsLikeAnother);
      if (isUnshifted || isInterchangeable || now.record) twins.pair(old, now);
    }
    const isAsItWas =
      before.length === after.length && before.every((old, at) => sides(old) === sides(after[at] ?? old));
    if (isAsItWas || isInterchangeable) after.forEach((now, at) => void (before[at] && twins.pair(before[at], now)));
    for (const [now, old] of twins.former) pairing.pair(old, now);
  }
}

function pairRenamed(pairing: Pairing<Control>, touched: string | undefined): void {
  const names = new Set(pairing.before.map(({ signature }) => signature));
  const renamed = pairing
    .candidates(({ slot }) => slot)
    .filter(
      ([old, now]) =>
        old.place === now.place && old.signature !== now.signature && (now.record || !names.has(now.signature)),
    );
  if (!renamed.length) return;
  const olds = new Map(pairing.before.map((control) => [control.slot, control]));
  const kindOf = ({ place, line }: Control) => `${place}\n${line.role}`;
  // Those that have taken a neighbour's name count too, though they are paired already.
  const alike = groupBy(pairing.after, (now) =>
    (olds.get(now.slot) ?? now).signature === now.signature ? undefined : kindOf(now),
  );
  const sameWords = groupBy(pairing.before, wordsOf);
  for (const [old, now] of renamed) {
    const together = alike.get(kindOf(now)) ?? [];
    // Only a count in its name has changed, as in "Inbox 19", and no other control is told from it by a number.
    const isRecounted = wordsOf(old) === wordsOf(now) && sameWords.get(wordsOf(old))?.length === 1;
    const isAlone = together.length === 1 || (together.length === 2 && old.key === touched);
    if (isRecounted || isAlone || now.record) pairing.pair(old, now);
  }
}

/** An item of a menu that was drawn afresh with another badge, between the same two items. */
function pairRedrawnBadge(pairing: Pairing<Control>): void {
  pairing.byUnique(
    ({ place, line }) => line.name && `${place}\n${line.role}\n${withoutBadge(line.name)}\n${line.url}`,
    (old, now) => now.line.role !== 'button' && old.neighbours.every((words, side) => words === now.neighbours[side]),
  );
}

/** A dropdown with no role has its value for a name. The one that was just worked is the same with another value. */
function pairRedrawnValue(pairing: Pairing<Control>, touched: string | undefined): void {
  const pressed = pairing.unpairedBefore.find(({ key }) => key === touched);
  if (!pressed?.record || pressed.line.role !== 'generic') return;
  const isBeside = ({ place, line }: Control) => place === pressed.place && line.role === 'generic';
  const [now, other] = pairing.unpairedAfter.filter(isBeside);
  // What was pressed is the dropdown, or one of its options.
  const old = pairing.unpairedBefore.find((each) => isBeside(each) && each.neighbours[0] === now?.neighbours[0]);
  if (old && now && !other) pairing.pair(old, now);
}

export class ControlTracker {
  #url: string | undefined;
  readonly #bySlot = new Map<string, Control>();
  readonly #departed = new Departed<Control>();
  readonly #hidden = new Departed<Control>();

  at(slot: string): Control | undefined {
    return this.#bySlot.get(slot);
  }

  /**
   * Gives each of `controls`, which take the place of `former`, its `key`. `hidden` are the elements that are no longer
   * shown, but are still in the page.
   */
  update(
    former: Control[],
    controls: Control[],
    touched: Touched | undefined,
    hidden: Set<ElementId>,
    newKey: (slot: string) => string,
  ): void {
    // What comes with a new address belongs to that view, however it was reached.
    const isNewView = controls[0]?.url !== this.#url;
    this.#url = controls[0]?.url;
    for (const control of controls) control.openedFor = isNewView ? undefined : touched?.subject;
    const wasForAnother = ({ openedFor, record }: Control) =>
      !record &&
      openedFor &&
      touched?.record?.shape === openedFor.shape &&
      touched.record.identity !== openedFor.identity;
    const slots = new Set(controls.map(({ slot }) => slot));
    // An element that is only hidden has not been drawn afresh, so a look-alike is not its successor.
    const mayBeReplaced = (old: Control) => slots.has(old.slot) || !(hidden.has(old.line.id) || wasForAnother(old));

    const pairing = new Pairing(former.filter(mayBeReplaced), controls);
    pairing.byUnique(({ signature }) => signature);
    if (!pairing.isDone) pairTwins(pairing);
    pairing.byUnique((control) => addressOf(control.line) && `${nameOf(control)}\n${control.line.url}`);
    pairing.byUnique(
      (control) => (control.line.name ? nameOf(control) : undefined),
      (old, now) =>
        (old.slot === now.slot ||
          (!old.record !== !now.record && old.heading === now.heading && old.neighbours[0] === now.neighbours[0])) &&
        (!old.record?.key || !now.record?.key || old.record.key === now.record.key) &&
        old.line.url === now.line.url,
    );
    if (!pairing.isDone) pairRenamed(pairing, touched?.key);
    pairRedrawnBadge(pairing);
    if (!pairing.isDone) pairRedrawnValue(pairing, touched?.key);

    const used = new Set<string>();
    const inherit = (now: Control, old: Control | undefined) => {
      if (!old || used.has(old.key)) return;
      used.add(old.key);
      now.key = old.key;
      now.openedFor = old.openedFor;
    };
    for (const [now, old] of pairing.former) inherit(now, old);
    const fresh = pairing.unpairedAfter;
    for (const now of fresh) inherit(now, this.#hidden.take(`${now.slot}\n${now.signature}`));
    for (const [setting, same] of groupBy(fresh, inSetting)) {
      // Twins come back only together, each in its place.
      const keyless = same.filter(({ key }) => !key);
      for (const [at, now] of keyless.entries())
        inherit(now, this.#departed.take(this.#nameAmong(setting, now, at, keyless.length)));
    }
    for (const now of fresh) now.key ||= newKey(now.slot);

    const gone = former.filter(({ key }) => !used.has(key));
    for (const old of gone) this.#hidden.keep(`${old.slot}\n${old.signature}`, old);
    const removed = gone.filter(({ line }) => !hidden.has(line.id));
    for (const [setting, same] of groupBy(removed, inSetting))
      for (const [at, old] of same.entries()) this.#departed.keep(this.#nameAmong(setting, old, at, same.length), old);
    for (const { slot } of former) this.#bySlot.delete(slot);
    for (const control of controls) this.#bySlot.set(control.slot, control);
  }

  #nameAmong(setting: string, { neighbours, record, line }: Control, at: number, twins: number): string {
    // Outside a record, the text before a button may be all that says what it is for.
    const isVague = twins > 1 || (!record && line.role === 'button');
    return isVague ? [setting, at, twins, ...neighbours].join('\n') : setting;
  }
}
