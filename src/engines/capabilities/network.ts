import type { HeaderMap, NetworkRequest } from '../request.ts';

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

export type PausedRequest = Pick<NetworkRequest, 'url' | 'method' | 'resourceType' | 'headers'>;

export type Verdict =
  | { action: 'continue'; addHeaders?: HeaderMap }
  | { action: 'abort' }
  | { action: 'respond'; status: number; headers: HeaderMap; body: string };

export interface Login {
  username: string;
  password: string;
}

export interface Interceptor {
  /** Asked for each request, each hop of a redirect and each CORS preflight. Added headers hold for that one alone. */
  decide(request: PausedRequest): Verdict;
  /** Asked once for a request that a server challenges. */
  loginFor(origin: string): Login | undefined;
}

export interface NetworkPageCapabilities {
  /** Changes what is named, in the page and in its frames and workers, present and future. */
  emulation: (change: Emulation) => Promise<void>;
  /** Replaces the page's interceptor. While there is one, no cache or service worker answers in its place. */
  interception: (interceptor: Interceptor | undefined) => Promise<void>;
  /** Runs a script at the start of each new document, in every frame, until disposed of. */
  initScripts: (source: string) => Promise<AsyncDisposable>;
}

export interface NetworkContextCapabilities {
  /** Lets every site read the position without asking. */
  geolocation: () => Promise<void>;
}
