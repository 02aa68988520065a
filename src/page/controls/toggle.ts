// Checkboxes, switches and radio buttons.
import { ReinsError } from '../../base/errors.ts';
import { describe } from '../describe.ts';
import { click } from '../input/pointer.ts';
import { inDoubt, PROVEN, type Proof, rest } from '../input/proof.ts';
import { follower } from '../resolve-ref.ts';
import { nothingDone, type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { type Check, type Handler, partOf } from './kind.ts';
import { findChoice, noSuchChoice, usable } from './options.ts';

const ON = /^(true|on|yes|checked|1)$/i;
const OFF = /^(false|off|no|unchecked|0|)$/i;

export async function setChecked(
  call: PageCall,
  target: Target,
  wanted: boolean,
): Promise<Check<Proof & { already: boolean }>> {
  const { op, page } = call;
  const follow = follower(call, target);
  const read = ({ doc, id }: Target) => page.call(op, doc, 'state', id);
  const { checked, radio } = await read(target);
  if (checked === null)
    throw new ReinsError(
      'not_actionable',
      `Element ${describe(target)} is not a checkbox, radio button or switch.${nothingDone(call)}`,
      {
        hint: 'Use `reins click`.',
      },
    );
  if (radio && checked && !wanted)
    throw new ReinsError('not_actionable', `${describe(target)} is a radio button, which cannot be unchecked.`, {
      hint: 'Check another one of its group.',
    });
  const already = checked === wanted;
  if (!already) await click(call, target);
  if (checked === 'mixed') {
    // A mixed box may pass through the other state first.
    await rest(call, target.doc, 'briefly');
    if ((await read(target).catch(unlessInterrupted))?.checked === !wanted) await click(call, target);
  }
  const atOnce = already ? undefined : await page.unlessNavigating(op, read(target).catch(unlessInterrupted));
  return async () => {
    const state = await read(await follow()).catch(unlessInterrupted);
    // An item that leaves its list once it is ticked was seen to be ticked first.
    const hasGone = !state || state.checked === null;
    if (hasGone && (page.dialog || (!already && atOnce?.checked !== wanted)))
      return { ...inDoubt('It could not be read back: see the page'), already };
    if (hasGone || state.checked === wanted) return { ...PROVEN, already };
    const now = state.checked === 'mixed' ? 'mixed' : wanted ? 'unchecked' : 'checked';
    throw new ReinsError(
      'not_verified',
      `${describe(target)} ${already ? 'has become' : 'was clicked, but is still'} ${now}.`,
    );
  };
}

const withoutAlready =
  (check: Check<Proof>): Check =>
  async () => {
    const { verified, doubt } = await check();
    return { verified, doubt };
  };

export const toggle: Handler<'toggle'> = {
  async set(call, _, { target, text }) {
    if (!ON.test(text.trim()) && !OFF.test(text.trim()))
      throw new ReinsError('usage', `${describe(target)} takes true or false.${nothingDone(call)}`);
    return withoutAlready(await setChecked(call, target, ON.test(text.trim())));
  },
};

export const radios: Handler<'radios'> = {
  // On one button of the group, `true` means that button, unless another is called so.
  takes: ({ choices, isWhole }, { text }) =>
    isWhole ||
    !/^(true|false|on|checked)$/i.test(text.trim()) ||
    choices.some(({ label }) => label.toLowerCase() === text.toLowerCase()),

  async set(call, { choices }, { target, text }) {
    const choice = findChoice(choices, text, 'loosely');
    if (!choice) throw noSuchChoice(target, choices, text, 'whole');
    const radio = { ...partOf(target, usable(target, choice).id), role: 'radio', name: choice.label };
    const check = withoutAlready(await setChecked(call, radio, true));
    return async () => ({ ...(await check()), kept: choice.label === text ? undefined : choice.label });
  },
};
