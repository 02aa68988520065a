// From a selector to the element that it means, or to an error that says why not.

import { except, ReinsError } from '../base/errors.ts';
import type { Operation } from '../base/operation.ts';
import { oneLine, quote, shorten } from '../base/text.ts';
import type { ElementSummary, Matches, Query } from '../inpage/protocol.ts';
import type { Doc, Handle, Page } from './page.ts';
import type { Shown } from './report/shown.ts';
import { resolveRef } from './resolve-ref.ts';
import { refreshIdentities } from './snapshot/capture.ts';

/** What a command works with on one page. */
export interface PageCall {
  op: Operation;
  page: Page;
  /** How long to wait for an element to appear or become usable. */
  patienceMs: number;
  strict: boolean;
  inputMode: 'instant' | 'smooth' | 'human';
  /** To be called with text for a secret field, before it is sent. */
  keepSecret(text: string): void;
  /** What the caller has been shown of the page. */
  shown: Shown;
  /** Whether this command has sent the page anything yet. */
  hasSentInput(): boolean;
}

/** The end of an error's message, for as long as it is true. */
export const nothingDone = (call: Pick<PageCall, 'hasSentInput'>) => (call.hasSentInput() ? '' : ' Nothing was done.');

export interface Target extends Handle, ElementSummary {}

/** Text as it was typed, or a query that a command has built. */
export type Selector = string | { query: Query; nth?: number; amongShown?: boolean; text: string };

export function parseRef(selector: Selector): string | undefined {
  return typeof selector === 'string' ? /^(?:@|ref=|\[ref=)?(e\d+)\]?$/.exec(selector.trim())?.[1] : undefined;
}

export function parseQuery(selector: string): Query {
  const [, engine, rest = ''] = /^(text|xpath|css)=(.*)$/s.exec(selector) ?? [];
  if (engine === 'text') {
    const quoted = /^(["'])(.*)\1$/s.exec(rest)?.[2];
    return { by: 'text', value: quoted ?? rest, exact: quoted !== undefined };
  }
  if (engine) return { by: engine === 'css' ? 'css' : 'xpath', value: rest };
  return { by: /^\(*\.{0,2}\//.test(selector) ? 'xpath' : 'css', value: selector };
}

const textOf = (selector: Selector) => oneLine(typeof selector === 'string' ? selector : selector.text);

/** As a snapshot would list it, with a ref. */
export function listing(page: Page, doc: Doc, element: ElementSummary): string {
  const row = element.row ? ` in ${quote(shorten(element.row, 40))}` : '';
  const name = element.name ? ` ${quote(shorten(element.name, 80))}` : '';
  const tag = element.name && element.role !== 'generic' ? '' : ` <${oneLine(element.tag)}>`;
  return `${element.role}${name} [ref=${page.refFor({ doc, ...element })}]${tag}${row}`;
}

export async function matchesOf(
  { op, page }: PageCall,
  selector: Selector,
  doc = page.scope,
): Promise<Extract<Matches, { outcome: 'matched' }>> {
  const { query, nth, amongShown }: Exclude<Selector, string> =
    typeof selector === 'string' ? { query: parseQuery(selector), text: selector } : selector;
  const matches = await page.call(op, doc, 'match', query, nth, amongShown);
  if (matches.outcome === 'matched') return matches;
  const hint = 'A selector is a ref (e3), CSS, text=WORDS or XPath. `reins find role|label|text …` covers the rest.';
  throw new ReinsError('usage', `Invalid selector: ${textOf(selector)}`, { hint });
}

/** The element, if it is there now. Of several, the first visible one. */
export async function findNow(call: PageCall, selector: Selector): Promise<Target | undefined> {
  const ref = parseRef(selector);
  if (ref) return resolveRef(call, ref, 'read');
  const doc = call.page.scope;
  const [first] = (await matchesOf(call, selector, doc)).first;
  return first && { doc, ...first };
}

async function notFound({ op, page }: PageCall, selector: Selector): Promise<ReinsError> {
  const missing = `Element not found: ${textOf(selector)}.`;
  const { error } = page.driver.navigation;
  if (error)
    return new ReinsError('not_found', `${missing} The page did not load: ${error}`, {
      hint: 'Try `reins reload`, or `reins back`.',
    });
  const doc = page.scope;
  const similar = await page.call(
    op,
    doc,
    'similar',
    typeof selector === 'string' ? parseQuery(selector) : selector.query,
  );
  if (similar.length) await refreshIdentities(op, page, doc);
  const frames =
    page.driver.frames().length > 1 ? ' Selectors stay within one frame; refs and `reins frame` reach the others.' : '';
  const hint = similar.length
    ? ['The nearest matches:', ...similar.map((element) => `- ${listing(page, doc, element)}`)].join('\n')
    : `See what is there with \`reins snapshot -i\` or \`reins search TEXT\`.${frames}`;
  return new ReinsError('not_found', missing, { hint });
}

/** Waits a little for the element. To `read`, the first of several will do; to `act`, several visible ones are refused. */
export async function resolve(call: PageCall, selector: Selector, purpose: 'read' | 'act'): Promise<Target> {
  const { op, page } = call;
  const ref = parseRef(selector);
  if (ref) return resolveRef(call, ref, purpose);
  op.waitingFor = textOf(selector);
  const target = await op.poll(async () => {
    const doc = page.scope;
    const { first, visibleCount } = await matchesOf(call, selector, doc);
    if (purpose === 'act' && call.strict && visibleCount > 1 && first.length > 1) {
      await refreshIdentities(op, page, doc);
      const more = visibleCount > first.length ? [`- and ${visibleCount - first.length} more`] : [];
      const hint = [
        'Use one of these refs, or `reins find first`:',
        ...first.map((element) => `- ${listing(page, doc, element)}`),
        ...more,
      ].join('\n');
      throw new ReinsError(
        'ambiguous',
        `${textOf(selector)} matches ${visibleCount} visible elements.${nothingDone(call)}`,
        { hint },
      );
    }
    return first[0] && { doc, ...first[0] };
  }, patienceOf(call));
  op.waitingFor = '';
  if (!target) throw await notFound(call, selector);
  return target;
}

/** Ends before the deadline, so that the error can name the real obstacle. */
export function patienceOf({ op, patienceMs }: PageCall): number {
  return Math.min(patienceMs, op.remainingMs - Math.min(500, op.remainingMs / 3));
}

/** A `catch` handler for a look at the page after input, which may have opened a dialog or led away. */
export const unlessInterrupted = except('dialog_open', 'document_gone', 'tab_gone', 'stale_ref');
