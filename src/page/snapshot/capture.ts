// Takes each frame's lines and joins them into the page's.

import { except, hasCode } from '../../base/errors.ts';
import type { Operation } from '../../base/operation.ts';
import type { Box, FrameSnapshot, Line } from '../../inpage/protocol.ts';
import type { KeptLines } from '../identity/kept-lines.ts';
import type { Identified, Identity } from '../identity/tracker.ts';
import type { Doc, Handle, Page } from '../page.ts';
import { markLookAlikes } from './look-alikes.ts';

/** As many are read, and watched during an action. */
export const MOST_FRAMES = 100;
const DEEPEST_FRAME = 10;
/** A frame that is busy or between documents must not hold up the page. */
const FRAME_LIMIT_MS = 3000;
const DEEPEST_CLOSED_ROOT = 8;
/** An action reads the page just before it looks up its ref, and need not ask again. */
const JUST_READ_MS = 30;

export interface Entry extends Line, Identity {
  doc: Doc;
}

/** A run of a long page's lines. For as long as walks pass over it, `lines` is the same list. */
export interface Stretch {
  from: number;
  lines: Entry[];
}

export interface Capture {
  url: string;
  title: string;
  documentId: string;
  entries: Entry[];
  stretches: Stretch[];
  /** Set if the entries are only a skim, in which texts have no keys: the number of elements in the page. */
  skimmedFrom?: number;
  controlsOutsideCanvas: number | undefined;
  selection: string | undefined;
  /** Counts the times that anything in the page has scrolled. */
  scrolls: number;
  /** The key of the control that was acted on just before, and the identity of its record. */
  touched: { key: string | undefined; record: number | undefined } | undefined;
}

export interface CaptureOptions {
  /** An element or a frame's document. Without it, the whole page. */
  root?: Handle | Doc;
  boxes?: boolean;
  /**
   * What becomes of a long page's stretches that are far away, unseen and without a sign of change. With `keep`, their
   * lines are those of the last capture. With `remember`, they are walked, and the next capture may keep them.
   */
  far?: 'keep' | 'remember';
  /** A very long page that has never been read is only skimmed. */
  maySkim?: boolean;
}

/** A box in a document's viewport, carried out to the top page's. */
export async function toPageBoxes(op: Operation, page: Page, doc: Doc, boxes: Box[]): Promise<Box[]> {
  if (!doc.host) return boxes;
  const corners = boxes.flatMap(({ x, y, width, height }) =>
    [0, 1, 2, 3].map((corner) => ({ x: x + (corner & 1) * width, y: y + (corner >> 1) * height })),
  );
  const points = await page.call(op, doc.host.doc, 'outOfFrame', doc.host.id, corners);
  const outer = boxes.map((_, index) => {
    const own = points.slice(4 * index, 4 * index + 4);
    const [xs, ys] = [own.map(({ x }) => x), own.map(({ y }) => y)];
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
  });
  return toPageBoxes(op, page, doc.host.doc, outer);
}

/** A page's last whole capture, with the revision of each document in it. */
const lastWhole = new WeakMap<Page, { capture: Capture; revisions: Map<Doc, number> }>();

/** The last capture of the whole page, if no document in it shows a sign of having changed since. */
export async function recallCapture(op: Operation, page: Page): Promise<Capture | undefined> {
  const last = lastWhole.get(page);
  if (!last || page.driver.navigation.pendingUrl) return undefined;
  const isSame = async ([doc, revision]: [Doc, number]) => {
    const asked = page.call(op, doc, 'revision').catch(except('document_gone', 'dialog_open', 'tab_gone', 'failed'));
    return (await op.within(FRAME_LIMIT_MS, asked)) === revision;
  };
  const documents = new Set(page.driver.frames().map(({ documentId }) => documentId));
  if (![...last.revisions.keys()].every(({ frame }) => documents.has(frame.documentId))) return undefined;
  if ((await Promise.all([...last.revisions].map(isSame))).includes(false)) return undefined;
  op.step('the page is as it was last read');
  return last.capture;
}

/** Brings a document's tracker up to date, so that a ref finds its control after a redraw that nobody has read. */
export async function refreshIdentities(op: Operation, page: Page, doc: Doc): Promise<void> {
  const last = page.trackerOf(doc).lastRead;
  if (!last || (last.inputs === page.inputs && performance.now() - last.at < JUST_READ_MS)) return;
  if (last.revision !== (await page.call(op, doc, 'revision'))) await capture(op, page, { root: doc, far: 'keep' });
}

/** Puts each stretch's lines in the place of the one that stands for it. */
function filled(walked: Entry[], starts: ReturnType<KeptLines<Identified>['stretchesOf']>) {
  const entries: Entry[] = [];
  const stretches: Stretch[] = [];
  for (const entry of walked) {
    // They became entries in the capture that walked them.
    const { lines, filling = [entry] } = (starts.get(entry) ?? {}) as { lines?: Entry[]; filling?: Entry[] };
    if (lines) stretches.push({ from: entries.length, lines });
    for (const each of filling) entries.push(each);
  }
  return { entries, stretches };
}

