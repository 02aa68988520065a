import { arg } from '../../../base/argument.ts';
import { settleBeforeReading } from '../../../page/report/observe.ts';
import { capture } from '../../../page/snapshot/capture.ts';
import { hasRef } from '../../../page/snapshot/format.ts';
import { hintsOf, view } from '../../../page/snapshot/view.ts';
import { resolve } from '../../../page/targets.ts';
import { command, READS_TAB } from '../../../pipeline/command.ts';
import type { RefsData } from '../../shared/snapshot-history.ts';
import { notePageSeen } from '../../shared/snapshot-history.ts';
import { recordRevision, renderDelta } from './delta.ts';
import { search } from './search.ts';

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
    delta: arg.flag('Only what differs from the last snapshot with the same options'),
    full: arg.flag('With --delta, start again from the whole'),
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['core'],
  async run({ selector, boxes, delta, full, ...options }, context) {
    const { op, page, settings, session } = context;
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const root = selector === undefined ? page.scope : await resolve(context, selector, 'read');
    const captured = await capture(op, page, { root, boxes });
    const { lines, shown, truncated } = view(captured, page.refs, { ...options, isPart: selector !== undefined });
    const refs: RefsData = {};
    for (const entry of shown.filter(hasRef))
      refs[page.refs.refFor(entry)] = { role: entry.role, name: entry.name ?? '', box: entry.box };
    const revision = recordRevision(
      page,
      { lines, refs, options: { selector, boxes, ...options }, documentId: captured.documentId },
      full,
    );
    return {
      snapshot: delta ? revision.delta() : lines.join('\n'),
      refs,
      removedRefs: revision.removedRefs,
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
