import { ReinsError } from '../../../base/errors.ts';
import { count, quote } from '../../../base/text.ts';
import { WITHOUT_TEXT } from '../../../page/pdf/text.ts';

/** `range` is such as `3`, `2-5`, `7-` or `1,4-6`. */
function numbersIn(range: string, last: number): Set<number> {
  const numbers = new Set<number>();
  for (const part of range.split(',')) {
    const [, start, dash, end] = /^\s*([1-9]\d*)\s*(?:([-–])\s*(\d*))?\s*$/.exec(part) ?? [];
    const [from, to] = [Number(start), dash ? Number(end || Number.POSITIVE_INFINITY) : Number(start)];
    if (!(from <= to))
      throw new ReinsError('usage', `Invalid --pages ${quote(range)}: expected such as 3, 2-5 or 1,4-6.`);
    if (from > last) throw new ReinsError('not_found', `The PDF has only ${count(last, 'page')}.`);
    for (let number = from; number <= Math.min(to, last); number++) numbers.add(number);
  }
  return numbers;
}

export function markdownOfPdf(pages: string[][], range = '1-'): string {
  // The PDF's own text must not pose as a heading or a fence.
  const asText = (line: string) => line.replace(/^(?=#|```|~~~|[-=]+$)/, '\\');
  return [...numbersIn(range, pages.length)]
    .map(
      (number) =>
        `## Page ${number} of ${pages.length}\n\n${pages[number - 1]?.map(asText).join('\n') || `(${WITHOUT_TEXT})`}`,
    )
    .join('\n\n');
}
