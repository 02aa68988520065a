import { arg } from '../../../base/argument.ts';
import { ReinsError } from '../../../base/errors.ts';
import { count, oneLine } from '../../../base/text.ts';
import { settleBeforeReading } from '../../../page/report/observe.ts';
import { capture } from '../../../page/snapshot/capture.ts';
import { view } from '../../../page/snapshot/view.ts';
import { resolve } from '../../../page/targets.ts';
import { ACTS_ON_TAB, command, READS_TAB, type TabContext } from '../../../pipeline/command.ts';
import { writePrivate } from '../../../store/files.ts';
import { inWorker } from '../../../worker/run.ts';
import { openWithoutView, WAIT_UNTIL } from '../../shared/navigate.ts';
import { newOutputPath } from '../../shared/output-path.ts';
import { planShot } from '../../shared/screenshot.ts';
import { lastSnapshot, type Taken } from '../../shared/snapshot-history.ts';
import { notAPicture, readPicture, readSnapshot, tidyLines } from './baseline.ts';

const SELECTOR = arg.selector('Only this element').optional().short('s');
const SNAPSHOT_FLAGS = {
  selector: SELECTOR,
  interactive: arg.boolean('Only controls, headings, alerts and validation errors').optional().short('i'),
  compact: arg.boolean('Leave out regions that have no name').optional().short('c'),
  depth: arg.integer('Only lines nested at most this deep', { min: 0 }).optional().short('d'),
  urls: arg.boolean("With each link's address").optional().short('u'),
};
const PICTURE_FLAGS = {
  output: arg.path('Where to save the picture of the differences; by default in ~/.reins/diffs').optional().short('o'),
  threshold: arg.number('How far two colours may differ and still match', { min: 0, max: 1 }).default(0.1).short('t'),
  full: arg.flag('The whole page, not only the viewport').short('f'),
};

async function linesNow(context: TabContext, { selector, boxes, ...options }: Taken['options']): Promise<string[]> {
  const { op, page } = context;
  const root = selector === undefined ? page.scope : await resolve(context, selector, 'read');
  const captured = await capture(op, page, { root, boxes });
  return view(captured, page, { ...options, isPart: selector !== undefined }).lines;
}

function compareLines({ op }: TabContext, before: string[], after: string[]) {
  op.waitingFor = 'the snapshots to be compared';
  return inWorker(op, 'diffLines', tidyLines(before), tidyLines(after));
}

function renderLines({ diff, additions, removals, unchanged }: Awaited<ReturnType<typeof compareLines>>): string {
  if (!diff) return '✓ The snapshots are the same';
  return `${diff}${count(additions, 'line')} added, ${removals} removed, ${unchanged} unchanged`;
}

async function comparePictures(
  context: TabContext,
  [before, after]: [Buffer, Buffer],
  { output, threshold }: { output?: string; threshold: number },
) {
  context.op.waitingFor = 'the pictures to be compared';
  const draws = output ? 'always' : 'ifDifferent';
  const { drawing, ...counts } = await inWorker(context.op, 'comparePictures', before, after, threshold, draws);
  const match = counts.differentPixels === 0;
  const diffPath = output ?? (match ? null : newOutputPath(context, 'diff', 'png'));
  if (diffPath && drawing) await writePrivate(diffPath, drawing);
  return { match, mismatchPercentage: (100 * counts.differentPixels) / counts.totalPixels, ...counts, diffPath };
}

function renderPictures(result: Awaited<ReturnType<typeof comparePictures>>): string {
  const { match, mismatchPercentage, differentPixels, totalPixels, dimensionMismatch: sizes, diffPath } = result;
  if (match) return '✓ The pictures match';
  const size = ({ width, height }: { width: number; height: number }) => `${width} by ${height}`;
  return [
    `${Number(mismatchPercentage.toPrecision(3))}% of the pixels differ (${differentPixels} of ${totalPixels})`,
    ...(sizes ? [`  The size went from ${size(sizes.expected)} to ${size(sizes.actual)}`] : []),
    `  They are red in ${diffPath}`,
  ].join('\n');
}

