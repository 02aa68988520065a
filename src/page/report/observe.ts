// Runs an action, lets the page settle, and tells what happened.
import { except, hasCode, type ReinsError, toReinsError } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine, quote, shorten } from '../../base/text.ts';
import { reach } from '../navigation.ts';
import { DIALOG_HINT, describeDialog, type Notice, type Page } from '../page.ts';
import { type Capture, capture, recallCapture } from '../snapshot/capture.ts';
import { view } from '../snapshot/view.ts';
import { describe } from '../targets.ts';
import { describeChanges, type Report } from './report.ts';
import { askFrames, type Settled, type SettleRule, settle } from './settle.ts';
import { Traffic } from './traffic.ts';

export interface ObserveOptions {
  settle: SettleRule;
  settleMs: number;
  report: boolean;
  maxTokens: number;
  /** A `navigation` is answered with a view of the page, and a `scroll` with what came into view. */
  kind: 'action' | 'navigation' | 'scroll';
}

export type Observed<T> = ({ value: T } | { error: ReinsError }) & { report: Report | undefined };

const FRAME_CALL_LIMIT_MS = 1000;
const MOST_PENDING_TOLD = 4;

/** Reads the page even if it navigates meanwhile. Undefined behind a dialog, or once the tab has closed. */
async function look(op: Operation, page: Page): Promise<Capture | undefined> {
  for (;;) {
    await reach(op, page, 'commit');
    try {
      return await capture(op, page).catch(except('dialog_open', 'tab_gone'));
    } catch (error) {
      if (!hasCode(error, 'document_gone')) throw error;
      await op.sleep(20);
    }
  }
}

async function sightingsOf(op: Operation, page: Page, shown: (Capture | undefined)[]): Promise<Notice[]> {
  const sightings = (await askFrames(op, page, 'unwatch', FRAME_CALL_LIMIT_MS)).flatMap(({ answer }) => answer ?? []);
  const messages = sightings.flatMap((sighting) => sighting.messages);
  const bare = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '');
  const onPage = messages.length
    ? bare(
        shown
          .flatMap((each) => each?.entries ?? [])
          .map(({ name = '', value = '' }) => name + value)
          .join(''),
      )
    : '';
  const isOnPage = (message: string) => message.split(' ').every((word) => onPage.includes(bare(word)));
  return [
    ...sightings
      .flatMap(({ invalid }) => invalid)
      .slice(0, 5)
      .map(({ element, message }): Notice => {
        return {
          kind: 'form',
          text: `The form was not submitted: ${describe(element)} says ${quote(shorten(message, 200))}`,
        };
      }),
    ...messages
      .filter((message) => !isOnPage(message))
      .slice(-3)
      .map((message): Notice => ({ kind: 'message', text: `Shown and gone: ${oneLine(shorten(message, 200))}` })),
  ];
}

function pendingNotices({ pending }: Settled): Notice[] {
  const more = pending.length > MOST_PENDING_TOLD ? ` and ${pending.length - MOST_PENDING_TOLD} more` : '';
  return pending.length
    ? [{ kind: 'pending', text: `Still under way: ${pending.slice(0, MOST_PENDING_TOLD).join(', ')}${more}` }]
    : [];
}

