// The course of an action:
//
// 1. Read the page, if anyone will compare it with what comes after and the last capture no longer holds.
// 2. Tell each frame to watch. From now on the hook puts the work that starts down to the action.
// 3. Act, and wait for that work to end (settle.ts).
// 4. Let the command verify its effect. That never depends on whether there is to be a report.
// 5. Read the page again, and report what the caller has not yet been shown of it. Nothing changes a report afterwards.
// 6. Tell each frame to stop watching, however the action has ended.

import { except, hasCode, type ReinsError, toReinsError } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import type { Sightings } from '../../inpage/protocol.ts';
import { describe } from '../describe.ts';
import { waitForLoadState } from '../navigation.ts';
import type { Notice } from '../notices.ts';
import type { Page } from '../page.ts';
import { type Capture, capture, recallCapture } from '../snapshot/capture.ts';
import { awaitRest } from './first-view.ts';
import { hasChanges, newsBetween } from './news.ts';
import { type ActionKind, buildReport, isNavigation, noticesOfNavigation, type Report } from './report.ts';
import { askFrames, type Settled, type SettleRule, settle } from './settle.ts';
import type { Shown } from './shown.ts';
import { Traffic } from './traffic.ts';

const FRAME_CALL_LIMIT_MS = 1000;
/** A navigation must get away even from a page that answers nothing. */
const LEAVING_LIMIT_MS = 250;
/** What was waited for is often followed at once by the rest of it. */
const AFTER_WAIT_MS = 500;
/** The opener hears of its popup's end a moment after we do. */
const OPENER_PAUSE_MS = 100;
/** The browser holds the tab's input back until its prompt has gone. */
const PROMPT_CLOSING_MS = 300;

/** What followed an action. */
export interface Effects {
  notices: readonly Notice[];
  /** Absent after a navigation, behind a dialog, and where nobody asked for a comparison. */
  before: Capture | undefined;
  after: Capture | undefined;
}

/** Whether anything at all is seen to have followed. */
export function hasAny({ notices, before, after }: Effects): boolean {
  return !before || !after || notices.length > 0 || hasChanges(newsBetween(before, after));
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
  /** The most that the report's lines may take. */
  bytes: number;
  /** The view of a very long page may come from a skim of it. */
  maySkim?: boolean;
  /** What the caller has been shown of a page. Undefined if they will not be shown this report. */
  shownOf(page: Page): Shown | undefined;
  /** The page that opened this one, which the caller is back on if this one closes. */
  opener: Page | undefined;
  /** Notices to carry over from a report that this one replaces. */
  earlier: readonly Notice[];
  /** Notices from outside the page that belong in the report. */
  takeOtherNotices(): Notice[];
}

/** What an action led to, whatever its caller was shown of it. */
export interface Outcome {
  capture: Capture | undefined;
  /** Errors and failed requests. */
  faults: Notice[];
  /** The addresses that it sent data to. */
  written: string[];
}

export type Observed<T> = ({ value: T } | { error: ReinsError }) & { report: Report | undefined; seen: Outcome };

