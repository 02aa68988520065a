// Puts together what a list has drawn at different moments, so that each row is there once:
//
// 1. A row is the one that the page numbers or names alike, if it is in the same place or reads the same.
// 2. Otherwise it is the one in its place in the pane. Rows that read the same are thus kept apart.
// 3. A list that measures its rows as it goes moves them. The shift is the one under which most rows read the same.
// 4. Rows that do not touch those before them leave a gap, which is owned up to.
import type { RecordColumn, RecordRow, Records } from '../../../inpage/protocol.ts';

/** Shifts are worked out from this many rows of each read. */
const SAMPLE = 40;

type Place = NonNullable<RecordRow['place']>;
export type Cells = Map<string, string>;

interface Row extends Omit<RecordRow, 'cells'> {
  /** By the column's key. */
  cells: Cells;
}

const nameOf = ({ position, key }: Row) => (position === undefined ? key : `#${position}`);
const isBlank = ({ cells }: Row) => ![...cells.values()].some(Boolean);

/** The share of the cells that both have drawn in which they read the same. */
function likeness(a: Row, b: Row): number {
  const common = [...a.cells].filter(([key, text]) => text && b.cells.get(key));
  return common.length ? common.filter(([key, text]) => b.cells.get(key) === text).length / common.length : 1;
}

const distance = (a: Place, b: Place, shift: number) =>
  Math.abs(a.left - b.left) > 8 ? Number.POSITIVE_INFINITY : Math.abs(a.top + shift - b.top) / Math.max(a.height, 1);

/** Finds rows by where they are. */
class Places {
  static readonly BAND_PX = 200;
  readonly #bands = new Map<number, Row[]>();

  constructor(rows: Row[]) {
    for (const row of rows) {
      if (!row.place) continue;
      const band = Math.floor(row.place.top / Places.BAND_PX);
      this.#bands.set(band, [...(this.#bands.get(band) ?? []), row]);
    }
  }

  /** Those within so many of the row's heights, nearest first. */
  near({ place }: Row, shift: number, heights: number): Row[] {
    if (!place) return [];
    const bandAt = (offset: number) => Math.floor((place.top + shift + offset * place.height) / Places.BAND_PX);
    const found: Row[] = [];
    for (let band = bandAt(-heights); band <= bandAt(heights); band++) found.push(...(this.#bands.get(band) ?? []));
    const away = (other: Row) => distance(place, other.place as Place, shift);
    return found.filter((other) => away(other) < heights).sort((a, b) => away(a) - away(b));
  }
}

export class RowSet {
  readonly columns = new Map<string, RecordColumn>();
  hasGap = false;
  readonly #rows: Row[] = [];
  /** The rows of the last read. */
  #recent: Row[] = [];

  get size(): number {
    return this.#rows.filter((row) => !isBlank(row)).length;
  }

  get rows(): Cells[] {
    const rows = this.#rows.filter((row) => !isBlank(row));
    const positions = new Set(rows.map(({ position }) => position));
    if (positions.size === rows.length && !positions.has(undefined))
      rows.sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
    return rows.map(({ cells }) => cells);
  }

  /** Undefined where places tell nothing, since other rows now stand in them. */
  #shiftOf(batch: Row[], places: Places): number | undefined {
    const sample = batch.filter((row) => row.place && !isBlank(row)).slice(0, SAMPLE);
    const score = (shift: number, least: number) =>
      sample.reduce((sum, row) => {
        const [known] = places.near(row, shift, 0.5);
        return known && !isBlank(known) ? sum + (likeness(row, known) >= least ? 1 : -1) : sum;
      }, 0);
    if (score(0, 1) > 0) return 0;
    const shifts = sample.flatMap((row) =>
      this.#recent
        .slice(-SAMPLE)
        .filter((known) => known.place && !isBlank(known) && likeness(row, known) === 1)
        .map((known) => (known.place?.top ?? 0) - (row.place?.top ?? 0)),
    );
    const [best] = [...new Set(shifts)]
      .map((shift) => ({ shift, score: score(shift, 1) }))
      .sort((a, b) => b.score - a.score || Math.abs(a.shift) - Math.abs(b.shift));
    if (best && best.score > 0) return best.shift;
    // Rows with a cell that keeps changing, such as a price, are still the same rows.
    const isNamedApart = sample.some((row) => places.near(row, 0, 0.5).some((known) => known.key !== row.key));
    return score(0, 0.6) >= 0 && !isNamedApart ? 0 : undefined;
  }

  add({ columns, rows }: Pick<Records, 'columns' | 'rows'>): void {
    for (const column of columns) if (!this.columns.get(column.key)?.name) this.columns.set(column.key, column);
    const batch = rows.map((row): Row => {
      const drawn = columns.flatMap(({ key }, at) => (typeof row.cells[at] === 'string' ? [[key, row.cells[at]]] : []));
      return { ...row, cells: new Map(drawn as [string, string][]) };
    });
    const places = new Places(this.#rows);
    const shift = this.#shiftOf(batch, places);
    const named = new Map(this.#rows.map((row) => [nameOf(row), row]));
    const unplaced = this.#rows.filter(({ place }) => !place);
    const isSame = (row: Row) => (known: Row) => likeness(row, known) === 1 && !isBlank(row);
    const near = (row: Row, heights: number) => (shift === undefined ? [] : places.near(row, shift, heights));
    // From the surest to the least sure.
    const ways: ((row: Row) => Row[])[] = [
      (row) => {
        const known = nameOf(row) === undefined ? undefined : named.get(nameOf(row));
        return known && likeness(row, known) === 1 ? [known] : [];
      },
      (row) => near(row, 0.5).filter(isSame(row)),
      (row) => near(row, 1.5).filter((known) => !isBlank(known) && isSame(row)(known)),
      (row) => near(row, 0.5),
      (row) => (row.place ? [] : unplaced.filter(isSame(row))),
    ];
    const matches = new Map<Row, Row>();
    const taken = new Set<Row>();
    for (const way of ways) {
      for (const row of batch.filter((each) => !matches.has(each))) {
        const known = way(row).find((each) => !taken.has(each));
        if (!known) continue;
        matches.set(row, known);
        taken.add(known);
      }
    }
    const touches = batch.some((row) => row.place && (matches.has(row) || places.near(row, shift ?? 0, 1.5).length));
    if (this.#rows.length && batch.length && (shift === undefined || !touches) && !matches.size) this.hasGap = true;

    // Places are kept as the page has them now.
    for (const row of this.#rows) {
      if (shift === undefined) row.place = undefined;
      else if (row.place && shift) row.place = { ...row.place, top: row.place.top - shift };
    }
    this.#recent = batch.map((row) => {
      const known = matches.get(row);
      if (!known) {
        this.#rows.push(row);
        return row;
      }
      for (const [key, text] of row.cells) if (text || !known.cells.has(key)) known.cells.set(key, text);
      return Object.assign(known, { place: row.place });
    });
  }
}
