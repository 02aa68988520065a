// What Reins needs from a browser. Everything above this file is written once for all engines.
import type { Emitter } from '../base/emitter.ts';
import type { TabLoss } from '../extension/protocol.ts';
import type { Box, ElementId, Point } from '../inpage/protocol.ts';
import type { ContextCapabilities, PageCapabilities, StackCall } from './capabilities.ts';
import type { NetworkRequest, StreamMessage } from './request.ts';
import type { BrowserVersion } from './versions.ts';

export interface BrowserDriver {
  readonly events: Emitter<{ disconnected: undefined }>;
  readonly connected: boolean;
  readonly version?: BrowserVersion;
  /** Only where cookies and storage live in processes that can crash by themselves. */
  readonly helpers?: Helpers;
  /** Settles once the browser has answered, which it does however busy its pages are. */
  ping?(): Promise<unknown>;
  newContext(options: ContextOptions): Promise<ContextDriver>;
  close(): Promise<void>;
}

/** How often a browser has lost its cookies, and its web storage, with the process that held them. */
export type HelperCrashes = Readonly<{ cookies: number; storage: number }>;

export interface Helpers {
  /** Asks the browser. */
  count(): Promise<HelperCrashes>;
  /** The last count, at no cost. Undefined if a helper seems to have gone since. */
  peek(): HelperCrashes | undefined;
}

/** Whose browser it is, and how to give it up. */
export interface BrowserOwnership {
  /**
   * True for a browser that someone else started.
   * Reins then attaches only to the pages in use, and pauses no other.
   */
  isAttached: boolean;
  /** Ends whatever provides the browser. The connection is closed afterwards. */
  release(): Promise<void>;
}

/** The scripts that every page needs. Each is an expression. */
export interface PageScripts {
  /** Runs in the main world at the start of each document. */
  hook: string;
  /** Runs in an isolated world on first use, and gives the agent. */
  agent: string;
}

export interface ProxyRoute {
  /** A URL without credentials. */
  server: string;
  /** Hosts, separated by commas. */
  bypass: string | undefined;
  /** Set by a local proxy that requires a login. The engine passes the function that logs its browser in. */
  onLoginNeeded?(logIn: (login: ProxyLogin) => Promise<void>): void;
}

export interface ProxyLogin {
  /** The proxy answers this address with its challenge, and never forwards it. */
  url: string;
  username: string;
  password: string;
}

/** The part of a context's options that depends on where its browser came from. */
export interface ContextTraits {
  /** Uses the cookies and storage of the browser's profile, not new and empty ones. */
  usesProfile?: boolean;
  viewport?: { width: number; height: number };
  proxy?: ProxyRoute;
  userAgent?: string;
  ignoreHttpsErrors?: boolean;
}

export interface ContextOptions extends ContextTraits {
  scripts: PageScripts;
  /** The user's scripts, run at the start of each document. */
  initScripts: string[];
  colorScheme?: 'dark' | 'light' | 'no-preference';
  /** Where the browser puts downloads, under names of its own. */
  downloadFolder: string;
  /** Called for each new page, popups too, before anything in it runs. */
  preparePage(page: PageDriver): Promise<void>;
}

/** A set of pages with their own cookies and storage. */
export interface ContextDriver {
  readonly events: Emitter<{ download: Download }>;
  readonly capabilities: Partial<ContextCapabilities>;
  newPage(place?: 'tab' | 'window'): Promise<PageDriver>;
  /** For an engine that cannot cancel a download, but can keep one from starting. */
  refuseDownloads?(isRefusing: boolean): Promise<void>;
  /** Where the context is the profile's, its pages stay open. */
  close(): Promise<void>;
}

export interface Download {
  url: string;
  suggestedName: string;
  page: PageDriver | undefined;
  /** Gives the path of the finished file. */
  finished: Promise<string>;
  /** Only where the protocol has a way. */
  cancel?(): Promise<void>;
}

export interface FrameInfo {
  id: string;
  parentId: string | undefined;
  url: string;
  /** Changes with each new document, and only then. */
  documentId: string;
}

export type LoadState = 'commit' | 'domcontentloaded' | 'load';

