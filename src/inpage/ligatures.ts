// Some icon fonts draw a word, such as `chevron_right`, as one picture. A person sees no word there.
import { styleOf } from './dom.ts';
import { ICON_FONT, mayHave } from './sheets.ts';

const ONE_WORD = /^\s*[a-z\d][a-z\d_-]{1,40}\s*$/;
/** A shorter word may be as narrow as an icon in any font. */
const FEWEST_LETTERS_TO_MEASURE = 5;

const range = new Range();
const { fonts } = document;

function isDrawnAsOneSquare(element: Element, style: CSSStyleDeclaration): boolean {
  range.selectNodeContents(element);
  return Math.abs(range.getBoundingClientRect().width / Number.parseFloat(style.fontSize) - 1) < 0.1;
}

/** `text` is a text of the element, which is drawn in `style`. */
export function isLigature(text: string, element: Element, style: CSSStyleDeclaration): boolean {
  if (!ONE_WORD.test(text)) return false;
  if (mayHave('iconFont', element) && ICON_FONT.test(style.fontFamily.split(',', 1)[0] ?? '')) return true;
  // A page's own font may have any name, but it is set on the icon itself.
  const parent = text.length >= FEWEST_LETTERS_TO_MEASURE && fonts.size > 0 && element.parentElement;
  return (
    Boolean(parent) &&
    /^(i|span)$|-/.test(element.localName) &&
    element.textContent === text &&
    style.fontFamily !== styleOf(parent || element).fontFamily &&
    isDrawnAsOneSquare(element, style)
  );
}
