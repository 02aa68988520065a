// Finds what sets apart controls that read the same. Each twin is told by the largest box that is its alone: its
// record, or else whatever holds no other twin. A twin with no box of its own goes by its line, or by its heading.
import { groupBy } from '../../base/group-by.ts';
import { closest, parentOf, tagOf } from '../dom.ts';
import { areInterchangeable, twinKeyOf } from '../protocol.ts';
import { Surroundings } from './beside.ts';
import type { Columns } from './columns.ts';
import {
  areAlike,
  branchOf,
  elementAround,
  isRecord,
  isWithin,
  type Piece,
  piecesIn,
  titlesIn,
  wordsOf,
} from './pieces.ts';

const MOST_TEXTS_IN_A_GROUP = 6;
const MOST_PIECES_UNDER_A_HEADING = 60;

interface Twin {
  piece: Piece;
  index: number;
  /** The twins just before and after it. A box that holds any other twin holds one of these. */
  neighbours: Piece[];
}

/** The nearest heading before the twin, unless that heads only a box that the twin is not in. */
function headingOver({ piece, index }: Twin, pieces: Piece[]): string | undefined {
  for (let at = index - 1; at >= Math.max(0, index - MOST_PIECES_UNDER_A_HEADING); at--) {
    const heading = pieces[at];
    if (heading?.line.kept) return undefined;
    if (heading?.line.kind !== 'heading') continue;
    const common = closest(elementAround(heading), (box) => isWithin(box, piece));
    const branch = common && branchOf(common, heading);
    if (!common || !branch) return undefined;
    const isHeader =
      branch === heading.node ||
      (!areAlike(branch, branchOf(common, piece) ?? null) &&
        !/^(section|article|li|tr|aside|nav|form)$/.test(tagOf(branch)) &&
        piecesIn(branch, pieces, at).every(({ line }, place) => place < 3 && line.name !== piece.line.name));
    return isHeader ? wordsOf(heading) : undefined;
  }
  return undefined;
}

/** Where twins and their texts are all siblings. */
function looseTitle(twin: Twin, box: Element, pieces: Piece[]): string | undefined {
  // A link in a sentence is told by that sentence, which is printed around it.
  if (twin.piece.line.role === 'link' && tagOf(box) === 'p') return undefined;
  const within = piecesIn(box, pieces, twin.index);
  const around = new Surroundings(twin.piece, box, within);
  const [before, after] = [around.before(), around.after()];
  const startsWithTwin = within[0]?.line.name === twin.piece.line.name;
  const beside = startsWithTwin ? after : before;
  if (beside) return wordsOf(beside);
  const above = startsWithTwin ? undefined : around.above();
  const heading = headingOver(twin, pieces);
  const headings = within.filter(({ line }) => line.kind === 'heading');
  return headings.length > 1 || !above ? heading : wordsOf(above);
}

function titlesOf(twin: Twin, pieces: Piece[], columns: Columns): string[] {
  const { piece, index, neighbours } = twin;
  let titles: string[] = [];
  let own = elementAround(piece);
  for (let box = parentOf(own); box; own = box, box = parentOf(box)) {
    const outer = box;
    if (neighbours.some((other) => isWithin(outer, other))) {
      if (titles.length) return titles;
      const column = columns.headerOf(own);
      const [row] = column
        ? titlesIn(piecesIn(box, pieces, index), piece).filter((text) => text !== piece.line.name)
        : [];
      const title = column ? [row, column].filter(Boolean).join(' ') : looseTitle(twin, box, pieces);
      return title ? [title] : [];
    }
    const found = titlesIn(piecesIn(box, pieces, index), piece);
    if (found.length && isRecord(box)) return found;
    // An item that is only a link, as in an index, is told by the item that it is under.
    if (
      piece.line.role === 'link' &&
      tagOf(box) === 'li' &&
      !/#$|^javascript:/.test(piece.line.url ?? '#') &&
      closest(parentOf(box), (outer) => tagOf(outer) === 'li')
    )
      return [];
    if (found.length > MOST_TEXTS_IN_A_GROUP && titles.length) return titles;
    // A large box may be all of one card, but only its heading is sure to speak for all that is in it.
    if (found.length > MOST_TEXTS_IN_A_GROUP) return [headingOver(twin, pieces) ?? ''].filter(Boolean);
    titles = found;
  }
  return titles;
}

function tellApart(twins: Twin[], pieces: Piece[], columns: Columns): void {
  const all = twins.map((twin) => titlesOf(twin, pieces, columns));
  const counts = new Map<string, number>();
  for (const titles of all) for (const title of new Set(titles)) counts.set(title, (counts.get(title) ?? 0) + 1);
  twins.forEach((twin, at) => {
    const telling = (all[at] ?? []).filter((title) => counts.get(title) !== twins.length);
    const [first] = telling;
    const second = first && counts.get(first) !== 1 && telling.find((title) => counts.get(title) === 1);
    twin.piece.line.place = second
      ? `${first} ${second}`
      : (first ?? (all[at]?.length || twin.piece.line.role !== 'link' ? headingOver(twin, pieces) : undefined));
  });
}

export function addPlaces(pieces: Piece[], columns: Columns): void {
  const members = pieces.map((piece, index) => ({ piece, index }));
  const groups = groupBy(members, ({ piece }) => twinKeyOf(piece.line) || undefined);
  for (const group of groups.values()) {
    if (areInterchangeable(group.map(({ piece }) => piece.line))) continue;
    const twins = group.map((member, at) => ({
      ...member,
      neighbours: [group[at - 1], group[at + 1]].flatMap((other) => other?.piece ?? []),
    }));
    tellApart(twins, pieces, columns);
  }
}
