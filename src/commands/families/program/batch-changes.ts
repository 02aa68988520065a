// What a whole batch changed: the page before its first action, against the page after its last step.

import { except } from '../../../base/errors.ts';
import { logFailure } from '../../../base/log.ts';
import type { WordedNotice } from '../../../page/notices.ts';
import { describeChanges } from '../../../page/report/changes.ts';
import { formatPageHeader, formatReport, type Report } from '../../../page/report/report.ts';
import { type Capture, capture } from '../../../page/snapshot/capture.ts';
import { view } from '../../../page/snapshot/view.ts';
import type { BaseContext, TabContext } from '../../../pipeline/command.ts';
import { Redactor } from '../../../pipeline/redact.ts';
import { readTab } from '../../shared/read-tab.ts';

export class BatchChanges {
  readonly #context: BaseContext;
  #before: Capture | undefined;
  #hasLooked = false;
  /** Those that the caller has not seen the effects of. */
  #reports: Report<WordedNotice>[] = [];

  constructor(context: BaseContext) {
    this.#context = context;
  }

  async beforeAction(): Promise<void> {
    if (this.#hasLooked) return;
    this.#hasLooked = true;
    this.#before = await this.#onTab(({ op, page }) => capture(op, page));
  }

  add(report: Report<WordedNotice>): void {
    this.#reports.push(report);
  }

  /** For when a step has shown the page as it is. */
  reset(): void {
    this.#reports = [];
    this.#before = undefined;
    this.#hasLooked = false;
  }

  async describe(): Promise<string> {
    if (!this.#reports.length) return '';
    const changed = this.#reports.some((report) => report.changed);
    const text = await this.#onTab(async ({ op, page, settings: { reportTokens: maxTokens } }) => {
      const after = await capture(op, page);
      if (after.documentId !== this.#before?.documentId)
        return [`Now at ${formatPageHeader(after)}`, ...view(after, page.refs, { maxTokens }).lines].join('\n');
      const changes = describeChanges(this.#before, after, page.refs, { maxTokens, movement: 'scroll' });
      return formatReport({ ...changes, notices: [], changed });
    });
    const session = this.#context.runtime.sessions.peek(this.#context.settings.session);
    return text && session ? Redactor.of(session).mask(text) : '';
  }

  /** Undefined if there is no page to read. */
  #onTab<T>(read: (context: TabContext) => Promise<T>): Promise<T | undefined> {
    return readTab(this.#context, { words: 'batch', power: 'snapshot' }, read)
      .catch(except('no_browser', 'dialog_open', 'denied'))
      .catch(logFailure("reading the page for a batch's report"));
  }
}
