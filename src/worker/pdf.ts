// The text of a PDF, by page.
import { getDocumentProxy } from 'unpdf';
import { messageOf, ReinsError } from '../base/errors.ts';
import { oneLine, shorten } from '../base/text.ts';

const MOST_PAGES = 2000;
const MOST_CHARACTERS = 5_000_000;
/** A gap of this many times the text's height lies between columns, and not between words. */
const COLUMN_GAP = 1;

interface Piece {
  str: string;
  hasEOL: boolean;
  width: number;
  height: number;
  transform: number[];
}

function linesOf(pieces: Piece[]): string[] {
  const lines = [''];
  let last: Piece | undefined;
  for (const piece of pieces) {
    const [x = 0, y = 0] = piece.transform.slice(4);
    if (piece.str.trim()) {
      const [lastX = 0, lastY = 0] = last?.transform.slice(4) ?? [];
      const isUpright = !piece.transform[1];
      if (last && isUpright && Math.abs(y - lastY) > Math.max(piece.height, last.height)) lines.push('');
      else if (last && isUpright && x - lastX - last.width > COLUMN_GAP * piece.height) lines.push(`${lines.pop()} | `);
      last = piece;
    }
    lines.push(lines.pop() + piece.str);
    if (piece.hasEOL) {
      lines.push('');
      last = undefined;
    }
  }
  return lines.map((line) => line.replace(/\s+/g, ' ').trim()).filter(Boolean);
}

/** Gives the lines of each page. */
export async function pagesOfPdf(bytes: Uint8Array): Promise<string[][]> {
  const pages: string[][] = [];
  try {
    // Without `stopAtErrors`, a damaged page would pass for a shorter one.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { stopAtErrors: true, verbosity: 0 });
    if (pdf.numPages > MOST_PAGES)
      throw new ReinsError(
        'limit_reached',
        `The PDF has ${pdf.numPages} pages, and Reins reads at most ${MOST_PAGES}.`,
      );
    for (let characters = 0; pages.length < pdf.numPages; ) {
      const page = await pdf.getPage(pages.length + 1);
      const lines = linesOf((await page.getTextContent()).items.filter((item) => 'str' in item));
      page.cleanup();
      pages.push(lines);
      characters += lines.join('').length;
      if (characters > MOST_CHARACTERS)
        throw new ReinsError(
          'limit_reached',
          `The PDF holds more than the ${MOST_CHARACTERS} characters that Reins reads.`,
        );
    }
  } catch (error) {
    if (error instanceof ReinsError) throw error;
    if (error instanceof Error && error.name === 'PasswordException')
      throw new ReinsError('unsupported', 'The PDF is encrypted, and needs a password.');
    const place = pages.length ? ` at page ${pages.length + 1}` : '';
    throw new ReinsError(
      'failed',
      `The PDF is damaged${place}: ${oneLine(shorten(messageOf(error), 100)).replace(/\.?$/, '.')}`,
    );
  }
  if (pages.some((lines) => lines.length)) return pages;
  throw new ReinsError('unsupported', 'The PDF has no text: its pages are pictures, as those of a scan are.', {
    hint: 'With it open in the tab, take a `reins screenshot`.',
  });
}
