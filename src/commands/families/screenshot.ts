import { join } from 'node:path';
import { arg } from '../../base/argument.ts';
import { ReinsError } from '../../base/errors.ts';
import { reinsHome } from '../../base/home.ts';
import type { Box } from '../../inpage/protocol.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { settleBeforeReading } from '../../page/report/observe.ts';
import { toPageBoxes } from '../../page/snapshot/capture.ts';
import { resolve } from '../../page/targets.ts';
import { stampedName, writePrivate } from '../../store/files.ts';
import { command, type TabContext } from '../command.ts';
import { notePageSeen } from '../page-seen.ts';
import { READS_TAB } from '../traits.ts';

const PAINT_LIMIT_MS = 100;
/** Browsers cannot draw a taller picture. */
const TALLEST_PX = 16_384;
const LOOKS_LIKE_PATH = /\.(png|jpe?g|webp)$|^(\.{1,2}|~)?[\\/](?!\/)|^[a-z]:[\\/]/i;

/** In the viewport's coordinates, once the element has been scrolled into it. */
async function boxOfElement(context: TabContext, selector: string): Promise<Box> {
  const { op, page } = context;
  const target = await resolve(context, selector, 'read');
  await whenReady<{ outcome: 'ready' }>(context, target, async () => ({
    outcome: (await page.call(op, target.doc, 'state', target.id)).visible ? 'ready' : 'hidden',
  }));
  await page.call(op, target.doc, 'scrollIntoView', target.id);
  if (target.doc.host) for (const doc of [target.doc, page.top]) await page.call(op, doc, 'nextFrame');
  const own = await page.call(op, target.doc, 'box', target.id);
  return (await toPageBoxes(op, page, target.doc, [own]))[0] ?? own;
}

const screenshot = command({
  words: 'screenshot',
  summary: 'Save a picture of the viewport, the whole page or one element',
  details: 'One pixel of the viewport picture is one unit of `click --x --y`.',
  examples: ['screenshot', 'screenshot page.png --full', 'screenshot @e5 chart.png'],
  args: {
    selector: arg.selector('Only this element').optional(),
    path: arg.path('Where to save it; by default a new file in ~/.reins/screenshots').optional(),
  },
  arrange: ([first, second]) =>
    second === undefined && LOOKS_LIKE_PATH.test(first ?? '') ? { path: first } : { selector: first, path: second },
  flags: {
    full: arg.flag('The whole page, not only the viewport').short('f'),
    awaitPaint: arg.flag('First wait up to 100 ms for the largest canvas to change'),
  },
  ...READS_TAB,
  policy: ['snapshot'],
  profiles: ['core'],
  async run({ selector, path: given, full, awaitPaint }, context) {
    const { op, page, settings, session, caller } = context;
    if (selector !== undefined && full) throw new ReinsError('usage', '`screenshot` takes either SEL or --full.');
    const format = /\.jpe?g$/i.test(given ?? '')
      ? 'jpeg'
      : /\.png$/i.test(given ?? '')
        ? 'png'
        : settings.screenshotFormat;
    const path =
      given ??
      join(settings.screenshotDir ?? join(reinsHome(caller.env), 'screenshots'), stampedName('screenshot', format));
    await settleBeforeReading(op, page, settings.settle, settings.settleMs);
    const painted = awaitPaint ? await page.call(op, page.top, 'painted', PAINT_LIMIT_MS) : undefined;
    const element = selector === undefined ? undefined : await boxOfElement(context, selector);
    const { width, height, scrollX, scrollY, pageWidth, pageHeight } = await page.call(op, page.top, 'viewport');

    const wanted = element
      ? { ...element, x: element.x + scrollX, y: element.y + scrollY }
      : full
        ? { x: 0, y: 0, width: pageWidth, height: pageHeight }
        : undefined;
    const clip = wanted && { ...wanted, height: Math.min(wanted.height, TALLEST_PX) };
    if (wanted && wanted.height > TALLEST_PX)
      context.warn(`The picture holds the first ${TALLEST_PX} of ${Math.round(wanted.height)} px.`);
    const beyondViewport = element
      ? element.x < 0 || element.y < 0 || element.x + element.width > width || element.y + element.height > height
      : full;
    const image = await page.ask(op, () =>
      page.driver.screenshot({ format, quality: settings.screenshotQuality, clip, beyondViewport }),
    );
    await writePrivate(path, image);
    return { path, painted, viewport: { width, height }, url: page.url, pageChanged: notePageSeen(session, page) };
  },
  render: ({ path, painted }) =>
    `✓ Screenshot saved to ${path}${painted === false ? ' (the canvas did not change)' : ''}`,
});

export const screenshots = { screenshot };
