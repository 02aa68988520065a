// Rich-text and code editors, met through what they all support: select-all, paste, copy and undo.
import { ReinsError } from '../../base/errors.ts';
import type { Control } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import { enterField, focusLost, guarded, pressField } from '../input/enter.ts';
import { insertText, press } from '../input/keyboard.ts';
import { pointOn } from '../input/pointer.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { readField } from './field.ts';
import { type Handler, holding, notTaken, partOf, shown } from './kind.ts';

const WORK_MS = 600;
const CATCH_UP_MS = 300;
const MOST_UNDOS = 6;
const UNREAD = inDoubt('It does not give its text back, as a terminal does not: see the page, or take a screenshot');

/** An editor may end its text with a line break of its own, and use the system's line ends. */
const normalise = (text: string) =>
  text
    .replaceAll('\r\n', '\n')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/\n$/, '');
const isAnyOf = (readings: string[], text: string) =>
  readings.some((reading) => normalise(reading) === normalise(text));
const inkOf = (text: string) => text.replace(/[\s\u200b\ufeff]+/g, '');

class Editor {
  readonly #call: PageCall;
  readonly #field: Target;
  #modifier: 'Meta' | 'Control' | undefined;

  constructor(call: PageCall, field: Target) {
    this.#call = call;
    this.#field = field;
  }

