// The readable part of an HTML page, as Markdown.
import { htmlToMarkdown } from '@mdream/js';
import { DOMParser } from 'linkedom';

/** As much of the DOM as is used here; this folder is compiled without the DOM's types. */
interface Markup {
  localName: string;
  textContent: string;
  innerHTML: string;
  className: string;
  childNodes: Markup[];
  parentElement: Markup | null;
  ownerDocument: { createElement(tag: string): Markup };
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  querySelector(selector: string): Markup | null;
  querySelectorAll(selector: string): Markup[];
  closest(selector: string): Markup | null;
  append(...nodes: (Markup | string)[]): void;
  replaceWith(...nodes: (Markup | string)[]): void;
  remove(): void;
}

const UNREADABLE = 'script, style, noscript, template, svg, iframe, textarea, select, title, meta, link, base';
const HIDDEN = '[hidden]:not([hidden=until-found], [role=tabpanel]), dialog:not([open])';
const AROUND_CONTENT = 'nav, [role=navigation], [role=banner], [role=contentinfo], [role=search]';
const HEADINGS = 'h1, h2, h3, h4, h5, h6';
/** The converter would leave these, and all inside them, as HTML. */
const PLAINER: Record<string, string> = { dl: 'div', dt: 'p', dd: 'div', details: 'div', summary: 'p' };

const unwrap = (element: Markup) => element.replaceWith(...element.childNodes);

function rename(element: Markup, tag: string): void {
  const renamed = element.ownerDocument.createElement(tag);
  renamed.append(...element.childNodes);
  element.replaceWith(renamed);
}

/** Goes by what the page declares, and never by how a part looks: a guess would drop content silently. */
function contentOf(root: Markup): Markup {
  for (const element of root.querySelectorAll(`${UNREADABLE}, ${HIDDEN}`)) element.remove();
  for (const element of root.querySelectorAll('[style]'))
    if (/display\s*:\s*none/i.test(element.getAttribute('style') ?? '')) element.remove();
  const mains = root.querySelectorAll('main, [role=main]').filter((main) => main.textContent.trim());
  const [main, another] = mains.filter(({ parentElement }) => !parentElement?.closest('main, [role=main]'));
  if (main && !another) return main;
  for (const element of root.querySelectorAll(`${AROUND_CONTENT}, header, footer`))
    if (!element.closest('article, section, main') && !element.querySelector('h1')) element.remove();
  return root;
}

/** Left as highlighted spans, code would lose its indentation. */
function flattenCode(block: Markup): void {
  const classes = [block.querySelector('code'), block, block.parentElement, block.parentElement?.parentElement];
  const [, language] =
    /\b(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#]+)/.exec(
      classes.map((element) => element?.className).join(' '),
    ) ?? [];
  for (const button of block.querySelectorAll('button')) button.remove();
  for (const lineBreak of block.querySelectorAll('br')) lineBreak.replaceWith('\n');
  for (const line of block.querySelectorAll('div').reverse()) if (!line.textContent.endsWith('\n')) line.append('\n');
  // Alternatives of which the page shows one at a time, such as CommonJS and ES modules.
  const versions = block.childNodes;
  if (versions.every(({ localName }) => localName === 'code'))
    for (const version of versions) if (!version.textContent.endsWith('\n')) version.append('\n');
  const code = block.ownerDocument.createElement('code');
  code.textContent = block.textContent.replace(/^\r?\n|\s+$/g, '');
  if (language) code.className = `language-${language}`;
  block.textContent = '';
  block.append(code);
}

function tidyLink(link: Markup, base: string): void {
  const target = link.getAttribute('href') ?? '';
  const isOnPage = target.startsWith('#');
  const url = target && !isOnPage ? URL.parse(target, base) : undefined;
  if (isOnPage && /^[\s¶§#🔗\u200b]*$/u.test(link.textContent) && !link.querySelector('img')) link.remove();
  else if (url && /^(https?|mailto|tel|ftp|file):/.test(url.protocol)) link.setAttribute('href', url.href);
  else if (!isOnPage || link.closest(HEADINGS)) unwrap(link);
}

function tidyImage(image: Markup, base: string): void {
  const alt = image.getAttribute('alt')?.trim();
  const url = URL.parse(image.getAttribute('src') || 'about:blank', base);
  if (alt && url?.protocol.startsWith('http')) image.setAttribute('src', url.href);
  else image.replaceWith(alt ?? '');
}

/** A table that holds headings or other tables lays the page out; a cell of Markdown could not hold them. */
function flattenLayoutTables(content: Markup): void {
  for (const table of content.querySelectorAll('table').filter((outer) => outer.querySelector('table, h1, h2, h3'))) {
    const own = table
      .querySelectorAll('thead, tbody, tfoot, tr, th, td')
      .filter((part) => part.closest('table') === table);
    for (const part of [...own, table]) rename(part, 'div');
  }
}

export function markdownOf(html: string, url: string): string {
  // As a fragment, a page may leave out <html> and <body>.
  const empty = new DOMParser().parseFromString('<html><body></body></html>', 'text/html');
  const root = empty.createElement('div', {}) as unknown as Markup;
  root.innerHTML = html.replace(/^[^<]*(<\?xml[^>]*>\s*)?<!doctype[^>]*>/i, '');
  const title = root.querySelector('title')?.textContent.replace(/\s+/g, ' ').trim();
  const base = URL.parse(root.querySelector('base[href]')?.getAttribute('href') ?? '', url)?.href ?? url;
  const content = contentOf(root);
  const hasTitle = content.querySelector('h1') !== null;
  flattenLayoutTables(content);
  for (const block of content.querySelectorAll('pre')) flattenCode(block);
  for (const link of content.querySelectorAll('a')) tidyLink(link, base);
  for (const image of content.querySelectorAll('img')) tidyImage(image, base);
  for (const element of content.querySelectorAll('[title]')) element.removeAttribute('title');
  for (const element of content.querySelectorAll(Object.keys(PLAINER).join()))
    rename(element, PLAINER[element.localName] ?? 'div');
  const markdown = htmlToMarkdown(content.innerHTML).trim();
  return markdown && title && !hasTitle ? `# ${title}\n\n${markdown}` : markdown;
}
