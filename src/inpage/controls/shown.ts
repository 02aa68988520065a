// What a person can see, and what of it has appeared since a control was pressed. A popup is found this way, since many
// have no role, and no link to their control.
import { childrenOf, parentOf, rectOf, squash, styleOf, withoutGlyphs } from '../dom.ts';
import type { ElementId } from '../protocol.ts';
import { peek } from '../registry.ts';
import { drawnChildrenOf } from '../text.ts';
import { widgetOf } from './widget.ts';

/** Further off the page than an item that is merely scrolled out of its list. */
const PUT_AWAY_PX = 900;
const NEAR_PX = 120;

let marked = new Set<Element>();
/** How many texts the last two marks found. */
let counts: [number, number] = [0, 0];

/** In document order. What is scrolled out of a pane counts; what is cut down to nothing or faded away does not. */
export function shownElements(root: Element = document.documentElement): Element[] {
  const found: Element[] = [];
  /** `isPlacedCut` holds for absolutely placed children, which a static ancestor's overflow does not cut off. */
  const visit = (element: Element, isOuterCut: boolean, isPlacedCut: boolean) => {
    const style = styleOf(element);
    const { display, position } = style;
    if (display === 'none' || style.opacity === '0') return;
    const isFloating = position === 'absolute' || position === 'fixed';
    let isCut = isFloating ? position === 'absolute' && isPlacedCut : isOuterCut;
    const clips = style.overflowY !== 'visible' && element !== document.body && element !== document.documentElement;
    if (isFloating || clips) {
      const { width, height, right, bottom } = rectOf(element);
      if (isFloating && Math.min(right + scrollX, bottom + scrollY) < -PUT_AWAY_PX) return;
      const isFlat = display !== 'contents' && display !== 'inline' && (width <= 1 || height <= 1);
      isCut ||= isFlat && (clips || (style.transform !== 'none' && (element as HTMLElement).offsetHeight > 1));
    }
    if (!isCut && style.visibility === 'visible') found.push(element);
    for (const child of drawnChildrenOf(element, style, display))
      if (child instanceof Element) visit(child, isCut, position === 'static' ? isPlacedCut : isCut);
  };
  visit(root, false, false);
  return found;
}

export function markShown(): void {
  const shown = shownElements();
  marked = new Set(shown);
  counts = [counts[1], shown.filter(ownTextOf).length];
}

export const hasShrunk = () => counts[1] < counts[0] - 1;

export const isNew = (element: Element) => !marked.has(element);

const likenessOf = (element: Element) => `${element.localName}.${element.classList[0] ?? ''} ${ownTextOf(element)}`;

/** Tells what has appeared. Where the app has drawn the control afresh, a copy of what has gone has not. */
export function appearanceTest(control: Element): (element: Element) => boolean {
  if (!isNew(control)) return isNew;
  const gone = new Set([...marked].filter(({ isConnected }) => !isConnected).map(likenessOf));
  return (element) => isNew(element) && !gone.has(likenessOf(element));
}

/** The text of the element's own text nodes. */
export function ownTextOf(element: Element): string {
  const texts = childrenOf(element).map((node) => (node instanceof Text ? node.data : ' '));
  return squash(withoutGlyphs(texts.join('')));
}

/** The element, and those around it. */
export function ancestryOf(element: Element): Element[] {
  const all: Element[] = [];
  for (let outer: Element | undefined = element; outer; outer = parentOf(outer)) all.push(outer);
  return all;
}

export function sightingsOf(id: ElementId, words: string): { near: number; far: number } {
  const control = peek(id);
  const own = control && rectOf(widgetOf(control));
  const boxes = shownElements()
    .filter((element) => ownTextOf(element).toLowerCase() === words.toLowerCase())
    .map(rectOf);
  const near = boxes.filter(({ top, bottom }) => own && Math.max(top - own.bottom, own.top - bottom) < NEAR_PX).length;
  return { near, far: boxes.length - near };
}