  async send(keys: () => Promise<unknown>) {
    await enterField(this.#call, this.#field, 'keep');
    const status = await guarded(this.#call, this.#field, keys);
    if (status.hasMissed) throw focusLost(this.#field, 'the keys were held back');
    return status;
  }

  /** An editor goes by the page's user agent or by its platform. Where the two disagree, it shows which by taking the key. */
  async shortcut(key: string): Promise<void> {
    const { op, page } = this.#call;
    const platforms = this.#modifier ? [] : await page.call(op, this.#field.doc, 'usesCommandKey');
    for (const modifier of new Set(
      this.#modifier ? [this.#modifier] : platforms.map((isApple) => (isApple ? 'Meta' : 'Control')),
    )) {
      this.#modifier = modifier;
      if ((await this.send(() => press(this.#call, `${modifier}+${key}`))).wasHandled) break;
    }
    // Editors learn of a selection from an event that comes later.
    await page.call(op, this.#field.doc, 'nextFrame');
  }

  /** Leaves all of it selected. Gives nothing for an editor that is empty or does not answer. */
  async read(): Promise<string[]> {
    await this.shortcut('a');
    return this.#call.page.call(this.#call.op, this.#field.doc, 'readEditor', this.#field.id);
  }

  /** `read` if the page took the text without cancelling the paste, as a terminal does. */
  async paste(text: string, isReadable: boolean): Promise<'done' | 'read'> {
    const call = this.#call;
    const before = await readField(call, this.#field);
    const answer = await call.page.call(call.op, this.#field.doc, 'offerPaste', this.#field.id, text);
    if (answer === 'read' && !isReadable) return answer;
    // One that has looked at the text may yet put it in.
    if (answer === 'read') await rest(call, this.#field.doc, WORK_MS);
    if (answer === 'handled' || (await readField(call, this.#field)) !== before) return 'done';
    if (answer === 'read') await this.shortcut('a');
    await this.send(() => insertText(call, text));
    return 'done';
  }

  /** An editor may take a paste in several steps, and drop it if the selection moves meanwhile. */
  async readAfter(text: string): Promise<string[]> {
    await rest(this.#call, this.#field.doc, WORK_MS);
    let readings: string[] = [];
    await this.#call.op.poll(async () => {
      readings = await this.read();
      return isAnyOf(readings, text) || (!text && !readings.length) || undefined;
    }, CATCH_UP_MS);
    return readings;
  }

  /** Undo comes first, since it keeps the formatting. */
  async putBack(before: string): Promise<string> {
    const isBack = (readings: string[]) => isAnyOf(readings.length ? readings : [''], before);
    let readings = await this.read();
    for (let undos = 0; undos < MOST_UNDOS && !isBack(readings); undos++) {
      await this.shortcut('z');
      readings = await this.read();
    }
    if (!isBack(readings)) {
      await (before ? this.paste(before, true) : this.send(() => press(this.#call, 'Delete')));
      readings = await this.readAfter(before);
    }
    await this.deselect();
    return isBack(readings) ? before : (readings.at(-1) ?? '');
  }

  async deselect(): Promise<void> {
    await this.send(() => press(this.#call, 'ArrowRight'));
  }
}

export const editor: Handler<'editor'> = {
  async set(call, { id, input }, entry) {
    const { op, page } = call;
    const { text } = entry;
    const field = partOf(entry.target, id);
    const editor = new Editor(call, field);
    await (input === 'editable' ? pressField(call, field) : pointOn(call, field, 'enter'));
    // Its text comes on standard input for its length, and is secret only if the editor is.
    const { secret } = await enterField(call, field, 'all');
    if (secret) call.keepSecret(text);
    // A terminal would take a shortcut for a command.
    const [before] = input === 'line' ? [] : (await editor.read()).slice(-1);
    const isReadable = before !== undefined;
    if (!text && input !== 'line') await editor.send(() => press(call, 'Delete'));
    else if ((await editor.paste(text, isReadable)) === 'read' || input === 'line') return async () => UNREAD;

    // Editors differ in which way of entering text they leave untouched. Another is tried only over a whole selection.
    const lineByLine = async () => {
      await press(call, 'Delete');
      for (const [index, line] of text.split(/\r?\n/).entries()) {
        if (index) await press(call, 'Enter');
        if (line) await insertText(call, line);
      }
    };
    let readings = await editor.readAfter(text);
    if (!readings.length) return async () => (text || !isReadable ? UNREAD : PROVEN);
    for (const way of text ? [() => insertText(call, text), lineByLine] : []) {
      const held = readings.at(-1) ?? '';
      const hasKeptOld = inkOf(held).length > inkOf(text).length && inkOf(held).includes(inkOf(text));
      // In a chat box Enter sends, so it is pressed only where the editor has been seen to make lines.
      const hasLostBlankLines = text.includes('\n\n') && inkOf(held) === inkOf(text) && held.includes('\n');
      if (isAnyOf(readings, text) || hasKeptOld || (way === lineByLine && !hasLostBlankLines)) break;
      await editor.send(way);
      readings = await editor.readAfter(text);
    }
    await editor.deselect();
    const drawn = await page.call(op, field.doc, 'readField', id);
    return async () => {
      // The app may put its own text back a moment later.
      const hasChanged =
        ((await page.call(op, field.doc, 'readField', id).catch(unlessInterrupted)) ?? drawn) !== drawn;
      if (hasChanged) {
        readings = await editor.read();
        await editor.deselect();
      }
      const held = readings.at(-1) ?? '';
      if (isAnyOf(readings, text)) return { ...PROVEN, secret: secret || undefined };
      if (inkOf(held) === inkOf(text))
        return { ...inDoubt('Its spaces or line breaks differ'), kept: secret ? undefined : held };
      const now = await editor.putBack(before ?? '');
      const made = normalise(held) === normalise(now) ? '' : `It made ${shown(held)} of it. `;
      const state = `${made}${holding(now)}${now === (before ?? '') ? ', as before' : ''}`;
      throw notTaken(
        { ...entry, isSecret: secret },
        secret ? 'It was put back' : state,
        'Try `reins type`, which sends keys one by one.',
      );
    };
  },
};

/** For an editor that draws only a part of its text, or keeps it out of the page. The caret ends up after the text. */
export async function readEditor(call: PageCall, target: Target, { id, input }: Control<'editor'>): Promise<string> {
  const { op, page } = call;
  const editor = new Editor(call, partOf(target, id));
  const { typedIn } = page.held;
  const focused = await page.call(op, target.doc, 'focused');
  const held = input === 'line' ? undefined : (await editor.read()).at(-1);
  if (held === undefined)
    throw new ReinsError(
      'not_actionable',
      `${describe(target)} does not give its text back. It may be empty, or a terminal.`,
      {
        hint: 'Use `reins get text` on what is around it, or take a screenshot.',
      },
    );
  await editor.deselect();
  await (focused ? page.call(op, target.doc, 'focus', focused.id) : page.call(op, target.doc, 'blur'));
  page.held.typedIn = typedIn;
  return held.replaceAll('\r\n', '\n');
}

/** Selects all, so that what is typed next replaces it. */
export const selectAll = (call: PageCall, field: Target) => new Editor(call, field).shortcut('a');
