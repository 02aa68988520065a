// Shortens the lines of one element once they are known. Each function gets the element's line and those below it,
// and gives the lines that take their place.
import type { Line } from '../protocol.ts';
import { CELL_ROLES } from '../roles.ts';

const LONGEST_NAME = 200;
const MOST_LINES_IN_A_CELL = 8;

/** The live region whose line a text has become. */
export const absorbedBy = new WeakMap<Line, Line>();

const isPlain = ({ kind }: Line) => kind === 'text';
const textOf = (lines: Line[]) =>
  lines
    .map(({ value, name }) => value ?? name ?? '')
    .join(' ')
    .trimEnd();

/** Puts a list item's number before its first text, or on a line of its own before a control. */
export function numbered(below: Line[], marker: Line): void {
  const [first] = below;
  if (first?.role === 'text') first.value = `${marker.value} ${first.value}`;
  else below.unshift(marker);
}

export function unwrap(below: Line[]): Line[] {
  for (const line of below) line.depth--;
  return below;
}

function absorb(line: Line, below: Line[]): Line[] {
  const value = textOf(below);
  if (value && !line.name?.includes(value.trim())) line.value ??= value;
  if (/^(alert|status|log)$/.test(line.role) && below.length === 1 && below[0]) absorbedBy.set(below[0], line);
  if (below.some(({ restless }) => restless)) line.restless = true;
  if (below.some(({ urgent }) => urgent)) line.urgent = true;
  // The text may float in the viewport, far from the box that holds it.
  if (below.some(({ inView }) => inView)) line.inView = true;
  return [line];
}

/** A control's own text follows it on its line, unless that is its name. */
export function condenseControl(line: Line, below: Line[]): Line[] {
  return below.every(isPlain) ? absorb(line, below) : [line, ...below];
}

export function condenseRegion(line: Line, below: Line[]): Line[] {
  if (line.role === 'row') return condenseRow(line, below);
  const [first] = below;
  if (!first)
    return line.role === 'progressbar' || line.role === 'meter' || line.extent || line.kind === 'control' ? [line] : [];
  if (CELL_ROLES.has(line.role)) return [line, ...below];
  if (
    below.every(isPlain) &&
    (below.length === 1 ||
      (/^(alert|status|listitem|tooltip)$/.test(line.role) && textOf(below).length <= LONGEST_NAME))
  )
    return absorb(line, below);
  if (line.role !== 'listitem') return [line, ...below];
  if (first.role === 'text') return [...absorb(line, [first]), ...below.slice(1)];
  if (
    first.kind === 'control' &&
    below.slice(1).every((inner) => isPlain(inner) && !/[\p{L}\p{N}]/u.test(textOf([inner])))
  )
    return unwrap(below);
  // An item that is a link, perhaps with a list below it, as in a table of contents.
  if (first.kind === 'control' && !below.some(isPlain) && (below.length === 1 || first.role === 'link'))
    return [...unwrap([first]), ...below.slice(1)];
  return [line, ...below];
}

/** A row is one line of its cells' text, with its controls below it. A row that lays out a page is left out. */
function condenseRow(row: Line, below: Line[]): Line[] {
  const cells: Line[][] = [];
  for (const line of below) {
    if (line.depth === row.depth + 1) cells.push([line]);
    else cells.at(-1)?.push(line);
  }
  const contents = cells.map(([cell, ...inner]) =>
    cell?.kind === 'region' && CELL_ROLES.has(cell.role) ? unwrap(inner) : cell ? [cell, ...inner] : [],
  );
  const flat = contents.flat();
  const isLayout =
    contents.some((inner) => inner.length > MOST_LINES_IN_A_CELL) ||
    flat.some(({ role }) => /^(row|table|heading|iframe|navigation|form)$/.test(role));
  if (isLayout) return row.kind === 'control' ? [row, ...flat] : unwrap(flat);
  const controls = flat.filter(({ kind }) => kind === 'control' || kind === 'note');
  for (const control of controls) control.depth = row.depth + 1;
  if (flat.some((line) => line.kind !== 'control')) {
    const cellText = (inner: Line[]) =>
      inner
        .map((line) =>
          line.kind === 'control'
            ? line.role === 'link' || CELL_ROLES.has(line.role) || line.role === 'generic'
              ? line.name
              : ''
            : line.kind === 'note'
              ? ''
              : textOf([line]),
        )
        .filter(Boolean)
        .join(' ');
    row.value = contents
      .map((inner) => cellText(inner).replaceAll('|', '\\|'))
      .join(' | ')
      .replace(/^ (?=\|)/, '')
      .trimEnd();
  }
  if (flat.some(({ restless }) => restless)) row.restless = true;
  return flat.length ? [row, ...controls] : [];
}

/** An element with no control's role is named by its text. A listener on a big container only delegates. */
export function condenseClickable(line: Line, below: Line[], sign: 'cursor' | 'listener'): Line[] | undefined {
  const isSimple = below.every(({ kind, role }) => kind === 'text' && (sign === 'cursor' || role !== 'listitem'));
  const text = textOf(below).trimStart();
  if (isSimple && text.length <= LONGEST_NAME && (sign === 'cursor' || below.length <= 3)) {
    line.name ||= text;
    return absorb(line, below);
  }
  // A styled field: the wrapper shows the value, and the input inside it is what takes the keys.
  const [field, ...others] = below.filter((inner) => !isPlain(inner));
  if (field && !others.length && !line.name && field.role === 'combobox' && text.length <= LONGEST_NAME) {
    return absorb(Object.assign(field, { depth: line.depth }), below.filter(isPlain));
  }
  const title = below.find(({ kind }) => kind === 'text' || kind === 'heading');
  if (
    !title ||
    (sign === 'listener' &&
      !(
        below.length <= 6 &&
        below.every(({ kind, role }) => kind !== 'region' || role === 'image') &&
        title.kind === 'heading'
      ))
  )
    return undefined;
  line.name ||= textOf([title]).slice(0, LONGEST_NAME);
  return [line, ...below.filter((inner) => inner !== title || inner.value !== line.name)];
}
