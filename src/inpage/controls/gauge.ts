import { aria } from '../aria.ts';
import { closest, rectOf } from '../dom.ts';
import type { ElementId } from '../protocol.ts';
import { elementOf } from '../registry.ts';
import { roleOf } from '../roles.ts';
import { readField } from './fields.ts';
import type { Gauge } from './protocol.ts';

/** Anything shorter is only a thumb, and its track is further out. */
const SHORTEST_TRACK_PX = 60;

export function gauge(id: ElementId): Gauge {
  const element = elementOf(id);
  const range = element instanceof HTMLInputElement && element.type === 'range' ? element : undefined;
  const isSlider = roleOf(element) === 'slider';
  const box = rectOf(element);
  const isVertical =
    aria(element, 'aria-orientation') === 'vertical' || box.height > Math.max(box.width, SHORTEST_TRACK_PX);
  const lengthOf = (part: Element) => rectOf(part)[isVertical ? 'height' : 'width'];
  const track = isSlider ? closest(element, (outer) => lengthOf(outer) >= SHORTEST_TRACK_PX) : undefined;
  const numberOf = (given: string | null | undefined, none: number) => (given ? Number(given) : none);
  const limit = isSlider ? { min: 0, max: 100 } : { min: -Number.MAX_VALUE, max: Number.MAX_VALUE };
  return {
    // JSON has no NaN, so a gauge with no value reads as its least.
    value: numberOf(range?.value ?? aria(element, 'aria-valuenow') ?? /-?[\d.]+/.exec(readField(id) ?? '')?.[0], 0),
    min: numberOf(aria(element, 'aria-valuemin') ?? range?.min, limit.min),
    max: numberOf(aria(element, 'aria-valuemax') ?? range?.max, limit.max),
    text: aria(element, 'aria-valuetext') ?? '',
    length: track ? lengthOf(track) : 0,
    isVertical,
    isNative: range !== undefined && track === range,
  };
}
