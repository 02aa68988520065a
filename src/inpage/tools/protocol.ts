// What crosses between the daemon and the scripts that are put in a page only when a command needs them.
import type { Box, ElementId, ElementSummary } from '../protocol.ts';

export type ImageFormat = 'png' | 'jpeg' | 'webp';

export interface Label {
  text: string;
  /** In the picture's pixels. */
  box: Box;
}

export interface PictureTool {
  /** The part of the page that is on screen, and how much a phone has zoomed it. */
  visibleArea(): Box & { zoom: number };
  /** The large pane that scrolls by itself and hides the most, with its height and that of its content. */
  innerScroller(): { pane: ElementSummary; shown: number; whole: number } | null;
  /** Those of the elements that a scroller around them hides. */
  scrolledAway(ids: ElementId[]): Promise<ElementId[]>;
  /** Takes and gives base64. The page itself is not touched. */
  redraw(image: string, labels: Label[], scale: number, format: ImageFormat, quality: number): Promise<string>;
}

/** The text field that has the focus. Only a secret one tells what it holds. */
export interface FocusedField {
  id: ElementId;
  inputMode: string;
  secret?: { value: string; start: number; end: number };
}

/** A native dropdown, whose own list is drawn outside the page's picture. */
export interface NativeList {
  id: ElementId;
  label: string;
  options: { text: string; group: string; isDisabled: boolean; isSelected: boolean }[];
}

/** For a person who works the page from afar. */
export interface PersonTool {
  /** Notes the password fields, which a press may be about to show. With `catchesLists`, no native list opens until `take`. */
  prepare(catchesLists: boolean): void;
  /** A frame element, if the focus is inside one. */
  focus(): { frame?: ElementId; field?: FocusedField };
  /** What the input since `prepare` has copied, or would have opened. */
  take(): { copied?: string; list?: NativeList };
  /** False if the page left the text for the browser to insert. */
  paste(text: string): boolean;
  choose(list: ElementId, index: number): void;
  /** A CSS selector for this element alone. Null inside a shadow root. */
  selectorOf(id: ElementId): string | null;
}

/** Selectors from a document's root; a nested list passes through shadow roots. */
export type AxeSelector = string | string[];

export interface AuditNode {
  /** One selector for each frame on the way, then the element's. */
  target: AxeSelector[];
  html: string;
  failureSummary?: string;
}

export interface AuditRule {
  id: string;
  impact?: string | null;
  help: string;
  helpUrl: string;
  tags: string[];
  nodeCount: number;
  nodes: AuditNode[];
}

export interface AuditResult {
  axeVersion: string;
  counts: Record<'violations' | 'incomplete' | 'passes' | 'inapplicable', number>;
  violations: AuditRule[];
  incomplete: AuditRule[];
}

export interface AuditTool {
  knownTags(): string[];
  /** Audits one document: the element `root`, the `context` that its parent gave, or else all of it. */
  auditFrame(
    scope: { root?: ElementId; context?: object },
    tags: string[],
  ): Promise<{ partial: unknown; frames: { id?: ElementId; selector: AxeSelector; context: object }[] }>;
  /** Joins the documents' results, which are in depth-first order, with null for one that did not answer. */
  finish(partials: unknown[], tags: string[], mostNodes: number): Promise<AuditResult>;
  identify(selectors: AxeSelector[]): (ElementSummary | null)[];
}

export interface Vitals {
  ttfb: number | null;
  fcp: number | null;
  inp: number | null;
  lcp: { startTime: number; size: number; element: string | null; url: string | null } | null;
  cls: { score: number; entries: { startTime: number; value: number; elements: string[] }[] };
}

export interface VitalsTool {
  measure(): Promise<Vitals>;
}

export interface ReactNode {
  id: number;
  name: string;
  key: string | null;
  depth: number;
  parentId: number | null;
}

export interface ReactRenderer {
  version: string;
  build: 'development' | 'production';
}

export interface ReactDetails {
  id: number;
  name: string;
  key: string | null;
  props: unknown;
  /** A class component's. */
  state?: unknown;
  hooks: { kind: string; value?: unknown }[];
  context: { name: string; value: unknown }[];
  /** The components around it, nearest first. */
  parents: string[];
  /** Where its element was made. Only development builds know. */
  source: { url: string; line: number; column: number } | null;
}

export interface RenderCounts {
  name: string;
  mounts: number;
  updates: number;
  /** Without its children. Null where the build keeps no times. */
  selfMs: number | null;
  /** How often each cause, such as `props.items` or `state`, led to an update. */
  causes: Record<string, number>;
}

