// Fills one control or a whole form, and says exactly which fields were set.

import { ReinsError, toReinsError } from '../../base/errors.ts';
import { setControl } from '../../page/controls/index.ts';
import { type Check, type Outcome, shown } from '../../page/controls/kind.ts';
import { describe } from '../../page/describe.ts';
import { marked } from '../../page/input/proof.ts';
import { follower } from '../../page/resolve-ref.ts';
import { resolve, type Selector } from '../../page/targets.ts';
import type { TabContext } from '../../pipeline/command.ts';

export interface Filled extends Outcome {
  element: string;
}

export function renderFill(field: Filled): string {
  return marked(field, `Filled ${field.element}${field.kept === undefined ? '' : `, which kept ${shown(field.kept)}`}`);
}

function partlyFilled([first, ...others]: ReinsError[], fields: Filled[], skipped: string[]): ReinsError {
  const { code = 'failed', message = '', hint, data } = first ?? {};
  const lines = [
    ...others.map((error) => `✗ ${error.message}`),
    ...fields.map(renderFill),
    ...(fields.length ? [] : ['No field was set.']),
    ...(skipped.length ? [`Not tried: ${skipped.join(', ')}`] : []),
    ...(hint ? [hint] : []),
  ];
  return new ReinsError(code, message, { hint: lines.join('\n'), data: { ...data, fields, skipped } });
}

/** Every selector is resolved before any field is touched, and each is read back once all have been set. */
export function fillAll(
  context: TabContext,
  entries: [Selector, text: string, isSecret?: boolean][],
): Promise<Filled[]> {
  const { op } = context;
  const isInForm = entries.length > 1;
  const asFailure = (error: unknown) => {
    if (!isInForm || op.signal.aborted) throw error;
    return toReinsError(error);
  };
  const setEach = async () => {
    const fields = [];
    for (const [selector, text, isSecret = false] of entries) {
      const target = await resolve(context, selector, 'act');
      fields.push({ element: describe(target), target, follow: follower(context, target), text, isSecret, isInForm });
    }
    const done: { element: string; check: Check }[] = [];
    for (const [at, { element, target, follow, ...entry }] of fields.entries()) {
      // One field's value may have made the page draw the next afresh.
      const check = await setControl(context, { ...entry, target: at ? await follow() : target }).catch(asFailure);
      if (check instanceof ReinsError)
        return { done, stop: check, skipped: fields.slice(at + 1).map((field) => field.element) };
      done.push({ element, check });
      if (isInForm) op.achieved = `Entered, but not read back: ${done.map((field) => field.element).join(', ')}.`;
    }
    return { done, skipped: [] };
  };
  return context.act(setEach, {
    isChange: () => context.hasSentInput(),
    async verify({ done, stop, skipped }) {
      const fields: Filled[] = [];
      const failures = stop ? [stop] : [];
      for (const { element, check } of done) {
        const outcome = await check().catch(asFailure);
        if (outcome instanceof ReinsError) failures.push(outcome);
        else fields.push({ element, ...outcome });
      }
      if (failures.length) throw partlyFilled(failures, fields, skipped);
      return fields;
    },
  });
}
