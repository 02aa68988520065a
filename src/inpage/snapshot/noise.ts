// What a page keeps out of sight for screen readers and scripts, and a person who looks at it does not need.
import { attr, closest, matches, parentOf, rectOf, referencedBy, styleOf, tagOf } from '../dom.ts';
import { absorbedBy } from './condense.ts';
import { elementAround, type Piece, piecesIn } from './pieces.ts';

const LIVE_REGION = '[aria-live]:not([aria-live=off]), [role=status], [role=log], [role=alert]';
/** A shorter text is more likely a label or a value than an instruction. */
const FEWEST_WORDS_OF_AN_INSTRUCTION = 8;
const WIDGET_DEPTH = 2;

const isSkipLink = ({ line }: Piece) =>
  line.role === 'link' && /#./.test(line.url ?? '') && line.url?.split('#')[0] === location.href.split('#')[0];

/** Whether the widget around a hidden input has a part on show that does the same job. */
function hasVisibleHalf(piece: Piece, pieces: Piece[], index: number): boolean {
  const { role } = piece.line;
  const halves = /checkbox|radio/.test(role)
    ? /^(checkbox|radio|switch)$/
    : /box$|^(button|generic|slider|spinbutton)$/;
  let box = parentOf(piece.node);
  for (let step = 0; box && !/^(body|form)$/.test(tagOf(box)) && step < WIDGET_DEPTH; step++, box = parentOf(box)) {
    const controls = piecesIn(box, pieces, index).filter((other) => other !== piece && other.line.kind === 'control');
    if (
      controls.some(
        (other) =>
          halves.test(other.line.role) &&
          !isSetAside(other) &&
          !(/checkbox|radio/.test(role) && tagOf(elementAround(other)) === 'input'),
      )
    )
      return true;
  }
  return false;
}

/** An input that can be neither seen nor reached with the keyboard or a screen reader. */
function isSetAside(piece: Piece): boolean {
  const element = elementAround(piece);
  if (!/^(input|select|textarea)$/.test(tagOf(element)) || attr(element, 'type') === 'file') return false;
  if (attr(element, 'tabindex') !== '-1' && attr(element, 'aria-hidden') !== 'true') return false;
  const { width, height } = rectOf(element);
  return Boolean(piece.isUnseen) || width <= 2 || height <= 2 || styleOf(element).opacity === '0';
}

export function markNoise(pieces: Piece[]): void {
  let descriptions: Set<Element> | undefined;
  const isDescription = (element: Element) => {
    descriptions ??= new Set(
      [...document.querySelectorAll('[aria-describedby]')].flatMap((owner) => referencedBy(owner, 'aria-describedby')),
    );
    return closest(element, (outer) => descriptions?.has(outer)) !== undefined;
  };

  function isForScreenReaders(piece: Piece, index: number): boolean {
    const element = elementAround(piece);
    const text = piece.line.value ?? '';
    const live = closest(element, (outer) => matches(outer, LIVE_REGION));
    // An alert may be the only word of a failure, unless it just reads out the new page's title.
    if (live) return attr(live, 'role') !== 'alert' || document.title.includes(text);
    if (piece.line.urgent) return false;
    const controls = piecesIn(parentOf(element) ?? element, pieces, index).filter(
      ({ line }) => line.kind === 'control',
    );
    if (controls.some(({ line }) => line.hint && text.startsWith(line.hint.text.replace(/^….*/, '')))) return false;
    const words = text.split(' ').length;
    return (words > 2 && isDescription(element)) || (words >= FEWEST_WORDS_OF_AN_INSTRUCTION && controls.length > 0);
  }

  pieces.forEach((piece, index) => {
    const { line, isUnseen } = piece;
    const isNoise =
      line.kind === 'control'
        ? line.role === 'link'
          ? isUnseen && isSkipLink(piece)
          : isSetAside(piece) && hasVisibleHalf(piece, pieces, index)
        : line.kind === 'text' && isUnseen && isForScreenReaders(piece, index);
    if (isNoise) for (const each of [line, absorbedBy.get(line) ?? line, ...(piece.parts ?? [])]) each.noise = true;
  });
}
