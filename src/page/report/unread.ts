// Keeps a long page's unread stretches out of a comparison, so that its cost follows what has been walked.
import type { Capture, Entry, Stretch } from '../snapshot/capture.ts';

/**
 * The stretches that pass `test` along with the one on either side. Those two stay in a comparison, since how a line is
 * told depends on the lines around it.
 */
export function innerStretches({ stretches }: Capture, test: (stretch: Stretch) => unknown): Stretch[] {
  const passes = stretches.map(test);
  const joinsNext = (at: number) => {
    const [stretch, next] = [stretches[at], stretches[at + 1]];
    return stretch && next && passes[at] && passes[at + 1] && stretch.from + stretch.lines.length === next.from;
  };
  return stretches.filter((_, at) => joinsNext(at - 1) && joinsNext(at));
}

/** `stretches` are in the capture's order. */
export function entriesOutside({ entries }: Capture, stretches: Stretch[]): Entry[] {
  if (!stretches.length) return entries;
  const starts = [0, ...stretches.map(({ from, lines }) => from + lines.length)];
  return starts.flatMap((start, at) => entries.slice(start, stretches[at]?.from));
}