export async function capture(
  op: Operation,
  page: Page,
  { root = page.top, boxes = false, far, maySkim }: CaptureOptions = {},
): Promise<Capture> {
  const { discovery } = page.driver.capabilities;
  let framesLeft = MOST_FRAMES;
  const revisions = new Map<Doc, number>();
  let isWhole = !boxes && 'frame' in root && !root.host;

  const facts: Pick<Capture, 'selection' | 'scrolls' | 'touched'> = {
    selection: undefined,
    scrolls: 0,
    touched: undefined,
  };

  async function walk(doc: Doc, id?: number): Promise<FrameSnapshot> {
    for (let round = 0, earlier: FrameSnapshot | undefined; ; round++) {
      if (discovery) await page.ask(op, () => discovery.revealListeners(doc.frame));
      const { kept, lastRead } = page.trackerOf(doc);
      // A frame's lines are fitted into its parent's, which changes them.
      const keep = far && !doc.host ? kept.request(far === 'keep') : undefined;
      const skims = maySkim && !doc.host && !lastRead;
      const snapshot = await page.call(op, doc, 'snapshot', { root: id, boxes, keep, skims });
      // The page tells these only once.
      snapshot.hidden.push(...(earlier?.hidden ?? []));
      snapshot.touched.push(...(earlier?.touched ?? []));
      earlier = snapshot;
      const mayHaveMore = discovery && snapshot.hasSuspects;
      const hasMore = mayHaveMore && (await page.ask(op, () => discovery.revealClosedRoots(doc.frame)));
      // Another capture may have come between.
      if (!kept.canFill(snapshot.lines)) continue;
      if (!hasMore) return snapshot;
      if (round < DEEPEST_CLOSED_ROOT) continue;
      const value = `Closed shadow roots nested over ${DEEPEST_CLOSED_ROOT} deep are not read yet. Look again for more.`;
      snapshot.lines.push({ id: snapshot.lines[0]?.id ?? 0, depth: 0, kind: 'note', role: 'note', value });
      return snapshot;
    }
  }

  async function read(doc: Doc, id?: number) {
    const tracker = page.trackerOf(doc);
    // Which record an element now stands for shows only in the whole document.
    if (id !== undefined && tracker.lastRead) await refreshIdentities(op, page, doc);
    const snapshot = await walk(doc, id);
    if (snapshot.isPdf && id === undefined)
      snapshot.lines = await (await import('../pdf/text.ts')).linesOfPdf(op, page, doc, snapshot.lines);
    const { revision, selection, scrolls } = snapshot;
    revisions.set(doc, revision);
    const isPart = id !== undefined || snapshot.skimmedFrom;
    const lines = isPart ? tracker.identifyPart(snapshot) : tracker.update(snapshot);
    const starts = tracker.kept.stretchesOf(lines);
    if (isPart) return { ...snapshot, lines, starts };
    tracker.lastRead = { revision, at: performance.now(), inputs: page.inputs };
    facts.selection ??= selection;
    facts.scrolls += scrolls;
    facts.touched ??= tracker.touched && { key: tracker.touched.key, record: tracker.touched.record?.identity };
    return { ...snapshot, lines, starts };
  }

  async function inside(owner: Entry, nesting: number): Promise<Entry[]> {
    const note = (value: string): Entry[] => [
      {
        key: `${owner.key} ${value}`,
        doc: owner.doc,
        id: owner.id,
        depth: owner.depth + 1,
        kind: 'note',
        role: 'note',
        value,
      },
    ];
    if (nesting >= DEEPEST_FRAME || framesLeft-- <= 0)
      return note(
        `Frames past the first ${MOST_FRAMES}, or nested over ${DEEPEST_FRAME} deep, are not read. Use \`frame\`.`,
      );
    const attempt = async () => {
      const doc = await page.contentOf(op, { doc: owner.doc, id: owner.id });
      return doc ? await join(doc, (await read(doc)).lines, nesting + 1) : [];
    };
    const retried = attempt().catch((error: unknown) =>
      hasCode(error, 'document_gone') ? attempt() : Promise.reject(error),
    );
    const entries = await op.within(FRAME_LIMIT_MS, retried.catch(except('document_gone', 'stale_ref', 'failed')));
    for (const entry of entries ?? []) {
      entry.depth += owner.depth + 1;
      entry.inView &&= owner.inView;
      entry.covered ||= owner.covered;
    }
    isWhole &&= Boolean(entries?.length);
    return entries ?? note('This frame is loading or not responding.');
  }

  async function join(doc: Doc, lines: (Line & Identity)[], nesting: number): Promise<Entry[]> {
    const entries: Entry[] = lines.map((line) => Object.assign(line, { doc }));
    const boxed =
      boxes && doc.host ? entries.filter((entry): entry is Entry & { box: Box } => entry.box !== undefined) : [];
    const outer = boxed.length
      ? await toPageBoxes(
          op,
          page,
          doc,
          boxed.map(({ box }) => box),
        )
      : [];
    for (const [index, entry] of boxed.entries()) entry.box = outer[index] ?? entry.box;
    const owners = entries.filter(({ kind }) => kind === 'frame');
    if (!owners.length) return entries;
    const contents = new Map(
      await Promise.all(owners.map(async (owner) => [owner, await inside(owner, nesting)] as const)),
    );
    return entries.flatMap((entry) => [entry, ...(contents.get(entry) ?? [])]);
  }

  const doc = 'doc' in root ? root.doc : root;
  const { lines, starts, url, title, controlsOutsideCanvas, skimmedFrom } = await read(
    doc,
    'id' in root ? root.id : undefined,
  );
  const walked = await join(doc, lines, 0);
  markLookAlikes(walked);
  const { entries, stretches } = filled(walked, starts);
  op.step(
    `${skimmedFrom ? 'skimmed' : 'read'} ${walked.length} lines${entries.length === walked.length ? '' : ` of ${entries.length}`}`,
  );
  const captured = {
    ...facts,
    url,
    title,
    entries,
    stretches,
    skimmedFrom,
    controlsOutsideCanvas,
    documentId: doc.frame.documentId,
  };
  if (isWhole && !skimmedFrom) lastWhole.set(page, { capture: captured, revisions });
  return captured;
}
