// Actions that both a command of their own and `find` can run, each with the way it is told.

import { ReinsError } from '../../base/errors.ts';
import { quote, shorten } from '../../base/text.ts';
import { describe } from '../../page/describe.ts';
import { select, setChecked, verifyChecked } from '../../page/input/choose.ts';
import { enterField, fill, readBack } from '../../page/input/fill.ts';
import { press, typeText } from '../../page/input/keyboard.ts';
import type { ClickOptions } from '../../page/input/mouse.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { click, hover } from '../../page/input/pointer.ts';
import type { ActOptions } from '../../page/report/observe.ts';
import { hasAny } from '../../page/report/observe.ts';
import { follower } from '../../page/resolve-ref.ts';
import { resolve, type Selector, type Target, unlessInterrupted } from '../../page/targets.ts';
import type { TabContext } from '../../pipeline/command.ts';

interface Acted<T> {
  target: Target;
  element: string;
  result: T;
  /** The target as it is now. */
  follow(): Promise<Target>;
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
    const follow = follower(context, target);
    return { target, follow, element: describe(target), result: await action(target) };
  }, options);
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

export function checkOn(context: TabContext, selector: Selector, wanted: boolean) {
  return actOn(context, selector, (found) => setChecked(context, found, wanted), {
    async verify({ follow, element, result: wasClicked }) {
      await verifyChecked(context, await follow(), wanted);
      return { element, already: !wasClicked };
    },
  });
}

export function renderCheck({ element, already }: { element: string; already: boolean }, wanted: boolean): string {
  const state = wanted ? 'checked' : 'unchecked';
  return already ? `✓ ${element} was already ${state}` : `✓ ${wanted ? 'Checked' : 'Unchecked'} ${element}`;
}

export interface Filled {
  secret?: boolean;
  element: string;
  /** What the field made of the text, where it formatted or cut it. Of a password, only the length. */
  kept?: string;
}

/** Every selector is resolved before any field is touched. */
export function fillAll(
  context: TabContext,
  entries: [Selector, text: string, isSecret?: boolean][],
): Promise<Filled[]> {
  const fillEach = async () => {
    const fields = [];
    for (const [selector, text, isSecret = false] of entries)
      fields.push({ target: await resolve(context, selector, 'act'), text, isSecret });
    const done = [];
    for (const { target, text, isSecret } of fields)
      done.push({ target, text, field: await fill(context, target, text, isSecret) });
    return done;
  };
  return context.act(fillEach, {
    isChange: () => true,
    async verify(filled) {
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
    },
  });
}

export function renderFill({ element, kept }: Filled): string {
  return `✓ Filled ${element}${kept === undefined ? '' : `, which kept ${quote(shorten(kept, 200))}`}`;
}

export function typeInto(
  context: TabContext,
  selector: Selector,
  text: string,
  { clear = false, delay }: { clear?: boolean; delay?: number } = {},
) {
  const { op, page } = context;
  const read = async (target: Target, id: number) =>
    (await page.call(op, target.doc, 'readField', id).catch(unlessInterrupted))?.[0];
  const type = async (target: Target) => {
    const field = await enterField(context, target, clear ? 'all' : 'end');
    if (field.secret) context.keepSecret(text);
    if (clear && field.kind === 'editor') await press(context, 'ControlOrMeta+a');
    if (clear) await press(context, 'Backspace');
    const before = field.kind === 'editor' ? undefined : await read(target, field.id);
    await typeText(context, text, delay);
    return { ...field, before };
  };
  return actOn(context, selector, type, {
    compares: true,
    isChange: ({ result }) => result.secret,
    async verify({ target, element, result: { id, secret, before } }, { effects }) {
      // An editor may draw what it was given where it cannot be read, as on a canvas.
      const held = before === undefined || !text.trim() ? undefined : await read(target, id);
      // A field that stays as it was may have handed the keys on, as one for tags does.
      if (held !== undefined && held === before && !held.includes(text.trim()) && !hasAny(await effects()))
        throw new ReinsError('not_verified', `${element} took none of the keys.`);
      return { typed: secret ? `<${text.length} characters>` : text, element, secret: secret || undefined };
    },
  });
}
