// What only some engines can do. A command lists those that it needs, and is refused before it starts without them.

import type { Emitter } from '../base/emitter.ts';
import { ReinsError } from '../base/errors.ts';
import type { ElementId, Point } from '../inpage/protocol.ts';
import type { FrameInfo, PageDriver } from './driver.ts';
import type { HeaderMap, NetworkRequest } from './request.ts';

export interface PageCapabilities {
  /** Runs the body of an async function in the agent's world, with the agent as `this`. The result travels as JSON. */
  agentScript: (frame: FrameInfo, body: string) => Promise<unknown>;
  /** What the page, its frames and its workers log. */
  console: Emitter<{ message: ConsoleMessage }>;
  sources: {
    /** The scripts at these addresses that the page, its frames and its workers still hold. */
    scriptsAt(urls: string[]): Promise<ScriptInfo[]>;
    /** Until disposed of, a fetch of this address is Reins's own, and stays out of the page's logs. */
    hideFetch(url: string): Disposable;
  };
  /** The rules that match an element, and then those of each ancestor. Each list goes from the weakest to the strongest. */
  styleRules: (frame: FrameInfo, element: ElementId) => Promise<StyleRule[][]>;
  /**
   * Calls `onFrame` with the page as it looks now and after each change, until the result is disposed of.
   * Any number of watchers share one stream of frames, encoded as the first of them asked.
   */
  screencast: (onFrame: (frame: ScreencastFrame) => void, options?: ScreencastOptions) => Promise<Disposable>;
  /** One raw event from a person's touch screen. */
  touchInput: (input: {
    type: 'touchStart' | 'touchMove' | 'touchEnd' | 'touchCancel';
    touchPoints: { x: number; y: number; id?: number }[];
    modifiers: number;
  }) => Promise<unknown>;
  pdf: (options: { landscape: boolean; background: boolean }) => AsyncIterable<Buffer>;
  /** Until disposed of, a PDF that one of these frames or their popups would show is downloaded. */
  pdfDownloads: (frameIds: () => string[]) => Promise<AsyncDisposable>;
  /** A `profile` samples the page's scripts; a `timeline` adds the network, rendering and pictures. */
  tracing: (kind: 'timeline' | 'profile', categories?: string[]) => Promise<Trace>;
  webTools: {
    events: Emitter<{ changed: undefined }>;
    /** Starts to follow the page's tools. */
    enable(): Promise<void>;
    list(): WebTool[];
    invoke(tool: WebTool, input: object): Promise<WebToolCall>;
  };

  /** One finger, at points of the top page's viewport. */
  touch: {
    tap(point: Point): Promise<void>;
    /** The finger rests before it lifts, so that the page is not flung further. */
    swipe(from: Point, to: Point): Promise<void>;
  };

  /** Changes what is named, in the page and in its frames and workers, present and future. */
  emulation: (change: Emulation) => Promise<void>;
  /** Replaces the page's interceptor. While there is one, no cache or service worker answers in its place. */
  interception: (interceptor: Interceptor | undefined) => Promise<void>;
  /** Runs a script at the start of each new document, in every frame, until disposed of. */
  initScripts: (source: string) => Promise<AsyncDisposable>;

  /** Until disposed of, it answers the page's requests for passkeys in place of the real ones. */
  authenticator: () => Promise<Authenticator>;

  webStorage: {
    area(frame: FrameInfo, name: StorageAreaName): Promise<StorageArea>;
    /** Until disposed of, a top document of `origin` starts with those of `items` that its sessionStorage lacks. */
    seedSession(origin: string, items: StorageItem[]): Promise<AsyncDisposable>;
  };

  /** Shows the agent what scripts cannot see. */
  discovery: {
    revealListeners(frame: FrameInfo): Promise<void>;
    /** Checks the elements that the agent suspects of hiding a closed shadow root. True if any did. */
    revealClosedRoots(frame: FrameInfo): Promise<boolean>;
  };
  fileChooser: {
    /** Until disposed of, each file chooser goes to `onOpen`, and none is shown. */
    intercept(onOpen: (chooser: FileChooser) => void): Promise<Disposable>;
    /** Drops files on a point, as from a file manager. */
    drop(point: Point, paths: string[]): Promise<void>;
  };
  interrupt: {
    /** Ends the script that is blocking the page. */
    stopScript(): Promise<void>;
    /** The page has begun the last script that `evaluate` gave it, and has not finished it. */
    isEvaluating(): boolean;
  };
}

export interface ContextCapabilities {
  /** Lets every site read the position without asking. */
  geolocation: () => Promise<void>;
  permissions: (setting: PermissionSetting) => Promise<void>;

  cookies: {
    all(): Promise<Cookie[]>;
    /** Leaves out those that the browser refuses. One that has expired removes the cookie that it would replace. */
    set(cookies: Cookie[]): Promise<void>;
  };
  scratchPage: () => Promise<ScratchPage>;