async function account(
  op: Operation,
  page: Page,
  traffic: Traffic,
  before: Capture | undefined,
  options: ObserveOptions,
): Promise<Report | undefined> {
  let settled = await settle(op, page, traffic, options.settle);
  const shownPage = page.successor ?? page;
  if (shownPage !== page) {
    using loading = new Traffic(shownPage, true);
    settled = await settle(op, shownPage, loading, options.settle);
    shownPage.takeNotices();
  }
  if (options.settleMs) await op.sleep(options.settleMs);
  if (!options.report) {
    await askFrames(op, page, 'unwatch', FRAME_CALL_LIMIT_MS);
    return undefined;
  }

  const isLoading = options.settle === 'none' && shownPage.driver.navigation.pendingUrl;
  const after = isLoading ? undefined : await look(op, shownPage);
  const [sightings, failures] = await Promise.all([
    isLoading ? [] : sightingsOf(op, page, [before, after]),
    traffic.notices(op),
  ]);
  const notices = [
    ...page.takeNotices(),
    ...failures,
    ...sightings,
    ...pendingNotices(isLoading ? { pending: ['a navigation'] } : settled),
  ];
  if (shownPage.dialog)
    notices.push({ kind: 'dialog', text: `Opened ${describeDialog(shownPage.dialog)}. ${DIALOG_HINT}` });
  if (page.ended?.code === 'crashed') throw page.ended;

  const { maxTokens } = options;
  if (after && after.documentId !== before?.documentId) {
    return {
      notices,
      changes: [],
      changed: true,
      page: { url: after.url, title: after.title, view: view(after, page.refs, { maxTokens }).lines.join('\n') },
    };
  }
  const isJump = before?.url !== after?.url && after?.url.includes('#');
  const movement = options.kind === 'scroll' ? 'scroll' : isJump ? 'jump' : undefined;
  const { changes = [], removed } =
    before && after ? describeChanges(before, after, page.refs, { maxTokens, movement }) : {};
  if (before && after && before.title !== after.title)
    notices.push({ kind: 'message', text: `The title is now ${quote(shorten(after.title, 100))}` });
  const changed = notices.some(({ kind }) => kind !== 'ref') || changes.length > 0 || removed !== undefined;
  if (!changed && settled.longTimerMs)
    notices.push({ kind: 'pending', text: `Still under way: a timer of ${settled.longTimerMs} ms` });
  return { notices, changes, removed, changed };
}

/** The last capture before a dialog opened, which the answer's report is measured from. */
const beforeDialog = new WeakMap<Page, Capture | undefined>();

export async function observe<T>(
  op: Operation,
  page: Page,
  options: ObserveOptions,
  action: () => Promise<T>,
): Promise<Observed<T>> {
  const wantsBefore = options.report && options.kind !== 'navigation';
  const lookBefore = async () => (await recallCapture(op, page)) ?? look(op, page);
  const before = page.dialog ? beforeDialog.get(page) : wantsBefore ? await lookBefore() : undefined;
  // A navigation must get away even from a page that answers nothing.
  if (!page.driver.navigation.pendingUrl && page.url !== 'about:blank')
    await askFrames(op, page, 'watch', options.kind === 'navigation' ? 250 : op.remainingMs);
  else if (options.kind !== 'navigation') await askFrames(op, page, 'watch', FRAME_CALL_LIMIT_MS);
  using traffic = new Traffic(page);
  const inputs = page.inputs;
  Object.assign(page, { isActing: true, successor: undefined });
  try {
    const outcome = await action().then(
      (value) => ({ value }),
      (error: unknown) => ({ error: toReinsError(error) }),
    );
    if ('error' in outcome && (page.inputs === inputs || op.signal.aborted || options.kind === 'navigation'))
      throw outcome.error;
    op.step('acted');
    if (options.kind !== 'navigation') op.achieved = 'The action was carried out, but the page did not follow.';
    const report = await account(op, page, traffic, before, options);
    return { ...outcome, report };
  } finally {
    page.isActing = false;
    beforeDialog.set(page, page.dialog && before);
  }
}

/** Settles before a read, by a rule that the caller chose. */
export async function settleBeforeReading(op: Operation, page: Page, rule: SettleRule, pauseMs: number): Promise<void> {
  if (rule === 'dom-stable' || rule === 'networkidle') {
    await askFrames(op, page, 'watch', FRAME_CALL_LIMIT_MS);
    using traffic = new Traffic(page, true);
    for (const { kind, text } of pendingNotices(await settle(op, page, traffic, rule))) page.tell(kind, text);
    await askFrames(op, page, 'unwatch', FRAME_CALL_LIMIT_MS);
  }
  if (pauseMs) await op.sleep(pauseMs);
}
