// The first view of a very long page does not wait for all of it to be read:
//
// 1. The view is made from a skim: a walk of what is in the viewport and a little beyond (inpage/snapshot/skim.ts).
// 2. Once the reply has gone, the page is walked whole, while the caller thinks. A later report needs that to compare with.
// 3. The printed lines are found again in that capture, and the caller's record starts from it. Whatever changed in
//    view between the two walks is left as news.
//
// The tab's next command waits for step 3.
import { except } from '../../base/errors.ts';
import { logFailure } from '../../base/log.ts';
import { Operation } from '../../base/operation.ts';
import { hasRef } from '../identity/tracker.ts';
import type { Page } from '../page.ts';
import { type Capture, capture, type Entry } from '../snapshot/capture.ts';
import { contentOf, type Shown } from './shown.ts';

/** The reply's last questions to the page must not queue behind the walk. */
const DELAY_MS = 30;
const LIMIT_MS = 60_000;

const elementOf = ({ doc, id }: Entry) => `${doc.frame.id} ${id}`;
const lineOf = (entry: Entry) => `${elementOf(entry)}\n${contentOf(entry)}`;

/** The page may have put another record into the same elements. */
const isInSameRecord = ({ owner }: Entry, now: Entry) =>
  !owner || owner.steadyTexts.join() === now.owner?.steadyTexts.join();

/** Gives the printed entries that the page no longer has as they were. */
function startRecord(page: Page, shown: Shown, skim: Capture, printed: Entry[], whole: Capture): Entry[] {
  const [elements, lines] = [new Set(skim.entries.map(elementOf)), new Set(skim.entries.map(lineOf))];
  const isNews = (entry: Entry) => (entry.inView || elements.has(elementOf(entry))) && !lines.has(lineOf(entry));
  const known = whole.entries.filter((entry) => elements.has(elementOf(entry)));
  const byLine = new Map(known.map((entry) => [lineOf(entry), entry]));
  const outdated: Entry[] = [];
  const asPrinted = printed.map((entry) => {
    const now = byLine.get(lineOf(entry));
    if (!now || !isInSameRecord(entry, now)) outdated.push(entry);
    return now ?? { ...entry, key: entry.key || lineOf(entry) };
  });
  shown.catchUp(whole, isNews);
  shown.notePrinted(page, asPrinted);
  return outdated;
}

async function readRest(page: Page, shown: Shown, skim: Capture, printed: Entry[]): Promise<Capture | undefined> {
  using op = new Operation(LIMIT_MS);
  let outdated = printed;
  try {
    await op.sleep(DELAY_MS);
    const whole = await capture(op, page, { far: 'remember' });
    if (whole.documentId !== skim.documentId) return undefined;
    outdated = startRecord(page, shown, skim, printed, whole);
    return whole;
  } finally {
    // Their refs act only on what the view showed.
    for (const { key, role, name = '', owner } of outdated.filter(hasRef))
      shown.expectMeaning(key, { role, name, context: owner?.texts ?? [] });
  }
}

/** Starts the caller's record of a page from a view of it. If the rest cannot be read, their next report is a view again. */
export function noteView(page: Page, shown: Shown, viewed: Capture, printed: Entry[]): void {
  if (viewed.skimmedFrom) {
    page.readingRest = readRest(page, shown, viewed, printed)
      .catch(except('document_gone', 'dialog_open', 'tab_gone', 'crashed'))
      .catch((error: unknown) => void logFailure('reading the rest of a long page')(error))
      .finally(() => {
        page.readingRest = undefined;
      });
  } else {
    shown.catchUp(viewed);
    shown.notePrinted(page, printed);
  }
}

export async function awaitRest(op: Operation, { readingRest }: Page): Promise<void> {
  if (!readingRest) return;
  op.waitingFor = 'a long page to be read';
  await op.race(readingRest);
  op.waitingFor = '';
}
