// What crosses between the page and the daemon. It is plain JSON. Others may import only the protocol files from here.
import type { ControlsAgent } from './controls/protocol.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** Names an element within one document. */
export type ElementId = number;

/** One line of a snapshot, before it is given a ref and printed. */
export interface Line {
  depth: number;
  role: string;
  /** The line's element; for a run of text, the block that holds it. */
  id: ElementId;
  /** Controls, headings and frames get refs. A note is Reins's own remark, and a region holds other lines. */
  kind: 'control' | 'heading' | 'frame' | 'region' | 'text' | 'note';
  name?: string;
  states?: string[];
  value?: string;
  /** Tells a nameless control's purpose, or the format that an empty field asks for. */
  hint?: { kind: 'near' | 'icon' | 'placeholder'; text: string };
  /** The text that tells this control's row from its neighbours. */
  row?: string;
  /** The text that tells this control from its twins in the document. */
  place?: string;
  /** How much more a scroller or virtual list holds. */
  extent?: string;
  url?: string;
  testId?: string;
  box?: Box;
  inView?: true;
  /** Behind a modal, or inert. */
  covered?: true;
  /** Stays in an interactive snapshot: alerts and validation errors. */
  urgent?: true;
  /** A person neither sees nor needs it, so only `snapshot` lists it: a widget's helper input, a screen reader's hint. */
  noise?: true;
  /** Keeps changing by itself, like a clock. */
  restless?: true;
  /** The index of the innermost record that holds it. */
  record?: number;
  /** Goes on from the line before it, as a link in a sentence does. */
  continues?: true;
  /** It stands for the lines of this stretch, which the walk has passed over. */
  kept?: number;
}

/** A row, card or mail: one of a run of like things, with its controls. */
export interface RecordBox {
  id: ElementId;
  /** The index of the record that holds it. */
  parent?: number;
  /** The same for all the records of one list. */
  shape: string;
  /** The page's own name for it, such as its `data-id`. */
  key?: string;
}

/** Controls with the same key are twins: their lines read the same. */
export function twinKeyOf({ kind, role, name, hint, covered }: Line): string | undefined {
  const hasTwins = kind === 'control' && (name || hint) && !covered && role !== 'option';
  return hasTwins ? `${role} ${name ?? ''} ${hint?.kind === 'placeholder' ? '' : (hint?.text ?? '')}` : undefined;
}

