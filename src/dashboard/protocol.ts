// What the dashboard's server and page tell each other. The page imports this, so it imports nothing.

export interface TabView {
  id: string;
  label: string | null;
  url: string;
  title: string;
  active: boolean;
  who: string | null;
  purpose: string | null;
  running: string | null;
  dialog: { type: string; message: string; defaultPrompt: string } | null;
  /** A person has been handed this tab, or one that opened it. */
  handoff: string | null;
  asksForFiles: { isMultiple: boolean } | null;
  /** The origin that wants an HTTP sign-in. */
  asksForLogin: string | null;
}

export interface SessionView {
  name: string;
  /** Tells it from an earlier session of the same name. */
  startedAt: number;
  state: 'starting' | 'running' | 'lost';
  browser: string;
  tabs: TabView[];
}

export interface HandoffView {
  id: string;
  session: string;
  tab: string;
  message: string;
  /** The person is asked to point. */
  isPick: boolean;
  expiresAt: number;
}

export interface ConfirmationView {
  id: string;
  session: string;
  action: string;
  description: string;
  expiresAt: number;
}

export interface ActivityView {
  id: string;
  tab: string | null;
  who: string | null;
  line: string;
  at: number;
  /** What became of the latest confirmation that it needed. */
  question?: 'waiting' | 'confirmed' | 'denied' | 'expired' | 'withdrawn';
  result?: { success: boolean; ms: number; output: string };
}

export interface ConsoleView {
  level: string;
  text: string;
  at: number;
}

export interface RequestView {
  id: number;
  method: string;
  url: string;
  type: string;
  status: number | null;
  failure: string | null;
  ms: number | null;
}

/** Each message from the server holds the parts of this that have changed. An empty one shows that it is alive. */
export interface State {
  /** A guest came by a hand-off's link, and sees only that tab. */
  role: 'owner' | 'guest';
  choices: { engines: string[]; providers: string[] };
  sessions: SessionView[];
  handoffs: HandoffView[];
  confirmations: ConfirmationView[];
  activity: ActivityView[];
  console: ConsoleView[];
  requests: RequestView[];
}

export interface TabLocation {
  session: string;
  tab?: string;
}

/** What the page is showing, so that it is sent nothing else. */
export interface ViewSelection extends TabLocation {
  panel: string;
}

/** In the page's CSS pixels. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Action =
  | { do: 'create'; session: string; url?: string; engine?: string; provider?: string }
  | { do: 'close' | 'newTab'; session: string }
  | ({ do: 'back' | 'forward' | 'reload' | 'closeTab' } & TabLocation)
  | ({ do: 'open'; url: string } & TabLocation)
  | ({ do: 'dialog'; accept: boolean; text?: string } & TabLocation)
  | ({ do: 'signIn'; username: string; password: string } & TabLocation)
  | ({ do: 'giveFiles' | 'giveNoFiles' } & TabLocation)
  | ({ do: 'fit'; width: number; height: number; scale: number } & TabLocation)
  | { do: 'mark'; id: string; area: Area }
  | { do: 'done'; id: string; note?: string }
  | { do: 'confirm' | 'deny' | 'decline'; id: string };

export interface Outcome {
  error?: string;
  hint?: string;
  /** The tab that the action opened. */
  tab?: string;
  /** The session that it started, even if its first page then failed. */
  session?: string;
  /** What the person has pointed at. */
  mark?: { box: Area; label: string };
}

/** A browser cannot give a WebSocket headers, and a proxy would log a query. So the token travels as a subprotocol. */
export const SUBPROTOCOL = 'reins';
export const TOKEN_PREFIX = 'token.';
/** Starts a hand-off's token, so that the page knows what its link was for even once that has ended. */
export const GUEST_PREFIX = 'handoff-';
/** The code with which a socket closes when its link has ended, as against a connection that was lost. */
export const LINK_ENDED = 4000;
export const HEARTBEAT_MS = 1000;
export const LARGEST_FILE_MB = 200;
export const LONGEST_NOTE = 2000;
