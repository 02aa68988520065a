// Chooses the elements that the first view of a very long page can print, so that it need not wait for a whole walk.
import { descendantsOf, matches, parentOf, rectOf } from '../dom.ts';

/** A smaller document is walked whole in about the time that a model takes to notice. */
const VERY_LONG_DOCUMENT = 8000;
/** A view with room to spare goes on below the viewport, and then at the top of the page. */
const SPARE_ELEMENTS = 1000;
/** These are printed wherever they are, or bear on the lines in view. */
const ALWAYS_WANTED = 'dialog, [aria-modal], [role=alert], [role=status], [role$=dialog], [aria-live], output';

export interface Skim {
  /** Of the whole document. */
  elements: number;
  wanted: Set<Element>;
}

/** Undefined for a document that is short enough to walk. A box costs a twentieth of what a line does. */
export function planSkim(): Skim | undefined {
  if (document.getElementsByTagName('*').length < VERY_LONG_DOCUMENT) return undefined;
  const all = descendantsOf(document);
  const wanted = new Set<Element>();
  const spare = { above: SPARE_ELEMENTS, below: SPARE_ELEMENTS };
  const isWanted = (element: Element) => {
    if (matches(element, ALWAYS_WANTED)) return true;
    const { top, bottom, width, height } = rectOf(element);
    // What has no box is wanted only for the sake of something inside it.
    if (!width && !height) return false;
    return top > innerHeight ? spare.below-- > 0 : bottom >= 0 || spare.above-- > 0;
  };
  for (const element of all.filter(isWanted))
    for (let outer: Element | undefined = element; outer && !wanted.has(outer); outer = parentOf(outer))
      wanted.add(outer);
  return { elements: all.length, wanted };
}
