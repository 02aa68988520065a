// Finds which lines belong together: those of one record, such as a row, card or mail, and those of one piece of prose.
//
// 1. Each element above a line learns the range of lines that it holds.
// 2. An element with several lines may be a record if it is a row or an item, or has siblings that look like it.
// 3. Inside a small record, look-alike parts are its cells, not records, unless they are stacked like a list.
// 4. What is left with too many lines of its own is a part of the page's layout.
import { groupBy } from '../../base/group-by.ts';
import { attr, childElementsOf, contains, isInline, parentOf, rectOf, styleOf, tagOf } from '../dom.ts';
import type { Line, RecordBox } from '../protocol.ts';
import { idOf, peek } from '../registry.ts';

const MOST_OWN_LINES = 20;
/** A kind of record may grow past that, as when a menu opens inside one. */
const MOST_OWN_LINES_IF_KNOWN = 60;
/** The parts of a record with no more lines than this are cells. */
const SMALL_RECORD = 16;
const LEAST_IN_A_CARD = 5;
const LEAST_IN_A_MENU = 7;
const KEY_ATTRIBUTE = /^(data-(?!test|react|v-)([\w-]+-)?(id|key)|row-id)$/;
const LANDMARK_TAGS =
  /^(html|body|main|nav|header|footer|aside|form|dialog|table|thead|tbody|tfoot|td|th|ul|ol|select)$/;

const LAYOUT_ROLES = /^(main|banner|contentinfo|complementary|tabpanel|menubar|feed|dialog)$/;

interface Span {
  element: Element;
  first: number;
  last: number;
  children: Span[];
}

/** A list that has shrunk to one item is still a list, so the shapes that have been records are remembered. */
const recordShapes = new Set<string>();

/** The elements that were records in the last walk which saw all of them. */
const recordElements = new WeakSet<Element>();

const classOf = (element: Element) => attr(element, 'class')?.trim().split(/\s/, 1)[0] ?? '';
const shapeOf = (element: Element) => `${tagOf(element)}.${classOf(element)}`;
const sizeOf = ({ first, last }: Span) => last - first + 1;

const holdsAny = ({ first, last }: Span, indexes: number[]) => indexes.some((index) => index >= first && index <= last);

function isItem(element: Element): boolean {
  return /^(tr|li|article)$/.test(tagOf(element)) || /^(row|listitem|article)$/.test(attr(element, 'role') ?? '');
}

function keyOf(element: Element): string | undefined {
  const name = element.getAttributeNames().find((each) => KEY_ATTRIBUTE.test(each));
  return (name && attr(element, name)) || undefined;
}

function spansOf(lines: Line[]): Span[] {
  const spans = new Map<Element, Span>();
  const roots: Span[] = [];
  const elements = lines.map(({ id }) => peek(id));
  elements.forEach((start, index) => {
    let inner: Span | undefined;
    for (let element = start; element; element = parentOf(element)) {
      const known = spans.get(element);
      const span = known ?? { element, first: index, last: -1, children: [] };
      if (inner) span.children.push(inner);
      if (known) return;
      spans.set(element, span);
      inner = span;
    }
    if (inner) roots.push(inner);
  });
  for (let index = elements.length - 1; index >= 0; index--) {
    for (let element = elements[index]; element; element = parentOf(element)) {
      const span = spans.get(element);
      if (!span || span.last >= 0) break;
      span.last = index;
    }
  }
  return roots;
}

class RecordFinder {
  readonly records: RecordBox[] = [];
  readonly #lines: Line[];
  /** The lines that only the page's layout has, and no record. */
  readonly #layoutAt: number[];
  /** The lines that stand for a stretch. */
  readonly #keptAt: number[];
  /** The shapes of the elements that were turned down, and might not have been had their shape been known. */
  readonly #unknownShapes = new Set<string>();

  constructor(lines: Line[]) {
    this.#lines = lines;
    this.#layoutAt = lines.flatMap(({ role }, index) => (LAYOUT_ROLES.test(role) ? index : []));
    this.#keptAt = lines.flatMap(({ kept }, index) => (kept ? index : []));
    for (const root of spansOf(lines)) this.#assign(this.#settledRecordsIn(root), undefined);
  }

  /** A lone element above the list that makes its shape known must not become a record only in the next walk. */
  #settledRecordsIn(root: Span): Found[] {
    this.#unknownShapes.clear();
    const found = this.#recordsIn(root, false);
    return [...this.#unknownShapes].some((shape) => recordShapes.has(shape)) ? this.#settledRecordsIn(root) : found;
  }

  #some({ first, last }: Span, test: (line: Line) => unknown): boolean {
    for (let index = first; index <= last; index++) if (test(this.#lines[index] as Line)) return true;
    return false;
  }

  /** Siblings with the same outline are of one kind. Utility classes alone would make a sidebar the twin of its page. */
  #outlineOf({ element }: Span): string {
    const [first] = childElementsOf(element);
    return `${shapeOf(element)} ${first ? tagOf(first) : ''}`;
  }

  #isStackedList(kin: Span[]): boolean {
    const items = kin.filter(
      (span) =>
        (sizeOf(span) >= LEAST_IN_A_CARD || this.#some(span, ({ kind }) => kind === 'control')) &&
        this.#some(span, ({ role }) => role !== 'button'),
    );
    const [first, second] = items.map((span, index) => (index < 2 ? rectOf(span.element) : undefined));
    return first !== undefined && second !== undefined && second.top >= first.bottom - 1;
  }

