// Waits for what an action set off, and for nothing that was going on before:
//
// 1. If a navigation is under way, wait for its document, and start the time limit again.
// 2. Ask each frame for its activity. The hook (inpage/hook.ts) knows which timers and requests go back to the action.
// 3. Add what only the browser sees: documents, scripts, styles, popups and downloads.
// 4. Stop once nothing is pending and the DOM has not changed since the last round, or at the limit. A write that
//    has had no answer moves the limit on.
//
// Without the hook, or under another rule, a quiet period stands in for step 2.

import { except } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import type { Activity, Agent } from '../../inpage/protocol.ts';
import { isNetworkBusy, NETWORK_IDLE_MS, waitForLoadState } from '../navigation.ts';
import type { Doc, Page } from '../page.ts';
import { MOST_FRAMES } from '../snapshot/capture.ts';
import type { Traffic } from './traffic.ts';

export type SettleRule = 'auto' | 'dom-stable' | 'networkidle' | 'none';

const LIMIT_MS = 3000;
const WRITE_LIMIT_MS = 10_000;
/** For the page to show what a slow write led to. */
const AFTER_WRITE_MS = 1000;
const POLL_MS = 10;
const SLOW_POLL_MS = 50;
/** How long a page must be quiet where causes can't be followed, or where that was asked for. */
const QUIET_MS = { auto: 150, 'dom-stable': 300, networkidle: NETWORK_IDLE_MS };
const CHILD_FRAME_LIMIT_MS = 500;
/** A page that keeps redirecting is not waited for without end. */
const MOST_NAVIGATIONS = 8;

/** Asks each frame. One that is busy, between documents or behind a dialog gives no answer. */
export async function askFrames<
  Method extends 'watch' | 'resume' | 'activity' | 'unwatch' | 'heard' | 'guardKeys' | 'keyStatus' | 'forgetPrompts',
>(op: Operation, page: Page, method: Method, limitMs: number, ...args: Parameters<Agent[Method]>) {
  const ask = async (doc: Doc) => {
    const call = page.call(op, doc, method, ...args);
    const answer = await op.within(
      doc.frame.parentId ? Math.min(limitMs, CHILD_FRAME_LIMIT_MS) : limitMs,
      call.catch(except('document_gone', 'dialog_open', 'tab_gone', 'failed')),
    );
    return { doc, answer };
  };
  return Promise.all(
    page.driver
      .frames()
      .slice(0, MOST_FRAMES)
      .map((frame) => ask({ frame })),
  );
}

export interface Settled {
  /** What was still under way when the wait ended. */
  pending: string[];
  longTimerMs?: number;
  socket?: Activity['socket'];
}

export interface SettleOptions {
  limitMs?: number;
  /** It is a `wait`, which gives every sign of unfinished work all the time that there is. */
  isPatient?: boolean;
}

const BLANKS = {
  empty: 'the content of a page that is still empty',
  loading: 'the content of a page that says it is loading',
};

export async function settle(
  op: Operation,
  page: Page,
  traffic: Traffic,
  rule: SettleRule,
  { limitMs = LIMIT_MS, isPatient = false }: SettleOptions = {},
): Promise<Settled> {
  if (rule === 'none') return { pending: [] };
  const { navigation } = page.driver;
  // Leaves time to read the page before the deadline.
  const nextEnd = () => performance.now() + Math.min(limitMs, (isPatient ? 1 : 0.7) * op.remainingMs);
  let startedAt = performance.now();
  let end = nextEnd();
  let lastEnd = startedAt + Math.min(WRITE_LIMIT_MS, 0.7 * op.remainingMs);
  let { pausedMs } = op;
  let [mutations, lastMutationAt] = [0, performance.now()];

  for (let navigations = 0; !page.dialog && !page.ended; ) {
    const isNavigating = () => navigation.pendingUrl || (traffic.hasNewDocument && navigation.loadState === 'commit');
    if (isNavigating()) {
      if (++navigations > MOST_NAVIGATIONS) return { pending: ['one navigation after another'] };
      await waitForLoadState(op, page, 'domcontentloaded');
      startedAt = performance.now();
      end = nextEnd();
    }
    const answers = await askFrames(op, page, 'activity', Math.max(end - performance.now(), 250), isPatient);
    if (isNavigating()) continue;
    // The time that a person took over a question does not count, and the answers are from before it.
    if (op.pausedMs > pausedMs) {
      end = nextEnd();
      lastEnd += op.pausedMs - pausedMs;
      pausedMs = op.pausedMs;
      continue;
    }
    const main = answers.find(({ doc }) => !doc.frame.parentId)?.answer;
    const activities = answers.flatMap(({ answer }): Activity[] => (answer ? [answer] : []));
    for (const request of activities.flatMap(({ backgroundRequests }) => backgroundRequests))
      traffic.backgroundRequests.add(request);

    const now = performance.now();
    const total = activities.reduce(
      (sum, activity) => sum + (rule === 'dom-stable' ? activity.allMutations : activity.mutations),
      0,
    );
    const hasMutated = total !== mutations;
    if (hasMutated) [mutations, lastMutationAt] = [total, now];
    const pending = new Set([...page.expected.values(), ...(main ? [] : ['a script that keeps the page busy'])]);
    if (page.hasAuthenticator && activities.some(({ asksForPasskey }) => asksForPasskey)) pending.add('a passkey');
    const followsCauses = rule === 'auto' && main?.hooked;
    if (followsCauses) {
      for (const request of activities.flatMap(({ requests }) => requests)) {
        const [method = '', url = ''] = request.split(' ');
        pending.add(traffic.describe({ method, url }));
      }
      for (const task of [...traffic.underWay(true), ...activities.flatMap(({ tasks }) => tasks)]) pending.add(task);
    } else {
      const quietSince = (at: number) => now - at >= QUIET_MS[rule];
      if (rule !== 'networkidle' && !quietSince(lastMutationAt)) pending.add('changes to the page');
      if (rule !== 'dom-stable') for (const request of traffic.underWay(false)) pending.add(request);
      const isQuiet =
        rule === 'networkidle' ? !isNetworkBusy(page) && quietSince(Math.max(traffic.lastRequestAt, startedAt)) : true;
      if (!isQuiet && !pending.size) pending.add('network requests');
    }
    if (page.dialog || page.ended) break;
    // A blank page is always named, but is waited for only where something could still fill it.
    const blank = main?.blank ? [BLANKS[main.blank]] : [];
    if (isPatient || traffic.hasOpenedStream) for (const each of blank) pending.add(each);
    if (isPatient && now < page.timerDueAt) pending.add('a timer');
    // A page's own load may post to a long poll, which is no write of the action's.
    if (traffic.isWriting && !traffic.hasNewDocument && limitMs === LIMIT_MS)
      end = Math.max(end, Math.min(now + AFTER_WRITE_MS, lastEnd));
    if (now >= end || !(pending.size || hasMutated)) {
      op.step(pending.size ? `stopped waiting for ${[...pending].join(', ')}` : 'settled');
      return { pending: [...new Set([...pending, ...blank])], longTimerMs: main?.longTimerMs, socket: main?.socket };
    }
    if (pending.size) await op.sleep(now - startedAt > LIMIT_MS ? SLOW_POLL_MS : POLL_MS);
  }
  return { pending: [] };
}
