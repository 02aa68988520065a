import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { reach, reachNetworkIdle } from '../../page/navigation.ts';
import type { TabContext } from '../../pipeline/command.ts';

export const WAIT_UNTIL = arg
  .choice(['commit', 'domcontentloaded', 'load', 'networkidle'], 'Wait for this state too, up to the deadline')
  .optional();

/** Runs a navigation and says where it led. The reply's first lines name the page, so its report need not. */
export async function arrive(
  context: TabContext,
  start: () => Promise<unknown>,
  waitUntil?: 'commit' | 'domcontentloaded' | 'load' | 'networkidle',
) {
  const { op, page } = context;
  await context.act(
    async () => {
      await start();
      await (waitUntil === 'networkidle' ? reachNetworkIdle(op, page) : reach(op, page, waitUntil ?? 'commit'));
    },
    'navigation',
    waitUntil === 'commit' ? 'none' : undefined,
  );
  const { status, error } = page.driver.navigation;
  const report = context.report();
  const notices = report?.notices ?? page.takeNotices();
  const kept = notices.filter(({ kind }) => kind !== 'navigation');
  if (status && status >= 400) kept.unshift({ kind: 'request', text: `The server answered with HTTP ${status}` });
  if (report) report.notices = kept;
  else for (const { kind, text } of kept) page.tell(kind, text);
  if (error && !kept.some(({ kind }) => kind === 'download'))
    throw new ReinsError('navigation_failed', `Navigation failed: ${error} at ${oneLine(page.url)}`);
  return { url: page.url, title: report?.page?.title ?? (await page.title(op)), status };
}
