import { childrenOf, isInline, shadowRootOf, styleOf, tagOf } from './dom.ts';

/** Their children are fallbacks or data, and are not drawn. */
export const OPAQUE_TAGS = new Set([
  'script',
  'style',
  'noscript',
  'template',
  'textarea',
  'select',
  'iframe',
  'video',
  'audio',
  'title',
  'desc',
  'defs',
  'symbol',
  'metadata',
]);

const PHRASE_TAGS = new Set(['span', 'a', 'code', 'em', 'strong', 'b', 'i']);

export function keepsWhiteSpace(style: CSSStyleDeclaration): boolean {
  return style.whiteSpaceCollapse !== 'collapse';
}

/** A text node's characters in the case in which they are drawn. */
export function asDrawn(data: string, style: CSSStyleDeclaration): string {
  const transform = /\p{L}/u.test(data) && style.textTransform;
  if (transform === 'uppercase') return data.toUpperCase();
  if (transform === 'lowercase') return data.toLowerCase();
  return transform === 'capitalize'
    ? data.replace(/(?<![\p{L}\p{N}'’_])\p{L}/gu, (letter) => letter.toUpperCase())
    : data;
}

/** The children that are drawn: a closed `details` shows only its summary. */
export function drawnChildrenOf(
  element: Element,
  style: CSSStyleDeclaration,
  display = style.display,
  tag = tagOf(element),
): Node[] {
  if (OPAQUE_TAGS.has(tag) || (display !== 'inline' && style.contentVisibility === 'hidden')) return [];
  const children = childrenOf(element);
  if (tag !== 'details' || (element as HTMLDetailsElement).open) return children;
  return children.filter((child) => child instanceof Element && tagOf(child) === 'summary').slice(0, 1);
}

/** The text of a plain inline element that holds nothing else. Reading it whole spares making an object for each node. */
export function leafTextOf(element: Element, display: string, tag: string): string | undefined {
  const isLeaf = display === 'inline' && PHRASE_TAGS.has(tag) && !element.firstElementChild && !shadowRootOf(element);
  return isLeaf ? (element.textContent ?? '') : undefined;
}

/** Like `innerText`, but through shadow roots and slots, and with one line break between blocks, as editors mean it. */
export function visibleText(root: Element): string {
  const lines: string[] = [];
  let line = '';
  let endsInCollapsibleSpace = false;
  const endLine = () => {
    lines.push(endsInCollapsibleSpace ? line.slice(0, -1) : line);
    line = '';
    endsInCollapsibleSpace = false;
  };
  const append = (data: string, style: CSSStyleDeclaration) => {
    const keeps = keepsWhiteSpace(style);
    let text = keeps ? data : data.replace(/[ \t\r\n]+/g, ' ');
    if (!keeps && (!line || endsInCollapsibleSpace) && text.startsWith(' ')) text = text.slice(1);
    if (text) endsInCollapsibleSpace = !keeps && text.endsWith(' ');
    line += text;
  };
  const visit = (element: Element) => {
    const style = styleOf(element);
    const { display } = style;
    if (display === 'none') return;
    const isBlock = !isInline(display);
    if (tagOf(element) === 'br' || (isBlock && line)) endLine();
    for (const child of drawnChildrenOf(element, style, display)) {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && style.visibility === 'visible') append(child.data, style);
    }
    if (isBlock && line) endLine();
  };
  visit(root);
  if (line) endLine();
  return lines.join('\n').replace(/\u00a0/g, ' ');
}
