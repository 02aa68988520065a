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
}

export interface SessionView {
  name: string;
  state: 'starting' | 'running' | 'lost';
  browser: string;
  tabs: TabView[];
}

export interface HandoffView {
  id: string;
  session: string;
  tab: string;
  message: string;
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
  session: string;
  tab: string | null;
  line: string;
  at: number;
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

/** Each message from the server holds the parts of this that have changed. */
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

export type Action =
  | { do: 'create'; session: string; url?: string; engine?: string; provider?: string }
  | { do: 'close' | 'newTab'; session: string }
  | ({ do: 'back' | 'forward' | 'reload' | 'closeTab' } & TabLocation)
  | ({ do: 'open'; url: string } & TabLocation)
  | ({ do: 'dialog'; accept: boolean; text?: string } & TabLocation)
  | { do: 'confirm' | 'deny' | 'done' | 'decline'; id: string };

export interface Outcome {
  error?: string;
  hint?: string;
  /** The tab that the action opened. */
  tab?: string;
}

/** A browser cannot give a WebSocket headers, and a proxy would log a query. So the token travels as a subprotocol. */
export const SUBPROTOCOL = 'reins';
export const TOKEN_PREFIX = 'token.';
