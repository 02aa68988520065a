// Reads what the browser has kept since the document started, so nothing has to run before it is asked for.
import type { NodeAgent } from '../protocol.ts';
import type { VitalsTool } from './protocol.ts';

/** A burst of layout shifts ends after this long a pause, or this long in all. */
const SHIFT_GAP_MS = 1000;
const SHIFT_WINDOW_MS = 5000;
/** The paints of a page that has just loaded are reported a few frames later. */
const PAINT_LIMIT_MS = 1500;
const POLL_MS = 50;

interface Shift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null }[];
}

interface LargestPaint extends PerformanceEntry {
  size: number;
  url: string;
  element: Element | null;
}

function buffered<Entry extends PerformanceEntry>(type: string): Entry[] {
  if (!PerformanceObserver.supportedEntryTypes.includes(type)) return [];
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries as Entry[];
}

function worstBurst(shifts: Shift[]): { score: number; shifts: Shift[] } {
  let worst = { score: 0, shifts: [] as Shift[] };
  let burst = worst;
  for (const shift of shifts.filter(({ hadRecentInput }) => !hadRecentInput)) {
    const since = (other: Shift | undefined) => shift.startTime - (other?.startTime ?? Number.NEGATIVE_INFINITY);
    const goesOn = since(burst.shifts.at(-1)) < SHIFT_GAP_MS && since(burst.shifts[0]) < SHIFT_WINDOW_MS;
    burst = goesOn
      ? { score: burst.score + shift.value, shifts: [...burst.shifts, shift] }
      : { score: shift.value, shifts: [shift] };
    if (burst.score > worst.score) worst = burst;
  }
  return worst;
}

const round = (value: number, digits = 1) => Number(value.toFixed(digits));
const time = (value: number | undefined) => (value === undefined ? null : round(value));

export const create = (agent: NodeAgent<Node>): VitalsTool => ({
  async measure() {
    const largestPaints = () => buffered<LargestPaint>('largest-contentful-paint');
    const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
    const end = (navigation?.loadEventEnd || performance.now()) + PAINT_LIMIT_MS;
    for (let known = -1; performance.now() < end && (known < 1 || known < largestPaints().length); ) {
      known = largestPaints().length;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    const tagsOf = (...nodes: (Node | null)[]) =>
      nodes.filter((node) => node instanceof Element).map((element) => agent.identify(element).tag);
    const largest = largestPaints().at(-1);
    const { score, shifts } = worstBurst(buffered<Shift>('layout-shift'));
    const interactions = [
      ...buffered('first-input'),
      ...buffered<PerformanceEntry & { interactionId: number }>('event').filter(({ interactionId }) => interactionId),
    ];
    return {
      ttfb: time(navigation?.responseStart),
      fcp: time(performance.getEntriesByName('first-contentful-paint')[0]?.startTime),
      inp: interactions.length ? Math.max(...interactions.map(({ duration }) => duration)) : null,
      lcp: largest
        ? {
            startTime: round(largest.startTime),
            size: largest.size,
            element: tagsOf(largest.element)[0] ?? null,
            url: largest.url.slice(0, 2000) || null,
          }
        : null,
      cls: {
        score: round(score, 4),
        entries: shifts.map(({ startTime, value, sources }) => ({
          startTime: round(startTime),
          value: round(value, 4),
          elements: tagsOf(...sources.map(({ node }) => node)),
        })),
      },
    };
  },
});
