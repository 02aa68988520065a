// The page as HTML, for `read`.
import { attr, childrenOf, tagOf } from '../dom.ts';
import { isSecret } from '../states.ts';

const KEPT_ATTRIBUTES = ['href', 'src', 'alt', 'class', 'role', 'colspan', 'rowspan', 'start'];
const WITHOUT_TEXT = /^(script|style|noscript|template|input|textarea|iframe|svg)$/;
const WITHOUT_END = /^(br|hr|img|col|wbr|source|track|area|embed)$/;

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function markupOf(element: Element): string {
  const tag = tagOf(element);
  const { display, visibility } = getComputedStyle(element);
  if (display === 'none' || WITHOUT_TEXT.test(tag) || isSecret(element)) return '';
  const inner = childrenOf(element).map((child) => {
    if (child instanceof Element) return markupOf(child);
    return child instanceof Text && visibility === 'visible' ? escaped(child.data) : '';
  });
  // Whether these break the line is up to the page's styles.
  const isGeneric = /-|^(span|slot)$/.test(tag);
  const name = isGeneric ? (/^(inline|contents)/.test(display) ? 'span' : 'div') : tag;
  const attributes = KEPT_ATTRIBUTES.map((key) => {
    const value = attr(element, key);
    return value === null ? '' : ` ${key}="${escaped(value)}"`;
  });
  return `<${name}${attributes.join('')}>${WITHOUT_END.test(name) ? '' : `${inner.join('')}</${name}>`}`;
}

/** What is on show, through open shadow roots and slots. */
export function shown(): string {
  const head = `<title>${escaped(document.title)}</title><base href="${escaped(document.baseURI)}">`;
  return head + markupOf(document.body ?? document.documentElement);
}

/** The document's own markup, less the passwords that frameworks copy into `value` attributes. */
export function source(): string {
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  const copies = copy.querySelectorAll('input');
  document.querySelectorAll('input').forEach((input, index) => {
    if (isSecret(input)) copies[index]?.removeAttribute('value');
  });
  return copy.outerHTML;
}
