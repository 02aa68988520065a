// Gives a control that has no name the text that labels it. A wrong hint is worse than none.
//
// 1. Go outwards from the control, one ancestor at a time. A table cell answers with its column's header.
// 2. In each ancestor, take the text that is drawn as its label (beside.ts). A field is labelled before or above it, a
//    checkbox on its own line, and a button by the title of its record.
// 3. Stop at the edge of the control's record, since what lies beyond is a neighbour's.
import { attr, parentOf, styleOf, tagOf } from '../dom.ts';
import type { Line } from '../protocol.ts';
import { isInLabel, Surroundings } from './beside.ts';
import { Columns } from './columns.ts';
import { canBeTitle, elementAround, isRecord, type Piece, piecesIn, titlesIn, wordsOf } from './pieces.ts';
import { addPlaces } from './places.ts';

const MOST_ANCESTORS = 8;
const LONGEST_HINT = 40;
/** A box with more texts than this is a part of the page, and its first text names no control in it. */
const MOST_TEXTS_IN_A_GROUP = 4;
const FIELD_ROLES = /^(textbox|searchbox|combobox|listbox|spinbutton|slider)$/;

type Kind = 'field' | 'toggle' | 'button';

/** A dropdown without a role is named by its value, which does not say what it is for. */
function opensList(piece: Piece): boolean {
  if (piece.line.role !== 'generic') return false;
  const list = elementAround(piece).nextElementSibling;
  return (
    /\S\s*[▾▼▿⌄]$/.test(piece.line.name ?? '') ||
    (list !== null && list.childElementCount > 1 && styleOf(list).position === 'absolute' && !list.checkVisibility())
  );
}

function kindOf(piece: Piece): Kind {
  if (piece.line.states?.some((state) => state.startsWith('checked='))) return 'toggle';
  return FIELD_ROLES.test(piece.line.role) || opensList(piece) ? 'field' : 'button';
}

/** The end of a long text is what leads up to a field. */
function ending(piece: Piece | undefined): string | undefined {
  const text = piece && wordsOf(piece);
  return text && text.length > LONGEST_HINT && !isInLabel(piece) ? `…${text.slice(1 - LONGEST_HINT)}` : text;
}

function labelOf(self: Piece, pieces: Piece[], index: number, columns: Columns): string | undefined {
  const kind = kindOf(self);
  // The page has a name for it, so only what is marked up as a label is worth adding.
  const wantsLabel = Boolean(self.line.name) && self.line.role !== 'generic';
  const accept = (piece: Piece | undefined) => (piece && (!wantsLabel || isInLabel(piece)) ? piece : undefined);
  let unit: Piece | undefined;
  let seen = 1;
  let box = parentOf(self.node);
  for (let step = 0; box && tagOf(box) !== 'html' && step < MOST_ANCESTORS; step++, box = parentOf(box)) {
    const within = piecesIn(box, pieces, index);
    const texts = within.filter((piece) => piece !== self && canBeTitle(piece));
    const hasPeer = within.some((piece) => piece !== self && piece.line.role === self.line.role && !canBeTitle(piece));
    // A label for screen readers is drawn nowhere, so it goes by its place in the source.
    const previous = within[within.indexOf(self) - 1];
    if (step === 0 && !self.line.name && !hasPeer && previous?.isUnseen && previous.line.kind === 'text')
      return wordsOf(previous);
    if (within.length > seen && texts.length) {
      const around = new Surroundings(self, box, within);
      const isOwn = !hasPeer && (texts.length <= MOST_TEXTS_IN_A_GROUP || isRecord(box));
      let label: string | undefined;
      if (kind === 'field') {
        label = ending(accept(around.before()) ?? accept(around.above()));
        unit ??= accept(around.after());
      } else {
        const beside = kind === 'toggle' ? (around.after() ?? around.before()) : (around.before() ?? around.after());
        // In a toolbar, a text at the other end is not about this control.
        const isToolbar = !isRecord(box) && within.filter(({ line }) => line.role === 'button').length > 2;
        if (isToolbar && !(beside && around.isClose(beside))) break;
        const title = isOwn ? titlesIn(within, self)[0] : undefined;
        const isOneOfMany = isRecord(box) && (kind === 'button' || texts.length > 2);
        label = (isOneOfMany && title) || (beside && wordsOf(beside)) || title;
      }
      if (label) return label;
      if (hasPeer) break;
    }
    seen = within.length;
    const header = kind === 'button' ? undefined : columns.headerOf(box);
    if (header) return header;
    if (texts.length && isRecord(box)) break;
  }
  return unit && wordsOf(unit);
}

function lacksLabel(piece: Piece): boolean {
  const { kind, role, name, hint, extent } = piece.line;
  if (kind !== 'control' || hint || extent || /^(row|canvas|option)$/.test(role)) return false;
  if (!name) return role !== 'listbox' || tagOf(elementAround(piece)) === 'select';
  return FIELD_ROLES.test(role) ? name === attr(elementAround(piece), 'placeholder') : opensList(piece);
}

const near = (text: string): Line['hint'] => ({ kind: 'near', text });

export function addHints(pieces: Piece[]): void {
  const columns = new Columns();
  pieces.forEach((piece, index) => {
    const label = lacksLabel(piece) && labelOf(piece, pieces, index, columns);
    if (label && label !== piece.line.name) piece.line.hint = near(label);
  });
  addPlaces(pieces, columns);
}
