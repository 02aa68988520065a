// From a ref to the element that it now stands for. A ref acts only on what its caller was shown.
import { except, ReinsError } from '../base/errors.ts';
import { quote, shorten, withoutDigits } from '../base/text.ts';
import { describe } from './describe.ts';
import type { DocumentTracker, Meaning } from './identity/tracker.ts';
import type { Referent } from './refs.ts';
import { refreshIdentities } from './snapshot/capture.ts';
import type { PageCall, Target } from './targets.ts';

const FRESH_REFS = 'Run `reins snapshot -i` for fresh refs.';
const MOST_LOOK_ALIKES = 3;

const inContext = ({ context }: Meaning) => (context.length ? ` in ${quote(shorten(context.join(' | '), 120))}` : '');
/** Keeps the start of a long context, and what sets it apart from the other. */
const against = (meaning: Meaning, other: Meaning): Meaning => ({
  ...meaning,
  context: meaning.context.filter((text, at) => at < 2 || !other.context.includes(text)),
});

/** What has its role and name now, if there are few enough to choose from. */
function lookAlikesOf({ page, shown }: PageCall, was: Referent): string[] {
  const tracker = page.trackerOf(was.doc);
  const alike = tracker.keysOf(was.role, was.name);
  return (alike.length > MOST_LOOK_ALIKES ? [] : alike).flatMap((key) => {
    const [line, meaning] = [tracker.lineOf(key), tracker.meaningOf(key)];
    if (!line || !meaning || line.covered) return [];
    shown.noteMeaning(page, { doc: was.doc, key });
    return `- ${describe(line)} [ref=${page.refs.refFor({ ...line, doc: was.doc, key })}]${inContext(meaning)}`;
  });
}

function staleRef(ref: string, was: Referent, fate: string, lookAlikes: string[] = []): ReinsError {
  const row = was.row ? `, in row ${quote(shorten(was.row, 60))}` : '';
  const hint = lookAlikes.length ? ['The page now has:', ...lookAlikes].join('\n') : FRESH_REFS;
  return new ReinsError('stale_ref', `${describe(was)} (${ref}${row}) ${fate}.`, { hint });
}

/** Refuses, once, a control that has become another since the caller saw it. */
function checkMeaning(
  { page, shown, hasSentInput }: PageCall,
  tracker: DocumentTracker,
  ref: string,
  { doc, key }: Referent,
): void {
  const [seen, now, line] = [shown.meaningOf(key), tracker.meaningOf(key, true), tracker.lineOf(key)];
  const wasLastTarget = shown.lastTarget === key;
  shown.noteMeaning(page, { doc, key });
  shown.lastTarget = key;
  if (!seen || !now || !line) return;
  // A counter that the caller keeps pressing counts up, perhaps with no report to show it.
  const isRecount = (before: string, after: string) => withoutDigits(before) === withoutDigits(after);
  const hasSameName = seen.name === now.name || ((line.restless || wasLastTarget) && isRecount(seen.name, now.name));
  const hasSameContext =
    now.context.every((text) => seen.context.includes(text) || tracker.followedEdit(key, text)) ||
    (wasLastTarget && tracker.touched?.key === key && isRecount(seen.context.join(), now.context.join()));
  if (seen.role === now.role && hasSameName && hasSameContext) return;
  shown.lastTarget = undefined;
  const whole = tracker.meaningOf(key) ?? now;
  const message = `${ref} was ${describe(seen)}${inContext(against(seen, whole))} when you saw it, and has changed since.${hasSentInput() ? '' : ' Nothing was done.'}`;
  throw new ReinsError('stale_ref', message, {
    hint: `It is now ${describe(now)} [ref=${ref}]${inContext(against(whole, seen))}. If you mean that, repeat the command.`,
  });
}

export async function resolveRef(call: PageCall, ref: string, purpose: 'read' | 'act'): Promise<Target> {
  const { op, page } = call;
  const was = page.refs.lookUp(ref);
  if (!was) throw new ReinsError('not_found', `Unknown ref: ${ref}.`, { hint: FRESH_REFS });
  const { doc, key } = was;
  const fromElsewhere = () => staleRef(ref, was, 'is from an earlier page or another tab');
  const isHere = page.driver
    .frames()
    .some(({ id, documentId }) => id === doc.frame.id && documentId === doc.frame.documentId);
  const tracker = isHere ? page.trackerOf(doc) : undefined;
  if (!tracker?.owns(key)) throw fromElsewhere();

  const isTracked = tracker.hasTracked(key);
  if (isTracked) await refreshIdentities(op, page, doc).catch(except('document_gone'));
  const line = tracker.lineOf(key);
  const element = await page.call(op, doc, 'summary', line?.id ?? was.id).catch(except('document_gone'));
  if (element === undefined) throw fromElsewhere();
  if (!element) throw staleRef(ref, was, 'has left the page', lookAlikesOf(call, was));
  const isReused = !line && (isTracked ? tracker.lists(was) : was.row && element.row && element.row !== was.row);
  if (isReused) throw staleRef(ref, was, 'has been reused by the page for another record', lookAlikesOf(call, was));
  if (purpose === 'act') checkMeaning(call, tracker, ref, was);
  return { doc, ...element };
}

/** Gives a way to find the target again after the action, which may have made the page draw it afresh. */
export function follower({ op, page }: PageCall, target: Target): () => Promise<Target> {
  const { doc, id } = target;
  const tracker = page.trackerOf(doc);
  const key = tracker.keyOfElement(target);
  return async () => {
    const find = async () => {
      if (!tracker.hasTracked(key) || (await page.call(op, doc, 'summary', id))) return undefined;
      await refreshIdentities(op, page, doc);
      return tracker.lineOf(key)?.id;
    };
    return { ...target, id: (await find().catch(except('dialog_open', 'document_gone', 'tab_gone'))) ?? id };
  };
}
