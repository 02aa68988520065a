import type { Point } from '../../inpage/protocol.ts';

export interface TouchPageCapabilities {
  /** One finger, at points of the top page's viewport. */
  touch: {
    tap(point: Point): Promise<void>;
    /** The finger rests before it lifts, so that the page is not flung further. */
    swipe(from: Point, to: Point): Promise<void>;
  };
}
