// How two texts that meet in the source are drawn: touching, apart, or one raised or lowered.
import { childrenOf, closest, parentOf, styleOf } from './dom.ts';

export type Seam = 'touching' | 'apart' | 'raised' | 'lowered';

/** As shares of the text's height. A space is about 0.25. */
const NARROWEST_GAP = 0.13;
const LEAST_RISE = 0.24;
const LEAST_DROP = 0.075;

const range = new Range();

function edgeOf(node: Node, isEnd: boolean): DOMRect | undefined {
  if (node instanceof Element) {
    const children = childrenOf(node);
    for (const child of isEnd ? children.reverse() : children) {
      const edge = edgeOf(child, isEnd);
      if (edge) return edge;
    }
    return undefined;
  }
  if (!(node instanceof Text) || !node.data.trim()) return undefined;
  range.selectNodeContents(node);
  const rects = range.getClientRects();
  return rects[isEnd ? rects.length - 1 : 0];
}

/** Whether joining two texts could make another word or number of them. Only then is it worth measuring. */
export const wouldFuse = (before: string, after: string): boolean =>
  /^[\p{L}\p{N}\p{Sc}]/u.test(after) && /[\p{L}\p{N}\p{Sc}%:]/u.test(before.slice(-1));

/** Undefined where either text has no box of its own, as with one that CSS writes. */
export function seamBetween(before: Node, after: Node): Seam | undefined {
  const [a, b] = before === after ? [] : [edgeOf(before, true), edgeOf(after, false)];
  if (!a || !b) return undefined;
  const height = Math.max(a.height, b.height);
  const gap = Math.abs(Math.max(b.left - a.right, a.left - b.right));
  if (Math.min(a.bottom, b.bottom) <= Math.max(a.top, b.top)) {
    // A long word may be broken at the end of a line.
    const { wordBreak, overflowWrap } = styleOf(parentOf(after) ?? document.documentElement);
    const isBroken = (wordBreak !== 'normal' || overflowWrap !== 'normal') && blockOf(after) === blockOf(before);
    return isBroken ? undefined : 'apart';
  }
  const isShifted = b.height <= a.height && gap < 2 * NARROWEST_GAP * height;
  if (isShifted && a.bottom - b.bottom > LEAST_RISE * height) return 'raised';
  if (isShifted && b.bottom - a.bottom > LEAST_DROP * height && b.top > a.top) return 'lowered';
  const followsRaised = a.height < b.height && b.bottom - a.bottom > LEAST_RISE * height;
  return gap > NARROWEST_GAP * height || followsRaised ? 'apart' : 'touching';
}

const blockOf = (node: Node): Element =>
  closest(node instanceof Element ? node : parentOf(node), (element) => styleOf(element).display !== 'inline') ??
  document.documentElement;

/** What to write at a seam. `1st`, `H2O` and a raised currency sign read well as they are. */
export function markOf(seam: Seam | undefined, before: string, after: string): string {
  if (seam === 'apart') return /\p{Sc}$/u.test(before.slice(-1)) && /^\d/.test(after) ? '' : ' ';
  if (seam === 'raised') return /^\d/.test(after) ? '^' : '';
  return seam === 'lowered' && /^\d/.test(after) && /\d/.test(before.slice(-1)) ? '_' : '';
}
