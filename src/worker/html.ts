// The readable part of an HTML page, as Markdown. One walk surveys the page, and a second writes plainer HTML for the converter.
import { streamHtmlToMarkdown } from '@mdream/js';
import { CodeBlock } from './html/code-block.ts';
import { survey } from './html/survey.ts';
import { type Markup, walk } from './html/walk.ts';

/** The converter would leave these, and all inside them, as HTML. */
const PLAINER = new Map(Object.entries({ dl: 'div', dt: 'p', dd: 'div', details: 'div', summary: 'p' }));
const VOID = /^(area|br|col|embed|hr|img|input|source|track|wbr)$/;
const TABLE_PART = /^(table|thead|tbody|tfoot|tr|th|td)$/;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\xa0': '&#160;' };
/** Pieces are joined this often, since each one that is kept apart costs more than its text. */
const PIECES_KEPT = 4096;
const PREAMBLE_BYTES = 2 ** 16;

const escaped = (text: string, special = /[&<>\xa0]/g) => text.replace(special, (each) => ESCAPES[each] ?? each);

/** What is written where an element opens, and where it closes. */
type Tags = [start: string, end: string];
const UNWRAPPED: Tags = ['', ''];

function tagsOf(name: string, attributes: Record<string, string> = {}): Tags {
  const written = Object.entries(attributes)
    .filter(([key]) => key !== 'title')
    .map(([key, value]) => ` ${key}="${escaped(value, /[&"]/g)}"`);
  return [`<${name}${written.join('')}>`, VOID.test(name) ? '' : `</${name}>`];
}

function linkTags({ attributes }: Markup, base: string, isInHeading: boolean): Tags {
  const { href = '' } = attributes;
  if (href.startsWith('#')) return isInHeading ? UNWRAPPED : tagsOf('a', attributes);
  const url = href ? URL.parse(href, base) : undefined;
  return url && /^(https?|mailto|tel|ftp|file):/.test(url.protocol)
    ? tagsOf('a', { ...attributes, href: url.href })
    : UNWRAPPED;
}

function imageTags({ attributes }: Markup, base: string): Tags {
  const alt = attributes.alt?.trim();
  const url = URL.parse(attributes.src || 'about:blank', base);
  return alt && url?.protocol.startsWith('http')
    ? tagsOf('img', { ...attributes, src: url.href })
    : [escaped(alt ?? ''), ''];
}

function plainer(html: Buffer, base: string, { main, dropped, layoutTables }: ReturnType<typeof survey>): Buffer[] {
  const chunks: Buffer[] = [];
  const pieces: string[] = [];
  const write = (text: string) =>
    pieces.push(text) < PIECES_KEPT || chunks.push(Buffer.from(pieces.splice(0).join('')));
  let inside = { end: '', isInHeading: false, isInLayoutTable: false };
  const outer: (typeof inside)[] = [];
  let isInContent = main === undefined;
  let skipped: Markup | undefined;
  let block: CodeBlock | undefined;

  function tagsFor(element: Markup, isInLayoutTable: boolean): Tags {
    const { name, attributes } = element;
    if (name === 'a') return linkTags(element, base, inside.isInHeading);
    if (name === 'img') return imageTags(element, base);
    const renamed = isInLayoutTable && TABLE_PART.test(name) ? 'div' : PLAINER.get(name);
    return renamed ? tagsOf(renamed) : tagsOf(name, attributes);
  }

  walk(html, {
    open(element) {
      const { name, number } = element;
      if (number === main) isInContent = true;
      else if (!isInContent || skipped) return;
      else if (block) block.open(element);
      else if (dropped.has(number)) skipped = element;
      else if (name === 'pre') block = new CodeBlock(element);
      else {
        const isInLayoutTable = name === 'table' ? layoutTables.has(number) : inside.isInLayoutTable;
        const [start, end] = tagsFor(element, isInLayoutTable);
        write(start);
        outer.push(inside);
        inside = { end, isInLayoutTable, isInHeading: inside.isInHeading || /^h[1-6]$/.test(name) };
      }
    },
    text(text) {
      if (block) block.text(text);
      else if (isInContent && !skipped) write(escaped(text));
    },
    close(element) {
      if (element.number === main) isInContent = false;
      else if (element === skipped) skipped = undefined;
      else if (!isInContent || skipped) return;
      else if (element === block?.element) {
        const [start] = tagsOf('code', block.language ? { class: `language-${block.language}` } : {});
        write(`<pre>${start}${escaped(block.code)}</code></pre>`);
        block = undefined;
      } else if (block) block.close(element);
      else {
        write(inside.end);
        inside = outer.pop() ?? inside;
      }
    },
  });
  return [...chunks, Buffer.from(pieces.join(''))];
}

/** The page and its Markdown are UTF-8, and never whole strings: one curly quote would double such a string's size. */
export async function markdownOf(html: Buffer, url: string): Promise<Buffer> {
  const preamble = /^[^<]*(<\?xml[^>]*>\s*)?<!doctype[^>]*>/i.exec(html.toString('latin1', 0, PREAMBLE_BYTES));
  const page = html.subarray(preamble?.[0].length);
  const facts = survey(page);
  const chunks = plainer(page, URL.parse(facts.base ?? '', url)?.href ?? url, facts);
  const source = new ReadableStream<string>({
    pull: (controller) => (chunks.length ? controller.enqueue(String(chunks.shift())) : controller.close()),
  });
  const converted: Buffer[] = [];
  for await (const piece of streamHtmlToMarkdown(source)) {
    const text = converted.length ? piece : piece.trimStart();
    if (text) converted.push(Buffer.from(text));
  }
  if (converted.length && facts.title && !facts.hasH1) converted.unshift(Buffer.from(`# ${facts.title}\n\n`));
  return Buffer.concat(converted);
}
