import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { hasRef } from '../../../page/identity/tracker.ts';
import type { Page } from '../../../page/page.ts';
import { describeAll } from '../../../page/report/changes.ts';
import { settleBeforeReading } from '../../../page/report/observe.ts';
import type { Fitted } from '../../../page/snapshot/budget.ts';
import { BYTES_PER_TOKEN } from '../../../page/snapshot/budget.ts';
import type { Capture } from '../../../page/snapshot/capture.ts';
import { capture } from '../../../page/snapshot/capture.ts';
import { hintsOf, view } from '../../../page/snapshot/view.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import type { RefsData } from '../../shared/snapshot-history.ts';
import { notePageSeen } from '../../shared/snapshot-history.ts';
import { recordRevision, renderDelta } from './delta.ts';
import { search } from './search.ts';

function denseView(page: Page, captured: Capture, maxTokens = Number.POSITIVE_INFINITY): Fitted {
  const { lines, printed } = describeAll(page, captured, maxTokens * BYTES_PER_TOKEN);
  // What is only summed up has no ref yet.
  const shown = printed.filter((entry) => !hasRef(entry) || page.refs.peek(entry));
  return {
    lines: lines.length ? lines : ['(empty page)'],
    shown,
    truncated: lines.some((line) => line.startsWith('…')),
  };
}

const snapshot = command({
  words: 'snapshot',
  summary: 'Show the page as lines of text, with a ref on each control',
  examples: ['snapshot -i', 'snapshot -s "#main" --max-tokens 500', 'snapshot --delta'],
  flags: {
    interactive: arg.flag('Only controls, headings, alerts and validation errors').short('i'),
    compact: arg.flag('Leave out regions that have no name').short('c'),
    depth: arg.integer('Only lines nested at most this deep', { min: 0 }).optional().short('d'),
    urls: arg.flag("Show each link's address").short('u'),
    selector: arg.selector('Only this element').optional().short('s'),
    boxes: arg.flag("Show each control's x, y, width and height in the top page's viewport"),
    maxTokens: arg
      .integer('Fit in this many tokens of 4 bytes, the viewport first', { min: 16, max: 100_000 })
      .optional()
      .with({ defaultForModels: 'reportTokens' }),
    dense: arg.flag('One line for each row or card, as in reports'),
    delta: arg.flag('Only what differs from the last snapshot with the same options'),
    full: arg.flag('With --delta, start again from the whole'),
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['core'],
  async run({ selector, boxes, delta, full, dense, ...options }, context) {
    const { op, page, settings, session } = context;
    const { maxTokens, ...filters } = options;
    if (dense && (delta || boxes || Object.values(filters).some((value) => value !== undefined && value !== false)))
      throw new ReinsError('usage', '--dense goes only with --selector and --max-tokens.');
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const root = selector === undefined ? page.scope : await resolve(context, selector, 'read');
    const captured = await capture(op, page, { root, boxes, far: maxTokens ? 'remember' : undefined });
    const { lines, shown, truncated } = dense
      ? denseView(page, captured, maxTokens)
      : view(captured, page, { ...options, isPart: selector !== undefined });
    context.shown.noteLook(page, captured, shown, selector === undefined && !page.scope.host);
    const refs: RefsData = {};
    for (const entry of shown.filter(hasRef))
      refs[page.refs.refFor(entry)] = { role: entry.role, name: entry.name ?? '', box: entry.box };
    const revision = dense
      ? undefined
      : recordRevision(
          page,
          { lines, refs, options: { selector, boxes, ...options }, documentId: captured.documentId },
          full,
        );
    return {
      snapshot: delta && revision ? revision.delta() : lines.join('\n'),
      refs,
      removedRefs: revision?.removedRefs ?? [],
      origin: page.url,
      hints: hintsOf(captured),
      pageChanged: notePageSeen(session, page),
      truncated,
    };
  },
  render: ({ snapshot: result }, { maxTokens }) =>
    typeof result === 'string' ? result : renderDelta(result, maxTokens),
});

export const snapshots = { snapshot, search };
