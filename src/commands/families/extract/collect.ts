// Scrolls through a list that holds only some of its rows at a time.
import type { Records } from '../../../inpage/protocol.ts';
import type { Doc } from '../../../page/page.ts';
import { askFrames, settle } from '../../../page/report/settle.ts';
import { Traffic } from '../../../page/report/traffic.ts';
import type { TabContext } from '../../../pipeline/command.ts';

const TIME_TO_REPLY_MS = 1500;

interface Row {
  position: number | undefined;
  key: string;
  cells: Map<string, string>;
}

export interface Collected {
  columns: string[];
  rows: string[][];
  total: number | undefined;
  stoppedBy: 'limit' | 'deadline' | undefined;
}

/** How many rows at the start of `batch` repeat the end of `rows`. Equal rows that are no such overlap are kept. */
function overlapOf(rows: Row[], batch: Row[]): number {
  for (let length = Math.min(rows.length, batch.length); length > 0; length--) {
    if (batch.slice(0, length).every(({ key }, index) => key === rows[rows.length - length + index]?.key))
      return length;
  }
  return 0;
}

export async function collectAll(
  { op, page }: TabContext,
  doc: Doc,
  { source }: Records,
  limit: number,
): Promise<Collected> {
  const columns = new Map<string, string>();
  const placed = new Map<number, Row>();
  const rows: Row[] = [];
  let total: number | undefined;
  const size = () => placed.size + rows.length;

  function add(records: Records): void {
    // Cards may gain a field further down, so cells are kept by their column's name.
    const names = records.columns.map(
      (name, index) => `${name} ${records.columns.slice(0, index).filter((other) => other === name).length}`,
    );
    for (const [index, name] of names.entries()) columns.set(name, records.columns[index] ?? '');
    const batch = records.rows.map(
      ({ cells, key, position }): Row => ({
        position,
        key: `${key} ${cells.filter(Boolean).join('\n')}`,
        cells: new Map(names.map((name, index) => [name, cells[index] ?? ''])),
      }),
    );
    total = records.total ?? total;
    for (const row of batch)
      if (row.position !== undefined && [...row.cells.values()].some(Boolean)) placed.set(row.position, row);
    const unplaced = batch.filter(({ position }) => position === undefined);
    const known = new Set(rows.slice(-2 * unplaced.length).map(({ key }) => key));
    const overlap = overlapOf(rows, unplaced);
    for (const row of overlap ? unplaced.slice(overlap) : unplaced.filter(({ key }) => !known.has(key))) rows.push(row);
  }

  /** False at the end, once waiting has brought nothing more. */
  async function step(fromStart: boolean): Promise<boolean> {
    await askFrames(op, page, 'watch', 1000);
    using traffic = new Traffic(page);
    const before = size();
    const moved = await page.call(op, doc, 'advance', source, fromStart, false);
    for (let frame = 0; frame < 2; frame++) await page.call(op, doc, 'nextFrame');
    const read = async () => (await page.call(op, doc, 'records', source)) ?? { columns: [], rows: [], source };
    let records = await read();
    // Rows that the page has not drawn or fetched yet are worth waiting for.
    const isDrawn =
      moved &&
      records.rows.length > 0 &&
      records.rows.every(({ cells }) => cells.some(Boolean)) &&
      !traffic.underWay(false).length;
    if (isDrawn) add(records);
    if (!isDrawn || size() === before) {
      await settle(op, page, traffic, 'auto');
      records = await read();
      add(records);
    }
    return moved || size() > before;
  }

  let stoppedBy: Collected['stoppedBy'];
  await step(true);
  while (!stoppedBy && size() !== total && (await step(false))) {
    stoppedBy = size() > limit ? 'limit' : op.remainingMs < TIME_TO_REPLY_MS ? 'deadline' : undefined;
  }
  await askFrames(op, page, 'unwatch', 500);
  const all = [...[...placed].sort(([a], [b]) => a - b).map(([, row]) => row), ...rows];
  return {
    columns: [...columns.values()],
    rows: all.map(({ cells }) => [...columns.keys()].map((name) => cells.get(name) ?? '')),
    total,
    stoppedBy,
  };
}
