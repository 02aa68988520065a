// Reads one page of a list, scrolling through it if it draws only some of its rows or columns at a time.
import type { RecordColumn, Records, RecordsRequest } from '../../../inpage/protocol.ts';
import type { Doc } from '../../../page/page.ts';
import { askFrames, settle } from '../../../page/report/settle.ts';
import { Traffic } from '../../../page/report/traffic.ts';
import type { TabContext } from '../../../pipeline/command.ts';
import { type Cells, RowSet } from './rows.ts';

export const TIME_TO_REPLY_MS = 1500;
const LOADING_LIMIT_MS = 3000;

export interface Collected {
  columns: RecordColumn[];
  rows: Cells[];
  footers: Cells[];
  /** The first read and the last. */
  first: Records;
  last: Records;
  isScrolled: boolean;
  /** Why there may be more on this page. */
  shortfall?: 'limit' | 'deadline' | 'gap' | 'loading' | 'failedRequest' | 'vanished';
}

function collected(set: RowSet, first: Records, last: Records, isScrolled: boolean): Collected {
  const footers = last.footers.map((cells) => new Map(last.columns.map(({ key }, at) => [key, cells[at] ?? ''])));
  return { columns: [...set.columns.values()], rows: set.rows, footers, first, last, isScrolled };
}

export function collectDrawn(records: Records): Collected {
  const set = new RowSet();
  set.add(records);
  return { ...collected(set, records, records, false), shortfall: records.surroundings.isBusy ? 'loading' : undefined };
}

class Sweep {
  readonly #context: TabContext;
  readonly #doc: Doc;
  readonly #root: RecordsRequest['root'];
  readonly #set = new RowSet();
  #last: Records;
  #shortfall: Collected['shortfall'];

  constructor(context: TabContext, doc: Doc, root: RecordsRequest['root'], records: Records) {
    this.#context = context;
    this.#doc = doc;
    this.#root = root;
    this.#last = records;
  }

  async #read(): Promise<void> {
    const { op, page } = this.#context;
    const records = await page.call(op, this.#doc, 'records', { root: this.#root, like: this.#last.like });
    this.#last = records ?? { ...this.#last, rows: [] };
    if (!records) this.#shortfall = 'vanished';
  }

  /** Scrolls, and takes in what is drawn then. False if that neither moved the list nor brought a row. */
  async #step(move: 'top' | 'down' | 'start' | 'across'): Promise<boolean> {
    const { op, page } = this.#context;
    await askFrames(op, page, 'watch', 1000);
    using traffic = new Traffic(page);
    const before = this.#last;
    const size = this.#set.size;
    const moved = await page.call(op, this.#doc, 'scrollRecords', move);
    if (!moved && (move === 'start' || move === 'across')) return false;
    for (let frame = 0; frame < 2; frame++) await page.call(op, this.#doc, 'nextFrame');
    await this.#read();
    const textOf = ({ rows }: Records) => JSON.stringify(rows.map(({ cells }) => cells));
    const isLoading = () => this.#last.surroundings.isBusy || traffic.underWay(false).length > 0;
    const { rows } = this.#last;
    const isDrawn = rows.length > 0 && rows.every(({ cells }) => cells.some(Boolean)) && !isLoading();
    // Rows that the page has not drawn or fetched yet are worth waiting for.
    if (!isDrawn || textOf(before) === textOf(this.#last)) {
      const { pending } = await settle(op, page, traffic, 'auto');
      const patienceMs = pending.length ? 0 : Math.min(LOADING_LIMIT_MS, op.remainingMs / 3);
      await op.poll(() => this.#read().then(() => !isLoading() || undefined), patienceMs);
    }
    this.#set.add(this.#last);
    const hasFailed = (await traffic.notices(op)).some(({ type }) => type === 'requestFailed');
    // Rows that come after all show that the trouble was something else's.
    if (this.#set.size > size && /loading|failedRequest/.test(this.#shortfall ?? '')) this.#shortfall = undefined;
    if (hasFailed) this.#shortfall ??= 'failedRequest';
    if (!moved && move === 'down' && isLoading()) this.#shortfall ??= 'loading';
    return moved || this.#set.size > size;
  }

  #mustStop(limit: number): boolean {
    if (this.#set.size > limit) this.#shortfall = 'limit';
    else if (this.#context.op.remainingMs < TIME_TO_REPLY_MS + LOADING_LIMIT_MS / 2) this.#shortfall = 'deadline';
    return this.#shortfall === 'limit' || this.#shortfall === 'deadline' || this.#shortfall === 'vanished';
  }

  async run(limit: number): Promise<Collected> {
    const { op, page } = this.#context;
    let hasMoreColumns = this.#last.hasRoomFor.columns || this.#last.columns.length < (this.#last.columnTotal ?? 0);
    if (hasMoreColumns) await page.call(op, this.#doc, 'scrollRecords', 'start');
    await this.#step('top');
    const first = this.#last;
    do {
      if (!hasMoreColumns) continue;
      const drawn = (records: Records) => JSON.stringify(records.rows[0]?.cells);
      const atStart = drawn(this.#last);
      while (!this.#mustStop(Number.POSITIVE_INFINITY) && (await this.#step('across')));
      hasMoreColumns = drawn(this.#last) !== atStart;
      await this.#step('start');
    } while (this.#set.size !== this.#last.total && !this.#mustStop(limit) && (await this.#step('down')));
    await askFrames(op, page, 'unwatch', 500);
    const shortfall = this.#shortfall ?? (this.#set.hasGap && this.#set.size !== this.#last.total ? 'gap' : undefined);
    return { ...collected(this.#set, first, this.#last, true), shortfall };
  }
}

export const collectAll = (
  context: TabContext,
  doc: Doc,
  root: RecordsRequest['root'],
  drawn: Records,
  limit: number,
) => new Sweep(context, doc, root, drawn).run(limit);
