// Reads the CSV or JSON file of `flow run --each`, whose columns are the flow's variables.
import { CsvError, parse } from 'csv-parse/sync';
import { ReinsError } from '../../../base/errors.ts';
import { count, quote, shorten } from '../../../base/text.ts';
import { readJsonText } from '../../../settings/json-text.ts';
import { decodeText, isRecord, parsing, readBytes, Unreadable, unfenced } from '../../../store/reading.ts';

const MOST_ROWS = 10_000;
const LARGEST_MB = 5;
/** A spreadsheet may have a title above its header. */
const LINES_BEFORE_HEADER = 20;
const DELIMITERS = [',', ';', '\t', '|'];

export interface Row {
  /** Such as `line 4`. */
  place: string;
  /** By the variable's name. */
  values: Record<string, string>;
}

export interface Rows {
  rows: Row[];
  /** The columns that are no variable. */
  unused: string[];
}

interface Table {
  header: string[];
  records: { place: string; cells: string[] }[];
}

/** "First name" is the column of `first_name`. */
const fold = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

function variableOf(column: string, variables: string[]): string | undefined {
  return variables.find((name) => name === column) ?? variables.find((name) => fold(name) === fold(column));
}

const named = (cells: string[]) => cells.map((cell) => quote(shorten(cell, 40))).join(', ');

function csvRecords(text: string, delimiter: string, to?: number) {
  const records: Table['records'] = [];
  parse(text, {
    delimiter,
    to,
    trim: true,
    relax_column_count: true,
    relax_quotes: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    skip_records_with_empty_values: true,
    skip_records_with_error: to !== undefined,
    on_record: (cells: string[], { lines }) => void records.push({ place: `line ${lines}`, cells }),
  });
  return records;
}

/** The last row sums a column, and lacks a value that every other row has, or calls itself a total. */
function endsInTotal(records: Table['records']): boolean {
  const [last = [], above] = [records.at(-1)?.cells, records.slice(0, -1).map(({ cells }) => cells)];
  const numberIn = (cell = '') => Number.parseFloat(cell.replace(',', '.'));
  const isSum = (cell: string, at: number) =>
    Math.abs(above.reduce((sum, cells) => sum + numberIn(cells[at]), 0) - numberIn(cell)) < 0.005;
  const isOdd = (cell: string, at: number) => (cell ? /^total\b/i.test(cell) : above.every((cells) => cells[at]));
  return above.length > 1 && last.some(isSum) && last.some(isOdd);
}

/** The header is the line, and the delimiter the one, that names the most variables. */
function csvTable(text: string, variables: string[]): Table {
  const [best] = DELIMITERS.flatMap((delimiter) =>
    csvRecords(text, delimiter, LINES_BEFORE_HEADER).map(({ cells, place }) => ({
      delimiter,
      place,
      cells,
      found: new Set(cells.flatMap((cell) => variableOf(cell, variables) ?? [])).size,
    })),
  ).sort((a, b) => b.found - a.found || b.cells.length - a.cells.length);
  if (!best?.found) return { header: best?.cells ?? [], records: [] };
  const { delimiter, cells: header, place: headerPlace } = best;
  let all: Table['records'];
  try {
    all = csvRecords(text, delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Unreadable(`a quotation mark is not closed, or is out of place, by line ${error.lines}`);
  }
  const isHeader = (cells: string[]) => cells.map(fold).join() === header.map(fold).join();
  const records = all
    .slice(all.findIndex(({ place }) => place === headerPlace) + 1)
    .filter(({ cells }) => !isHeader(cells));
  const width = header.findLastIndex(Boolean) + 1;
  // A comma that lacks its quotation marks would move every later value into another column.
  const uneven = records.find(({ cells }) => cells.length < width || cells.slice(header.length).some(Boolean));
  if (uneven)
    throw new Unreadable(
      `${uneven.place} has ${count(uneven.cells.length, 'value')}, but the header has ${count(width, 'column')}`,
      `Give each row a value for each column, with quotation marks around one that holds ${quote(delimiter)}.`,
    );
  if (endsInTotal(records))
    throw new Unreadable(`${records.at(-1)?.place} looks like a total of the rows above`, 'Remove it, or move it up.');
  return { header, records };
}

function jsonTable(text: string, path: string): Table {
  const { value, placeOf } = readJsonText(text, path);
  if (!Array.isArray(value) || !value.every(isRecord))
    throw new Unreadable('it is not an array of objects, one for each row');
  const header = [...new Set(value.flatMap(Object.keys))];
  const records = value.map((row, index) => ({
    // Finding a place takes a pass over the text.
    get place() {
      return placeOf(index).replace(/,.*/, '');
    },
    cells: header.map((key) => {
      const cell = row[key];
      const isExact =
        typeof cell !== 'number' || (Math.abs(cell) <= Number.MAX_SAFE_INTEGER && !/e/.test(String(cell)));
      if (cell === undefined) throw new Unreadable(`the row at ${placeOf(index)} has no ${quote(key)}`);
      if ((cell && typeof cell === 'object') || !isExact)
        throw new Unreadable(`${quote(key)} at ${placeOf(index, key)} must be text in quotation marks`);
      return String(cell ?? '');
    }),
  }));
  return { header, records };
}

export function parseRows(given: string, path: string, variables: string[]): Rows {
  if (given.includes('\0')) throw new Unreadable('it is not UTF-8 text', 'Save it as CSV in UTF-8.');
  const text = /^\s*```/.test(given) ? unfenced(given) : given;
  const isJson = /\.json$/i.test(path) || /^\s*\[\s*[{\]]/.test(text);
  const { header, records } = isJson ? jsonTable(text, path) : csvTable(text, variables);
  const names = header.map((column) => variableOf(column, variables));
  if (!header.length) throw new Unreadable('it has no rows');
  if (!names.some(Boolean))
    throw new Unreadable(
      `no column is named after a variable of the flow (${variables.join(', ') || 'it has none'})`,
      'The first row must name the columns.',
    );
  const twice = header.filter((_, at) => names[at] && names.indexOf(names[at]) !== names.lastIndexOf(names[at]));
  if (twice.length) throw new Unreadable(`the columns ${named(twice)} stand for the same variable`);
  if (!records.length) throw new Unreadable('it has no rows');
  if (records.length > MOST_ROWS) throw new Unreadable(`it has more than ${MOST_ROWS} rows`);
  return {
    rows: records.map((record) => ({
      get place() {
        return record.place;
      },
      values: Object.fromEntries(names.flatMap((name, at) => (name ? [[name, record.cells[at] ?? '']] : []))),
    })),
    unused: header.filter((column, at) => column && !names[at]),
  };
}

export async function readRows(path: string, variables: string[]): Promise<Rows> {
  const bytes = await readBytes(path);
  if (bytes.length > LARGEST_MB * 2 ** 20)
    throw new ReinsError('limit_reached', `${path} is larger than the limit of ${LARGEST_MB} MB.`);
  return parsing(path, () => parseRows(decodeText(bytes), path, variables));
}
