// What the daemon and the page say to each other about controls.
import type { ElementId, ElementSummary, Obstacle } from '../protocol.ts';

export interface TextField {
  id: ElementId;
  /** An input's `type`, or `textarea`. */
  type: string;
  value: string;
  placeholder: string;
  maxLength?: number;
  isReadOnly: boolean;
  hasFocus?: boolean;
  /** What ARIA says that a spin button may hold. */
  limits?: { min: number; max: number };
  /** It lists options as one types. A `filter` only narrows them, and its widget shows the value elsewhere. */
  list?: 'filter' | 'suggestions';
}

export interface Segment {
  id: ElementId;
  unit: 'year' | 'month' | 'day' | 'hour' | 'hour12' | 'minute' | 'second' | 'period';
  /** Absent while it is empty. */
  value?: number;
}

/** What is known of a control, for each kind. */
export interface Controls {
  text: TextField;
  /** A text field that may have a calendar. */
  date: TextField;
  /** The browser's own field for a date, a time or a colour. */
  picker: { id: ElementId; type: string };
  /** With `hidden` input, the keys go to a text area that does not hold the text. A `line` of it is a terminal's. */
  editor: { id: ElementId; input: 'editable' | 'hidden' | 'line'; isPartial: boolean };
  /** A date or a time in parts, each of which takes its own digits. */
  segments: { parts: Segment[] };
  /** A box for each character. */
  code: { boxes: ElementId[]; capacity: number };
  tags: { id: ElementId };
  choice: { id: ElementId };
  toggle: { id: ElementId };
  /** It `isWhole` if the element is the group, and not one of its buttons. */
  radios: { choices: Choice[]; isWhole: boolean };
  slider: { id: ElementId };
  cell: { id: ElementId };
}

export type Kind = keyof Controls;
export type Control<Of extends Kind = Kind> = { [Each in Of]: { kind: Each } & Controls[Each] }[Of];

export interface Choice {
  id: ElementId;
  label: string;
  value: string;
  /** What else it goes by: its accessible name, its title, its first line. */
  aliases: string[];
  /** Absent where the list does not say. */
  selected?: boolean;
  /** That is shown by a tick, and so is not only the cursor's place. */
  isTicked?: boolean;
  disabled: boolean;
  /** Present if it says that it has further options below it. */
  isOpen?: boolean;
  /** What may show those, where a click on the option itself would choose it. */
  toggle?: ElementId;
}

/** What a dropdown shows while it is closed. */
export interface Face {
  /** What to press to open it. */
  id: ElementId;
  /** Its value or its chips. Its label and its placeholder are left out. */
  texts: string[];
  name: string;
  input?: { id: ElementId; value: string; isEditable: boolean };
  /** It says that it holds a value, as a button that opens a menu does not. */
  holdsValue: boolean;
  disabled: boolean;
  /** A `select`, which is all there is unless it `hasWidget`. */
  native?: { id: ElementId; choices: Choice[]; multiple: boolean; isShown: boolean; hasWidget: boolean };
}

/** What a dropdown's list shows just now. */
export interface List {
  isOpen: boolean;
  choices: Choice[];
  multiple: boolean;
  /** How many options it says there are. */
  total?: number;
  search?: ElementId;
  /** The button below the options that would apply them. */
  confirm?: ElementId;
  isModal: boolean;
  /** The control is in a dialog or an overlay, which Escape might close. */
  isInDialog: boolean;
  /** Nothing says that these are options: they are only what has appeared. */
  isGuessed: boolean;
}

export interface Gauge {
  value: number;
  min: number;
  max: number;
  /** The value in words, where it has some. */
  text: string;
  /** The length of its track in pixels; none for a spin button. */
  length: number;
  isVertical: boolean;
  /** It is the browser's own slider, and its whole track takes a press. */
  isNative: boolean;
}

export interface Calendar {
  /** Each month on show, counted from the year 0, with the cells of its days in order. */
  months: { index: number; days: ElementId[] }[];
  /** The buttons that may page through it, the likeliest first. */
  back: ElementId[];
  forward: ElementId[];
  /** A field or a `select` that sets the year. */
  year?: ElementId;
}

export type Entered = Obstacle | { outcome: 'ready'; id: ElementId; value: string; secret: boolean };

export interface ControlsAgent {
  /** The ways to work the element, the most particular first. */
  controls(id: ElementId): Control[];
  /** Null for what has no value. */
  value(id: ElementId): string | null;

  focus(id: ElementId): Obstacle | { outcome: 'ready' };
  hasFocus(id: ElementId): boolean;
  /** Gives whether anything had the focus. */
  blur(): boolean;
  /** Focuses the field, or the one that a press has put in its place, selects in it, and guards the keys for it. */
  enterField(id: ElementId, selection: 'all' | 'end' | 'keep'): Entered;
  /** The field that has taken the focus over this element, as a cell's editor does. */
  editorOver(id: ElementId): ElementId | null;
  /** From now on the field's value is hidden, like a password's. */
  keepSecret(id: ElementId): void;
  /** Null once the field has gone. */
  readField(id: ElementId): string | null;
  /** An editor's text as it draws it and as it copies it. All of it must be selected. */
  readEditor(id: ElementId): string[];
  /** Gives the value that the field took, or null if it would take none. */
  setValue(id: ElementId, value: string): string | null;
  /** `read` if the page looked at the text, and `ignored` if it left it all to the browser. */
  offerPaste(id: ElementId, text: string): 'handled' | 'read' | 'ignored';
  countWords(id: ElementId, words: string): number;
  selectWords(id: ElementId, words: string, nth: number): void;
  selectedText(): string;

  /** Notes what is on show, so that a popup is what appears afterwards. */
  markShown(): void;
  /** Whether the last mark found fewer texts on show than the one before it. */
  hasShrunk(): boolean;
  /** How often these words stand by themselves on the page, and whether that is near the element. */
  sightingsOf(id: ElementId, words: string): { near: number; far: number };
  face(id: ElementId): Face;
  list(id: ElementId): List;
  /** Scrolls the pane around an option to its start, or on by most of its height. False if it did not move. */
  scrollList(option: ElementId, to: 'start' | 'on'): boolean;
  selectNative(id: ElementId, options: ElementId[]): void;
  /** The text of a cell, or of the one that is drawn in its place. */
  cellText(id: ElementId): string | null;
  /** How the browser's own date fields are written, such as `MM/DD/YYYY`. */
  datePattern(): string;
  gauge(id: ElementId): Gauge;
  calendar(field: ElementId): Calendar | null;
  /** The button in a field's own box, such as the one that opens its calendar. */
  buttonOf(field: ElementId): ElementId | null;

  /** The buttons that could send a field's form. Where it has no submit button, they are those just after the field. */
  submittersOf(field: ElementId): { buttons: ElementSummary[]; areSubmitButtons: boolean };

  fileInput(id: ElementId): { id: ElementId; multiple: boolean; takesFolder: boolean; disabled: boolean } | null;
  /** Whether the element would accept files that are dragged over it. */
  takesDrops(id: ElementId): boolean;
}
