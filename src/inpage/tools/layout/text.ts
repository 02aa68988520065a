// Text that is cut off, or that is drawn over other text. Pages do both on purpose too, so most of this is about when
// to say nothing.
import { squash, styleOf } from '../../dom.ts';
import type { Fault } from './fault.ts';
import { stackAt } from './reach.ts';
import {
  type Area,
  cuts,
  type Drawn,
  type DrawnText,
  heightOf,
  intersect,
  isClear,
  isEmpty,
  lineageOf,
  type Scene,
  shownPartOf,
  viewportOwner,
  widthOf,
  windowOf,
} from './scene.ts';

/** Less than this loses no letter. */
const LEAST_PX = 4;
const BAND_PX = 32;
const MOST_COMPARED = 2_000_000;
const MOST_OVERLAPS = 200;

/** An ellipsis, a fade or a greatest height is how a page says that it means to shorten a text. */
function isShortened({ style }: Drawn, axis: 'x' | 'y'): boolean {
  if (style.maskImage !== 'none' || (style.webkitLineClamp || 'none') !== 'none') return true;
  return axis === 'x' ? style.textOverflow !== 'clip' : style.maxHeight !== 'none';
}

/** Slides, tickers and panes that a script scrolls are partly out of sight by design. */
function isMoving(owner: Drawn, clipper: Drawn | undefined, axis: 'x' | 'y'): boolean {
  if (clipper && (axis === 'x' ? clipper.element.scrollLeft : clipper.element.scrollTop)) return true;
  for (const each of lineageOf(owner)) {
    if (each === clipper) return false;
    const { transform, translate, animationName } = each.style;
    if (transform !== 'none' || translate !== 'none' || animationName !== 'none' || isShortened(each, axis))
      return true;
  }
  return false;
}

/** A table of contents beside the page scrolls down and not across, and its long links lead to their whole text. */
const isLinkInSidebar = ({ element }: Drawn, { style, rect }: Drawn) =>
  /auto|scroll/.test(style.overflowY) && rect.width < innerWidth / 3 && element.closest('a[href]') !== null;

function cutOf(lines: Area[], pane: Area, axis: 'x' | 'y'): number {
  const past = (line: Area) =>
    axis === 'x'
      ? Math.max(pane.left - line.left, line.right - pane.right)
      : Math.max(pane.top - line.top, line.bottom - pane.bottom);
  return lines.reduce((most, line) => Math.max(most, past(line)), 0);
}

function clippingOf({ owner, lines, clippers }: DrawnText): Fault | undefined {
  const root = document.documentElement;
  const cutting = clippers.filter(({ style }) => cuts(style.overflowX) || cuts(style.overflowY));
  for (const axis of ['x', 'y'] as const) {
    const overflowOf = (style: CSSStyleDeclaration) => (axis === 'x' ? style.overflowX : style.overflowY);
    // Past something that scrolls, a person can bring the text into view.
    const scrolling = clippers.findIndex(({ style }) => /auto|scroll/.test(overflowOf(style)));
    const panes: [Drawn | undefined, Area][] = (scrolling < 0 ? clippers : clippers.slice(0, scrolling))
      .filter((clipper) => cutting.includes(clipper))
      .map((clipper) => [clipper, windowOf(clipper)]);
    if (axis === 'x' && scrolling < 0 && (owner.isFixed || cuts(styleOf(viewportOwner()).overflowX)))
      panes.push([undefined, { left: 0, right: root.clientWidth, top: -Infinity, bottom: Infinity }]);
    const shown = panes.reduce((area, [, pane]) => intersect(area, pane), {
      left: -Infinity,
      right: Infinity,
      top: -Infinity,
      bottom: Infinity,
    });
    // What is wholly out of sight has been put away.
    if (lines.every((line) => isEmpty(intersect(line, shown)))) continue;
    for (const [clipper, pane] of panes) {
      const cut = cutOf(lines, pane, axis);
      if (cut < LEAST_PX) continue;
      if (
        (clipper && (isShortened(clipper, axis) || isLinkInSidebar(owner, clipper))) ||
        isMoving(owner, clipper, axis)
      )
        break;
      return { kind: 'clipped', element: owner.element, other: clipper?.element, sizes: [cut] };
    }
  }
  return undefined;
}

export const findClipped = ({ texts }: Scene): Fault[] =>
  texts.flatMap((text) => (text.owner.isSlanted ? [] : (clippingOf(text) ?? [])));

const isBacked = ({ style }: Drawn) => !isClear(style.backgroundColor) || style.backgroundImage !== 'none';

/** Whether both texts show at this place, with no background or picture between them or over them. */
function areBothSeen(scene: Scene, pair: [DrawnText, DrawnText], area: Area): boolean {
  const [first, second] = pair.map(({ owner }) => [...lineageOf(owner)]) as [Drawn[], Drawn[]];
  const stack = stackAt(pair[0].owner, area);
  const depths = pair.map(({ owner }) => stack.indexOf(owner.element));
  // Text that lets the pointer through is not in the stack, so any background of its own may hide the other.
  if (depths.includes(-1))
    return ![...first, ...second].some((each) => first.includes(each) !== second.includes(each) && isBacked(each));
  return !stack.slice(0, Math.max(...depths)).some((element) => {
    const drawn = scene.of.get(element);
    return drawn && (isBacked(drawn) || /^(img|video|canvas|iframe)$/.test(element.localName));
  });
}

function mayCollide(one: DrawnText, other: DrawnText): boolean {
  // A copy of a text is its shadow or its highlight, and what is fixed passes over the page as that scrolls.
  return one !== other && one.owner.layer === other.owner.layer && squash(one.node.data) !== squash(other.node.data);
}

export function findOverlaps(scene: Scene): Fault[] {
  const bands = new Map<number, { text: DrawnText; area: Area }[]>();
  const judged = new Map<DrawnText, Set<DrawnText>>();
  const faults: Fault[] = [];
  let compared = 0;
  for (const text of scene.texts.filter(({ owner }) => !owner.isSlanted)) {
    for (const area of text.lines.map((line) => shownPartOf(line, text.clippers))) {
      if (isEmpty(area) || area.right + scrollX < 0 || area.bottom + scrollY < 0) continue;
      for (let band = Math.floor(area.top / BAND_PX); band * BAND_PX < area.bottom; band++) {
        const neighbours = bands.get(band) ?? [];
        compared += neighbours.length;
        if (compared > MOST_COMPARED || faults.length >= MOST_OVERLAPS) return faults;
        for (const other of neighbours) {
          const shared = intersect(area, other.area);
          if (widthOf(shared) < LEAST_PX || heightOf(shared) < LEAST_PX - 1) continue;
          if (judged.get(text)?.has(other.text) || !mayCollide(text, other.text)) continue;
          judged.set(text, (judged.get(text) ?? new Set()).add(other.text));
          if (areBothSeen(scene, [text, other.text], shared))
            faults.push({ kind: 'overlap', element: text.owner.element, other: other.text.owner.element });
        }
        neighbours.push({ text, area });
        bands.set(band, neighbours);
      }
    }
  }
  return faults;
}
