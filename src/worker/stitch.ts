// Puts a picture together from shots of a viewport.
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';

interface Place {
  x: number;
  y: number;
}

export interface Shot {
  png: Uint8Array;
  /** Where the viewport was in the page. */
  view: Place;
  /** The shot supplies the picture from here on. */
  from: Place;
}

export interface Stitching {
  /** In the page's coordinates. */
  area: Place & { width: number; height: number };
  /** A shot's pixels for each of the page's. */
  ratio: number;
  scale: number;
  /** Without it, a PNG. */
  jpegQuality: number | undefined;
}

export function stitch(shots: Shot[], { area, ratio, scale, jpegQuality }: Stitching): Uint8Array {
  const zoom = ratio * scale;
  const [width = 1, height = 1] = [area.width, area.height].map((length) => Math.max(1, Math.round(length * zoom)));
  const picture = new PNG({ width, height });
  picture.data.fill(255);
  const sourceOf = (index: number, offset: number) => Math.floor((offset + (index + 0.5) / zoom) * ratio);
  for (const { png, view, from } of shots) {
    const pixels = PNG.sync.read(Buffer.from(png));
    for (let y = Math.max(0, Math.floor((from.y - area.y) * zoom)); y < height; y++) {
      const row = sourceOf(y, area.y - view.y);
      if (row >= pixels.height) break;
      for (let x = Math.max(0, Math.floor((from.x - area.x) * zoom)); x < width && row >= 0; x++) {
        const column = sourceOf(x, area.x - view.x);
        if (column >= pixels.width) break;
        if (column >= 0)
          picture.data.writeUInt32LE(pixels.data.readUInt32LE(4 * (row * pixels.width + column)), 4 * (y * width + x));
      }
    }
  }
  return jpegQuality === undefined ? PNG.sync.write(picture) : jpeg.encode(picture, jpegQuality).data;
}
