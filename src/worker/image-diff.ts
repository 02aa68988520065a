// Compares PNG pictures.
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import { ReinsError } from '../base/errors.ts';

const MOST_PIXELS = 40_000_000;
const DIFFERENT = Buffer.from([255, 0, 0, 255]);

export interface Comparison {
  differentPixels: number;
  totalPixels: number;
  /** Null if both have the same size. */
  dimensionMismatch: Record<'expected' | 'actual', { width: number; height: number }> | null;
  /** The first picture, faded, with what differs in red. */
  drawing: Uint8Array | undefined;
}

function checkSize(width: number, height: number): void {
  if (width * height <= MOST_PIXELS) return;
  throw new ReinsError('limit_reached', `A picture of ${width} by ${height} px is too large to compare.`, {
    hint: `The limit is ${MOST_PIXELS / 1e6} million pixels. Compare the viewport or one element.`,
  });
}

function decode(bytes: Uint8Array): PNG {
  const png = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    checkSize(png.readUInt32BE(16), png.readUInt32BE(20));
    return PNG.sync.read(png);
  } catch (cause) {
    throw cause instanceof ReinsError ? cause : new ReinsError('failed', 'The picture is damaged.', { cause });
  }
}

function cropped({ data, width: whole }: PNG, width: number, height: number): Buffer {
  const row = (y: number) => data.subarray(4 * y * whole, 4 * (y * whole + width));
  return Buffer.concat(Array.from({ length: height }, (_, y) => row(y)));
}

/** `tolerance` is how far apart two colours may be, from 0 to 1. What only one picture covers counts as different. */
export function comparePictures(
  before: Uint8Array,
  after: Uint8Array,
  tolerance: number,
  draws: 'always' | 'ifDifferent' | 'never',
): Comparison {
  const [expected, actual] = [decode(before), decode(after)];
  const [width, height] = [Math.min(expected.width, actual.width), Math.min(expected.height, actual.height)];
  const whole = { width: Math.max(expected.width, actual.width), height: Math.max(expected.height, actual.height) };
  checkSize(whole.width, whole.height);
  const marked = Buffer.alloc(4 * width * height);
  const shared = [cropped(expected, width, height), cropped(actual, width, height)] as const;
  const different = pixelmatch(...shared, marked, width, height, { threshold: tolerance, includeAA: true });
  const totalPixels = whole.width * whole.height;
  const unshared = totalPixels - width * height;
  const sizeOf = (picture: PNG) => ({ width: picture.width, height: picture.height });
  const draw = () => {
    const picture = new PNG(whole);
    picture.data.fill(DIFFERENT);
    for (let y = 0; y < height; y++) marked.copy(picture.data, 4 * y * whole.width, 4 * y * width, 4 * (y + 1) * width);
    return PNG.sync.write(picture, { filterType: 2, deflateLevel: 3 });
  };
  const differentPixels = different + unshared;
  return {
    differentPixels,
    totalPixels,
    dimensionMismatch: unshared ? { expected: sizeOf(expected), actual: sizeOf(actual) } : null,
    drawing: draws === 'always' || (draws === 'ifDifferent' && differentPixels) ? draw() : undefined,
  };
}