export interface RenderProfile {
  durationMs: number;
  commits: number;
  components: RenderCounts[];
}

export interface SuspenseBoundary {
  id: number;
  /** The nearest component around it. */
  parent: string | null;
  status: 'suspended' | 'dehydrated' | 'resolved';
  /** It has shown its fallback at some time. */
  dynamic: boolean;
  /** How long the fallback has been shown in all. */
  suspendedMs: number;
  /** The outermost components inside it. */
  children: string[];
}

/** A production build tells only when work ended. */
export interface Span {
  startTime: number | null;
  endTime: number;
  duration: number | null;
}

export interface Hydration {
  hydration: Span | null;
  phases: (Span & { label: string })[];
  hydratedComponents: { name: string; duration: number | null }[];
}

/** Lives in the page's own world, under `Symbol.for('reins.react')`. */
export interface ReactTool {
  renderers(): ReactRenderer[];
  tree(): ReactNode[];
  inspect(id: number, raw: boolean): ReactDetails | null;
  /** False if a recording is under way already. */
  startRenders(): boolean;
  stopRenders(): RenderProfile | null;
  suspense(): SuspenseBoundary[];
  hydration(): Hydration;
}

/** A key path: one path, several, or with neither field none. */
export interface KeyPaths {
  keyPath?: string;
  keyPathArray?: string[];
}

/** A key or value that JSON can hold is given as it is, and any other in Playwright's encoding. */
export interface StoredRecord {
  key?: unknown;
  keyEncoded?: unknown;
  value?: unknown;
  valueEncoded?: unknown;
}

export interface ObjectStore extends KeyPaths {
  name: string;
  autoIncrement: boolean;
  indexes: (KeyPaths & { name: string; multiEntry: boolean; unique: boolean })[];
  records: StoredRecord[];
}

/** An IndexedDB database, in the layout of Playwright's storage state. */
export interface Database {
  name: string;
  version: number;
  stores: ObjectStore[];
}

/** A `Database` as text, or why there is none. `unstorable` names a kind of value that cannot leave the browser. */
export type DatabaseReading = { json: string } | { isTooLarge: true } | { unstorable: string } | { isGone: true };

export interface DatabaseTool {
  /** Gives up once the text would be longer than `limit`. */
  read(name: string, limit: number): Promise<DatabaseReading>;
  /** Without `overwrites`, a database that exists is left as it is. */
  write(json: string, overwrites: boolean): Promise<void>;
}

export interface PdfTool {
  fetch(
    mostBytes: number,
  ): Promise<{ outcome: 'fetched'; size: number } | { outcome: 'refused' } | { outcome: 'tooLarge' }>;
  /** These bytes of what was fetched, as base64. */
  part(from: number, to: number): Promise<string>;
}

export interface FetchTextTool {
  /** Null if it fails, is too large or takes too long. */
  start(url: string, mostBytes: number, limitMs: number): Promise<{ id: number; bytes: number } | null>;
  next(id: number): { piece: string; isLast: boolean };
}

export interface StyledElement {
  /** Such as `div.card`. */
  tag: string;
  direction: string;
  writingMode: string;
  /** The properties that an animation or a transition is setting. */
  animated: string[];
}

export interface StyleFactsTool {
  /** A property that the browser does not know has no longhands. Any other that is no shorthand has itself. */
  properties(id: ElementId, names: string[]): { name: string; value: string; longhands: string[] }[];
  /** The element, and then its ancestors. */
  lineage(id: ElementId): StyledElement[];
}

export type LayoutKind = 'overflow' | 'clipped' | 'overlap' | 'covered' | 'tiny' | 'image';

export interface LayoutFinding {
  kind: LayoutKind;
  element: ElementSummary;
  /** What clips, overlaps or covers it. */
  other?: ElementSummary;
  /** In pixels: how far it reaches or is cut, or its width and height. */
  sizes?: number[];
  url?: string;
}

export interface LayoutTool {
  /** `omitted` counts the findings past a limit, and `unchecked` the controls past another. */
  inspect(): Promise<{ findings: LayoutFinding[]; omitted: number; unchecked: number; frames: ElementId[] }>;
}

export interface ClockSetting {
  /** How far ahead of the real time it is. */
  offsetMs: number;
  /** In milliseconds since 1970, for a date that stands still. */
  frozenAt?: number;
}

export interface ClockTool {
  set(setting: ClockSetting): void;
  /** `hasSkipped` if a timer fell due too often. A clock that `isLate` came after the page's first timers. */
  advance(ms: number, after: ClockSetting): Promise<{ fired: number; hasSkipped: boolean; isLate: boolean }>;
}
