// What differs between two runs of the same steps.
import { diffArrays } from 'diff';
import { oneLine, shorten, withoutDigits } from '../../../../base/text.ts';
import type { Notice } from '../../../../page/notices.ts';
import type { Capture, Entry } from '../../../../page/snapshot/capture.ts';
import { formatEntry } from '../../../../page/snapshot/format.ts';
import type { TrailStep } from '../../../../session/trail.ts';
import type { Difference } from './format.ts';

const MOST_EDITS = 400;
const LONGEST_LINE = 200;
const LEAD_IN = 40;

interface Line {
  text: string;
  entry?: Entry;
}

export interface Wording {
  action(index: number): string;
  fault(notice: Notice): string;
  /** Undefined for an element of a document that has gone. */
  ref(entry: Entry, capture: Capture): string | undefined;
  mask(text: string): string;
}

/** An edit moves an error to another line, and a dev server stamps its addresses. */
const keyOfFault = (fault: Notice) =>
  JSON.stringify({
    ...fault,
    place: undefined,
    pageUrl: undefined,
    url: 'url' in fault && fault.url.replace(/\?.*/s, ''),
  });

/** Without the place, which changes with the control's neighbours and would make their change its own. */
const textOf = (entry: Entry, ref?: string) =>
  formatEntry({ ...entry, context: undefined, row: undefined, extent: undefined }, ref);

function linesOf({ url, title, entries }: Capture): Line[] {
  const told = entries.filter(
    ({ noise, kind, name, value, states }) => !noise && (kind !== 'region' || name || value || states),
  );
  return [
    { text: `address: ${oneLine(url)}` },
    { text: `title: ${oneLine(title)}` },
    ...told.map((entry) => ({ text: textOf(entry), entry })),
  ];
}

/** The runs of lines that went and came. Lines that only changed places count, as those of a sorted list do. */
function changesBetween(before: Line[], after: Line[]): { gone: Line[]; come: Line[] }[] {
  const ticking = new Set(
    [...before, ...after].flatMap(({ text, entry }) => (entry?.restless ? withoutDigits(text) : [])),
  );
  const keyOf = ({ text }: Line) => (ticking.size && ticking.has(withoutDigits(text)) ? withoutDigits(text) : text);
  const [old, now] = [before.map(keyOf), after.map(keyOf)];
  const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) {
    const [had, has] = [new Set(old), new Set(now)];
    const [gone, come] = [
      before.filter((line) => !has.has(keyOf(line))),
      after.filter((line) => !had.has(keyOf(line))),
    ];
    return [
      gone.length + come.length
        ? { gone, come }
        : { gone: [], come: [{ text: 'the same lines, in another order or number' }] },
    ];
  }
  const runs = [{ gone: [] as Line[], come: [] as Line[] }];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (removed) runs.at(-1)?.gone.push(...before.slice(from, from + count));
    else if (added) runs.at(-1)?.come.push(...after.slice(to, to + count));
    else runs.push({ gone: [], come: [] });
    [from, to] = [from + (added ? 0 : count), to + (removed ? 0 : count)];
  }
  return runs;
}

/** A long line is shown from just before where it parts from its counterpart. */
function excerpt(text: string, counterpart = ''): string {
  let same = 0;
  while (same < text.length && text[same] === counterpart[same]) same++;
  const isFarIn = same > LONGEST_LINE - LEAD_IN && text.length > LONGEST_LINE;
  return shorten(isFarIn ? `${text.slice(0, LEAD_IN)}…${text.slice(same - LEAD_IN)}` : text, LONGEST_LINE);
}

function pageLines(before: Capture, after: Capture, told: Set<string>, wording: Wording): [string[], Set<string>] {
  const standing = new Set<string>();
  const lines = changesBetween(linesOf(before), linesOf(after)).flatMap(({ gone, come }) => {
    const marked = (mark: string, own: Line[], others: Line[]) =>
      own.flatMap(({ text, entry }, at) => {
        standing.add(mark + text);
        if (told.has(mark + text)) return [];
        const ref = mark === '+' && entry ? wording.ref(entry, after) : undefined;
        const shown =
          entry && ref ? textOf({ ...entry, name: entry.name && shorten(wording.mask(entry.name), 100) }, ref) : text;
        return `${mark} ${excerpt(wording.mask(shown), wording.mask(others[at]?.text ?? ''))}`;
      });
    return [...marked('-', gone, come), ...marked('+', come, gone)];
  });
  return [lines, standing];
}

/** `now` may be the shorter, if a step failed. A difference that lasts is told at the first step that shows it. */
export function compareRuns(last: TrailStep[], now: TrailStep[], wording: Wording) {
  const faultsOf = (steps: TrailStep[]) =>
    new Map(steps.flatMap(({ outcome }) => outcome?.faults ?? []).map((fault) => [keyOfFault(fault), fault]));
  const [had, has] = [faultsOf(last), faultsOf(now)];
  const toldFaults = new Set<string>();
  const only = ({ outcome }: TrailStep, others: Map<string, Notice>) =>
    (outcome?.faults ?? []).flatMap((fault) => {
      const key = keyOfFault(fault);
      return others.has(key) || toldFaults.has(key) || !toldFaults.add(key) ? [] : wording.fault(fault);
    });
  let told = new Set<string>();
  const differences = now.flatMap((step, index): Difference[] => {
    const earlier = last[index];
    if (!earlier) return [];
    const [before, after] = [earlier.outcome?.capture, step.outcome?.capture];
    let lines: string[] = [];
    if (before && after) [lines, told] = pageLines(before, after, told, wording);
    const [newFaults, goneFaults] = [only(step, had), only(earlier, has)];
    const differs = lines.length + newFaults.length + goneFaults.length > 0;
    return differs ? [{ step: index + 1, action: wording.action(index), newFaults, goneFaults, lines }] : [];
  });
  const end = last.findLastIndex(({ outcome }) => outcome?.capture);
  return {
    differences,
    faults: [...has].flatMap(([key, fault]) => (had.has(key) ? wording.fault(fault) : [])),
    isCompared: Boolean(now[end]?.outcome?.capture),
  };
}
