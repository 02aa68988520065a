import type { Emitter } from '../../base/emitter.ts';
import type { FrameInfo } from '../driver.ts';

/** A place in a script. Lines and columns count from 1. */
export interface SourcePosition {
  url?: string;
  line?: number;
  column?: number;
}

export interface ConsoleMessage extends SourcePosition {
  /** Such as `log`, `warning` or `error`. */
  type: string;
  text: string;
  /** The engine's own description of each argument. */
  args: unknown[];
  /** `browser` is for what it says itself, such as a refused or failed load. */
  source: 'page' | 'worker' | 'browser';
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

export interface InspectionPageCapabilities {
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
}

export type InspectionContextCapabilities = Record<never, never>;
