// What only some engines can do. A command lists those that it needs, and is refused before it starts without them.

import type { Emitter } from '../base/emitter.ts';
import { ReinsError } from '../base/errors.ts';
import type { Point } from '../inpage/protocol.ts';
import type { ConsoleMessage } from './capabilities/console.ts';
import type { Emulation } from './capabilities/emulation.ts';
import type { Interceptor } from './capabilities/interception.ts';
import type { OpenPage } from './capabilities/open-pages.ts';
import type { ProtocolChannel, ProtocolClient } from './capabilities/raw-protocol.ts';
import type { ScreencastFrame, ScreencastOptions } from './capabilities/screencast.ts';
import type { Cookie, ScratchPage, StorageArea, StorageAreaName, StorageItem } from './capabilities/storage.ts';
import type { Trace } from './capabilities/trace.ts';
import type { WebTool, WebToolCall } from './capabilities/web-tools.ts';
import type { FrameInfo, PageDriver } from './driver.ts';

export interface PageCapabilities {
  /** Runs the body of an async function in the agent's world, with the agent as `this`. The result travels as JSON. */
  agentScript: (frame: FrameInfo, body: string) => Promise<unknown>;
  /** What the page, its frames and its workers log. */
  console: Emitter<{ message: ConsoleMessage }>;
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

  webStorage: {
    area(frame: FrameInfo, name: StorageAreaName): Promise<StorageArea>;
    /** Until disposed of, a top document of `origin` starts with those of `items` that its sessionStorage lacks. */
    seedSession(origin: string, items: StorageItem[]): Promise<AsyncDisposable>;
  };

  /** Shows the agent what scripts cannot see. */
  discovery: {
    revealListeners(frame: FrameInfo): Promise<void>;
    /** Looks into the agent's suspects. True if any had a closed shadow root. */
    revealClosedRoots(frame: FrameInfo): Promise<boolean>;
  };
  fileChooser: {
    /** Answers the next file chooser with `paths`. `chosen` resolves once it has. */
    intercept(paths: string[]): Promise<AsyncDisposable & { chosen: Promise<true> }>;
    /** Drops files on a point, as from a file manager. */
    drop(point: Point, paths: string[]): Promise<void>;
  };
  /** Ends the script that is blocking the page. */
  interrupt: () => Promise<void>;
}

export interface ContextCapabilities {
  /** Lets every site read the position without asking. */
  geolocation: () => Promise<void>;

  cookies: {
    all(): Promise<Cookie[]>;
    /** Leaves out those that the browser refuses. One that has expired removes its namesake. */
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
