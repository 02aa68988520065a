import { arg, COMMAS } from '../../../base/argument.ts';
import { count } from '../../../base/text.ts';
import { ACTS_ON_TAB, command } from '../../../pipeline/command.ts';
import type { Finding } from './inspect.ts';

const MOST_WIDTHS = 10;
const SHOWN_OF_A_KIND = 5;
const MS_FOR_A_WIDTH = 20_000;

const listed = (widths: number[]) => `${widths.join(', ')} px`;

function renderFindings(findings: Finding[], namesWidths: boolean): string[] {
  return [...new Set(findings.map(({ kind }) => kind))].flatMap((kind) => {
    const alike = findings.filter((finding) => finding.kind === kind);
    const lines = alike
      .slice(0, SHOWN_OF_A_KIND)
      .map(({ widths, text }) => `- ${kind}${namesWidths ? ` at ${widths.join(', ')}` : ''}: ${text}`);
    const more = alike.length - lines.length;
    return more ? [...lines, `  … ${more} more like these: --json`] : lines;
  });
}

export const layout = command({
  words: 'layout',
  summary: 'Find sideways overflow, clipped or overlapping text, covered or tiny controls, and broken images',
  examples: ['layout', 'layout --widths 390,768,1280'],
  flags: {
    widths: arg
      .integer(`Check at up to ${MOST_WIDTHS} widths, in place of the present one`, { min: 100, max: 10_000 })
      .many(COMMAS)
      .optional(),
  },
  ...ACTS_ON_TAB,
  policy: { of: ({ widths }) => (widths ? ['snapshot', 'interact'] : ['snapshot']), all: ['snapshot', 'interact'] },
  profiles: ['debug'],
  needs: ['agentScript', 'rendering'],
  deadlineMs: ({ widths }, { timeout }) => timeout + Math.min(widths?.length ?? 0, MOST_WIDTHS) * MS_FOR_A_WIDTH,
  run: async ({ widths }, context) =>
    (await import('./inspect.ts')).inspectLayout(context, [...new Set(widths)], MOST_WIDTHS),
  render({ widths, findings, unchecked }) {
    const mark = unchecked.length ? '?' : '✓';
    return [
      findings.length
        ? `${count(findings.length, 'finding')} at ${listed(widths)}`
        : `${mark} No finding at ${listed(widths)}`,
      ...renderFindings(findings, widths.length > 1),
      ...unchecked.map((what) => `Not checked: ${what}`),
    ].join('\n');
  },
});
