// Sets and reads any control.
//
// 1. The page says which kinds of control the element could be (inpage/controls/recognise.ts).
// 2. The first kind that takes the text works the control as a person would, and gives a check.
// 3. The caller runs the check once the page has settled. It reads the control back, and gives a proof or a doubt.
//    If the value did not take, it puts the old one back and throws.
import { ReinsError } from '../../base/errors.ts';
import type { Control, Kind } from '../../inpage/controls/protocol.ts';
import { describe } from '../describe.ts';
import { matchesOf, nothingDone, type PageCall, type Target } from '../targets.ts';
import { cellHandler } from './cell.ts';
import { choose } from './choose.ts';
import { date } from './date.ts';
import { editor, readEditor } from './editor.ts';
import type { Check, Entry, Handler } from './kind.ts';
import { code, segments } from './parts.ts';
import { slider } from './slider.ts';
import { tags } from './tags.ts';
import { picker, text } from './text.ts';
import { radios, toggle } from './toggle.ts';

const choice: Handler<'choice'> = {
  async set(call, _, { target, text: given }) {
    const { native } = await call.page.call(call.op, target.doc, 'face', target.id);
    const isList = native?.multiple && !native.choices.some(({ label }) => label === given);
    const check = await choose(call, target, isList ? given.split(',').map((each) => each.trim()) : [given]);
    return async () => {
      const { chosen, ...proof } = await check();
      const labels = chosen.map(({ label }) => label).join(', ');
      return { ...proof, kept: labels === given ? undefined : labels };
    };
  },
};

const KINDS: { [Of in Kind]: Handler<Of> } = {
  text,
  date,
  picker,
  editor,
  segments,
  code,
  tags,
  choice,
  toggle,
  radios,
  slider,
  cell: cellHandler(setControl),
};

const handlerOf = <Of extends Kind>(control: Control<Of>): Handler<Of> => KINDS[control.kind];

/** A frame whose document can be edited stands for that document. */
export async function controlsOf(call: PageCall, given: Target): Promise<{ target: Target; controls: Control[] }> {
  const { op, page } = call;
  const doc = given.role === 'iframe' ? await page.contentOf(op, given) : undefined;
  const body = doc && (await matchesOf(call, 'body', doc)).first[0];
  const target = doc && body?.role === 'textbox' ? { ...given, doc, id: body.id } : given;
  return { target, controls: await page.call(op, target.doc, 'controls', target.id) };
}

export function notAControl(call: PageCall, target: Target, what: string): ReinsError {
  const command =
    target.tag.startsWith('input') && target.role === 'button' ? '`reins click` or `reins upload`' : '`reins click`';
  return new ReinsError('not_actionable', `Element ${describe(target)} is not ${what}.${nothingDone(call)}`, {
    hint: `Use ${command} on it, or pick the field itself from \`reins snapshot -i\`.`,
  });
}

export async function setControl(call: PageCall, given: Entry): Promise<Check> {
  const { target, controls } = await controlsOf(call, given.target);
  const entry = { ...given, target };
  const control = controls.find((each) => handlerOf(each).takes?.(each, entry) ?? true);
  if (!control) throw notAControl(call, target, 'a control that holds a value');
  // The other kinds show their value, in the page and in their errors.
  if (entry.isSecret && !/^(text|editor|code|picker)$/.test(control.kind)) call.keepSecret(entry.text);
  call.op.step(`${describe(target)}: ${control.kind}`);
  return handlerOf(control).set(call, control, entry);
}

/** Null for what has no value. */
export async function readControl(call: PageCall, given: Target): Promise<string | null> {
  const { target, controls } = await controlsOf(call, given);
  const [first] = controls;
  if (first?.kind === 'editor' && (first.input !== 'editable' || first.isPartial))
    return readEditor(call, target, first);
  return call.page.call(call.op, target.doc, 'value', target.id);
}
