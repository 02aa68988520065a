// Whether a restored login still works, judged by the page that the active tab shows.
import { messageOf } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import { oneLine, quote, shorten } from '../../base/text.ts';
import { urlMatcher } from '../../base/urls.ts';
import type { Page } from '../../page/page.ts';
import type { Settings } from '../../settings/table.ts';

export function hasChecks({ restoreCheckUrl, restoreCheckText, restoreCheckFn }: Settings): boolean {
  return Boolean(restoreCheckUrl || restoreCheckText || restoreCheckFn);
}

/** Says which check the page fails, if any. */
export async function failedCheck(op: Operation, page: Page, settings: Settings): Promise<string | undefined> {
  const { restoreCheckUrl: url, restoreCheckText: text, restoreCheckFn: script } = settings;
  if (url && !urlMatcher(url)(page.url)) return `the URL does not match ${quote(url)}`;
  if (text && !(await page.call(op, page.top, 'showsText', text))) return `the page does not show ${quote(text)}`;
  if (!script) return undefined;
  try {
    const source = `(async (value) => !!(await (typeof value === 'function' ? value() : value)))((${script.replace(/;\s*$/, '')}\n))`;
    const { value } = await page.ask(op, () => page.driver.evaluate(page.driver.mainFrame, source));
    return value ? undefined : '--restore-check-fn gives a falsy value';
  } catch (error) {
    return `--restore-check-fn failed: ${oneLine(shorten(messageOf(error), 200))}`;
  }
}
