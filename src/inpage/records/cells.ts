// What a cell says to a person: its words, the values of its fields and the meaning of its icons.
import { attr, closest, isInline, isVisible, matches, rectOf, squash, styleOf, tagOf, withoutGlyphs } from '../dom.ts';
import { isLigature } from '../ligatures.ts';
import { nameOf } from '../names.ts';
import { roleOf } from '../roles.ts';
import { iconWord } from '../snapshot/icons.ts';
import { checkedState, currentValue, isSecret } from '../states.ts';
import { asDrawn, drawnChildrenOf } from '../text.ts';

export const CONTROLS = 'a[href], button, [role=button], [role=link], input:is([type=button], [type=submit])';
export const CHECKBOXES = 'input[type=checkbox], [role=checkbox]';
const BOXES = `${CHECKBOXES}, input[type=radio], [role=switch], [role=radio]`;
const FIELDS = 'input, select, textarea';
const GAUGES = 'progress, meter, [role=progressbar], [role=meter], [role=slider]';
/** Further from its cell than any layout would put it. */
const PARKED_PX = 2000;

/** A canvas draws its data itself, and may keep the same in its children. */
export function isInCanvas(element: Element): boolean {
  const canvas = element.closest('canvas');
  return canvas !== null && isVisible(canvas) && !closest(element, (outer) => styleOf(outer).display === 'none');
}

export const isReadable = (element: Element) => isVisible(element) || isInCanvas(element);

export const kindOf = (element: Element) =>
  `${tagOf(element)}.${attr(element, 'class')?.trim().split(/\s+/, 1)[0] ?? ''}`;

export const numberIn = (element: Element, ...names: string[]) =>
  names.map((name) => Number(attr(element, name))).find((value) => value > 0);

/** The name that a page gives to the record in this row or card. */
export const keyOf = (row: Element) =>
  ['data-row-key', 'data-id', 'data-key', 'data-index'].map((name) => attr(row, name)).find(Boolean) ?? undefined;

const tidy = (text: string) => squash(withoutGlyphs(text));

interface Reading {
  text: string;
  /** Labels of icons, which go with the text unless it says the same. */
  icons: string[];
  /** What only a screen reader would say. It counts where nothing else does. */
  spoken: string[];
  boxes: (boolean | 'mixed')[];
  hasField: boolean;
}

/** Reads the cells of one list. */
export class CellReader {
  /** The kinds of element in which rows keep their actions out of sight. */
  readonly #parked = new Set<string>();

  /** A row under the pointer shows the actions that the others hide, so it is read after them. */
  static inOrder<Item>(items: Item[], elementOf: (item: Item) => Element | undefined): Item[] {
    const isPointedAt = (item: Item) => Number(elementOf(item)?.matches(':hover, :focus-within') ?? false);
    return items.toSorted((a, b) => isPointedAt(a) - isPointedAt(b));
  }

  isParked(element: Element, around: Element): boolean {
    const { opacity, visibility, display, position } = styleOf(element);
    const isAway = position !== 'static' && Math.abs(rectOf(element).left - rectOf(around).left) > PARKED_PX;
    const isHidden = isAway || opacity === '0' || visibility !== 'visible' || display === 'none';
    if (!isHidden && !this.#parked.has(kindOf(element))) return false;
    if (!matches(element, CONTROLS) && !element.querySelector(CONTROLS)) return false;
    if (!isHidden) return around.parentElement?.matches(':hover, :focus-within') ?? false;
    if (attr(element, 'class')) this.#parked.add(kindOf(element));
    return true;
  }

  #visit(element: Element, cell: Element, reading: Reading): void {
    const style = styleOf(element);
    if ((element !== cell && this.isParked(element, cell)) || style.display === 'none') return;
    if (matches(element, BOXES)) {
      reading.boxes.push(checkedState(element, roleOf(element)) ?? false);
      if (!element.textContent?.trim()) return;
    } else if (matches(element, FIELDS)) {
      // A dropdown that draws its own value keeps another in a field that nobody sees.
      const isSeen = style.opacity !== '0' && style.visibility === 'visible';
      if (isSeen && !isSecret(element)) reading.text += ` ${currentValue(element, '')} `;
      reading.hasField = true;
      return;
    }
    if (isSecret(element)) return;
    if (element !== cell && this.#takeUnwritten(element, cell, reading)) return;
    const gap = isInline(style.display) && tagOf(element) !== 'br' ? '' : ' ';
    reading.text += gap;
    for (const child of drawnChildrenOf(element, style)) {
      if (child instanceof Element) this.#visit(child, cell, reading);
      else if (child instanceof Text && style.visibility === 'visible') reading.text += asDrawn(child.data, style);
    }
    reading.text += gap;
  }

  /** Takes what an element means, where that is not written for all to see. False if it is. */
  #takeUnwritten(element: Element, cell: Element, { icons, spoken }: Reading): boolean {
    const style = styleOf(element);
    const text = tidy(element.textContent ?? '');
    if (text && style.position === 'absolute') {
      const { width, height, left } = rectOf(element);
      const isUnseen = Math.max(width, height) <= 2 || Math.abs(left - rectOf(cell).left) > PARKED_PX;
      if (isUnseen && (width || left)) return spoken.push(text) > 0;
    }
    if (!text && matches(element, GAUGES)) return spoken.push(currentValue(element, roleOf(element))) > 0;
    const isPicture = matches(element, 'img, [role=img], svg:not(:has(text))');
    const isIcon = isPicture || !text || (!element.firstElementChild && isLigature(text, element, style));
    if (!isIcon || style.visibility !== 'visible' || element.querySelector(`${FIELDS}, ${BOXES}`)) return false;
    const isLabelled = isPicture || matches(element, '[aria-label], [aria-labelledby], [title]');
    const label = isLabelled ? nameOf(element, 'image') : '';
    // A button beside a value does something to it, and is no part of it.
    if (label) (element.closest('button, [role=button]') ? spoken : icons).push(label);
    else if (text && !matches(element, 'svg')) spoken.push(text);
    return Boolean(label || text);
  }

  #read(cell: Element): Reading {
    const reading: Reading = { text: '', icons: [], spoken: [], boxes: [], hasField: false };
    this.#visit(cell, cell, reading);
    return { ...reading, text: tidy(reading.text) };
  }

  /** With `selects`, the cell's checkbox only chooses the row. */
  text(cell: Element, selects = false): string {
    const { text, icons, spoken, boxes, hasField } = this.#read(cell);
    const words = [...icons.filter((icon) => !text.toLowerCase().includes(icon.toLowerCase())), text].join(' ').trim();
    if (boxes.length && selects) return words;
    if (boxes.length === 1 && words) return `[${boxes[0] === true ? 'x' : ' '}] ${words}`;
    if (words || boxes.length || hasField) return words || boxes.join(' ');
    const drawn = [...cell.children].filter((child) => isVisible(child) && !this.isParked(child, cell));
    return tidy(spoken.join(' ')) || drawn.flatMap((child) => iconWord(child) ?? []).join(' ');
  }

  /** A header's icons sort or filter, and its checkbox selects, so its words come first. */
  header(cell: Element): string {
    const { text, icons, spoken, boxes } = this.#read(cell);
    return text || (boxes.length ? '' : tidy(icons.join(' ') || spoken.join(' ')));
  }
}
