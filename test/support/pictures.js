import { readFileSync } from 'node:fs';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';

/** Takes the path or the bytes of a PNG or a JPEG. */
export function picture(source) {
  const bytes = typeof source === 'string' ? readFileSync(source) : source;
  const { width, height, data } = bytes[0] === 0xff ? jpeg.decode(bytes) : PNG.sync.read(bytes);
  const at = (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
  /** The nearest primary colour, which survives compression, as in `f00`. */
  const colour = (x, y) =>
    at(x, y)
      .map((level) => (level > 127 ? 'f' : '0'))
      .join('');
  /** The box around every pixel of a colour. */
  function boxOf(wanted) {
    let [left, top, right, bottom] = [width, height, -1, -1];
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (colour(x, y) !== wanted) continue;
        [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
      }
    }
    return right < 0 ? undefined : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
  }
  return { width, height, at, colour, boxOf };
}
