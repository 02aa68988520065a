import { arg } from '../../base/argument.ts';
import { except, ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { navigate, waitForLoadState, waitForNetworkIdle } from '../../page/navigation.ts';
import { kindOf } from '../../page/notices.ts';
import { capture } from '../../page/snapshot/capture.ts';
import type { TabContext } from '../../pipeline/command.ts';
import { freeForLeaving } from '../../session/busy-page.ts';

export const WAIT_UNTIL = arg
  .choice(['commit', 'domcontentloaded', 'load', 'networkidle'], 'Wait for this state too, up to the deadline')
  .optional();

type WaitUntil = 'commit' | 'domcontentloaded' | 'load' | 'networkidle';

/** Runs the navigation that `start` begins, and says where it led. */
export async function navigateWith(
  context: TabContext,
  start: () => Promise<unknown>,
  waitUntil?: WaitUntil,
  kind: 'navigation' | 'quietNavigation' = 'navigation',
) {
  const { op, page } = context;
  await freeForLeaving(context.tab);
  const load = async () => {
    await start();
    await (waitUntil === 'networkidle'
      ? waitForNetworkIdle(op, page)
      : waitForLoadState(op, page, waitUntil ?? 'commit'));
  };
  await context.act(load, {
    kind,
    settle: waitUntil === 'commit' ? 'none' : undefined,
    async verify() {
      const { error } = page.driver.navigation;
      // To the browser, an address that gives a file is a navigation that failed.
      if (error && !page.notices.some((notice) => kindOf(notice) === 'download'))
        throw new ReinsError('navigation_failed', `Navigation failed: ${error} at ${oneLine(page.url)}`);
    },
  });
  return { url: page.url, title: await titleOf(context), status: page.driver.navigation.status };
}

/** A page that is already moving on again cannot answer, but the browser can. */
async function titleOf({ op, page }: TabContext): Promise<string> {
  const asked = page.title(op).catch(except('document_gone', 'dialog_open'));
  return (await page.unlessNavigating(op, asked)) ?? op.race(page.driver.title());
}

/** Opens a page for a command whose reply is about something else. */
export async function openWithoutView(context: TabContext, url: string, waitUntil?: WaitUntil): Promise<void> {
  await navigateWith(context, () => navigate(context.op, context.page, url), waitUntil, 'quietNavigation');
}

/** For a command that examines the page at `url`, or without one the page that is open. */
export async function openOrUseCurrent(context: TabContext, url: string | undefined): Promise<void> {
  if (url) return openWithoutView(context, url, 'load');
  const { op, page } = context;
  const isEmpty = page.url === 'about:blank' && !(await capture(op, page)).entries.length;
  if (isEmpty)
    throw new ReinsError('no_browser', 'No page is open.', { hint: 'Give a URL, or run `reins open URL` first.' });
}
