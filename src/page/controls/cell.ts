// A grid's cell, which shows an editor on a double click and takes its value on Enter.
import { ReinsError } from '../../base/errors.ts';
import { describe } from '../describe.ts';
import { press } from '../input/keyboard.ts';
import { click, commitTyping } from '../input/pointer.ts';
import { inDoubt, PROVEN, rest } from '../input/proof.ts';
import { follower } from '../resolve-ref.ts';
import { type PageCall, unlessInterrupted } from '../targets.ts';
import { compareText } from './compare.ts';
import { type Check, type Entry, type Handler, holding, notTaken, partOf, STEP_MS } from './kind.ts';

/** `setControl` fills the editor, which may be of any kind. */
export const cellHandler = (setControl: (call: PageCall, entry: Entry) => Promise<Check>): Handler<'cell'> => ({
  async set(call, { id }, entry) {
    const { op, page } = call;
    const cell = partOf(entry.target, id);
    const follow = follower(call, cell);
    const findEditor = async () => {
      await rest(call, cell.doc, STEP_MS);
      return page.call(op, cell.doc, 'editorOver', id).catch(unlessInterrupted);
    };
    const read = async () => {
      const { doc, id: now } = await follow();
      return page.call(op, doc, 'cellText', now).catch(unlessInterrupted);
    };
    const before = await read();
    await click(call, cell, { clicks: 2 });
    const editor = await findEditor();
    if (!editor) throw new ReinsError('not_actionable', `${describe(cell)} was double-clicked, but opened no editor.`);
    try {
      const check = await setControl(call, { ...entry, target: partOf(cell, editor), isInForm: true });
      await rest(call, cell.doc, 'briefly');
      await check();
    } catch (error) {
      if (!op.signal.aborted && (await findEditor())) await press(call, 'Escape');
      throw error;
    }
    if (await findEditor()) await press(call, 'Enter');
    if (await findEditor()) await commitTyping(call);
    return async () => {
      // An editor that stays open has refused the value.
      const isRefused = await findEditor();
      if (isRefused) await press(call, 'Escape').then(findEditor);
      const held = await read();
      if (held === undefined || held === null) return inDoubt('The cell went before it could be read back');
      const likeness = compareText(held, entry.text);
      if (likeness === 'exact' || likeness === 'formatted')
        return { ...PROVEN, kept: likeness === 'exact' ? undefined : held };
      if (held === before || isRefused) throw notTaken(entry, holding(held));
      // It may show the result of a formula, or another record after a sort.
      return { ...inDoubt('See whether that is what the value leads to'), kept: held };
    };
  },
});
