// The figures as Markdown.
import { CLIENTS, COLUMNS, PEERS } from './compare.js';

/** @import { Column, Row, Unit } from './compare.js' */
/** @typedef {{ name: string, title: string, rows: Row[] }} Result */

/** @type {Record<Unit, string>} */
const MEASURES = { ms: 'time', tokens: 'tokens', calls: 'calls', MB: 'memory' };

/** @param {number | string | undefined} cell */
export const figure = (cell = 'not run') =>
  typeof cell === 'string' ? cell : cell.toLocaleString('en', { maximumFractionDigits: cell < 10 ? 1 : 0 });

/** @param {number | undefined} value */
const ratio = (value) => value?.toFixed(value < 0.1 ? 3 : 2) ?? '–';

/** @param {Row | undefined} row @param {Column} column */
const numberIn = (row, column) => (typeof row?.cells[column] === 'number' ? row.cells[column] : undefined);

/** @param {number | undefined} top @param {number | undefined} bottom */
const over = (top, bottom) => (top === undefined || bottom === undefined ? undefined : top / bottom);

/** @param {number[]} values */
export const geometricMean = (values) =>
  values.length ? Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length) : undefined;

/** @param {Row[]} rows */
const unitsOf = (rows) => [...new Set(rows.map(({ unit }) => unit))];

/** The columns are padded, so that it also reads well in a terminal. @param {string[]} head @param {string[][]} body */
function table(head, body) {
  const widths = head.map((_, index) => Math.max(...[head, ...body].map((cells) => cells[index]?.length ?? 0)));
  const rule = widths.map((width, index) => '-'.repeat(width - 1) + (index ? ':' : '-'));
  const padded = (/** @type {string[]} */ cells) =>
    widths.map((width, index) => (index ? cells[index]?.padStart(width) : cells[index]?.padEnd(width)));
  return [head, rule, ...body].map((cells) => `| ${padded(cells).join(' | ')} |`).join('\n');
}

/** One table for each unit. @param {Row[]} rows */
export function partTables(rows) {
  /** @param {Row} row @param {Column} column */
  function cell(row, column) {
    const smaller = rows.find(({ label }) => label === row.growsFrom);
    const factor = over(numberIn(row, column), numberIn(smaller, column));
    return figure(row.cells[column]) + (factor ? ` (×${factor.toFixed(1)})` : '');
  }
  const tables = unitsOf(rows).map((unit) => {
    const heading = unit === MEASURES[unit] ? unit : `${MEASURES[unit]}, ${unit}`;
    const body = rows.filter((row) => row.unit === unit).map((row) => [row.label, ...COLUMNS.map((c) => cell(row, c))]);
    return table([heading.replace(/^./, (letter) => letter.toUpperCase()), ...COLUMNS], body);
  });
  return tables.join('\n\n');
}

/** Each client over each peer, for the rows in which both have a figure. @param {Result[]} results */
export function meansTable(results) {
  const pairs = PEERS.flatMap((peer) => CLIENTS.map((client) => ({ client, peer })));
  const body = results.flatMap(({ title, rows }) =>
    unitsOf(rows).map((unit) => {
      const own = rows.filter((row) => row.unit === unit);
      const means = pairs.map(({ client, peer }) =>
        geometricMean(own.flatMap((row) => over(numberIn(row, client), numberIn(row, peer)) ?? [])),
      );
      return [`${title}, ${MEASURES[unit]}`, ...means.map(ratio)];
    }),
  );
  return table(
    ['Geometric mean', ...pairs.map(({ client, peer }) => `${client.replace('Reins, ', '')} ÷ ${peer}`)],
    body,
  );
}

/** Every row in which a client has no figure, or a higher one than a peer. @param {Result[]} results */
export function lossesTable(results) {
  const body = results.flatMap(({ title, rows }) =>
    rows.flatMap((row) => {
      const best = Math.min(...PEERS.map((peer) => numberIn(row, peer) ?? Infinity));
      const cells = CLIENTS.map((client) => {
        const ours = numberIn(row, client);
        if (ours === undefined) return figure(row.cells[client]);
        return ours > best ? `×${ratio(ours / best)}` : '';
      });
      const winner = PEERS.find((peer) => row.cells[peer] === best) ?? '–';
      return cells.some(Boolean) ? [[`${title}: ${row.label} (${MEASURES[row.unit]})`, ...cells, winner]] : [];
    }),
  );
  return body.length ? table(['Row', ...CLIENTS, 'Best peer'], body) : 'Reins loses no row.';
}
