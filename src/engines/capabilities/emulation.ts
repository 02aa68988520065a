import type { HeaderMap } from '../request.ts';

export interface Viewport {
  width: number;
  height: number;
  deviceScaleFactor: number;
  /** A touch screen that obeys the page's viewport tag. */
  mobile: boolean;
}

export interface Media {
  colorScheme?: 'dark' | 'light' | 'no-preference';
  reducedMotion?: boolean;
  type?: 'print' | 'screen';
}

/** What a page is made to believe. What is left out stays as the browser has it. */
export interface Emulation {
  viewport?: Viewport;
  /** Empty for the browser's own. */
  userAgent?: string;
  position?: { latitude: number; longitude: number; accuracy: number };
  offline?: boolean;
  media?: Media;
  /** Added to every request. */
  headers?: HeaderMap;
}
