// Which of the texts in a box is drawn as a control's label: the one beside it, or the one above it.
import { closest, styleOf, tagOf } from '../dom.ts';
import { areaOf, branchOf, elementAround, isWithin, kindOf, type Piece, wordsOf } from './pieces.ts';
import type { Area } from './scope.ts';

/** A text further away than this needs more than its place to be a label. */
const FARTHEST_PX = 64;
/** Boxes that touch may overlap by a border or a rounding. */
const SLACK_PX = 4;

const isControl = ({ line }: Piece) => line.kind === 'control' && line.role !== 'link';
const sharesLine = (a: Area, b: Area) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
const sharesColumn = (a: Area, b: Area) => Math.min(a.right, b.right) > Math.max(a.left, b.left);
const asLabel = (piece: Piece | undefined) => (piece && !isControl(piece) ? piece : undefined);

export const isInLabel = (piece: Piece): boolean =>
  closest(elementAround(piece), (element) => /^(label|legend|dt)$/.test(tagOf(element))) !== undefined;

function nearest(pieces: Piece[], gapTo: (area: Area) => number): Piece | undefined {
  return pieces
    .filter((piece) => gapTo(areaOf(piece)) >= -SLACK_PX)
    .sort((a, b) => gapTo(areaOf(a)) - gapTo(areaOf(b)))[0];
}

export class Surroundings {
  readonly #self: Piece;
  readonly #box: Element;
  /** Texts, and the controls that may stand between a text and this one. */
  readonly #others: Piece[];
  readonly #onLine: Piece[];
  /** With the controls that share its label. */
  readonly #area: Area;
  readonly #isRightToLeft: boolean;

  constructor(self: Piece, box: Element, within: Piece[]) {
    this.#self = self;
    this.#box = box;
    this.#isRightToLeft = styleOf(box).direction === 'rtl';
    const own = branchOf(box, self);
    const isOnLine = (piece: Piece) => sharesLine(areaOf(piece), areaOf(self));
    // Controls that are wrapped up with this one, like the parts of a date, share its label.
    this.#others = within.filter(
      (piece) =>
        piece !== self &&
        (isControl(piece) || (wordsOf(piece) && !piece.isUnseen)) &&
        !(own && isWithin(own, piece) && isOnLine(piece)),
    );
    const mates = within
      .filter((piece) => own && isControl(piece) && isWithin(own, piece) && isOnLine(piece))
      .map(areaOf);
    const { top, bottom, left, right } = areaOf(self);
    this.#area = {
      top,
      bottom,
      left: Math.min(left, ...mates.map((area) => area.left)),
      right: Math.max(right, ...mates.map((area) => area.right)),
    };
    this.#onLine = this.#others.filter(isOnLine);
  }

  /** A text that is wrapped up with another control is that control's. */
  #unlessTaken(piece: Piece | undefined): Piece | undefined {
    const branch = piece && branchOf(this.#box, piece);
    const isTaken =
      branch &&
      this.#others.some((other) => isControl(other) && other.line.role !== 'button' && isWithin(branch, other));
    return isTaken ? undefined : asLabel(piece);
  }

  #nextTo(piece: Piece, isAfter: boolean): Piece | undefined {
    const { left, right } = areaOf(piece);
    const among = this.#onLine.filter((other) => other !== piece);
    return nearest(among, (area) => (isAfter === this.#isRightToLeft ? left - area.right : area.left - right));
  }

  /** A label that is drawn with a description under it stands for both. */
  #firstOfBranch(piece: Piece | undefined): Piece | undefined {
    const branch = piece && branchOf(this.#box, piece);
    const texts = branch ? this.#others.filter((other) => !isControl(other) && isWithin(branch, other)) : [];
    return texts.length <= 3 ? (texts[0] ?? piece) : piece;
  }

  isClose(piece: Piece): boolean {
    const [a, b] = [areaOf(piece), areaOf(this.#self)];
    return Math.max(a.left - b.right, b.left - a.right) <= FARTHEST_PX;
  }

  before(): Piece | undefined {
    return this.#firstOfBranch(this.#unlessTaken(this.#nextTo(this.#self, false)));
  }

  /** Not where the line ends in a control, since its texts then come before their controls. */
  after(): Piece | undefined {
    const piece = this.#unlessTaken(this.#nextTo(this.#self, true));
    const last = this.#onLine.at(-1);
    const endsInPeer = last?.line.role === this.#self.line.role && this.#nextTo(last, true) === undefined;
    return piece && !(endsInPeer && this.#nextTo(piece, true)) ? this.#firstOfBranch(piece) : undefined;
  }

  above(): Piece | undefined {
    const own = this.#area;
    const inColumn = this.#others.filter((piece) => piece.line.role !== 'link' && sharesColumn(areaOf(piece), own));
    const piece = this.#unlessTaken(nearest(inColumn, ({ bottom }) => own.top - bottom));
    if (!piece) return undefined;
    const area = areaOf(piece);
    const gap = own.top - area.bottom;
    const isBesideAnother = this.#others.some(
      (other) => isControl(other) && other.line.role !== 'button' && sharesLine(areaOf(other), area),
    );
    if (gap > FARTHEST_PX || isBesideAnother) return undefined;
    // A text that clings to the field above it is that field's help, unless it is made like the first label.
    const previous = nearest(inColumn, ({ bottom }) => area.top - bottom);
    const [first] = this.#others;
    const isLikeFirst = first && !isControl(first) && kindOf(elementAround(first)) === kindOf(elementAround(piece));
    const clings = previous && isControl(previous) && area.top - areaOf(previous).bottom + 2 < gap;
    if (clings && !isLikeFirst && !isInLabel(piece)) return undefined;
    return previous && !isControl(previous) && isInLabel(previous) && !isInLabel(piece)
      ? (this.#unlessTaken(previous) ?? piece)
      : this.#firstOfBranch(piece);
  }
}
