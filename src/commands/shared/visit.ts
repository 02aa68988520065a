import { ReinsError } from '../../base/errors.ts';
import { navigate } from '../../page/navigation.ts';
import { capture } from '../../page/snapshot/capture.ts';
import type { TabContext } from '../../pipeline/command.ts';
import { arrive } from './navigate.ts';

/** Opens a page for a command whose reply is about something else: the report keeps its notices, but not its view. */
export async function visit(context: TabContext, url: string, waitUntil: Parameters<typeof arrive>[2]): Promise<void> {
  const earlier = context.report()?.notices ?? [];
  await arrive(context, () => navigate(context.op, context.page, url), waitUntil);
  const report = context.report();
  if (report) Object.assign(report, { page: undefined, notices: [...earlier, ...report.notices] });
}

/** For a command that examines the page at `url`, or without one the page that is open. */
export async function visitOrStay(context: TabContext, url: string | undefined): Promise<void> {
  if (url) return visit(context, url, 'load');
  const { op, page } = context;
  const isEmpty = page.url === 'about:blank' && !(await capture(op, page)).entries.length;
  if (isEmpty)
    throw new ReinsError('no_browser', 'No page is open.', { hint: 'Give a URL, or run `reins open URL` first.' });
}
