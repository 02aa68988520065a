// Checkboxes and dropdowns: set, then verified.

import { ReinsError } from '../../base/errors.ts';
import { nearest, quote, shorten } from '../../base/text.ts';
import type { Choice, Dropdown } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { type PageCall, patienceOf, type Target, unlessInterrupted } from '../targets.ts';
import { insertText, press } from './keyboard.ts';
import { obstacleError } from './obstacles.ts';
import { click } from './pointer.ts';

const CHOICES_SHOWN = 12;
/** How long a widget gets to show the effect of a click, beyond what settling covers. */
const CATCH_UP_MS = 1000;
const MOST_SCROLLS = 200;

/** False if it was already so. */
export async function setChecked(call: PageCall, target: Target, wanted: boolean): Promise<boolean> {
  const { op, page } = call;
  const read = () => page.call(op, target.doc, 'state', target.id);
  const { checked, radio } = await read();
  if (checked === null)
    throw new ReinsError(
      'not_actionable',
      `Element ${describe(target)} is not a checkbox, radio button or switch. Nothing was done.`,
      { hint: 'Use `reins click`.' },
    );
  if (checked === wanted) return false;
  if (radio && !wanted)
    throw new ReinsError('not_actionable', `${describe(target)} is a radio button, which cannot be unchecked.`, {
      hint: 'Check another one of its group.',
    });
  await click(call, target);
  // A mixed box may pass through the other state first.
  if (checked === 'mixed' && (await read().catch(unlessInterrupted))?.checked === !wanted) await click(call, target);
  return true;
}

export async function verifyChecked({ op, page }: PageCall, target: Target, wanted: boolean): Promise<void> {
  const state = await page.call(op, target.doc, 'state', target.id).catch(unlessInterrupted);
  if (state && state.checked !== wanted)
    throw new ReinsError(
      'not_verified',
      `${describe(target)} was clicked, but is still ${wanted ? 'unchecked' : 'checked'}.`,
    );
}

const fold = (text: string) => text.replace(/\s+/g, ' ').trim().toLowerCase();

/** By value, by label, by label in any case, and last by the only label that starts so. */
function findChoice(choices: Choice[], wanted: string, allowPrefix: boolean): Choice | undefined {
  const starting =
    allowPrefix && fold(wanted) ? choices.filter(({ label }) => fold(label).startsWith(`${fold(wanted)} `)) : [];
  return (
    choices.find(({ value }) => value === wanted) ??
    choices.find(({ label }) => label === wanted.trim()) ??
    choices.find(({ label }) => fold(label) === fold(wanted)) ??
    (starting.length === 1 ? starting[0] : undefined)
  );
}

function noSuchChoice(target: Target, choices: Choice[], wanted: string): ReinsError {
  const labels = [...new Set(choices.map(({ label }) => label))];
  const likely = [
    ...new Set([
      ...labels.filter((label) => fold(label).includes(fold(wanted))),
      ...nearest(wanted, labels, 3),
      ...labels,
    ]),
  ];
  const more =
    likely.length > CHOICES_SHOWN ? `, and ${likely.length - CHOICES_SHOWN} more that \`reins options\` lists` : '';
  const hint = likely.length
    ? `It has ${likely
        .slice(0, CHOICES_SHOWN)
        .map((label) => quote(shorten(label, 60)))
        .join(', ')}${more}.`
    : 'It showed no options; it may not be a dropdown.';
  return new ReinsError('not_found', `${describe(target)} has no option ${quote(wanted)}.`, { hint });
}

function usable(target: Target, choice: Choice): Choice {
  if (choice.disabled)
    throw new ReinsError('not_actionable', `The option ${quote(choice.label)} of ${describe(target)} is disabled.`);
  return choice;
}

const inspect = ({ op, page }: PageCall, target: Target, justOpened: boolean) =>
  page.call(op, target.doc, 'dropdown', target.id, justOpened);

async function open(call: PageCall, target: Target): Promise<Dropdown> {
  await click(call, target);
  const opened = await call.op.poll(
    async (count) => {
      const dropdown = await inspect(call, target, true);
      return dropdown.choices.length || (dropdown.searchable && count > 4) ? dropdown : undefined;
    },
    Math.min(patienceOf(call), 2 * CATCH_UP_MS),
  );
  return opened ?? inspect(call, target, true);
}

/** Escape could close a dialog around the widget, so it is pressed only while the list is on show. */
async function closeIfOpen(call: PageCall, target: Target): Promise<void> {
  const isClosed = async () =>
    !(await inspect(call, target, true).catch(unlessInterrupted))?.choices.length || undefined;
  if (await isClosed()) return;
  await press(call, 'Escape');
  if (!(await call.op.poll(isClosed, CATCH_UP_MS / 2))) await click(call, target);
}

