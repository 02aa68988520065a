export const FORMATS = ['json', 'csv', 'md'] as const;
export type Format = (typeof FORMATS)[number];

/** Every column gets a name, and no two the same. */
export function nameColumns(columns: string[]): string[] {
  const taken = new Set<string>();
  return columns.map((given, index) => {
    const stem = given || `column ${index + 1}`;
    let name = stem;
    for (let repeat = 2; taken.has(name); repeat++) name = `${stem} ${repeat}`;
    taken.add(name);
    return name;
  });
}

/** A signed number is no formula, and must stay a number. */
const defuse = (cell: string) =>
  /^[=+\-@\t\r＝＋－＠]/.test(cell) && !/^[+-]?\p{Sc}?[\d., ]+%?$/u.test(cell) ? `'${cell}` : cell;

export async function formatRows(columns: string[], rows: string[][], format: Format): Promise<string> {
  if (format === 'csv') {
    const { stringify } = await import('csv-stringify/sync');
    return stringify(
      [columns, ...rows].map((cells) => cells.map(defuse)),
      { eof: false },
    );
  }
  if (format === 'md') {
    const line = (cells: string[]) => `| ${cells.map((cell) => cell.replace(/[\\|<[\]`]/g, '\\$&')).join(' | ')} |`;
    return [columns, columns.map(() => '---'), ...rows].map(line).join('\n');
  }
  const objects = rows.map(
    (cells) =>
      `{${columns.map((name, index) => `${JSON.stringify(name)}:${JSON.stringify(cells[index] ?? '')}`).join(',')}}`,
  );
  return objects.length ? `[\n${objects.join(',\n')}\n]` : '[]';
}
