// Taking a picture of a tab, for the families that save one or compare two.
import { ReinsError } from '../../base/errors.ts';
import type { Box } from '../../inpage/protocol.ts';
import type { ImageFormat, PictureTool } from '../../inpage/tools/protocol.ts';
import { whenReady } from '../../page/input/obstacles.ts';
import { toPageBoxes } from '../../page/snapshot/capture.ts';
import { resolve } from '../../page/targets.ts';
import { pageTool } from '../../page/tools.ts';
import type { TabContext } from '../../pipeline/command.ts';

/** Browsers cannot draw a picture with a longer side. */
const LONGEST_SIDE_PX = 16_383;

export const pictureTool = pageTool<PictureTool>('picture', async () => (await import('inpage:tools/picture')).default);

export interface Subject {
  selector?: string;
  full?: boolean;
  /** `css` gives a pixel for each CSS pixel, whatever the device. */
  scale?: 'css' | 'device';
}

export interface ShotPlan {
  /** What the picture shows, in the viewport's coordinates. */
  area: Box;
  /** The picture's pixels for each CSS pixel. */
  density: number;
  viewport: { width: number; height: number };
  shoot(format: ImageFormat): Promise<Buffer>;
}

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

/** An app that scrolls inside a pane is no taller than its window, however much it holds. */
async function warnOfInnerScroller(context: TabContext): Promise<void> {
  const { page } = context;
  const found = page.driver.capabilities.agentScript && (await pictureTool(context, page.top, 'innerScroller'));
  if (!found) return;
  const ref = page.refFor({ doc: page.top, ...found.pane });
  context.warn(
    `The picture is not whole: a pane that scrolls by itself shows ${found.shown} of its ${found.whole} px. ` +
      `Use \`scroll down --selector ${ref}\` and take another, or make the window taller with \`set viewport\`.`,
  );
}

export async function planShot(context: TabContext, { selector, full, scale = 'css' }: Subject): Promise<ShotPlan> {
  const { op, page, settings } = context;
  if (selector !== undefined && full) throw new ReinsError('usage', 'Give either a selector or --full, not both.');
  const element = selector === undefined ? undefined : await boxOfElement(context, selector);
  const [{ scrollX, scrollY, pageWidth, pageHeight, pixelRatio, ...layout }, seen] = await Promise.all([
    page.call(op, page.top, 'viewport'),
    page.driver.capabilities.agentScript && pictureTool(context, page.top, 'visibleArea'),
  ]);
  if (full) await warnOfInnerScroller(context);
  const visible = seen ?? { x: scrollX, y: scrollY, ...layout, zoom: 1 };
  const wanted: Box = element
    ? { ...element, x: element.x + scrollX, y: element.y + scrollY }
    : full
      ? { x: 0, y: 0, width: pageWidth, height: pageHeight }
      : visible;
  const density = scale === 'css' ? 1 : pixelRatio;
  const longest = Math.floor(LONGEST_SIDE_PX / density);
  const fit = (length: number) => Math.max(1, Math.min(Math.round(length), longest));
  const clip = { x: wanted.x, y: wanted.y, width: fit(wanted.width), height: fit(wanted.height) };
  const uncut = Math.round(Math.max(wanted.width, wanted.height));
  if (uncut > longest) context.warn(`The picture holds the first ${longest} of ${uncut} px.`);
  const beyondViewport =
    wanted.x < visible.x ||
    wanted.y < visible.y ||
    wanted.x + wanted.width > visible.x + visible.width ||
    wanted.y + wanted.height > visible.y + visible.height;
  // Without a clip the browser copies the screen as it is, which is quicker.
  const isScreen = wanted === visible && density === pixelRatio && visible.zoom === 1;
  const request = isScreen ? {} : { clip, beyondViewport, scale: density / pixelRatio };
  return {
    area: { ...clip, x: clip.x - scrollX, y: clip.y - scrollY },
    density,
    viewport: { width: Math.round(visible.width), height: Math.round(visible.height) },
    shoot: (format) =>
      page.ask(op, () => page.driver.screenshot({ format, quality: settings.screenshotQuality, ...request })),
  };
}