  /** The outermost records below `parent`, each with those inside it. */
  #recordsIn(parent: Span, isInSmallRecord: boolean): Found[] {
    const holders = parent.children.filter((child) => sizeOf(child) > 1);
    if (!holders.length) return [];
    const kinds = groupBy(parent.children, (child) => this.#outlineOf(child));
    const lists = new Map<Span[], boolean>();
    const mayHaveUnseenKin = holdsAny(parent, this.#keptAt);
    return holders.flatMap((span) => {
      const { element } = span;
      const kin = kinds.get(this.#outlineOf(span)) ?? [];
      const shape = `${shapeOf(parent.element)}>${shapeOf(element)}`;
      if (holdsAny(span, this.#keptAt)) {
        const inner = this.#recordsIn(span, false);
        return recordElements.has(element) ? { span, shape, inner } : inner;
      }
      const hasKin = (recordElements.delete(element) && mayHaveUnseenKin) || kin.length > 1;
      const isKnown = classOf(element) !== '' && recordShapes.has(shape);
      if (isInSmallRecord && !lists.has(kin)) lists.set(kin, this.#isStackedList(kin));
      const mayBe =
        !holdsAny(span, this.#layoutAt) &&
        !LANDMARK_TAGS.test(tagOf(element)) &&
        (isInSmallRecord ? lists.get(kin) : isItem(element) || hasKin || isKnown || this.#isCard(span));
      const inner = this.#recordsIn(span, isInSmallRecord || (mayBe === true && sizeOf(span) <= SMALL_RECORD));
      const own = sizeOf(span) - inner.reduce((sum, found) => sum + sizeOf(found.span), 0);
      const mostOwn = isKnown || isItem(element) ? MOST_OWN_LINES_IF_KNOWN : MOST_OWN_LINES;
      if (!mayBe || own === 0 || own > mostOwn || (!isKnown && !inner.length && this.#isMenu(span))) {
        if (!isKnown && classOf(element)) this.#unknownShapes.add(shape);
        return inner;
      }
      if (kin.length > 1) recordShapes.add(shape);
      recordElements.add(element);
      return { span, shape, inner };
    });
  }

  /** A run of links or buttons with hardly any text is a section of a menu, whose entries stand each for itself. */
  #isMenu({ element, first, last }: Span): boolean {
    const lines = this.#lines.slice(first, last + 1);
    const controls = lines.filter(({ kind }) => kind === 'control').length;
    const hasFields = lines.some(({ role }) => /box$|^spinbutton$/.test(role));
    return (
      controls >= LEAST_IN_A_MENU &&
      lines.length - controls <= 1 &&
      !hasFields &&
      lines[0]?.role !== 'row' &&
      !keyOf(element)
    );
  }

  /** A lone element is a record if the page gives it a key, or if it is clicked as a whole. */
  #isCard({ element, first }: Span): boolean {
    const head = this.#lines[first];
    return keyOf(element) !== undefined || (head?.role === 'generic' && head.id === idOf(element));
  }

  #assign(found: Found[], parent: number | undefined): void {
    const keys = found.map(({ span }) => keyOf(span.element));
    // Keys that only count the places say nothing of which record is in each.
    const isCounting = [0, 1].some((start) => keys.every((key, index) => key === String(start + index)));
    found.forEach(({ span, shape, inner }, index) => {
      const record = this.records.length;
      this.records.push({ id: idOf(span.element), parent, shape, key: isCounting ? undefined : keys[index] });
      for (let at = span.first; at <= span.last; at++) (this.#lines[at] as Line).record = record;
      this.#assign(inner, record);
    });
  }
}

interface Found {
  span: Span;
  shape: string;
  inner: Found[];
}

/** Sets each line's `record`. */
export function findRecords(lines: Line[]): RecordBox[] {
  return new RecordFinder(lines).records;
}

/** Sets `continues` on each line that goes on where the one before it ends, within one block of text. */
export function markProse(lines: Line[]): void {
  const blockOf = (line: Line | undefined) => {
    let element = line && peek(line.id);
    if (line?.kind !== 'control') return element;
    if (line.role !== 'link' && line.role !== 'generic') return undefined;
    while (element && isInline(styleOf(element).display)) element = parentOf(element);
    return element;
  };
  lines.forEach((line, index) => {
    const before = lines[index - 1];
    const isText = (each: Line) => each.role === 'text' || (each.role === 'listitem' && each.value !== undefined);
    // Two texts of one block are apart by a line break, and two links are no prose unless text came before them.
    const mayJoin =
      before &&
      (line.kind === 'control'
        ? isText(before) || before.continues
        : before.kind === 'control' && line.role === 'text');
    const block = mayJoin && blockOf(line);
    if (block && block === blockOf(before)) line.continues = true;
  });
}

/** A pane's extent matters where it draws only a part of its content. Where all of that has lines, it is noise. */
export function markWholePanes(lines: Line[]): void {
  lines.forEach((line, index) => {
    const pane = line.role === 'scroller' && peek(line.id);
    if (!pane) return;
    const elementAt = (at: number) => peek(lines[at]?.id ?? 0);
    // A pane's lines are one unbroken run, so its end can be found by halving.
    let [inside, outside] = [index, lines.length];
    while (outside - inside > 1) {
      const middle = (inside + outside) >> 1;
      if (contains(pane, elementAt(middle))) inside = middle;
      else outside = middle;
    }
    const [first, last] = [elementAt(index + 1), elementAt(inside)];
    if (inside === index || !first || !last) return;
    const drawn = rectOf(last).bottom - rectOf(first).top;
    if (drawn > pane.scrollHeight - pane.clientHeight / 2) line.noise = true;
  });
}
