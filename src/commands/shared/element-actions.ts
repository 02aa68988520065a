// Actions that both a command of their own and `find` can run, each with the way it is told.
import { ReinsError } from '../../base/errors.ts';
import { quote, shorten } from '../../base/text.ts';
import { select, setChecked, verifyChecked } from '../../page/input/choose.ts';
import { enterField, fill, readBack } from '../../page/input/fill.ts';
import { press, typeText } from '../../page/input/keyboard.ts';
import type { ClickOptions } from '../../page/input/mouse.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { click, hover } from '../../page/input/pointer.ts';
import { describe, resolve, type Selector, type Target } from '../../page/targets.ts';
import type { TabContext } from '../../pipeline/command.ts';

/** Resolves the selector and acts on its element, within one report. */
export function actOn<T>(
  context: TabContext,
  selector: Selector,
  action: (target: Target) => Promise<T>,
  kind?: 'scroll',
) {
  return context.act(async () => {
    const target = await resolve(context, selector, 'act');
    return { target, element: describe(target), result: await action(target) };
  }, kind);
}

export async function clickOn(context: TabContext, selector: Selector, options?: ClickOptions) {
  const { element } = await actOn(context, selector, async (target) => {
    // A closed select draws no options, so a click on one can only mean choosing it.
    const isClosedOption =
      /^option\b/.test(target.tag) && !(await context.page.call(context.op, target.doc, 'state', target.id)).visible;
    await (isClosedOption ? select(context, target, [target.name]) : click(context, target, options));
  });
  return { element, dialogOpened: context.page.dialog ? true : undefined };
}

export async function hoverOn(context: TabContext, selector: Selector) {
  return { element: (await actOn(context, selector, (target) => hover(context, target))).element };
}

export async function focusOn(context: TabContext, selector: Selector) {
  const { op, page } = context;
  const focus = (target: Target) =>
    whenReady<{ outcome: 'ready' }>(context, target, () => page.call(op, target.doc, 'focus', target.id));
  return { element: (await actOn(context, selector, focus)).element };
}

export async function checkOn(context: TabContext, selector: Selector, wanted: boolean) {
  const { target, element, result } = await actOn(context, selector, (found) => setChecked(context, found, wanted));
  await verifyChecked(context, target, wanted);
  return { element, already: !result };
}

export function renderCheck({ element, already }: { element: string; already: boolean }, wanted: boolean): string {
  const state = wanted ? 'checked' : 'unchecked';
  return already ? `✓ ${element} was already ${state}` : `✓ ${wanted ? 'Checked' : 'Unchecked'} ${element}`;
}

/** For an effect that the reply's first line tells and the page need not show, such as a new password. */
export function countAsChange({ report }: TabContext): void {
  Object.assign(report() ?? {}, { changed: true });
}

/** Splits at the first `=` that is not part of the selector, as those in `[name=q]` and `text=Name` are. */
export function splitAssignment(assignment: string): [string, string] {
  const [, target, text] =
    /^((?:(?:ref|text|css|xpath)=)?(?:\[[^\]]*\]|"[^"]*"|[^=["])+)=(.*)$/s.exec(assignment) ?? [];
  if (target === undefined || text === undefined)
    throw new ReinsError('usage', '--set takes SEL=TEXT, as in --set @e2=hello.');
  return [target, text];
}

export interface Filled {
  secret?: boolean;
  element: string;
  /** What the field made of the text, where it formatted or cut it. Of a password, only the length. */
  kept?: string;
}

/** Every selector is resolved before any field is touched. */
export async function fillAll(context: TabContext, entries: [Selector, string][], isSecret = false): Promise<Filled[]> {
  const filled = await context.act(async () => {
    const targets: [Target, string][] = [];
    for (const [selector, text] of entries) targets.push([await resolve(context, selector, 'act'), text]);
    const done = [];
    for (const [target, text] of targets)
      done.push({ target, text, field: await fill(context, target, text, isSecret) });
    return done;
  });
  countAsChange(context);
  const results: Filled[] = [];
  for (const { target, text, field } of filled) {
    const kept = await readBack(context, target, field, text);
    results.push({
      element: describe(target),
      secret: field.secret || undefined,
      kept: kept !== undefined && field.secret ? `<${kept.length} of ${text.length} characters>` : kept,
    });
  }
  return results;
}

export function renderFill({ element, kept }: Filled): string {
  return `✓ Filled ${element}${kept === undefined ? '' : `, which kept ${quote(shorten(kept, 200))}`}`;
}

export async function typeInto(
  context: TabContext,
  selector: Selector,
  text: string,
  { clear = false, delay }: { clear?: boolean; delay?: number } = {},
) {
  const { target, element, result } = await actOn(context, selector, async (target) => {
    const field = await enterField(context, target, clear ? 'all' : 'end');
    if (clear && field.kind === 'editor') await press(context, 'ControlOrMeta+a');
    if (clear) await press(context, 'Backspace');
    await typeText(context, text, delay);
    return field;
  });
  if (result.secret) countAsChange(context);
  // An editor may draw what it was given where no report can see it, as on a canvas.
  if (context.report()?.changed === false && text.trim() && result.kind !== 'editor') {
    const [held = ''] = await context.page.call(context.op, target.doc, 'readField', result.id);
    if (!held.includes(text.trim())) throw new ReinsError('not_verified', `${element} took none of the keys.`);
  }
  return { typed: result.secret ? `<${text.length} characters>` : text, element, secret: result.secret || undefined };
}
