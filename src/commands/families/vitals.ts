import { arg } from '../../base/argument.ts';
import { columns, oneLine, shorten } from '../../base/text.ts';
import type { Hydration, Vitals, VitalsTool } from '../../inpage/tools/protocol.ts';
import { askReact } from '../../page/react.ts';
import { pageTool } from '../../page/tools.ts';
import { ACTS_ON_TAB, command } from '../../pipeline/command.ts';
import { openOrUseCurrent } from '../shared/navigate.ts';

const vitalsTool = pageTool<VitalsTool>('vitals', async () => (await import('inpage:tools/vitals')).default);

/** The most that counts as good, and the most that is not yet poor. */
const LIMITS = { TTFB: [800, 1800], FCP: [1800, 3000], LCP: [2500, 4000], CLS: [0.1, 0.25], INP: [200, 500] } as const;

function row(name: keyof typeof LIMITS, value: number | null | undefined, note = ''): string[] {
  if (value == null) return [name, '-', name === 'INP' ? 'no interaction yet' : 'not reported'];
  const [good, fair] = LIMITS[name];
  const rating = value <= good ? 'good' : value <= fair ? 'needs improvement' : 'poor';
  return [name, name === 'CLS' ? String(value) : `${Math.round(value)} ms`, rating, oneLine(shorten(note, 120))];
}

function render({ url, ttfb, fcp, lcp, cls, inp, hydration }: Vitals & Hydration & { url: string }): string {
  const shifted = new Set(cls.entries.flatMap(({ elements }) => elements));
  const rows = [
    row('TTFB', ttfb),
    row('FCP', fcp),
    row('LCP', lcp?.startTime, lcp?.element ?? ''),
    row('CLS', cls.score, [...shifted].join(', ')),
    row('INP', inp),
  ];
  if (hydration) {
    const { duration, endTime } = hydration;
    rows.push([
      'Hydration',
      duration === null ? '-' : `${Math.round(duration)} ms`,
      `done at ${Math.round(endTime)} ms`,
    ]);
  }
  return `${oneLine(shorten(url, 300))}\n${columns(rows, '  ')}`;
}

const measure = command({
  words: 'vitals',
  summary: 'Measure how quickly the page loaded and responds: TTFB, FCP, LCP, CLS and INP',
  details: 'Without a URL it reads the page as it is. With --enable react-devtools it reports hydration too.',
  examples: ['vitals', 'vitals localhost:3000'],
  args: { url: arg.url('Open this page first').optional() },
  ...ACTS_ON_TAB,
  starts: true,
  policy: { of: ({ url }) => (url ? ['navigate', 'get'] : ['get']), all: ['navigate', 'get'] },
  profiles: ['react'],
  needs: ['agentScript'],
  async run({ url }, context) {
    const { page } = context;
    await openOrUseCurrent(context, url);
    const measured = await vitalsTool(context, page.top, 'measure');
    const none: Hydration = { hydration: null, phases: [], hydratedComponents: [] };
    const { hydration, phases, hydratedComponents } = (await askReact(context, page.top, 'hydration')) ?? none;
    return { url: page.url, ...measured, hydration, phases, hydratedComponents };
  },
  render,
});

export const vitals = { vitals: measure };
