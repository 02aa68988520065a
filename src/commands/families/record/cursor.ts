// The browser's frames hold no pointer, and drawing one in the page would change the page. So ffmpeg lays this over them.
import { crc32, deflateSync } from 'node:zlib';
import type { Point } from '../../../inpage/protocol.ts';

/** 1 is the outline and 2 the fill. */
const ARROW = [
  ...Array.from({ length: 13 }, (_, row) => (row ? `1${'2'.repeat(row - 1)}1` : '1')),
  '12222222111111',
  '12221221',
  '122101221',
  '121001221',
  '1100001221',
  '1000001221',
  '000000011',
];

function chunk(type: string, content: Buffer | number[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(content)]);
  const whole = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  whole.writeUInt32BE(content.length);
  whole.writeUInt32BE(crc32(body), whole.length - 4);
  return whole;
}

/** A clear PNG with an arrow at `tip`. It has a palette, which makes it quick enough to draw for every frame. */
export function cursorLayer(width: number, height: number, tip: Point, isPressed: boolean): Buffer {
  // Each row starts with the number of its filter.
  const rows = Buffer.alloc((width + 1) * height);
  for (const [down, colours] of ARROW.entries()) {
    for (const [across, colour] of [...colours].entries()) {
      const [x, y] = [Math.round(tip.x) + across, Math.round(tip.y) + down];
      if (x >= 0 && x < width && y >= 0 && y < height) rows[y * (width + 1) + 1 + x] = Number(colour);
    }
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('PLTE', [0, 0, 0, 255, 255, 255, ...(isPressed ? [214, 0, 42] : [0, 0, 0])]),
    chunk('tRNS', [0]),
    chunk('IDAT', deflateSync(rows, { level: 1 })),
    chunk('IEND', []),
  ]);
}
