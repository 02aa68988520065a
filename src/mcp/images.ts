// Pictures for a model: no larger than it can take, with the scale that turns its coordinates back into the page's.
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';

const JPEG_QUALITY = 80;

interface Pixels {
  width: number;
  height: number;
  /** Red, green, blue and alpha, row by row. */
  data: Buffer;
}

export interface Picture {
  bytes: Buffer;
  mimeType: string;
  width: number;
  height: number;
  /** Its size over the original's. */
  scale: number;
}

/** Each new pixel is the mean of those that it covers, which keeps thin lines and text. */
function shrink({ width, height, data }: Pixels, scale: number): Pixels {
  const [across, down] = [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
  const sums = new Uint32Array(across * down * 4);
  const counts = new Uint32Array(across * down);
  for (let y = 0, from = 0; y < height; y++) {
    const row = Math.floor((y * down) / height) * across;
    for (let x = 0; x < width; x++) {
      const to = row + Math.floor((x * across) / width);
      counts[to] = (counts[to] ?? 0) + 1;
      for (let at = to * 4; at < to * 4 + 4; at++) sums[at] = (sums[at] ?? 0) + (data[from++] ?? 0);
    }
  }
  const means = Uint8Array.from(sums, (sum, at) => Math.round(sum / (counts[at >> 2] ?? 1)));
  return { width: across, height: down, data: Buffer.from(means.buffer) };
}

/** Undefined for anything but PNG and JPEG. */
export function fitPicture(bytes: Buffer, longestSide: number): Picture | undefined {
  const isPng = bytes.toString('latin1', 1, 4) === 'PNG';
  if (!isPng && bytes.toString('hex', 0, 2) !== 'ffd8') return undefined;
  const mimeType = isPng ? 'image/png' : 'image/jpeg';
  // A PNG's header gives its size, so the usual screenshot is never decoded.
  const decoded = isPng ? undefined : jpeg.decode(bytes, { maxMemoryUsageInMB: 1024 });
  const { width, height } = decoded ?? { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  const scale = longestSide / Math.max(width, height);
  if (scale >= 1) return { bytes, mimeType, width, height, scale: 1 };
  const small = shrink(decoded ?? PNG.sync.read(bytes), scale);
  return {
    bytes: isPng ? PNG.sync.write(Object.assign(new PNG(), small)) : jpeg.encode(small, JPEG_QUALITY).data,
    mimeType,
    width: small.width,
    height: small.height,
    scale: Number(scale.toPrecision(4)),
  };
}
