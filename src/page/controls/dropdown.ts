// Works a custom dropdown's list: opens it, looks through it, and closes it.
import { except } from '../../base/errors.ts';
import type { Choice, Face, List } from '../../inpage/controls/protocol.ts';
import { overwrite } from '../input/enter.ts';
import { press } from '../input/keyboard.ts';
import { click } from '../input/pointer.ts';
import { rest } from '../input/proof.ts';
import { follower } from '../resolve-ref.ts';
import { type PageCall, patienceOf, type Target, unlessInterrupted } from '../targets.ts';
import { insertAndRelease } from './field.ts';
import { partOf, STEP_MS } from './kind.ts';
import { findChoice, noSuchChoice } from './options.ts';

const MOST_SCROLLS = 300;
/** For a list that opens on something that cannot be followed, such as a message on a socket. */
const OPENING_MS = 500;
const NO_LIST: List = {
  isOpen: false,
  choices: [],
  multiple: false,
  isModal: false,
  isInDialog: false,
  isGuessed: false,
};

export interface Beginning {
  /** The control has been pressed already, after `markShown`. */
  isMarked?: boolean;
  /** What has been typed into it. */
  typed?: string;
}

export class Dropdown {
  /** Every option that the list has shown, by its label. */
  readonly seen = new Map<string, Choice>();
  /** Its options are on show without being opened, and stay so. */
  isStatic = false;
  readonly #call: PageCall;
  readonly #target: Target;
  readonly #follow: () => Promise<Target>;
  /** The options that the list had shown when one was last pressed. */
  #offered: Choice[] | undefined;
  readonly #pressed = new Set<string>();
  #isMarked: boolean;
  #typed: string;

  constructor(call: PageCall, target: Target, { isMarked = false, typed = '' }: Beginning = {}) {
    this.#call = call;
    this.#target = target;
    this.#follow = follower(call, target);
    this.#isMarked = isMarked;
    this.#typed = typed;
  }

  /** Undefined once the control has gone, or a dialog blocks the page. */
  async face(): Promise<Face | undefined> {
    const { op, page } = this.#call;
    return page.unlessNavigating(
      op,
      this.#follow()
        .then(({ doc, id }) => page.call(op, doc, 'face', id))
        .catch(unlessInterrupted),
    );
  }

  async list(): Promise<List> {
    const { op, page } = this.#call;
    const asked = this.#follow().then(({ doc, id }) => page.call(op, doc, 'list', id));
    const list = (await page.unlessNavigating(op, asked.catch(unlessInterrupted))) ?? NO_LIST;
    for (const choice of list.choices) this.seen.set(choice.label, choice);
    return list;
  }

  async rest(limitMs = STEP_MS): Promise<List> {
    await rest(this.#call, this.#target.doc, limitMs);
    return this.list();
  }

  async #mark(): Promise<void> {
    await this.#call.page.call(this.#call.op, this.#target.doc, 'markShown');
    this.#isMarked = true;
  }

  async #pressFace(): Promise<void> {
    const face = await this.face();
    await click(this.#call, partOf(this.#target, face?.id ?? this.#target.id));
  }