/** Where the main frame stands. */
export interface NavigationState {
  /** The URL of a navigation that has neither committed nor been given up. */
  pendingUrl: string | undefined;
  loadState: LoadState;
  /** The HTTP status of the current document. */
  status: number | undefined;
  /** Why the current document is the browser's error page. */
  error: string | undefined;
}

export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
  defaultPrompt: string;
}

export interface PageError {
  text: string;
  url: string | undefined;
  line: number;
  column: number;
  /** The innermost first. */
  calls?: StackCall[];
}

export interface PageEvents {
  /** Frames or the navigation state changed. */
  progress: undefined;
  /** The main frame has another URL or document. */
  navigated: { sameDocument: boolean };
  dialog: Dialog;
  dialogClosed: undefined;
  request: NetworkRequest;
  requestEnded: NetworkRequest;
  /** A request that a service worker or a shared worker made by itself. No action waits for these. */
  backgroundRequest: NetworkRequest;
  backgroundRequestEnded: NetworkRequest;
  streamMessage: { request: NetworkRequest; message: StreamMessage };
  error: PageError;
  /** A script or a link asked for a new tab. */
  popupRequested: undefined;
  crashed: undefined;
  closed: undefined;
}

export type MouseButton = 'left' | 'right' | 'middle';
export type Modifier = 'Alt' | 'Control' | 'Meta' | 'Shift';

export interface MouseInput extends Point {
  type: 'move' | 'down' | 'up' | 'wheel';
  button?: MouseButton;
  /** The buttons that are down once this event has happened. */
  buttons: MouseButton[];
  modifiers: Modifier[];
  clickCount?: number;
  delta?: Point;
}

export interface KeyInput {
  type: 'down' | 'up';
  key: string;
  code: string;
  keyCode: number;
  text: string;
  modifiers: Modifier[];
  /** The key was down already. */
  repeat?: boolean;
  /** Whether the page expects an Apple's shortcuts, where that is known. */
  isApple?: boolean;
}

export interface ScreenshotRequest {
  format: 'png' | 'jpeg' | 'webp';
  quality: number;
  /** In the page's coordinates. Without it, the viewport. */
  clip?: Box;
  /** Multiplies the size of a clip's picture, which is otherwise in device pixels. */
  scale?: number;
  beyondViewport?: boolean;
}

/** A script's result. What JSON cannot hold is described in `unserializable`. */
export interface Evaluated {
  value: unknown;
  unserializable?: string;
}

export interface PageDriver {
  readonly id: string;
  readonly opener: PageDriver | undefined;
  readonly events: Emitter<PageEvents>;
  readonly capabilities: Partial<PageCapabilities>;
  readonly mainFrame: FrameInfo;
  readonly navigation: NavigationState;
  /** Set before `closed`, for a tab that is still open but can no longer be reached. */
  readonly loss?: TabLoss;
  frames(): FrameInfo[];

  /** Resolves once the navigation has committed or turned into a download. */
  navigate(url: string): Promise<void>;
  /** Starts a move through history. False if there is no such entry. */
  traverse(delta: 1 | -1): Promise<boolean>;
  reload(): Promise<void>;
  stopLoading(): Promise<void>;
  /** Works while a dialog or a script blocks the page. */
  title(): Promise<string>;

  /** Calls a function of the frame's agent. Fails with `document_gone` if the frame has moved on from that document. */
  callAgent(frame: FrameInfo, method: string, args: unknown[]): Promise<unknown>;
  /** Runs a script in the main world, as a console would. */
  evaluate(frame: FrameInfo, source: string): Promise<Evaluated>;
  /** The frame inside a frame element. */
  contentFrame(frame: FrameInfo, element: ElementId): Promise<FrameInfo | undefined>;

  /** Events reach the page in the order of the calls, so a caller need not await each. */
  mouse(input: MouseInput): Promise<void>;
  key(input: KeyInput): Promise<void>;
  insertText(text: string): Promise<void>;
  setFiles(frame: FrameInfo, input: ElementId, paths: string[]): Promise<void>;

  answerDialog(accept: boolean, text?: string): Promise<void>;
  screenshot(request: ScreenshotRequest): Promise<Buffer>;
  bringToFront(): Promise<void>;
  close(): Promise<void>;
}
