// Chooses from a dropdown, and proves it.
//
// 1. A native select is set directly, unless it is the hidden half of a widget. Then the widget is worked.
// 2. For each value, find its option (dropdown.ts). One that only leads to the next is opened, one that is held already
//    is left alone, and any other is clicked.
// 3. Close the list. If that drops the choice and the list has a button, choose again and press it.
// 4. Once the page has settled, look for the choice: on the control's face, beside it, and last in the list itself.
// 5. If it is not there, take back what was done, and fail.
import { except, ignore, ReinsError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import type { Choice, Face, List } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import { whenReady } from '../input/obstacles.ts';
import { click, pointOn } from '../input/pointer.ts';
import { inDoubt, PROVEN, type Proof } from '../input/proof.ts';
import { nothingDone, type PageCall, patienceOf, type Target, unlessInterrupted } from '../targets.ts';
import { type Beginning, Dropdown } from './dropdown.ts';
import { putBack } from './field.ts';
import { type Check, partOf, shown } from './kind.ts';
import { findChoice, isAmong, isNamedIn, noSuchChoice, usable, wordsOn } from './options.ts';

export interface Chosen extends Proof {
  chosen: Choice[];
}

const GONE = inDoubt('The control went before it could be read back: see the page');
const MOST_CLICKS = 3;

function notChosen(target: Target, { label }: Choice, words: string[]): ReinsError {
  const now = words.length ? shown(words.join(', ')) : 'nothing';
  return new ReinsError('not_verified', `${quote(label)} was picked, but ${describe(target)} shows ${now}.`);
}

async function chooseNative(
  call: PageCall,
  target: Target,
  values: string[],
  dropdown: Dropdown,
): Promise<Check<Chosen>> {
  const { op, page } = call;
  const read = async () => (await dropdown.face())?.native;
  let native = await read();
  const findAll = () => values.map((value) => findChoice(native?.choices ?? [], value, 'exactly'));
  await op.poll(async (count) => {
    if (count) native = await read();
    return findAll().every(Boolean) || undefined;
  }, patienceOf(call));
  if (!native) throw new ReinsError('stale_ref', `${describe(target)} has left the page.${nothingDone(call)}`);
  const { id, choices, multiple, isShown } = native;
  if (values.length > 1 && !multiple) throw new ReinsError('usage', `${describe(target)} takes only one option.`);
  const chosen = findAll().map((choice, at) => {
    if (!choice) throw noSuchChoice(target, choices, values[at] ?? '', 'whole');
    return usable(target, choice);
  });
  if (isShown) await pointOn(call, partOf(target, id), 'enter');
  const set = (options: Choice[]) =>
    page
      .call(
        op,
        target.doc,
        'selectNative',
        id,
        options.map((option) => option.id),
      )
      .catch(unlessInterrupted);
  await set(chosen);
  return async () => {
    const face = await dropdown.face();
    const held = face?.native?.choices.filter(({ selected }) => selected);
    if (!face || !held) return { ...GONE, chosen };
    const missing = chosen.find(
      ({ label, value }) => !held.some((each) => each.label === label && each.value === value),
    );
    if (missing)
      throw notChosen(
        target,
        missing,
        held.map(({ label }) => label),
      );
    const isSeen = isShown || chosen.every((choice) => isAmong(wordsOn(face), choice, choices));
    return {
      ...(isSeen ? PROVEN : inDoubt('The select is hidden, and what is drawn in its place may not have followed')),
      chosen,
    };
  };
}

class Choosing {
  readonly #call: PageCall;
  readonly #target: Target;
  readonly #dropdown: Dropdown;
  readonly #before: Face;
  readonly #chosen: Choice[] = [];
  readonly #clicked: Choice[] = [];
  /** How often each label stood on the page before, near the control and elsewhere. */
  readonly #sightings = new Map<string, { near: number; far: number }>();
  #isMultiple = false;

  constructor(call: PageCall, target: Target, dropdown: Dropdown, before: Face) {
    this.#call = call;
    this.#target = target;
    this.#dropdown = dropdown;
    this.#before = before;
  }

  #isAmong(texts: string[], choice: Choice): boolean {
    return isAmong(texts, choice, [...this.#dropdown.seen.values()]);
  }

  #sight(label: string) {
    const { doc, id } = this.#target;
    return this.#call.page.call(this.#call.op, doc, 'sightingsOf', id, label).catch(unlessInterrupted);
  }

  /** A second click would take it back. Many lists mark the option under the cursor as selected, so that alone says little. */
  #isHeld(choice: Choice, list: List): boolean {
    const { texts, input } = this.#before;
    if (this.#isAmong(texts, choice))
      return choice.selected !== false || list.multiple || texts.length > 1 || input !== undefined;
    const isTrusted = choice.isTicked || this.#dropdown.isStatic || this.#isAmong([input?.value ?? ''], choice);
    const showsOtherOptions = [...this.#dropdown.seen.values()].some((other) => this.#isAmong(texts, other));
    const isCounted = list.multiple && texts.some((text) => /\d/.test(text));
    return (
      choice.selected === true &&
      (isTrusted || isCounted || (list.multiple && !showsOtherOptions && !this.#before.holdsValue))
    );
  }

  /** Gives the list as it is afterwards. */
  async #pick(wanted: string, next: string | undefined, path: Choice[]): Promise<List> {
    const dropdown = this.#dropdown;
    const { choice, list } = await dropdown.find(wanted, path);
    const hasNext = ({ choices }: List) =>
      next !== undefined &&
      findChoice(
        choices.filter(({ id }) => id !== choice.id),
        next,
        'loosely',
      );
    this.#isMultiple ||= list.multiple;
    if (next !== undefined && choice.isOpen !== undefined && !(list.multiple && hasNext(list) && !choice.isOpen)) {
      path.push(choice);
      return choice.isOpen ? list : dropdown.press(usable(this.#target, choice), choice.toggle);
    }
    const isHeld = this.#isHeld(choice, list) && (next === undefined || list.multiple || hasNext(list) || list.search);
    const after = isHeld
      ? list
      : await dropdown.press(
          usable(this.#target, choice),
          next === undefined || hasNext(list) ? undefined : choice.toggle,
        );
    // Clearing a search brings other options too.
    const hasGrown =
      after.choices.some(({ label }) => label === choice.label) && after.choices.length > list.choices.length;
    const opensNext = !hasNext(list) && hasNext(after) && (hasGrown || !list.search);
    const isStep = opensNext && !this.#isAmong((await dropdown.face())?.texts ?? [], choice);
    (isStep ? path : this.#chosen).push(choice);
    if (!isHeld && !isStep) this.#clicked.push(choice);
    return after;
  }

  async #pickAll(values: string[]): Promise<List | undefined> {
    const path: Choice[] = [];
    let list: List | undefined;
    this.#chosen.length = 0;
    for (const [at, wanted] of values.entries()) {
      // A list that is drawn afresh under the pointer is looked through again.
      for (let clicks = 1; ; clicks++) {
        const picking = this.#pick(wanted, values[at + 1], path);
        list = await (clicks < MOST_CLICKS ? picking.catch(except('stale_ref')) : picking);
        if (list) break;
      }
    }
    return list;
  }

  async #isOnFace(): Promise<boolean> {
    const face = await this.#dropdown.face();
    return !face || this.#chosen.every((choice) => this.#isAmong(wordsOn(face), choice));
  }

  async choose(values: string[]): Promise<void> {
    const dropdown = this.#dropdown;
    for (const value of values)
      this.#sightings.set(value.toLowerCase(), (await this.#sight(value)) ?? { near: 0, far: 0 });
    let list = await this.#pickAll(values);
    // Which button confirms can only be guessed, so outside a dialog one is pressed only if closing has dropped the choice.
    if (list?.isOpen && list.confirm && !list.isModal && !dropdown.isStatic && this.#clicked.length) {
      await dropdown.close();
      const now = await dropdown.face();
      if (!now || wordsOn(now).join() !== wordsOn(this.#before).join() || (await this.#isBeside())) return;
      list = await this.#pickAll(values);
    }
    if (list?.isOpen && list.confirm && !dropdown.isStatic && this.#clicked.length && !(await this.#isOnFace())) {
      await click(this.#call, partOf(this.#target, list.confirm));
      await dropdown.rest();
    }
    await dropdown.close();
  }

  async #isBeside(where: 'near' | 'far' = 'near'): Promise<boolean> {
    for (const { label } of this.#chosen) {
      const [before, now] = [this.#sightings.get(label.toLowerCase()), await this.#sight(label)];
      if (!before || !now || now[where] <= before[where]) return false;
    }
    return true;
  }

  /** An input may show an option's label and drop it when the focus leaves, since the app has not taken it. */
  async #committedFace(): Promise<Face | undefined> {
    const { op, page } = this.#call;
    const face = await this.#dropdown.face();
    if (!face?.input?.isEditable || !face.input.value) return face;
    page.held.typedIn = undefined;
    await page.call(op, this.#target.doc, 'blur');
    await this.#dropdown.rest();
    return this.#dropdown.face();
  }

  /** Undefined where the list does not say what is selected. */
  async #isSelectedInList(choices: Choice[]): Promise<boolean | undefined> {
    const dropdown = this.#dropdown;
    if (choices.some(({ selected }) => selected === undefined)) return undefined;
    const list = await dropdown.open().catch(except('not_actionable'));
    const states = choices.map(({ label }) => list?.choices.find((each) => each.label === label)?.selected);
    await dropdown.close();
    return states.includes(false) ? false : states.every(Boolean) || undefined;
  }

  async prove(): Promise<Chosen> {
    const chosen = this.#chosen;
    const face = await this.#committedFace();
    if (!face) return { ...GONE, chosen };
    const [known, words] = [[...this.#dropdown.seen.values()], wordsOn(face)];
    const news = [...words, face.name].filter((text) => ![...wordsOn(this.#before), this.#before.name].includes(text));
    const missing = chosen.filter(
      (choice) => !this.#isAmong(words, choice) && !news.some((text) => isNamedIn(text, choice, known)),
    );
    const [first] = missing;
    if (!first || (!this.#dropdown.isStatic && (await this.#isBeside()))) return { ...PROVEN, chosen };

    const showsOther = !this.#isMultiple && known.some((other) => this.#isAmong(words, other));
    const isListed =
      showsOther || !(face.holdsValue || news.length || this.#isMultiple)
        ? undefined
        : await this.#isSelectedInList(missing);
    // The option that was under the cursor before may be marked for that reason alone.
    const wasMarked = missing.some((choice) => choice.selected && this.#clicked.includes(choice));
    if (isListed && (news.length || !wasMarked)) return { ...PROVEN, chosen };
    const isRefused =
      showsOther || (face.holdsValue && (isListed === false || !news.length) && !(await this.#isBeside('far')));
    if (!isRefused) return { ...inDoubt('It does not show its value: see the page'), chosen };
    await this.takeBack();
    throw notChosen(this.#target, first, wordsOn((await this.#dropdown.face()) ?? face));
  }

  /** Leaves the control closed, and with what it held before, as far as its list allows. */
  async takeBack(): Promise<void> {
    const dropdown = this.#dropdown;
    const restore = async () => {
      const now = wordsOn((await dropdown.face()) ?? this.#before);
      const lost = [...dropdown.seen.values()].filter(
        (each) => this.#isAmong(wordsOn(this.#before), each) && !this.#isAmong(now, each),
      );
      const gained = this.#clicked.filter((each) => this.#isAmong(now, each));
      const isSingle =
        lost.length > 0 || !(this.#isMultiple || this.#clicked.length > 1 || (await dropdown.list()).isOpen);
      for (const { label } of isSingle ? lost : gained) await dropdown.press((await dropdown.find(label)).choice);
    };
    if (this.#clicked.length) await restore().catch(except('not_found', 'not_actionable', 'stale_ref'));
    await dropdown.close();
    const { input } = this.#before;
    if (input?.isEditable && input.value) await putBack(this.#call, partOf(this.#target, input.id), input.value);
  }

  /** What a failure has left in the control, if that is not what it found. */
  async leftBehind(): Promise<string> {
    const now = wordsOn((await this.#dropdown.face()) ?? this.#before);
    return now.join() === wordsOn(this.#before).join() ? '' : ` It now shows ${shown(now.join(', '))}.`;
  }
}

function whenEnabled(call: PageCall, target: Target, dropdown: Dropdown) {
  return whenReady<{ outcome: 'ready'; face: Face }>(call, target, async () => {
    const face = await dropdown.face();
    return !face ? { outcome: 'gone' } : face.disabled ? { outcome: 'disabled' } : { outcome: 'ready' as const, face };
  });
}

export async function choose(
  call: PageCall,
  target: Target,
  values: string[],
  beginning?: Beginning,
): Promise<Check<Chosen>> {
  const dropdown = new Dropdown(call, target, beginning);
  const { face } = await whenEnabled(call, target, dropdown);
  const { native, input } = face;
  if (native && !native.hasWidget) return chooseNative(call, target, values, dropdown);
  const before = beginning?.typed && input ? { ...face, input: { ...input, value: '' } } : face;
  // The hidden half knows the values, and the widget only the labels.
  const labels = values.map((value) => findChoice(native?.choices ?? [], value, 'exactly')?.label || value);
  const choosing = new Choosing(call, target, dropdown, before);
  try {
    const [only = '', ...more] = labels;
    const steps = more.length ? [] : only.split(/\s+[/>›]\s+/);
    const isPath = steps.length > 1 && findChoice((await dropdown.open()).choices, steps[0] ?? '', 'exactly');
    await choosing.choose(isPath ? steps : labels);
  } catch (error) {
    if (!(error instanceof ReinsError) || call.op.signal.aborted || !call.hasSentInput()) throw error;
    if (native && !dropdown.seen.size && error.code === 'not_found')
      return chooseNative(call, target, values, dropdown);
    await choosing.takeBack().catch(ignore);
    const { code, message, hint, data } = error;
    throw new ReinsError(code, message + (await choosing.leftBehind()), { hint, data });
  }
  return async () => {
    const proven = await choosing.prove();
    const chosen = proven.chosen.map((choice) => ({
      ...choice,
      value: native?.choices.find(({ label }) => label === choice.label)?.value ?? choice.value,
    }));
    return { ...proven, chosen };
  };
}

export async function listChoices(call: PageCall, target: Target): Promise<{ choices: Choice[]; isWhole: boolean }> {
  const dropdown = new Dropdown(call, target);
  const { texts, native } = (await dropdown.face()) ?? {};
  if (native && !native.hasWidget) return { choices: native.choices, isWhole: true };
  const list = await dropdown.open();
  const { choices, isWhole } = await dropdown.scan(list, () => false);
  await dropdown.close();
  if (!choices.length && native) return { choices: native.choices, isWhole: true };
  // Where the face names an option, the list's own marks may only follow the cursor.
  const held = choices.filter((choice) => isAmong(texts ?? [], choice, choices));
  const isSelected = (choice: Choice) =>
    held.length && !list.multiple ? held.includes(choice) : choice.selected || held.includes(choice);
  return { choices: choices.map((choice) => ({ ...choice, selected: isSelected(choice) })), isWhole };
}