  /** A list that `maySearch` need not open until something is typed. */
  async open(maySearch = false): Promise<List> {
    const { op, page } = this.#call;
    const isFirstLook = !this.#isMarked;
    if (isFirstLook) await this.#mark();
    let list = await this.list();
    if (list.isOpen) {
      this.isStatic ||= isFirstLook && this.#target.role === 'listbox';
      return list;
    }
    const ways = [
      () => this.#pressFace(),
      // The press may have closed a list that was open already, or the list may open only from a button or a key.
      async () => {
        await this.#mark();
        const button = await page.call(op, this.#target.doc, 'buttonOf', (await this.face())?.id ?? this.#target.id);
        if (await page.call(op, this.#target.doc, 'hasShrunk')) await this.#pressFace();
        else if (button) await click(this.#call, partOf(this.#target, button));
        else await press(this.#call, 'Alt+ArrowDown');
      },
    ];
    for (const way of ways) {
      await way();
      list = await this.rest(patienceOf(this.#call));
      if (list.isOpen || (list.search && maySearch)) break;
      list = (await op.poll(() => this.list().then((now) => (now.isOpen ? now : undefined)), OPENING_MS)) ?? list;
      if (list.isOpen || page.dialog || !(await this.face())) break;
    }
    return list;
  }

  /** What a choice has brought, such as a toast, a further field or a chip with its label, is not the list. */
  #isStillOpen({ isOpen, isGuessed, choices }: List): boolean {
    if (!isGuessed || !this.#offered) return isOpen;
    const ids = new Set(this.#offered.map(({ id }) => id));
    const labels = new Set(this.#offered.flatMap(({ label }) => (this.#pressed.has(label) ? [] : label)));
    return choices.some(({ id, label }) => ids.has(id) || labels.has(label));
  }

  /**
   * Escape could close a dialog around the control, and lose what was entered in it. So it is pressed only while the
   * list is on show, and in a dialog only for a list with roles, whose kind keeps the key to itself.
   */
  async close(): Promise<void> {
    const { op, page } = this.#call;
    let list = await this.list();
    if (this.#typed && list.search && this.#isStillOpen(list)) list = await this.#search(list, '');
    if (this.isStatic) return;
    const leave = async () => {
      const focused = await page.call(op, this.#target.doc, 'focused');
      await page.call(op, this.#target.doc, 'blur');
      if (focused && (await this.rest()).isOpen) await page.call(op, this.#target.doc, 'focus', focused.id);
    };
    const ways = [
      ...(list.isInDialog ? [leave] : []),
      ...(list.isInDialog && list.isGuessed ? [] : [() => press(this.#call, 'Escape'), leave]),
      () => this.#pressFace(),
    ];
    for (const way of ways) {
      if (!this.#isStillOpen(list)) return;
      await way().catch(except('not_actionable'));
      list = await this.rest();
    }
  }

  async #search(list: List, text: string): Promise<List> {
    if (!list.search) return list;
    const call = this.#call;
    const box = partOf(this.#target, list.search);
    await overwrite(call, box, insertAndRelease(call, text));
    this.#typed = text;
    return this.rest(patienceOf(call));
  }

  /** Steps through a list that draws only what is in view, until `isDone`. */
  async scan(
    first: List,
    isDone: (list: List) => unknown,
  ): Promise<{ list: List; choices: Choice[]; isWhole: boolean }> {
    const { op, page } = this.#call;
    const { doc } = this.#target;
    const all = new Map<string, Choice>();
    let list = first;
    for (let scrolls = 0; scrolls < MOST_SCROLLS && op.remainingMs > 2 * STEP_MS; scrolls++) {
      const option = list.choices[0]?.id;
      const hasMoved =
        option !== undefined && (await page.call(op, doc, 'scrollList', option, scrolls ? 'on' : 'start'));
      if (hasMoved) await page.call(op, doc, 'nextFrame');
      const known = all.size;
      // At its end, a list may fetch more.
      await rest(this.#call, doc, hasMoved || !scrolls ? 'briefly' : STEP_MS);
      list = await this.list();
      for (const choice of list.choices) all.set(`${choice.label} ${choice.value}`, choice);
      if (isDone(list)) break;
      if (scrolls && !hasMoved && all.size === known) {
        const isWhole =
          all.size > 0 && all.size >= (list.total ?? 0) && ![...all.values()].some(({ isOpen }) => isOpen === false);
        return { list, choices: [...all.values()], isWhole };
      }
    }
    return { list, choices: [...all.values()], isWhole: false };
  }

  /** Brings the option into the list: by searching, by scrolling, or by waiting for it. */
  async find(wanted: string, skip: Choice[] = []): Promise<{ choice: Choice; list: List }> {
    const call = this.#call;
    const waitUntil = call.op.elapsedMs + patienceOf(call);
    const candidates = ({ choices }: List) => choices.filter(({ id }) => !skip.some((other) => other.id === id));
    const match = (list: List, how: 'exactly' | 'loosely') => {
      const choice = findChoice(candidates(list), wanted, how);
      return choice && { choice, list };
    };
    const wait = () =>
      call.op.poll(
        async () => match(await this.list(), 'loosely'),
        Math.min(waitUntil - call.op.elapsedMs, patienceOf(call)),
      );
    let list = await this.open(true);
    const atOnce = match(list, 'exactly');
    if (atOnce) return atOnce;
    const canSearch = list.search !== undefined;
    if (canSearch) {
      const found = match(await this.#search(list, wanted), 'loosely') ?? (await wait());
      if (found) return found;
      // A search may go by only the start of the label, or by something else.
      const [firstWord = '', ...moreWords] = wanted.trim().split(/\s+/);
      const byWord = moreWords.length > 0 && match(await this.#search(await this.list(), firstWord), 'loosely');
      if (byWord) return byWord;
      await this.#search(await this.list(), '');
      list = await this.open();
    }
    const scanned = await this.scan(list, (now) => match(now, 'exactly'));
    const label = findChoice(scanned.choices, wanted, 'loosely')?.label;
    const isThere = (now: List) => candidates(now).find((choice) => choice.label === label);
    list = label === undefined || isThere(scanned.list) ? scanned.list : (await this.scan(scanned.list, isThere)).list;
    const choice = isThere(list);
    const found = choice ? { choice, list } : await wait();
    if (found) return found;
    throw noSuchChoice(
      this.#target,
      scanned.choices,
      wanted,
      canSearch ? 'searched' : scanned.isWhole ? 'whole' : 'part',
    );
  }

  async press({ id, label }: Choice, part = id): Promise<List> {
    this.#pressed.add(label);
    this.#offered = [...this.seen.values()];
    await click(this.#call, { doc: this.#target.doc, id: part, role: 'option', name: label, tag: '' });
    const list = await this.rest();
    if (!this.#isStillOpen(list)) this.#typed = '';
    return list;
  }
}
