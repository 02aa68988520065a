// WebDriver gives a PNG of the viewport. Any other picture is put together from those.
import { ReinsError } from '../../base/errors.ts';
import type { Point } from '../../inpage/protocol.ts';
import type { ScreenshotRequest } from '../driver.ts';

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

  const { PNG } = await import('pngjs');
  let shot = { view: start, pixels: PNG.sync.read(first) };
  const ratio = shot.pixels.width / start.fullWidth;
  const area = clip ?? { ...start, width: start.fullWidth, height: shot.pixels.height / ratio };
  const zoom = ratio * scale;
  const [width = 1, height = 1] = [area.width, area.height].map((length) => Math.max(1, Math.round(length * zoom)));
  const picture = new PNG({ width, height });
  picture.data.fill(255);

  /** Copies what the shot has of the picture from `left` and `top` on. */
  function paste(left: number, top: number): void {
    const { view, pixels } = shot;
    const sourceOf = (index: number, offset: number) => Math.floor((offset + (index + 0.5) / zoom) * ratio);
    for (let y = Math.max(0, Math.floor((top - area.y) * zoom)); y < height; y++) {
      const row = sourceOf(y, area.y - view.y);
      if (row >= pixels.height) break;
      for (let x = Math.max(0, Math.floor((left - area.x) * zoom)); x < width && row >= 0; x++) {
        const column = sourceOf(x, area.x - view.x);
        if (column >= pixels.width) break;
        if (column >= 0)
          picture.data.writeUInt32LE(pixels.data.readUInt32LE(4 * (row * pixels.width + column)), 4 * (y * width + x));
      }
    }
  }

  if (!request.beyondViewport) paste(area.x, area.y);
  else {
    try {
      for (let y = area.y; y < area.y + area.height; y += Math.max(1, start.height)) {
        for (let x = area.x; x < area.x + area.width; x += Math.max(1, start.width)) {
          shot = { view: await viewport.scrollTo({ x, y }), pixels: PNG.sync.read(await viewport.capture()) };
          paste(x, y);
        }
      }
    } finally {
      await viewport.scrollTo(start);
    }
  }
  return format === 'png' ? PNG.sync.write(picture) : (await import('jpeg-js')).default.encode(picture, quality).data;
}
