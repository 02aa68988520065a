// What a whole batch changed: the page before its first action, against the page after its last step.
import { maskSecrets } from '../../../guard/secrets.ts';
import { describeChanges, formatPageHeader, formatReport, type Report } from '../../../page/report/report.ts';
import { type Capture, capture } from '../../../page/snapshot/capture.ts';
import { view } from '../../../page/snapshot/view.ts';
import { type BaseContext, command, type TabContext } from '../../command.ts';
import { execute } from '../../pipeline.ts';
import { READS_TAB } from '../../traits.ts';

export class BatchChanges {
  readonly #context: BaseContext;
  #before: Capture | undefined;
  #hasLooked = false;
  /** Those that the caller has not seen the effects of. */
  #reports: Report[] = [];

  constructor(context: BaseContext) {
    this.#context = context;
  }

  async beforeAction(): Promise<void> {
    if (this.#hasLooked) return;
    this.#hasLooked = true;
    this.#before = await this.#onTab(({ op, page }) => capture(op, page));
  }

  add(report: Report): void {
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
    return text && session ? maskSecrets(session, text) : '';
  }

  /** Through the pipeline, so that it waits its turn and meets the guards. Undefined if there is no page to read. */
  async #onTab<T>(read: (context: TabContext) => Promise<T>): Promise<T | undefined> {
    const { runtime, options, caller, warn } = this.#context;
    let result: T | undefined;
    const look = command({
      words: 'batch',
      summary: 'Read the page for a batch',
      examples: [],
      ...READS_TAB,
      policy: ['snapshot'],
      profiles: [],
      async run(_, context) {
        result = await read(context);
        return {};
      },
      render: () => '',
    });
    const { news } = await execute(runtime, { command: look, input: {}, options }, caller);
    for (const { text } of news) warn(text);
    return result;
  }
}