  /** The pages that someone else opened. */
  openPages: {
    /** The endpoint is this one page, and can open no other. */
    solePageId: string | undefined;
    list(): Promise<OpenPage[]>;
    /** Which of `pages` the person is looking at. */
    front(pages: OpenPage[]): Promise<OpenPage | undefined>;
    /** Makes it a page of the context. One that the browser has put to sleep is woken. */
    join(id: string): Promise<PageDriver>;
    /** Lets go of a page, which stays open. */
    leave(page: PageDriver): Promise<void>;
  };
  /** The Chrome DevTools Protocol itself, confined to this context. */
  rawProtocol: {
    send(page: PageDriver, method: string, params: Record<string, unknown>): Promise<unknown>;
    /** To the browser, or with an id to that page. */
    connect(client: ProtocolClient, pageId?: string): Promise<ProtocolChannel>;
    /** Only where the browser has windows. */
    openDevTools(page: PageDriver): Promise<void>;
  };

  /** Lets the agent use the clipboard, until disposed of. */
  clipboard: (origin: string) => Promise<AsyncDisposable>;
}

export type Capability = keyof PageCapabilities | keyof ContextCapabilities;

export function need<All, Name extends keyof All & Capability>(
  holder: { capabilities: Partial<All> },
  name: Name,
): NonNullable<Partial<All>[Name]> {
  const capability = holder.capabilities[name];
  if (!capability) throw new ReinsError('unsupported', `This browser lacks the "${name}" capability.`);
  return capability;
}

// The data that the capabilities take and give.

/** A place in a script. Lines and columns count from 1. */
export interface SourcePosition {
  url?: string;
  line?: number;
  column?: number;
}

/** One frame of a stack. */
export interface StackCall extends Required<SourcePosition> {
  scriptId?: string;
}

export interface ScriptInfo {
  id: string;
  url: string;
  frameId: string | undefined;
  /** As the script or its response spells it. */
  mapUrl: string | undefined;
  /** In characters, for a script that is the whole file at its address. */
  fileLength: number | undefined;
  /** The lines and columns before it, for a script inside a document. */
  offset: { line: number; column: number };
  lines: number;
}

export interface ConsoleMessage extends SourcePosition {
  /** The innermost first. */
  calls?: StackCall[];
  /** Such as `log`, `warning` or `error`. */
  type: string;
  text: string;
  /** The engine's own description of each argument. */
  args: unknown[];
  /** `browser` is for what it says itself, such as a refused or failed load. */
  source: 'page' | 'worker' | 'browser';
}

export interface StyleSheet {
  /** Undefined for one that a script made. */
  url: string | undefined;
  mapUrl: string | undefined;
  /** The lines and columns before it, for a sheet inside a document. */
  offset: { line: number; column: number };
  /** The file that a dev server says it made the sheet from, and what it made. */
  devFile: { path: string; text: string } | undefined;
}

export interface Declaration {
  name: string;
  value: string;
  isImportant: boolean;
  isValid: boolean;
  /** What a shorthand sets. */
  longhands: string[];
  /** Within its sheet, counting from 1. */
  position?: { line: number; column: number };
}

export interface StyleRule {
  /** An `attribute` is one such as a picture's `width`. */
  origin: 'browser' | 'attribute' | 'sheet' | 'inline';
  selector: string;
  /** Its media and container queries. */
  conditions: string[];
  layer?: string;
  sheet?: StyleSheet;
  /** Of its selector. */
  position?: Declaration['position'];
  declarations: Declaration[];
}

export interface FileChooser {
  isMultiple: boolean;
  choose(paths: string[]): Promise<unknown>;
}

export interface ScreencastFrame {
  jpeg: Buffer;
  /** In milliseconds since 1970. */
  timestamp: number;
  deviceWidth: number;
  deviceHeight: number;
  pageScaleFactor: number;
  offsetTop: number;
  scrollOffsetX: number;
  scrollOffsetY: number;
}

export interface ScreencastOptions {
  quality?: number;
  maxWidth?: number;
  maxHeight?: number;
}

export interface Trace {
  /** Ends the trace, and gives it in the Trace Event Format, a piece at a time. */
  stop(): AsyncIterable<Buffer>;
  /** Ends the trace and drops it. */
  discard(): Promise<void>;
  /** Whether the browser ran out of room. Known once the trace has been read. */
  readonly isIncomplete: boolean;
}

/** A tool that a page offers to agents through WebMCP. */
export interface WebTool {
  name: string;
  description: string;
  inputSchema?: unknown;
  annotations?: object;
  frameId: string;
}

export interface WebToolOutcome {
  status: 'completed' | 'canceled' | 'failed';
  output?: unknown;
  error?: string;
}

