// Goes through a page's markup without keeping it. A tree of a page would take a hundred times the page's size.
import { StringDecoder } from 'node:string_decoder';
import { Parser } from 'htmlparser2';

const PIECE_BYTES = 2 ** 16;
const UNREADABLE = /^(script|style|noscript|template|svg|iframe|textarea|select|title|meta|link|base)$/;

export interface Markup {
  name: string;
  attributes: Record<string, string>;
  parent: Markup | undefined;
  /** Its place among the page's elements, which is the same in each walk. */
  number: number;
}

export interface Visitor {
  open(element: Markup): void;
  text(text: string): void;
  close(element: Markup): void;
}

function isUnreadable({ name, attributes: { hidden, role, open, style = '' } }: Markup): boolean {
  if (hidden !== undefined && hidden !== 'until-found' && role !== 'tabpanel') return true;
  return UNREADABLE.test(name) || (name === 'dialog' && open === undefined) || /display\s*:\s*none/i.test(style);
}

/** The visitor is shown only what a person could read. Gives the page's first title and base address. */
export function walk(html: Buffer, visitor: Visitor): { title: string; base: string | undefined } {
  let current: Markup | undefined;
  let skipped: Markup | undefined;
  let count = 0;
  let titleElement: Markup | undefined;
  let title = '';
  let base: string | undefined;
  const parser = new Parser({
    onopentag(name, attributes) {
      current = { name, attributes, parent: current, number: ++count };
      if (name === 'title') titleElement ??= current;
      if (name === 'base') base ??= attributes.href;
      if (!skipped && isUnreadable(current)) skipped = current;
      if (!skipped) visitor.open(current);
    },
    ontext(text) {
      if (!skipped) visitor.text(text);
      else if (current === titleElement) title += text;
    },
    onclosetag() {
      if (!current) return;
      if (!skipped) visitor.close(current);
      else if (skipped === current) skipped = undefined;
      current = current.parent;
    },
  });
  const decoder = new StringDecoder();
  for (let at = 0; at < html.length; at += PIECE_BYTES)
    parser.write(decoder.write(html.subarray(at, at + PIECE_BYTES)));
  parser.end(decoder.end());
  return { title: title.replace(/\s+/g, ' ').trim(), base };
}
