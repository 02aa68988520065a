// A bare `wait`: sees the work that is under way to its end.
import { except } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import type { Page } from '../page.ts';
import { capture, recallCapture } from '../snapshot/capture.ts';
import { findNews, hasChanges } from './news.ts';
import { settle } from './settle.ts';
import type { Shown } from './shown.ts';
import { Traffic } from './traffic.ts';

/** Whoever waits expects something, so with no sign of work it is given this long to show. */
const UNSEEN_WORK_MS = 3000;
/** A server that was spoken to over a socket may answer at any time. */
const SOCKET_WORK_MS = 15_000;
const LOOK_EVERY_MS = 100;

async function hasNews(op: Operation, page: Page, shown: Shown): Promise<boolean> {
  if (page.dialog || page.ended || page.notices.length || page.driver.navigation.pendingUrl) return true;
  const now = await ((await recallCapture(op, page)) ??
    capture(op, page, { far: 'keep' }).catch(except('document_gone', 'dialog_open', 'tab_gone')));
  return !now || now.documentId !== shown.capture?.documentId || hasChanges(findNews(shown, now));
}

/** Gives what is still under way when `limitMs` have passed. The frames must be watching. */
export async function waitOut(op: Operation, page: Page, shown: Shown, limitMs: number): Promise<string[]> {
  const start = performance.now();
  const left = () => start + limitMs - performance.now();
  const hadWork = page.unfinished.length > 0 || page.timerDueAt > start;
  using traffic = new Traffic(page, 'unfinished');
  const seeToItsEnd = () => settle(op, page, traffic, 'auto', { limitMs: Math.max(0, left()), isPatient: true });
  const { pending, socket } = await seeToItsEnd();
  if (pending.length || hadWork || (await hasNews(op, page, shown))) return pending;
  const end = start + Math.min(limitMs, socket ? SOCKET_WORK_MS : UNSEEN_WORK_MS);
  while (performance.now() + LOOK_EVERY_MS < end) {
    await op.sleep(LOOK_EVERY_MS);
    if (await hasNews(op, page, shown)) return (await seeToItsEnd()).pending;
  }
  return [];
}
