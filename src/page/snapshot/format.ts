// The grammar of a line: - role "name" [states, ref=eN] hint: value

import { oneLine, quote, shorten } from '../../base/text.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Entry } from './capture.ts';

const HINT_LENGTH = 40;

export interface LineStyle {
  urls?: boolean;
  /** Cuts longer names and values, with an ellipsis. */
  longest?: number;
}

/** A line without its indent and mark. `beside` is text that is printed next to it, which a hint need not repeat. */
export function formatEntry(
  entry: Entry,
  ref: string | undefined,
  { urls, longest = Number.POSITIVE_INFINITY }: LineStyle = {},
  beside = '',
): string {
  const { role, name, value, box, hint, context, extent, url } = entry;
  const states = [...(entry.states ?? [])];
  if (ref) states.push(`ref=${ref}`);
  if (urls && url) states.push(`url=${oneLine(url).replaceAll(']', '%5D')}`);
  if (box) states.push(`box=${[box.x, box.y, box.width, box.height].map(Math.round).join(',')}`);
  let text = role;
  if (name) text += ` ${quote(shorten(name, longest))}`;
  if (states.length) text += ` [${states.join(', ')}]`;
  if (hint) text += ` ${hint.kind} ${quote(shorten(hint.text, HINT_LENGTH))}`;
  const place = context ?? (hint?.kind === 'icon' ? entry.row : undefined);
  if (place && !beside.includes(place)) text += ` in ${quote(shorten(place, HINT_LENGTH))}`;
  if (extent) text += ` ${extent}`;
  return value ? `${text}: ${oneLine(shorten(value, longest))}` : text;
}

export function formatEntries(entries: Entry[], refOf: (entry: Entry) => string, style: LineStyle = {}): string[] {
  const above: string[] = [];
  let previous = '';
  return entries.map((entry) => {
    const beside = entry.context || entry.hint ? `${above[entry.depth - 1] ?? ''} ${previous}` : '';
    previous = entry.kind === 'control' ? '' : (entry.name ?? entry.value ?? '');
    above[entry.depth] = previous || (entry.value ?? entry.name ?? '');
    const body = formatEntry(entry, hasRef(entry) ? refOf(entry) : undefined, style, beside);
    return `${'  '.repeat(entry.depth)}- ${body}`;
  });
}
