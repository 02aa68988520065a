// What each check finds on the page at one moment.
import { except, ReinsError } from '../../../base/errors.ts';
import { count, oneLine, quote, shorten } from '../../../base/text.ts';
import { urlMatcher, urlPartPattern } from '../../../base/urls.ts';
import { readControl } from '../../../page/controls/index.ts';
import { describe } from '../../../page/describe.ts';
import { findNow, matchesOf, parseRef } from '../../../page/targets.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { showsText } from '../../shared/shown-text.ts';

const MOST_ERRORS_TOLD = 3;

export interface Finding {
  /** Undefined where neither the check nor its opposite can hold, as with the value of a field that is not there. */
  holds: boolean | undefined;
  /** What is there, in words. It is asked for only after a failure. */
  found(): string | Promise<string>;
  /** Waiting cannot change it. */
  isFinal?: boolean;
}

export async function checkText(context: TabContext, text: string): Promise<Finding> {
  const { op, page } = context;
  if (!text.trim()) throw new ReinsError('usage', 'Every page shows an empty text.');
  const holds = await showsText(context, text);
  async function found() {
    const query = { by: 'text', value: text, exact: false } as const;
    const [near] = holds
      ? (await matchesOf(context, { query, text })).first
      : await page.call(op, page.scope, 'similar', query);
    if (holds) return near ? `it is in ${describe(near)}` : 'it is there';
    return near ? `the nearest is ${describe(near)}` : 'nothing like it is there';
  }
  return { holds, found };
}

export async function checkVisible(context: TabContext, selector: string): Promise<Finding> {
  const { op, page } = context;
  const target = await findNow(context, selector).catch(except('stale_ref'));
  const state = target && (await page.call(op, target.doc, 'state', target.id).catch(except('stale_ref')));
  const holds = state?.visible ?? false;
  return {
    holds,
    found: () => (target ? `${describe(target)} is ${holds ? 'visible' : 'hidden'}` : 'nothing matches'),
  };
}

export async function checkValue(context: TabContext, selector: string, wanted: string): Promise<Finding> {
  const { op, page } = context;
  const target = await findNow(context, selector);
  if (!target) return { holds: undefined, found: () => 'nothing matches' };
  const value = await readControl(context, target);
  if (value === null) return { holds: undefined, isFinal: true, found: () => `${describe(target)} has no value` };
  const isSecret = await page.call(op, target.doc, 'holdsSecret', target.id);
  if (isSecret) context.keepSecret(wanted);
  const held = isSecret ? count(value.length, 'character') : quote(shorten(value, 300));
  return { holds: value === wanted, found: () => `${describe(target)} holds ${held}` };
}

export async function checkCount(context: TabContext, selector: string, wanted: number): Promise<Finding> {
  if (parseRef(selector)) throw new ReinsError('usage', 'A ref stands for one element. Count a selector.');
  const matches = await matchesOf(context, selector);
  const hidden = matches.count - matches.visibleCount;
  return {
    holds: matches.count === wanted,
    found: () => `it has ${matches.count}${hidden ? `, of which ${hidden} hidden` : ''}`,
  };
}

export async function checkUrl({ page }: TabContext, pattern: string): Promise<Finding> {
  const { url } = page;
  const fits = pattern.includes('*') ? urlMatcher(pattern)(url) : new RegExp(urlPartPattern(pattern), 'u').test(url);
  return { holds: fits, found: () => `it is ${oneLine(shorten(url, 300))}` };
}

export async function checkNoErrors({ tab }: TabContext): Promise<Finding> {
  const errors = tab.logs.errors.entries().map(({ text }) => oneLine(shorten(text.split('\n', 1)[0] ?? '', 200)));
  const told = errors.slice(-MOST_ERRORS_TOLD).join('; ');
  return {
    holds: !errors.length,
    isFinal: errors.length > 0,
    found: () => (errors.length ? `it has had ${errors.length}: ${told}` : 'it has had none'),
  };
}
