// The headline figures as an SVG of small bar charts. It has its own background, so it reads on any page.
import { COLUMNS } from './compare.js';
import { figure, geometricMean } from './tables.js';

/** @import { Row, Unit } from './compare.js' */

/** A panel without a label shows the geometric mean of its part. @type {[title: string, part: string, unit: Unit, label?: string][]} */
const PANELS = [
  ['Get the title', 'calls', 'ms', 'Get the title'],
  ['Click and see the effect', 'calls', 'ms', 'Click and see the effect'],
  ['Cold open', 'calls', 'ms', 'Cold open'],
  ['A snapshot', 'snapshots', 'ms'],
  ['A snapshot', 'snapshots', 'tokens'],
  ['An MCP call', 'mcp', 'ms'],
  ['A task', 'tasks', 'ms'],
  ['A task', 'tasks', 'tokens'],
  ['A task', 'tasks', 'calls'],
  ['A further session', 'sessions', 'ms'],
  ['A further session', 'sessions', 'MB'],
  ['The MCP tool list', 'mcp', 'tokens'],
];

const ACROSS = 3;
const MARGIN = 20;
const NAMES_WIDTH = 130;
const PANEL = { width: 230, height: 122 };
const BAR = { length: 160, height: 14, step: 20 };

const STYLE = `
  svg { font: 13px system-ui, sans-serif; --page: #fff; --ink: #1f2328; --faint: #59636e; --bar0: #0969da; --bar1: #6cb0f5; --bar2: #6e7781; --bar3: #afb8c1 }
  @media (prefers-color-scheme: dark) {
    svg { --page: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --bar0: #58a6ff; --bar1: #2a67b5; --bar2: #9198a1; --bar3: #59636e }
  }
  .page { fill: var(--page) } text { fill: var(--ink) } .faint { fill: var(--faint); font-weight: 400 } .title { font-weight: 600 }
  ${COLUMNS.map((_, index) => `.bar${index} { fill: var(--bar${index}) }`).join(' ')}`;

/** @param {number} index */
const barTop = (index) => 24 + index * BAR.step;

/** A tool that lacks any of the figures gets no bar. @param {string} title @param {Unit} unit @param {Row[]} rows */
function panel(title, unit, rows) {
  const values = COLUMNS.map((column) => {
    const cells = rows.map((row) => row.cells[column] ?? 'not run');
    return cells.find((cell) => typeof cell === 'string') ?? geometricMean(cells.map(Number));
  });
  const longest = Math.max(...values.map((value) => Number(value) || 0));
  const bars = values.map((value, index) => {
    const width = typeof value === 'number' ? Math.max(1, Math.round((value / longest) * BAR.length)) : 0;
    const bar = `<rect class="bar${index}" y="${barTop(index)}" width="${width}" height="${BAR.height}"/>`;
    return `${bar}<text x="${width + 6}" y="${barTop(index) + 12}">${figure(value)}</text>`;
  });
  return [`<text class="title" y="14">${title}<tspan class="faint">, ${unit}</tspan></text>`, ...bars];
}

/** @param {import('./tables.js').Result[]} results */
export function chart(results) {
  const names = COLUMNS.map(
    (name, index) => `<text x="-10" y="${barTop(index) + 12}" text-anchor="end">${name}</text>`,
  );
  const panels = PANELS.map(([title, part, unit, label], index) => {
    const rows = results.find(({ name }) => name === part)?.rows ?? [];
    const shown = rows.filter((row) => row.unit === unit && row.label === (label ?? row.label));
    const x = MARGIN + NAMES_WIDTH + (index % ACROSS) * PANEL.width;
    const y = MARGIN + Math.floor(index / ACROSS) * PANEL.height;
    const shapes = [...(index % ACROSS ? [] : names), ...panel(title, unit, shown)];
    return `<g transform="translate(${x} ${y})">\n  ${shapes.join('\n  ')}\n</g>`;
  });
  const width = MARGIN + NAMES_WIDTH + ACROSS * PANEL.width;
  const height = 2 * MARGIN + Math.ceil(PANELS.length / ACROSS) * PANEL.height;
  const note = 'Shorter is better. Each panel has its own scale. Snapshots, tasks and MCP calls are geometric means.';
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>Reins beside agent-browser and playwright-cli</title>
<style>${STYLE}
</style>
<rect class="page" width="100%" height="100%" rx="8"/>
${panels.join('\n')}
<text class="faint" x="${MARGIN + NAMES_WIDTH}" y="${height - 14}">${note}</text>
</svg>
`;
}
