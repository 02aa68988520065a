// WebDriver gives a PNG of the viewport. Any other picture is put together from those.
import { ReinsError } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import type { Point } from '../../inpage/protocol.ts';
import { inWorker } from '../../worker/run.ts';
import type { Shot } from '../../worker/stitch.ts';
import type { ScreenshotRequest } from '../driver.ts';

/** The height follows it. */
const PNG_WIDTH_AT = 16;
const STITCH_LIMIT_MS = 60_000;

export interface View extends Point {
  width: number;
  height: number;
  /** The width with the scroll bar, which the picture has too. */
  fullWidth: number;
}

export interface ViewportCapture {
  /** Scrolls as near to `to` as the page goes, waits for it to be drawn, and gives what is in view. */
  scrollTo(to?: Point): Promise<View>;
  capture(): Promise<Buffer>;
}

export async function screenshot(viewport: ViewportCapture, request: ScreenshotRequest): Promise<Buffer> {
  const { format, quality, clip, scale = 1 } = request;
  if (format === 'webp')
    throw new ReinsError('unsupported', 'WebKit takes no WebP pictures.', { hint: 'Use .png or .jpg.' });
  const start = await viewport.scrollTo();
  const first = await viewport.capture();
  if (!clip && format === 'png') return first;

  const ratio = first.readUInt32BE(PNG_WIDTH_AT) / start.fullWidth;
  const area = clip ?? { ...start, width: start.fullWidth, height: first.readUInt32BE(PNG_WIDTH_AT + 4) / ratio };
  const shots: Shot[] = [];
  if (!request.beyondViewport) shots.push({ png: first, view: start, from: area });
  else {
    try {
      for (let y = area.y; y < area.y + area.height; y += Math.max(1, start.height))
        for (let x = area.x; x < area.x + area.width; x += Math.max(1, start.width))
          shots.push({ view: await viewport.scrollTo({ x, y }), png: await viewport.capture(), from: { x, y } });
    } finally {
      await viewport.scrollTo(start);
    }
  }
  using op = new Operation(STITCH_LIMIT_MS);
  const jpegQuality = format === 'png' ? undefined : quality;
  return Buffer.from(await inWorker(op, 'stitch', shots, { area, ratio, scale, jpegQuality }));
}
