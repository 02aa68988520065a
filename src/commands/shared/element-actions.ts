// Actions that both a command of their own and `find` can run, each with the way it is told.

import { choose } from '../../page/controls/choose.ts';
import { setChecked } from '../../page/controls/toggle.ts';
import { typeInto as typeKeys } from '../../page/controls/type.ts';
import { describe } from '../../page/describe.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { click, hover, type PressOptions } from '../../page/input/pointer.ts';
import { inDoubt, marked, PROVEN, type Proof } from '../../page/input/proof.ts';
import { type ActOptions, hasAny } from '../../page/report/observe.ts';
import { resolve, type Selector, type Target, unlessInterrupted } from '../../page/targets.ts';
import type { TabContext } from '../../pipeline/command.ts';

interface Acted<T> {
  target: Target;
  element: string;
  result: T;
}

/** Resolves the selector and acts on its element, within one report. */
export function actOn<T, Result = Acted<T>>(
  context: TabContext,
  selector: Selector,
  action: (target: Target) => Promise<T>,
  options?: ActOptions<Acted<T>, Result>,
): Promise<Result> {
  return context.act(async () => {
    const target = await resolve(context, selector, 'act');
    return { target, element: describe(target), result: await action(target) };
  }, options);
}

/** Acts, and runs the check that the action gives once the page has settled. */
export function actAndCheck<Checked extends Proof>(
  context: TabContext,
  selector: Selector,
  action: (target: Target) => Promise<() => Promise<Checked>>,
): Promise<Checked & { element: string }> {
  return actOn(context, selector, action, {
    verify: async ({ element, result: check }) => ({ element, ...(await check()) }),
  });
}

export async function clickOn(context: TabContext, selector: Selector, options?: PressOptions) {
  const { op, page } = context;
  const { element, verified, doubt } = await actAndCheck<Proof>(context, selector, async (target) => {
    // A closed select draws no options, so a click on one can only mean choosing it.
    const isClosedOption =
      /^option\b/.test(target.tag) && !(await page.call(op, target.doc, 'state', target.id)).visible;
    if (isClosedOption) return choose(context, target, [target.name]);
    const proof = await click(context, target, options);
    return async () => proof;
  });
  return { element, verified, doubt, dialogOpened: page.dialog ? true : undefined };
}

export async function hoverOn(context: TabContext, selector: Selector) {
  const { element, result } = await actOn(context, selector, (target) => hover(context, target));
  return { element, ...result };
}

export function focusOn(context: TabContext, selector: Selector) {
  const { op, page } = context;
  return actAndCheck(context, selector, async (target) => {
    const { doc, id } = target;
    await whenReady<{ outcome: 'ready' }>(context, target, () => page.call(op, doc, 'focus', id));
    return async () => {
      if (await page.call(op, doc, 'hasFocus', id).catch(unlessInterrupted)) return PROVEN;
      const now = await page.call(op, doc, 'focused').catch(unlessInterrupted);
      return inDoubt(`The page has moved the focus${now ? ` to ${describe(now)}` : ''}`);
    };
  });
}

export function checkOn(context: TabContext, selector: Selector, wanted: boolean) {
  return actAndCheck(context, selector, (target) => setChecked(context, target, wanted));
}

export function renderCheck(data: Proof & { element: string; already: boolean }, wanted: boolean): string {
  const { element, already } = data;
  const state = wanted ? 'checked' : 'unchecked';
  return marked(data, already ? `${element} was already ${state}` : `${wanted ? 'Checked' : 'Unchecked'} ${element}`);
}

export function typeInto(
  context: TabContext,
  selector: Selector,
  text: string,
  options: { clear?: boolean; delay?: number } = {},
) {
  return actOn(context, selector, (target) => typeKeys(context, target, text, options), {
    compares: true,
    isChange: ({ result }) => result.isSecret,
    verify: async ({ element, result: { isSecret, check } }, { effects }) => ({
      typed: isSecret ? `<${text.length} characters>` : text,
      element,
      secret: isSecret || undefined,
      ...(await check(async () => hasAny(await effects()))),
    }),
  });
}