/** Links to one address need no telling apart. */
export function areInterchangeable(twins: Line[]): boolean {
  return twins.length < 2 || twins.every(({ url }) => url && url === twins[0]?.url && !/#$|^javascript:/.test(url));
}

export interface SnapshotRequest {
  root?: ElementId;
  boxes?: boolean;
  /** The stretches that may be passed over, unless there has been a walk since that one. Without it, none is remembered. */
  keep?: { afterWalk: number; stretches: number[] };
  /** Of a very long document, only the part that a view can print is walked. */
  skims?: boolean;
}

export interface FrameSnapshot {
  /** Counts the walks of the whole document. */
  walk: number;
  /** The runs of lines that the next walk may pass over (snapshot/stretches.ts). */
  stretches: { id: number; from: number; length: number }[];
  /** Set if the lines are only a skim: the number of elements in the document. */
  skimmedFrom?: number;
  url: string;
  title: string;
  lines: Line[];
  records: RecordBox[];
  /** The controls of the last whole walk that are still in the document, but are no longer shown. */
  hidden: ElementId[];
  /** The elements that have been acted on since the last whole walk, each followed by those around it. */
  touched: ElementId[];
  /** The text that is selected, unless it is secret. */
  selection?: string;
  /** Counts the times that anything has scrolled. */
  scrolls: number;
  /** The largest canvas, if it fills most of the viewport: the number of controls outside it. */
  controlsOutsideCanvas?: number;
  /** Elements that may hide a closed shadow root are waiting to be looked into. */
  hasSuspects: boolean;
  /** The document is the browser's viewer for a PDF. */
  isPdf: boolean;
  revision: number;
}

export type Query =
  | { by: 'css' | 'xpath'; value: string }
  | { by: 'text' | 'label' | 'placeholder' | 'alt' | 'title' | 'testid'; value: string; exact: boolean }
  | { by: 'role'; value: string; name?: string; exact: boolean };

/** Enough to name an element in a reply. */
export interface ElementSummary {
  id: ElementId;
  role: string;
  name: string;
  /** Such as `div#banner`. */
  tag: string;
  row?: string;
}

export type Matches =
  | { outcome: 'invalid'; reason: string }
  | {
      outcome: 'matched';
      count: number;
      visibleCount: number /** The first few, visible ones first. */;
      first: ElementSummary[];
    };

/** Why an element cannot be acted on just now. */
export type Obstacle =
  | { outcome: 'gone' | 'hidden' | 'disabled' | 'moving' | 'offscreen' | 'readonly' | 'unfocusable' }
  | { outcome: 'covered'; cover: ElementSummary };

export type Aim =
  | Obstacle
  /** What holds a hidden element, and may show it when the pointer is on it. */
  | { outcome: 'hidden'; holder: ElementId; isBeyondScrolling?: true }
  /** With `isOutOfReach`, nothing is in the way of a field, but a press would not land on it. */
  | { outcome: 'ready'; point: Point; scrolled: boolean; isOutOfReach?: true };

export interface AimRequest {
  /** Later attempts scroll differently, to get out from under sticky bars. */
  attempt: number;
  /**
   * `press` needs the element enabled, and `point` does not. To `enter` a field, the keyboard will do. A `drop` goes
   * to the element's place, whatever is drawn over it.
   */
  purpose: 'press' | 'point' | 'enter' | 'drop';
  allowMoving?: boolean;
  /** Swallow the coming press if it lands on anything else. */
  guard?: boolean;
  /** From the element's top left corner. */
  position?: Point;
}

export interface KeyLeeway {
  /** Enter may send the form. */
  maySubmit?: boolean;
  /** The keys may follow the focus out of a field that is full. */
  mayMoveOn?: boolean;
}

export interface KeyStatus {
  /** A key was swallowed, since the focus was elsewhere. */
  hasMissed: boolean;
  /** The page took the last key for itself. */
  wasHandled: boolean;
  /** The browser put text into a field. */
  hasInput: boolean;
  /** The guarded fields, which the page may have drawn afresh, and those that the keys have moved on to. */
  fields: ElementId[];
  /** What the first of them holds, if it is an input or a text area that is still there. */
  held?: string;
}

/** What the browser asks a person for, outside the page. The others are permissions, by their names in the web's API. */
export type Prompt =
  'passkey' | 'file' | 'folder' | 'print' | 'geolocation' | 'camera' | 'display-capture' | 'notifications';

/** What is still under way in a frame because of the action. */
export interface Activity {
  /** False where the page was loaded without the hook, and causes can't be followed. */
  hooked: boolean;
  /** Requests that the page's scripts wait for, as `METHOD URL`. */
  requests: string[];
  /** Timers, animations and the like, in words. */
  tasks: string[];
  /** Counts the DOM changes that the action may have caused. */
  mutations: number;
  allMutations: number;
  /** What polls and other earlier work asked for meanwhile, as `METHOD URL`. */
  backgroundRequests: string[];
  /** The delay of the soonest timer that is too long to wait for. */
  longTimerMs?: number;
  /** The action sent something on a socket, and may or may not have had its answer. */
  socket?: 'answered' | 'unanswered';
  asksForPasskey?: true;
  /** A script has yet to draw the page. */
  blank?: 'empty' | 'loading';
}

/** What a frame saw during an action that a later look would miss. */
export interface Sightings {
  /** Messages that were on show at some moment, and are no longer. */
  messages: string[];
  invalid: { element: ElementSummary; message: string }[];
  prompts: Prompt[];
  /** What a dev server's overlay says. */
  buildError?: string;
}

export type ScrollDirection = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

export interface ScrollResult {
  moved: number;
  position: number;
  range: number;
  /** Absent when the page itself scrolled. */
  pane?: ElementSummary;
  /** Nothing here scrolls, and this frame fills the window. */
  frame?: ElementId;
}

export interface Viewport {
  width: number;
  height: number;
  scrollX: number;
  scrollY: number;
  pageWidth: number;
  pageHeight: number;
  pixelRatio: number;
}

export interface MatchData extends ElementSummary {
  text: string;
  visible: boolean;
  value?: string;
  checked?: boolean | 'mixed';
  url?: string;
  /** The text of the row or card that holds it. */
  record?: string;
}

export interface RecordColumn {
  /** The same whichever columns are drawn beside it. */
  key: string;
  name: string;
  /** Its place among all the columns, where the page says. */
  position?: number;
}

export interface RecordRow {
  /** Null for a cell that is not drawn. */
  cells: (string | null)[];
  /** The page's own name for it. */
  key?: string;
  /** Its place in the whole list, where the page says. */
  position?: number;
  /** Within the content of its pane. Absent for a row that stays put as the pane scrolls. */
  place?: { top: number; left: number; height: number };
}

/** What stands around a list. */
export interface Surroundings {
  /** The number of the page that it is on. */
  page?: number;
  /** A control that is known to lead to the next page. */
  nextPage?: ElementSummary;
  /** The next page's number in a row of numbers. */
  nextNumber?: ElementSummary;
  /** A control just after the list, which may bring more of it. */
  follower?: ElementSummary;
  /** The numbers of each short text, such as "1–25 of 70". */
  captions: number[][];
  isBusy: boolean;
}

export interface RecordsRequest {
  root?: ElementId;
  /** The list that was read before, to be found again after a redraw or on another page. */
  like?: { source?: ElementId; shape: string; isTable: boolean };
}

/** What a table, a grid or a list of cards has drawn. */
export interface Records {
  like: NonNullable<RecordsRequest['like']>;
  columns: RecordColumn[];
  rows: RecordRow[];
  footers: RecordRow['cells'][];
  /** The number of rows that the page says there are. */
  total?: number;
  columnTotal?: number;
  /** It keeps room for more than it has drawn. */
  hasRoomFor: { rows: boolean; columns: boolean };
  surroundings: Surroundings;
}

/** The functions of the script that runs in each frame's isolated world. */
export interface Agent extends ControlsAgent {
  snapshot(request: SnapshotRequest): FrameSnapshot;
  about(): { url: string; title: string; isPdf: boolean };
  viewport(): Viewport;
  /** Those of localStorage and sessionStorage, each with the start of its value. */
  storedEntries(): string[];

  /** With `nth` (negative from the end), that match alone is summarised; `amongShown` counts only those on show. */
  match(query: Query, nth?: number, amongShown?: boolean): Matches;
  /** Null once the element has left the page. */
  summary(id: ElementId): ElementSummary | null;
  matchAll(query: Query, limit: number): MatchData[];
  similar(query: Query): ElementSummary[];
  elementAt(point: Point): ElementSummary | null;
  focused(): (ElementSummary & { secret: boolean }) | null;

  text(id: ElementId): string;
  html(id: ElementId): string;
  attribute(id: ElementId, name: string): string | null;
  styles(id: ElementId): Record<string, string>;
  box(id: ElementId): Box;
  state(id: ElementId): { visible: boolean; enabled: boolean; checked: boolean | 'mixed' | null; radio: boolean };
  showsText(text: string): boolean;
  links(root?: ElementId): { id: ElementId; text: string; url: string }[];
  holdsSecret(id: ElementId): boolean;
  linkUrl(id: ElementId): string | null;
  records(request: RecordsRequest): Records | null;
  /** Scrolls the list that was read last. False if it did not move. */
  scrollRecords(move: 'top' | 'down' | 'start' | 'across'): boolean;
  /** Whether a list's "next" control is shown and can be used. */
  leadsOn(id: ElementId): boolean;

  aim(id: ElementId, request: AimRequest): Promise<Aim>;
  /** Carries points from inside a frame element into this document's viewport. */
  outOfFrame(frame: ElementId, points: Point[]): Point[];
  aimThroughFrame(frame: ElementId, point: Point): Aim;
  /** What became of the events since a guarded `aim`. The target `hasSlipped` if it has moved since. */
  guardStatus(release: boolean): { hovered: boolean; hasSlipped: boolean; press: 'none' | 'hit' | 'swallowed' };
  scrollIntoView(id: ElementId): void;
  scroll(direction: ScrollDirection, amount: number, within?: ElementId): ScrollResult;
  /** Moves a list's scroller to its start, or on by most of a screen. False at the end. */
  advance(list: ElementId, fromStart: boolean, paneOnly: boolean): boolean;
  highlight(id: ElementId): void;
  /** Resolves once the largest canvas has changed, or after two frames where there is none. */
  painted(limitMs: number): Promise<boolean>;
  nextFrame(): Promise<void>;

  /** From now on only these fields get keys. With none named, a document that guards no field swallows them all. */
  guardKeys(fields?: ElementId[], leeway?: KeyLeeway): void;
  /** Ends the guard. */
  keyStatus(): KeyStatus;
  /** Whether a real event of one of these types has reached the document during the action. */
  heard(types: string[]): boolean;
  /** Whether the page's shortcuts use the Command key, by its user agent and by its platform, which may disagree. */
  usesCommandKey(): [boolean, boolean];
  readClipboard(): Promise<string>;
  writeClipboard(text: string): Promise<void>;

  /** Stays the same while the document shows no sign of having changed. */
  revision(): number;
  /** From now on, what starts in the page is put down to an action. A prompt for a passkey ends, as it would take the input. */
  watch(): { hasDeclinedPasskey: boolean };
  /** Takes up again the work that the last action left unfinished. */
  resume(): undefined;
  /** To the `patient`, what was busy before the action counts too, and a socket must be quiet for longer. */
  activity(patient?: boolean): Promise<Activity>;
  /** Waits for the work that the action has set off so far: `briefly`, only for what is due within a few frames. */
  rest(limitMs: number, briefly: boolean): Promise<void>;
  /** The prompts so far have been answered, and need no notice. */
  forgetPrompts(): void;
  /** The requests under way that send something (hook/sends.ts), or what a script has copied since the last time. */
  askHook(question: 'sends' | 'copied'): string;
  unwatch(): Promise<Sightings>;
}

/** Functions that take or give nodes, which only an engine can carry. */
export interface NodeAgent<Node> {
  node(id: ElementId): Node;
  identify(element: Node): ElementSummary;
  suspects(): Node[];
  /** Closed shadow roots, and elements with a click listener. */
  reveal(...nodes: Node[]): void;
}