export interface WebToolCall {
  id: string;
  /** Never rejects: a page that leaves is an outcome too. */
  finished: Promise<WebToolOutcome>;
  cancel(): Promise<void>;
}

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
  /** Null for the window's own size. */
  viewport?: Viewport | null;
  /** Empty for the browser's own. */
  userAgent?: string;
  position?: { latitude: number; longitude: number; accuracy: number };
  offline?: boolean;
  media?: Media;
  /** Added to every request. */
  headers?: HeaderMap;
  /** These two are empty for the browser's own. */
  timezone?: string;
  locale?: string;
  throttle?: Throttle;
}

/** A rate of 0 is no limit. */
export interface Throttle {
  latencyMs: number;
  downloadKbps: number;
  uploadKbps: number;
  /** How many times slower. */
  cpu: number;
}

export const PERMISSIONS = [
  'geolocation',
  'notifications',
  'camera',
  'microphone',
  'clipboard-read',
  'clipboard-write',
  'midi',
  'persistent-storage',
  'background-sync',
  'screen-wake-lock',
  'idle-detection',
  'local-fonts',
  'window-management',
  'accelerometer',
  'gyroscope',
] as const;

export interface PermissionSetting {
  name: (typeof PERMISSIONS)[number];
  state: 'granted' | 'denied' | 'prompt';
  /** Undefined for every site. */
  origin: string | undefined;
}

/** Its bytes are in base64url, and its key in PKCS #8. */
export interface Passkey {
  id: string;
  rpId: string;
  userHandle: string;
  privateKey: string;
  signCount: number;
  userName?: string;
  /** False for one that a site must name to use. */
  isDiscoverable?: boolean;
}

export interface Authenticator extends AsyncDisposable {
  events: Emitter<{ created: Passkey; used: Passkey; updated: Passkey; removed: string }>;
  /** Replaces the one with the same id. */
  put(passkey: Passkey): Promise<void>;
  remove(id: string): Promise<void>;
  setVerifies(verifies: boolean): Promise<void>;
}

export type PausedRequest = Pick<NetworkRequest, 'url' | 'method' | 'resourceType' | 'headers'>;

/** A paused request, with what is needed to hold it back. */
export interface OutgoingRequest extends PausedRequest, Pick<NetworkRequest, 'engineId' | 'frameId'> {
  /** As far as the browser tells it, which may be without the files in it. Undefined if it tells nothing of a body. */
  readBody(): Promise<{ bytes: Buffer; isWhole: boolean } | undefined>;
}

export type InterceptDecision =
  | { action: 'continue'; addHeaders?: HeaderMap }
  | { action: 'abort' }
  /** Ends it as Stop would, so that a form's page stays as it is. */
  | { action: 'cancel' }
  | { action: 'respond'; status: number; headers: HeaderMap; body: string };

export interface HttpCredentials {
  username: string;
  password: string;
}

export interface Interceptor {
  /** Asked for each request, each hop of a redirect and each CORS preflight. Added headers hold for that one alone. */
  decide(request: OutgoingRequest): Promise<InterceptDecision>;
  /** Asked once for a request that a server challenges. */
  loginFor(origin: string): HttpCredentials | undefined;
}

export interface Cookie {
  name: string;
  value: string;
  /** With a leading dot, the cookie also goes to subdomains. */
  domain: string;
  path: string;
  /** Epoch seconds, or -1 for a cookie that ends with the session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
  /** The top-level site under which a partitioned cookie is kept. */
  partitionKey?: string;
  /** Chromium's second half of the partition, under the name that Playwright's files give it. */
  _crHasCrossSiteAncestor?: boolean;
}

export interface StorageItem {
  name: string;
  value: string;
}

export type StorageAreaName = 'local' | 'session';

export interface StorageArea {
  /** A frame inside another site has storage apart from that of its origin's own pages. */
  isPartitioned: boolean;
  items(): Promise<StorageItem[]>;
  set(item: StorageItem): Promise<void>;
  remove(name: string): Promise<void>;
  clear(): Promise<void>;
}

/** A page that is no tab and sends no request. */
export interface ScratchPage extends AsyncDisposable {
  /** The origin's localStorage, until the next call. */
  visit(origin: string): Promise<StorageArea>;
  /** Runs the body of an async function at the origin that was last visited. The result travels as JSON. */
  script(body: string): Promise<unknown>;
}

/** A page of an attached browser, as far as it can be known without touching it. */
export interface OpenPage {
  id: string;
  url: string;
  title: string;
  /** A session has joined it. */
  isTaken: boolean;
}

/** Another program's connection to the browser. Messages are the protocol's own text. */
export interface ProtocolChannel {
  send(message: string): void;
  close(): void;
}

export interface ProtocolClient {
  onMessage(message: string): void;
  onClose(): void;
}