const diffSnapshot = command({
  words: 'diff snapshot',
  summary: "Compare the page with the tab's last snapshot, or with a saved one",
  details: 'Refs are left out. Without --baseline, the page is read with the options of the last snapshot.',
  examples: ['diff snapshot', 'diff snapshot --baseline before.txt --selector "#main" --compact'],
  flags: {
    baseline: arg.path('A file with the output of `snapshot`').with({ isRead: true }).optional().short('b'),
    ...SNAPSHOT_FLAGS,
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['debug'],
  async run({ baseline, ...flags }, context) {
    const { op, page, settings } = context;
    const last = baseline ? { lines: await readSnapshot(baseline), options: {} } : lastSnapshot(page);
    const before = last ?? { lines: [], options: {} };
    if (!last)
      context.warn(
        'This tab has no snapshot to compare with, so every line counts as added. Run `reins snapshot` before the change, or name a saved one with --baseline.',
      );
    const given = Object.entries(flags).filter(([, value]) => value !== undefined);
    const earlier: Record<string, unknown> = before.options;
    const [other] = baseline || !last ? [] : given.filter(([key, value]) => value !== (earlier[key] ?? false));
    if (other) context.warn(`The last snapshot was not taken with this --${other[0]}, which may show as changes.`);
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    return compareLines(
      context,
      before.lines,
      await linesNow(context, { ...before.options, ...Object.fromEntries(given) }),
    );
  },
  render: renderLines,
});

const diffScreenshot = command({
  words: 'diff screenshot',
  summary: 'Compare the page with a saved screenshot, pixel by pixel',
  examples: ['diff screenshot --baseline before.png', 'diff screenshot -b before.png -o diff.png -t 0.2'],
  flags: {
    baseline: arg.path('The picture to compare with').with({ isRead: true }).short('b'),
    selector: SELECTOR,
    ...PICTURE_FLAGS,
    scale: arg.choice(['css', 'device'], 'The scale at which the baseline was taken').default('css'),
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['debug'],
  needs: ['rendering'],
  async run({ baseline, ...options }, context) {
    const { op, page, settings } = context;
    if (options.output === baseline) throw new ReinsError('usage', '--output would overwrite the baseline.');
    const before = await readPicture(context, baseline);
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const after = await (await planShot(context, options)).shoot('png');
    return comparePictures(context, [before, after], options).catch((error: unknown) => {
      throw error instanceof ReinsError && error.code === 'failed' ? notAPicture(baseline) : error;
    });
  },
  render: renderPictures,
});

const diffUrl = command({
  words: 'diff url',
  summary: 'Open two pages in turn and compare them',
  details: 'The tab stays on the second.',
  examples: ['diff url staging.example.com example.com', 'diff url localhost:3000 localhost:4000 --screenshot'],
  args: { url1: arg.url('The page before'), url2: arg.url('The page after') },
  flags: {
    screenshot: arg.flag('Compare pictures of them too'),
    waitUntil: WAIT_UNTIL,
    ...SNAPSHOT_FLAGS,
    ...PICTURE_FLAGS,
  },
  ...ACTS_ON_TAB,
  starts: true,
  policy: ['navigate', 'snapshot'],
  profiles: ['debug'],
  deadlineMs: (_, { timeout }) => 2 * timeout,
  async run({ url1, url2, screenshot, waitUntil = 'load', output, threshold, full, ...options }, context) {
    const wantsPictures = screenshot || output !== undefined;
    async function read(url: string) {
      await openWithoutView(context, url, waitUntil);
      const lines = await linesNow(context, options);
      const framing = wantsPictures ? await planShot(context, { selector: options.selector, full }) : undefined;
      return { lines, png: await framing?.shoot('png') };
    }
    const before = await read(url1);
    const after = await read(url2);
    const diff = await compareLines(context, before.lines, after.lines);
    return {
      url1,
      url2,
      snapshot1: before.lines.join('\n'),
      snapshot2: after.lines.join('\n'),
      diff: { ...diff, identical: !diff.changed, deletions: diff.removals },
      screenshot:
        before.png && after.png && (await comparePictures(context, [before.png, after.png], { output, threshold })),
    };
  },
  render: ({ url1, url2, diff, screenshot }) =>
    [
      `${oneLine(url1)} → ${oneLine(url2)}`,
      renderLines(diff),
      ...(screenshot ? [renderPictures(screenshot)] : []),
    ].join('\n'),
});

export const diffs = { diffSnapshot, diffScreenshot, diffUrl };
