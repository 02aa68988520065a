// A PDF's text in place of the viewer's toolbar, so that views, budgets and `search` treat it as any page.
import { hasCode, type ReinsError, toReinsError } from '../../base/errors.ts';
import { Operation } from '../../base/operation.ts';
import { count } from '../../base/text.ts';
import type { Line } from '../../inpage/protocol.ts';
import { inWorker } from '../../worker/run.ts';
import type { Doc, Page } from '../page.ts';
import { fetchPdf } from './file.ts';

const READING_LIMIT_MS = 120_000;

type Reading = { pages: string[][] } | { error: ReinsError };

/** A document is read once. The work outlives the call that started it, so a later call can have the result. */
const readings = new WeakMap<object, Promise<Reading>>();

function readingOf(page: Page, doc: Doc): Promise<Reading> {
  // A tracker lasts as long as its document.
  const key = page.trackerOf(doc);
  const read = async (): Promise<Reading> => {
    using op = new Operation(READING_LIMIT_MS);
    op.waitingFor = 'the text of the PDF';
    try {
      return { pages: await inWorker(op, 'pagesOfPdf', await fetchPdf(op, page, doc)) };
    } catch (error) {
      if (hasCode(error, 'dialog_open')) readings.delete(key);
      return { error: toReinsError(error) };
    }
  };
  const reading = readings.get(key) ?? read();
  readings.set(key, reading);
  return reading;
}

export async function pagesShownIn(op: Operation, page: Page, doc: Doc): Promise<string[][]> {
  const reading = await op.race(readingOf(page, doc));
  if ('error' in reading) throw reading.error;
  return reading.pages;
}

export const WITHOUT_TEXT = 'This page has no text. It may be a picture.';

/** `viewer` are the lines of the browser's own viewer, which stay where the text cannot be had. */
export async function linesOfPdf(op: Operation, page: Page, doc: Doc, viewer: Line[]): Promise<Line[]> {
  const note = (value: string): Line => ({ id: 0, depth: 0, kind: 'note', role: 'note', value, inView: true });
  const reading = await op.within(op.remainingMs / 2, readingOf(page, doc));
  if (!reading) return [note('This is a PDF, whose text is still being read. `reins read` waits for it.')];
  if ('error' in reading) return [note(`${reading.error.message} ${reading.error.hint ?? ''}`.trim()), ...viewer];
  const { pages } = reading;
  const about = `A PDF of ${count(pages.length, 'page')}. \`reins read --pages 1-3\` prints pages, and \`reins download FILE\` saves it.`;
  return [
    note(about),
    ...pages.flatMap((lines, index): Line[] => {
      // No element has such an id.
      const shared = { id: -1 - index, depth: 0, inView: index === 0 || undefined };
      return [
        { ...shared, kind: 'heading', role: 'heading', name: `Page ${index + 1}`, states: ['level=2'] },
        ...(lines.length ? lines : [WITHOUT_TEXT]).map(
          (value): Line => ({ ...shared, kind: 'text', role: 'text', value }),
        ),
      ];
    }),
  ];
}
