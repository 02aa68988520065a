import { extname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { arg } from '../../base/argument.ts';
import { except, ReinsError } from '../../base/errors.ts';
import { stateOf } from '../../base/state.ts';
import { quote, shorten } from '../../base/text.ts';
import { need } from '../../engines/capabilities.ts';
import type { Box } from '../../inpage/protocol.ts';
import type { ImageFormat } from '../../inpage/tools/protocol.ts';
import type { Doc, Page } from '../../page/page.ts';
import { settleBeforeReading } from '../../page/report/observe.ts';
import { capture, type Entry } from '../../page/snapshot/capture.ts';
import { command, READS_TAB, type TabContext } from '../../pipeline/command.ts';
import { stampedName, streamPrivate, writePrivate } from '../../store/files.ts';
import { inWorker } from '../../worker/run.ts';
import { newOutputPath } from '../shared/output-path.ts';
import { pictureTool, planShot, type ShotPlan } from '../shared/screenshot.ts';
import { notePageSeen } from '../shared/snapshot-history.ts';

const PAINT_LIMIT_MS = 100;
const LOOKS_LIKE_PATH = /\.(png|jpe?g|webp)$|^(\.{1,2}|~)?[\\/](?!\/)|^[a-z]:[\\/]/i;
const FORMATS: Record<string, ImageFormat> = { '.png': 'png', '.jpg': 'jpeg', '.jpeg': 'jpeg', '.webp': 'webp' };
const BASE64 = arg.flag('Give it in the reply, as base64, in place of a file');

interface Annotation {
  number: number;
  ref: string;
  role: string;
  name: string;
  /** In the picture's pixels. */
  box: Box;
}

interface Delivered {
  path?: string;
  size?: number;
  data?: string;
  encoding?: 'base64';
  format?: string;
}

const inline = (content: Buffer, format: string): Delivered => ({
  data: content.toString('base64'),
  encoding: 'base64',
  format,
});

function refusePathWithBase64(path: string | undefined, base64: boolean): void {
  if (path !== undefined && base64) throw new ReinsError('usage', 'Give either a path or --base64, not both.');
}

async function annotationsIn(context: TabContext, { area, density }: ShotPlan): Promise<Annotation[]> {
  const { op, page } = context;
  const { entries } = await capture(op, page, { boxes: true });
  const overlaps = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const frames = entries.filter(({ kind }) => kind === 'frame');
  /** What is scrolled out of its frame is not in the picture. */
  const showsThroughFrames = ({ doc: { host } }: Entry, box: Box): boolean => {
    const frame = host && frames.find(({ doc, id }) => doc === host.doc && id === host.id);
    return !frame?.box || (overlaps(frame.box, box) && showsThroughFrames(frame, box));
  };
  const controls = entries.filter((entry): entry is Entry & { box: Box } => {
    const { kind, covered, box } = entry;
    return kind === 'control' && !covered && !!box?.width && overlaps(box, area) && showsThroughFrames(entry, box);
  });
  const hiddenIn = async (doc: Doc) => {
    const own = controls.filter((control) => control.doc === doc);
    const ids = own.map(({ id }) => id);
    const away = await pictureTool(context, doc, 'scrolledAway', ids).catch(except('document_gone', 'stale_ref'));
    return own.filter(({ id }) => away?.includes(id));
  };
  const hidden = new Set((await Promise.all([...new Set(controls.map(({ doc }) => doc))].map(hiddenIn))).flat());
  return controls
    .filter((control) => !hidden.has(control))
    .map((entry) => {
      const { box, role, name = '' } = entry;
      const ref = page.refs.refFor(entry);
      const px = (length: number) => Math.round(length * density);
      const placed = { x: px(box.x - area.x), y: px(box.y - area.y), width: px(box.width), height: px(box.height) };
      return { number: Number(ref.slice(1)), ref, role, name, box: placed };
    });
}

/** The last picture that `--if-changed` gave. Small changes add up against it until they pass the threshold. */
const lastGiven = stateOf((_: Page): { revision: number; subject?: string; png?: Buffer } => ({ revision: 0 }));

async function changedRatio({ op }: TabContext, before: Buffer | undefined, after: Buffer): Promise<number> {
  if (!before) return 1;
  if (before.equals(after)) return 0;
  const { differentPixels, totalPixels } = await inWorker(op, 'comparePictures', before, after, 0, 'never');
  return differentPixels / totalPixels;
}

const screenshot = command({
  words: 'screenshot',
  summary: 'Save a picture of the viewport, the whole page or one element',
  details:
    'One pixel of the viewport picture is one unit of `click --x --y`. With --annotate, the label N marks the control eN.',
  examples: ['screenshot', 'screenshot page.png --full', 'screenshot e5 chart.png', 'screenshot --annotate'],
  args: {
    selector: arg.selector('Only this element').optional(),
    path: arg.path('A .png, .jpg or .webp file; by default a new one in ~/.reins/screenshots').optional(),
  },
  arrange: ([first, second]) =>
    second === undefined && LOOKS_LIKE_PATH.test(first ?? '') ? { path: first } : { selector: first, path: second },
  flags: {
    full: arg.flag('The whole page, not only the viewport').short('f'),
    awaitPaint: arg.flag('First wait up to 100 ms for the largest canvas to change'),
    scale: arg.choice(['css', 'device'], "A pixel for each CSS pixel, or for each of the device's").default('css'),
    ifChanged: arg.flag('Give no picture if it would look like the last that this option gave'),
    threshold: arg
      .number('The share of pixels that may differ and count as no change; implies --if-changed', { min: 0, max: 1 })
      .optional(),
    base64: BASE64,
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['core'],
  needs: ['rendering'],
  async run({ path: given, awaitPaint, ifChanged, threshold, base64, ...subject }, context) {
    const { op, page, settings, session } = context;
    refusePathWithBase64(given, base64);
    const format = FORMATS[extname(given ?? '').toLowerCase()] ?? settings.screenshotFormat;
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const painted = awaitPaint ? await page.call(op, page.top, 'painted', PAINT_LIMIT_MS) : undefined;
    const framing = await planShot(context, subject);
    const about = { painted, viewport: framing.viewport, url: page.url, pageChanged: notePageSeen(session, page) };

    async function deliver(png?: Buffer): Promise<Delivered & { annotations?: Annotation[] }> {
      const annotations = settings.annotate ? await annotationsIn(context, framing) : undefined;
      let image = png && format === 'png' ? png : await framing.shoot(annotations ? 'png' : format);
      if (annotations) {
        const labels = annotations.map(({ number, box }) => ({ text: String(number), box }));
        const look = [framing.density, format, settings.screenshotQuality] as const;
        const drawn = await pictureTool(context, page.top, 'redraw', image.toString('base64'), labels, ...look);
        image = Buffer.from(drawn, 'base64');
      }
      if (base64) return { ...inline(image, format), annotations };
      const { screenshotDir: folder } = settings;
      const path =
        given ??
        (folder ? join(folder, stampedName('screenshot', format)) : newOutputPath(context, 'screenshot', format));
      // Waiting for the disk would add a fifth to the time, for a file that can be made again.
      await writePrivate(path, image, { fsync: false });
      return { path, size: image.length, annotations };
    }

    if (!ifChanged && threshold === undefined) return { ...(await deliver()), ...about };
    const last = lastGiven(page);
    const now = { subject: JSON.stringify([subject, settings.annotate]), png: await framing.shoot('png') };
    const before = last.subject === now.subject ? last.png : undefined;
    const pixelChangeRatio = await changedRatio(context, before, now.png);
    const changed = !before || pixelChangeRatio > (threshold ?? 0);
    const delivered = changed ? await deliver(now.png) : {};
    if (changed) Object.assign(last, now);
    return { ...delivered, changed, revision: ++last.revision, pixelChangeRatio, threshold: threshold ?? 0, ...about };
  },
  render({ path, data, annotations = [], painted }) {
    if (path === undefined && data === undefined) return 'The page looks as it did in the last screenshot.';
    const legend = annotations.map(
      ({ number, ref, role, name }) => `  [${number}] ${ref} ${role}${name && ` ${quote(shorten(name, 80))}`}`,
    );
    const saved = `✓ Screenshot saved to ${path}${painted === false ? ' (the canvas did not change)' : ''}`;
    return data ?? [saved, ...legend].join('\n');
  },
});

const pdf = command({
  words: 'pdf',
  summary: 'Print the page to a PDF',
  examples: ['pdf invoice.pdf', 'pdf --landscape --background'],
  args: { path: arg.path('Where to save it; by default a new file in ~/.reins/pdfs').optional() },
  flags: {
    landscape: arg.flag('Turn the paper on its side'),
    background: arg.flag('Print background colours and images'),
    base64: BASE64,
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['debug'],
  needs: ['pdf'],
  async run({ path: given, base64, ...options }, context): Promise<Delivered> {
    const { op, page, settings } = context;
    refusePathWithBase64(given, base64);
    if (FORMATS[extname(given ?? '').toLowerCase()])
      throw new ReinsError('usage', 'That path names a picture, not a PDF.', { hint: 'Use `reins screenshot`.' });
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const print = () => need(page.driver, 'pdf')(options);
    if (base64) return inline(await page.ask(op, () => buffer(print())), 'pdf');
    const path = given ?? newOutputPath(context, 'pdf', 'pdf');
    return { path, size: await page.ask(op, () => streamPrivate(path, print)) };
  },
  render: ({ path, data }) => data ?? `✓ PDF saved to ${path}`,
});

export const screenshots = { screenshot, pdf };
