// The course of an action:
//
// 1. Read the page, if anyone will compare it with what comes after.
// 2. Tell each frame to watch. From now on the hook puts the work that starts down to the action.
// 3. Act, and wait for that work to end (settle.ts).
// 4. Let the command verify its effect. That never depends on whether there is to be a report.
// 5. Read the page again, and build the report. Nothing changes a report afterwards.
// 6. Tell each frame to stop watching, however the action has ended.

import { except, hasCode, type ReinsError, toReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import type { Sightings } from '../../inpage/protocol.ts';
import { waitForLoadState } from '../navigation.ts';
import type { Notice } from '../notices.ts';
import type { Page } from '../page.ts';
import { type Capture, capture, recallCapture } from '../snapshot/capture.ts';
import { describe } from '../targets.ts';
import { diff } from './diff.ts';
import { type ActionKind, buildReport, isNavigation, noticesOfNavigation, type Report } from './report.ts';
import { askFrames, type Settled, type SettleRule, settle } from './settle.ts';
import { Traffic } from './traffic.ts';

const FRAME_CALL_LIMIT_MS = 1000;
/** A navigation must get away even from a page that answers nothing. */
const LEAVING_LIMIT_MS = 250;

/** What followed an action. */
export interface Effects {
  notices: readonly Notice[];
  /** Absent after a navigation, behind a dialog, and where nobody asked for a comparison. */
  before: Capture | undefined;
  after: Capture | undefined;
}

/** Whether anything at all is seen to have followed. */
export function hasAny({ notices, before, after }: Effects): boolean {
  if (!before || !after || notices.some(({ type }) => type !== 'refRedrawn')) return true;
  const { added, changed, moved, removed } = diff(before.entries, after.entries);
  return added.size + changed.size + moved.size + removed.length > 0;
}

export interface ActOptions<Value, Result = Value> {
  kind?: ActionKind;
  /** In place of the `settle` setting. */
  settle?: SettleRule;
  /** Runs once the page has settled. It throws if the action did not take, and else gives the result of `act`. */
  verify?(value: Value, settled: Settled & { effects(): Promise<Effects> }): Promise<Result>;
  /** `verify` compares the page before and after, so it is read first even without a report. */
  compares?: boolean;
  /** The reply's first line tells of an effect that the page need not show, such as a new password. */
  isChange?(value: Value): boolean;
}

export interface ObserveSettings {
  settle: SettleRule;
  settleMs: number;
  report: boolean;
  maxTokens: number;
  /** Notices to carry over from a report that this one replaces. */
  earlier: readonly Notice[];
  /** Notices from outside the page that belong in the report. */
  takeOtherNotices(): Notice[];
}

export type Observed<T> = ({ value: T } | { error: ReinsError }) & { report: Report | undefined };

/** Reads the page even if it navigates meanwhile. Undefined behind a dialog, or once the tab has closed. */
async function readPage(op: Operation, page: Page): Promise<Capture | undefined> {
  for (;;) {
    await waitForLoadState(op, page, 'commit');
    try {
      return await capture(op, page).catch(except('dialog_open', 'tab_gone'));
    } catch (error) {
      if (!hasCode(error, 'document_gone')) throw error;
      await op.sleep(20);
    }
  }
}

/** While frames watch, a press that misses its target is swallowed, so they must stop even after a timeout. */
class Watch implements Disposable {
  readonly #page: Page;
  #isOver = false;

  constructor(page: Page) {
    this.#page = page;
  }

  async start(op: Operation, limitMs: number): Promise<void> {
    await askFrames(op, this.#page, 'watch', limitMs);
  }

  async end(op: Operation): Promise<Sightings[]> {
    const answers = await askFrames(op, this.#page, 'unwatch', FRAME_CALL_LIMIT_MS);
    this.#isOver = true;
    return answers.flatMap(({ answer }) => answer ?? []);
  }

  [Symbol.dispose](): void {
    if (this.#isOver || this.#page.ended) return;
    const op = new Operation(2 * FRAME_CALL_LIMIT_MS);
    // The messages leave now, ahead of the next command's. Nobody need wait for the answers.
    this.end(op)
      .catch(except('crashed'))
      .catch(logFailure('ending the watch of an action'))
      .finally(() => op[Symbol.dispose]());
  }
}

/** Refused forms, and messages that neither capture holds. */
function noticesOf(sightings: Sightings[], captures: (Capture | undefined)[]): Notice[] {
  const messages = sightings.flatMap((sighting) => sighting.messages);
  const bare = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '');
  const entries = messages.length ? captures.flatMap((each) => each?.entries ?? []) : [];
  const onPage = bare(entries.map(({ name = '', value = '' }) => name + value).join(''));
  const isOnPage = (message: string) => message.split(' ').every((word) => onPage.includes(bare(word)));
  return [
    ...sightings
      .flatMap(({ invalid }) => invalid)
      .slice(0, 5)
      .map(({ element, message }): Notice => ({ type: 'formInvalid', element: describe(element), message })),
    ...messages
      .filter((message) => !isOnPage(message))
      .slice(-3)
      .map((message): Notice => ({ type: 'shownAndGone', message })),
  ];
}

/** Gives the page that the caller is now on: a popup, if the session has followed one. */
async function settleAfter(op: Operation, page: Page, traffic: Traffic, rule: SettleRule) {
  const settled = await settle(op, page, traffic, rule);
  const { followedPopup } = page;
  if (!followedPopup) return { settled, shownPage: page };
  using loading = new Traffic(followedPopup, true);
  const ofPopup = await settle(op, followedPopup, loading, rule);
  followedPopup.takeNotices();
  return { settled: ofPopup, shownPage: followedPopup };
}

/** The last capture before a dialog opened, which the report of its answer is measured from. */
const beforeDialog = new WeakMap<Page, Capture | undefined>();

const outcomeOf = <T>(work: Promise<T>) =>
  work.then(
    (value) => ({ value }),
    (error: unknown) => ({ error: toReinsError(error) }),
  );

export async function observe<Value, Result = Value>(
  op: Operation,
  page: Page,
  settings: ObserveSettings,
  action: () => Promise<Value>,
  { kind = 'action', settle: rule = settings.settle, verify, compares, isChange }: ActOptions<Value, Result> = {},
): Promise<Observed<Result>> {
  const staysOnPage = kind === 'action' || kind === 'scroll';
  const readsFirst = staysOnPage && (settings.report || compares);
  const readBefore = async () => (await recallCapture(op, page)) ?? readPage(op, page);
  const before = page.dialog ? beforeDialog.get(page) : readsFirst ? await readBefore() : undefined;

  using watch = new Watch(page);
  const isAtRest = !page.driver.navigation.pendingUrl && page.url !== 'about:blank';
  if (isAtRest) await watch.start(op, staysOnPage ? op.remainingMs : LEAVING_LIMIT_MS);
  else if (staysOnPage) await watch.start(op, FRAME_CALL_LIMIT_MS);
  using traffic = new Traffic(page);
  const { inputs } = page;
  page.isActing = true;
  page.followedPopup = undefined;
  try {
    const acted = await outcomeOf(action());
    if ('error' in acted && (page.inputs === inputs || op.signal.aborted || !staysOnPage)) throw acted.error;
    op.step('acted');
    if (staysOnPage) op.achieved = 'The action was carried out, but the page did not follow.';
    let { settled, shownPage } = await settleAfter(op, page, traffic, rule);
    if (settings.settleMs) await op.sleep(settings.settleMs);

    const isLoading = rule === 'none' && shownPage.driver.navigation.pendingUrl;
    const readEffects = async (): Promise<Effects> => {
      const after = isLoading ? undefined : await readPage(op, shownPage);
      const [sightings, failures] = await Promise.all([isLoading ? [] : watch.end(op), traffic.notices(op)]);
      return { before, after, notices: [...failures, ...noticesOf(sightings, [before, after])] };
    };
    let effects: Promise<Effects> | undefined;
    const effectsOnce = () => {
      effects ??= readEffects();
      return effects;
    };

    const withPageNotices = async () => {
      const read = await effectsOnce();
      return { ...read, notices: [...page.notices, ...read.notices] };
    };

    let outcome = acted as { value: Result } | { error: ReinsError };
    if (verify && 'value' in acted) {
      outcome = await outcomeOf(verify(acted.value, { ...settled, effects: withPageNotices }));
      if ('error' in outcome && (op.signal.aborted || page.ended?.code === 'crashed')) throw outcome.error;
      // Verifying may have seen the work to its end, as `download` does.
      if (settled.pending.length && !effects && shownPage === page) settled = await settle(op, page, traffic, rule, 0);
    }
    if (!settings.report) {
      if (isNavigation(kind)) for (const notice of noticesOfNavigation(page, page.takeNotices())) page.notify(notice);
      await watch.end(op);
      return { ...outcome, report: undefined };
    }

    const { after, notices } = await effectsOnce();
    if (page.ended?.code === 'crashed') throw page.ended;
    const report = buildReport({
      kind,
      page: shownPage,
      before,
      after,
      notices: [...settings.earlier, ...page.takeNotices(), ...notices],
      lastNotices: settings.takeOtherNotices(),
      settled: isLoading ? { pending: ['a navigation'] } : settled,
      isChange: 'value' in acted && (isChange?.(acted.value) ?? false),
      maxTokens: settings.maxTokens,
    });
    return { ...outcome, report };
  } finally {
    page.isActing = false;
    beforeDialog.set(page, page.dialog && before);
  }
}

/** Settles before a read, by a rule that the caller chose. */
export async function settleBeforeReading(op: Operation, page: Page, rule: SettleRule, pauseMs: number): Promise<void> {
  if (rule === 'dom-stable' || rule === 'networkidle') {
    using watch = new Watch(page);
    await watch.start(op, FRAME_CALL_LIMIT_MS);
    using traffic = new Traffic(page, true);
    const { pending } = await settle(op, page, traffic, rule);
    if (pending.length) page.notify({ type: 'pending', work: pending });
  }
  if (pauseMs) await op.sleep(pauseMs);
}
