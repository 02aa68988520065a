import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';

/** Takes a PNG's path or bytes. */
export function picture(source) {
  const { width, height, data } = PNG.sync.read(typeof source === 'string' ? readFileSync(source) : source);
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