/** Reads the page even if it navigates meanwhile. Undefined behind a dialog, or once the tab has closed. */
async function readPage(op: Operation, page: Page, maySkim = false): Promise<Capture | undefined> {
  for (;;) {
    await waitForLoadState(op, page, 'commit');
    try {
      return await capture(op, page, { far: 'keep', maySkim }).catch(except('dialog_open', 'tab_gone'));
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

  async start(op: Operation, limitMs: number, how: 'watch' | 'resume' = 'watch'): Promise<void> {
    const answers = await askFrames(op, this.#page, how, limitMs);
    if (answers.some(({ answer }) => answer?.hasDeclinedPasskey)) await op.sleep(PROMPT_CLOSING_MS);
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

/** Refused forms, the browser's own prompts, and messages that neither capture holds. */
function noticesOf(sightings: Sightings[], captures: (Capture | undefined)[]): Notice[] {
  const messages = sightings.flatMap((sighting) => sighting.messages);
  const bare = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '');
  const entries = messages.length ? captures.flatMap((each) => each?.entries ?? []) : [];
  const onPage = bare(entries.map(({ name = '', value = '' }) => name + value).join(''));
  const isOnPage = (message: string) => onPage.includes(bare(message));
  return [
    ...sightings.flatMap(({ buildError: message }): Notice[] => (message ? [{ type: 'buildFailed', message }] : [])),
    ...sightings
      .flatMap(({ invalid }) => invalid)
      .slice(0, 5)
      .map(({ element, message }): Notice => ({ type: 'formInvalid', element: describe(element), message })),
    ...[...new Set(sightings.flatMap(({ prompts }) => prompts))].map(
      (prompt): Notice => ({ type: 'prompted', prompt }),
    ),
    ...messages
      .filter((message) => !isOnPage(message))
      .slice(-3)
      .map((message): Notice => ({ type: 'shownAndGone', message })),
  ];
}

/** Gives the page that the caller is now on: a popup that the session has followed, or the opener of one that has closed. */
async function settleAfter(op: Operation, page: Page, traffic: Traffic, rule: SettleRule, opener: Page | undefined) {
  const settled = await settle(op, page, traffic, rule);
  const { followedPopup } = page;
  if (followedPopup && !followedPopup.ended) {
    using loading = new Traffic(followedPopup, 'load');
    const ofPopup = await settle(op, followedPopup, loading, rule);
    followedPopup.takeNotices();
    return { settled: ofPopup, shownPage: followedPopup };
  }
  if (page.ended?.code !== 'tab_gone' || !opener || opener.ended || opener.isActing)
    return { settled, shownPage: page };
  using watch = new Watch(opener);
  await watch.start(op, FRAME_CALL_LIMIT_MS, 'resume');
  using following = new Traffic(opener);
  await op.sleep(OPENER_PAUSE_MS);
  return { settled: await settle(op, opener, following, rule), shownPage: opener };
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
  { kind = 'action', settle: wantedRule = settings.settle, verify, compares, isChange }: ActOptions<Value, Result> = {},
): Promise<Observed<Result>> {
  await awaitRest(op, page);
  const staysOnPage = kind === 'action' || kind === 'scroll';
  const readsFirst = staysOnPage && (settings.report || compares);
  const isAtRest = !page.driver.navigation.pendingUrl && page.url !== 'about:blank';
  using watch = new Watch(page);
  const startWatching = async () => {
    if (kind === 'wait') await watch.start(op, LEAVING_LIMIT_MS, 'resume');
    else if (isAtRest) await watch.start(op, staysOnPage ? op.remainingMs : LEAVING_LIMIT_MS);
    else if (staysOnPage) await watch.start(op, FRAME_CALL_LIMIT_MS);
  };
  // The last capture mostly still holds, so the watch does not wait to hear that.
  const recalling = page.dialog ? beforeDialog.get(page) : readsFirst ? recallCapture(op, page) : undefined;
  let [before] = await Promise.all([recalling, startWatching()]);
  if (!before && readsFirst && !page.dialog) {
    before = await readPage(op, page);
    await startWatching();
  }
  using traffic = new Traffic(page);
  const { inputs } = page;
  page.isActing = true;
  page.followedPopup = undefined;
  try {
    const acted = await outcomeOf(action());
    const hasActed = page.inputs !== inputs;
    if ('error' in acted) {
      // After a dead ref or a wait in vain, the caller needs to see what is there now.
      const isWorthAReport =
        kind === 'wait'
          ? acted.error.code === 'timeout'
          : staysOnPage && (hasActed || acted.error.code === 'stale_ref');
      if (!isWorthAReport || op.signal.aborted) throw acted.error;
    }
    op.step('acted');
    if (staysOnPage && hasActed) op.achieved = 'The action was carried out, but the page did not follow.';
    // A wait is over when its condition holds, even if the page is on its way elsewhere.
    const rule = kind === 'wait' && page.driver.navigation.pendingUrl ? 'none' : wantedRule;
    const briefly = { limitMs: 'error' in acted ? 0 : AFTER_WAIT_MS };
    let { settled, shownPage } =
      kind === 'wait' || ('error' in acted && !hasActed)
        ? { settled: await settle(op, page, traffic, rule, briefly), shownPage: page }
        : await settleAfter(op, page, traffic, rule, settings.opener);
    if (settings.settleMs) await op.sleep(settings.settleMs);

    const isLoading = rule === 'none' && shownPage.driver.navigation.pendingUrl;
    const readEffects = async (): Promise<Effects> => {
      const maySkim = settings.maySkim && kind !== 'quietNavigation' && !compares;
      const after = isLoading ? undefined : await readPage(op, shownPage, maySkim);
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
      if (settled.pending.length && !effects && shownPage === page)
        settled = await settle(op, page, traffic, rule, { limitMs: 0 });
    }
    if (!settings.report) {
      traffic.handOver();
      if (isNavigation(kind)) for (const notice of noticesOfNavigation(page, page.takeNotices())) page.notify(notice);
      await watch.end(op);
      return { ...outcome, report: undefined, seen: { capture: undefined, ...traffic.tally([]) } };
    }

    const { after, notices } = await effectsOnce();
    if (page.ended?.code === 'crashed') throw page.ended;
    traffic.handOver();
    const report = buildReport({
      kind: 'error' in acted && !hasActed ? 'wait' : kind,
      shown: settings.shownOf(shownPage),
      page: shownPage,
      before: shownPage === page ? before : undefined,
      after,
      notices: [...settings.earlier, ...page.takeNotices(), ...notices],
      lastNotices: settings.takeOtherNotices(),
      settled: isLoading ? { pending: ['a navigation'] } : settled,
      isChange: 'value' in acted && (isChange?.(acted.value) ?? false),
      bytes: settings.bytes,
    });
    const seen: Outcome = { capture: after?.skimmedFrom ? undefined : after, ...traffic.tally(notices) };
    void shownPage.readingRest?.then((whole) => Object.assign(seen, { capture: whole }));
    return { ...outcome, report, seen };
  } finally {
    page.isActing = false;
    beforeDialog.set(page, page.dialog && before);
  }
}

/** Follows the causes of work that leaves the page as it found it, and so has no report. */
export async function watched<T>(op: Operation, page: Page, work: () => Promise<T>): Promise<T> {
  using watch = new Watch(page);
  await watch.start(op, FRAME_CALL_LIMIT_MS);
  return await work();
}

/** Settles before a read, by a rule that the caller chose. */
export async function settleBeforeReading(op: Operation, page: Page, rule: SettleRule, pauseMs: number): Promise<void> {
  if (rule === 'dom-stable' || rule === 'networkidle') {
    using watch = new Watch(page);
    await watch.start(op, FRAME_CALL_LIMIT_MS);
    using traffic = new Traffic(page, 'load');
    const { pending } = await settle(op, page, traffic, rule);
    if (pending.length) page.notify({ type: 'pending', work: pending });
  }
  if (pauseMs) await op.sleep(pauseMs);
}