/** Steps through a list that draws only what is in view, until `isDone` or its end. Gives all the choices that it saw. */
async function scan(
  call: PageCall,
  target: Target,
  first: Choice[],
  isDone: (choices: Choice[]) => unknown,
): Promise<Choice[]> {
  const { op, page } = call;
  const seen = new Map(first.map((choice) => [choice.label, choice]));
  for (
    let [choices, step, stale] = [first, 0, 0];
    choices[0] && !isDone(choices) && step < MOST_SCROLLS && stale < 3;
    step++
  ) {
    if (!(await page.call(op, target.doc, 'advance', choices[0].id, false, true))) break;
    for (let frame = 0; frame < 2; frame++) await page.call(op, target.doc, 'nextFrame');
    ({ choices } = await inspect(call, target, true));
    const known = seen.size;
    for (const choice of choices) seen.set(choice.label, choice);
    stale = seen.size > known ? 0 : stale + 1;
  }
  return [...seen.values()];
}

export async function listChoices(call: PageCall, target: Target): Promise<Choice[]> {
  const closed = await inspect(call, target, false);
  if (closed.native || closed.choices.length) return closed.choices;
  const choices = await scan(call, target, (await open(call, target)).choices, () => false);
  await closeIfOpen(call, target);
  return choices;
}

async function pickCustom(call: PageCall, target: Target, wanted: string): Promise<Choice> {
  const closed = await inspect(call, target, false);
  const dropdown = closed.choices.length ? closed : await open(call, target);
  let { choices } = dropdown;
  if (!findChoice(choices, wanted, false) && dropdown.searchable) {
    await press(call, 'ControlOrMeta+a');
    await insertText(call, wanted);
    await press(call, 'End');
    const filtered = await call.op.poll(
      async () => {
        const now = (await inspect(call, target, true)).choices;
        return findChoice(now, wanted, true) && now;
      },
      Math.min(patienceOf(call), 2 * CATCH_UP_MS),
    );
    choices = filtered ?? choices;
  } else choices = await scan(call, target, choices, (shown) => findChoice(shown, wanted, false));
  const choice = findChoice(choices, wanted, true);
  if (!choice || choice.disabled) {
    if (!closed.choices.length) await closeIfOpen(call, target);
    if (!choice) throw noSuchChoice(target, choices, wanted);
  }
  // In a list that takes several, a second click would take the choice back.
  if (!(usable(target, choice).selected && dropdown.multiple))
    await click(call, { doc: target.doc, id: choice.id, role: 'option', name: choice.label, tag: '' });
  return choice;
}

export async function select(call: PageCall, target: Target, values: string[]): Promise<Choice[]> {
  const { op, page } = call;
  const dropdown = await inspect(call, target, false);
  if (dropdown.disabled) throw obstacleError(call, target, { outcome: 'disabled' });
  if (!dropdown.native) {
    const chosen: Choice[] = [];
    for (const value of values) chosen.push(await pickCustom(call, target, value));
    const after = await inspect(call, target, true).catch(unlessInterrupted);
    if (after?.multiple && !dropdown.choices.length) await closeIfOpen(call, target);
    return chosen;
  }
  if (values.length > 1 && !dropdown.multiple)
    throw new ReinsError('usage', `${describe(target)} takes only one option.`);
  const chosen = values.map((value) => {
    const choice = findChoice(dropdown.choices, value, false);
    if (!choice) throw noSuchChoice(target, dropdown.choices, value);
    return usable(target, choice);
  });
  await page
    .call(
      op,
      target.doc,
      'selectNative',
      target.id,
      chosen.map(({ id }) => id),
    )
    .catch(unlessInterrupted);
  return chosen;
}

/** Fails if the widget is seen to hold something else. False if it shows nothing either way, as a menu may. */
export async function verifySelected(call: PageCall, target: Target, chosen: Choice[]): Promise<boolean> {
  const dropdown = await inspect(call, target, false).catch(unlessInterrupted);
  if (!dropdown) return false;
  const shown = fold(dropdown.shown);
  const isHeld = ({ label, value }: Choice) => {
    const listed = dropdown.choices.find(
      (choice) => choice.label === label && (!dropdown.native || choice.value === value),
    );
    if (dropdown.native) return listed?.selected;
    return (
      listed?.selected ||
      [label, value].some((text) => shown.includes(fold(text))) ||
      (shown !== '' && fold(label).startsWith(shown))
    );
  };
  const missing = chosen.find((choice) => !isHeld(choice));
  if (!missing) return true;
  if (!dropdown.native && (dropdown.multiple || !/^(combobox|listbox)$/.test(target.role))) return false;
  throw new ReinsError(
    'not_verified',
    `${quote(missing.label)} was picked, but ${describe(target)} shows ${quote(shorten(dropdown.shown, 100))}.`,
  );
}
