// Enters a field as a person does, and sends it keys that can reach nothing else.
import { ignore, ReinsError } from '../../base/errors.ts';
import type { Entered } from '../../inpage/controls/protocol.ts';
import type { KeyStatus } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { askFrames } from '../report/settle.ts';
import { type PageCall, type Target, unlessInterrupted } from '../targets.ts';
import { whenReady } from './obstacles.ts';
import { click } from './pointer.ts';
import { rest } from './proof.ts';

export type Field = Extract<Entered, { outcome: 'ready' }>;

const FRAME_LIMIT_MS = 500;
const MOST_ENTRIES = 3;

/** Some fields wake only on a click. */
export async function pressField(call: PageCall, field: Target): Promise<void> {
  await click(call, field, { purpose: 'enter' });
}

/** Focuses the field and selects in it. Its document guards the keys from then on. */
export function enterField(call: PageCall, field: Target, selection: 'all' | 'end' | 'keep'): Promise<Field> {
  return whenReady<Field>(call, field, () => call.page.call(call.op, field.doc, 'enterField', field.id, selection));
}

/** Runs `send` while the field's document guards the keys, and every other document swallows them. */
export async function guarded(call: PageCall, { doc }: Target, send: () => Promise<unknown>): Promise<KeyStatus> {
  const { op, page } = call;
  const hasFrames = page.driver.frames().length > 1;
  if (hasFrames) await askFrames(op, page, 'guardKeys', FRAME_LIMIT_MS);
  const release = async () => {
    const own = page.call(op, doc, 'keyStatus').catch(unlessInterrupted);
    const others = hasFrames ? askFrames(op, page, 'keyStatus', FRAME_LIMIT_MS) : [];
    return page.unlessNavigating(op, Promise.all([own, others]));
  };
  await send().catch((error: unknown) => {
    // A read has no watch whose end would lift the guard.
    page.driver.callAgent(doc.frame, 'keyStatus', []).catch(ignore);
    throw error;
  });
  page.held.typedIn = doc;
  const [own, others = []] = (await release()) ?? [];
  const hasMissed = [own, ...others.map(({ answer }) => answer)].some((status) => status?.hasMissed);
  return { fields: [], wasHandled: false, hasInput: false, ...own, hasMissed };
}

export function focusLost(field: Target, what: string): ReinsError {
  return new ReinsError('not_verified', `The page took the focus from ${describe(field)}, so ${what}.`, {
    hint: 'No other field got any of it. See what has the focus with `reins snapshot -i`.',
  });
}

/**
 * Replaces the field's text through `send`. If the page moves the focus away, the keys are swallowed and the field is
 * entered again, so its text is replaced and never doubled.
 */
export async function overwrite(
  call: PageCall,
  target: Target,
  send: (field: Field) => Promise<unknown>,
  selection: 'all' | 'end' = 'all',
) {
  for (let entries = 0; entries < MOST_ENTRIES; entries++) {
    const field = await enterField(call, target, selection);
    const status = await guarded(call, target, () => send(field));
    if (!status.hasMissed)
      return { ...field, id: status.fields[0] ?? field.id, hasInput: status.hasInput, held: status.held };
    await rest(call, target.doc, 'briefly');
  }
  throw focusLost(target, 'the text was held back');
}
